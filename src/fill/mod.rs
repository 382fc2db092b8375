//! From a document to ranked fills and edits: the one API that the CLI and the server call.

mod candidates;
mod decision;
mod document;
mod guard;
mod infill;
mod outcome;
mod reading;
mod restore;
mod rewrite;
mod score;
mod suggest;
#[cfg(test)]
mod tests;
mod whole;
mod writer;

use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::Result;
pub use document::Document;
pub use infill::Infiller;
pub use outcome::{Fill, Filled, Left, Origin, Outcome, Reason, Suggestion, Version};
pub use restore::{LOST, Lacuna, lost_runs};
pub use rewrite::{Revision, Selection, Transfer};
pub use suggest::suggest;
pub use whole::fill;
use writer::{Candidate, Cloze, Slot};
pub use writer::{Demand, Effort, Length, Search, Writer};

use crate::{
    cancel::Cancel,
    reader::Reader,
    runtime::{self, Device, Model, Progress, Settings},
};

/// With this confidence or more, a value that the reader finds is filled in, and below it offered.
pub const THRESHOLD: f64 = 0.75;

/// How to fill blanks.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to fill blanks that want a fact for which there is no source.
    pub guess: bool,
    pub threshold: f64,
    /// How many versions of each passage, or fills of one blank, to give; at least one.
    pub top: usize,
    pub demand: Demand,
    pub search: Search,
    pub trace: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (demand, search) = Default::default();
        Self { guess: false, threshold: THRESHOLD, top: 1, demand, search, trace: false }
    }
}

/// The models, each asked for only when a blank needs it, so that keys alone load none.
pub trait Models {
    fn writer(&self) -> Result<&Writer>;

    /// `None` if it is not to be had without a download.
    fn reader(&self) -> Result<Option<&dyn Reader>>;
}

/// A loaded model, and the reader beside it.
pub struct Filler {
    writer: Writer,
    settings: Settings,
    reader: OnceLock<runtime::Reader>,
    loading: Mutex<()>,
    /// For revising: the tokens that are whole words.
    shapes: OnceLock<Vec<Option<rewrite::Shape>>>,
}

impl Models for Filler {
    fn writer(&self) -> Result<&Writer> {
        Ok(&self.writer)
    }

    fn reader(&self) -> Result<Option<&dyn Reader>> {
        let _alone = self.loading.lock().unwrap_or_else(PoisonError::into_inner);
        if self.reader.get().is_none()
            && let Some(reader) = runtime::Reader::load(&self.writer.model, &self.settings)?
        {
            self.reader.get_or_init(|| reader);
        }
        Ok(self.reader.get().map(|reader| reader as &dyn Reader))
    }
}

impl Filler {
    /// Loads the model, first downloading what [`crate::runtime::downloads`] lists.
    pub fn load(settings: &Settings, progress: &dyn Progress, cancel: &Cancel) -> Result<Self> {
        let writer = Writer::new(Model::load(settings, progress, cancel)?);
        let (reader, loading, shapes) = Default::default();
        Ok(Self { writer, settings: settings.clone(), reader, loading, shapes })
    }

    pub fn model(&self) -> &Model {
        &self.writer.model
    }

    pub fn name(&self) -> &str {
        &self.model().manifest.name
    }

    pub fn device(&self) -> Device {
        self.model().device
    }

    /// Ranked sets of fills for the gaps between plain `parts`, with their probabilities. It
    /// writes into every gap, whatever belongs there.
    pub fn guess(
        &self,
        parts: Vec<String>,
        top: usize,
        search: Search,
        cancel: &Cancel,
    ) -> Result<Vec<(Vec<String>, f64)>> {
        let cloze = Cloze {
            lead: None,
            slots: vec![Slot::Write(Demand::default()); parts.len() - 1],
            parts,
        };
        let complete = |candidate: Candidate| {
            let texts: Option<_> =
                candidate.fills.iter().map(|fill| Some(fill.as_ref()?.text.clone())).collect();
            Some((texts?, candidate.log_probability.exp().min(1.0)))
        };
        Ok(self
            .writer
            .write(&cloze, top, search, cancel)?
            .into_iter()
            .filter_map(complete)
            .collect())
    }
}
