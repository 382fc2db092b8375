//! From a document to ranked fills and edits: the one API that the CLI and the server call.

mod document;
mod outcome;
mod writer;

use std::collections::HashSet;

use anyhow::Result;
pub use document::Document;
use document::Role;
pub use outcome::{Fill, Filled, Left, Origin, Outcome, Reason, Suggestion, Version};
use writer::{Candidate, Cloze, Demand, Slot, Writer, Written};
pub use writer::{Effort, Length, Search};

use crate::{
    blanks::{self, Kind, Passage},
    cancel::Cancel,
    runtime::{Device, Model, Progress, Settings},
};

/// What to suggest for one blank.
#[derive(Clone, Debug, Default)]
pub struct Ask {
    pub top: usize,
    /// How every fill must start.
    pub prefix: String,
    pub length: Length,
    pub search: Search,
}

/// How to fill many blanks.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether to fill blanks that want a fact for which there is no source.
    pub guess: bool,
    /// How many versions of each passage to give; at least one.
    pub top: usize,
    pub length: Length,
    pub search: Search,
    pub trace: bool,
}

pub struct Filler {
    writer: Writer,
}

impl Filler {
    /// Loads the model, first downloading what [`crate::runtime::downloads`] lists.
    pub fn load(settings: &Settings, progress: &dyn Progress, cancel: &Cancel) -> Result<Self> {
        Ok(Self { writer: Writer::new(Model::load(settings, progress, cancel)?) })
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

    /// Ranked fills for one blank, with the others left as they are.
    pub fn suggest(
        &self,
        document: &Document,
        blank: usize,
        ask: &Ask,
        cancel: &Cancel,
    ) -> Result<Vec<Suggestion>> {
        let passage = document.passage_of(blank);
        if document.blanks()[blank].verbatim || !self.knows_language(passage) {
            return Ok(Vec::new());
        }
        let slot = Slot::Write(Demand { prefix: ask.prefix.clone(), length: ask.length });
        let role = |other| {
            if other == blank { Role::Gap(slot.clone()) } else { document.bystander(other) }
        };
        let candidates =
            self.writer.write(&document.cloze(passage, role).0, ask.top, ask.search, cancel)?;
        let fills = candidates.iter().flat_map(|candidate| candidate.fills.iter().flatten());
        Ok(fills.map(|written| suggestion(document, blank, written)).collect())
    }

    /// Fills the given blanks, those of each passage so that they agree.
    pub fn fill(
        &self,
        document: &Document,
        blanks: &[usize],
        options: &Options,
        progress: &dyn Progress,
        cancel: &Cancel,
    ) -> Result<Outcome> {
        let (asked, mut outcome, mut done) =
            (blanks.iter().copied().collect::<HashSet<_>>(), Outcome::default(), 0);
        for passage in document.passages() {
            let own: Vec<usize> =
                passage.blanks.iter().copied().filter(|blank| asked.contains(blank)).collect();
            if own.is_empty() {
                continue;
            }
            progress.report("Filling blanks", done, asked.len() as u64);
            self.fill_passage(document, passage, &own, options, cancel, &mut outcome)?;
            done += own.len() as u64;
        }
        progress.report("Filling blanks", done, done);
        outcome.left.sort_by_key(|left| left.blank);
        Ok(outcome)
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

    fn fill_passage(
        &self,
        document: &Document,
        passage: &Passage,
        asked: &[usize],
        options: &Options,
        cancel: &Cancel,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let known_language = self.knows_language(passage);
        let mut open = HashSet::new();
        for &blank in asked {
            let reason = match &document.blanks()[blank] {
                found if found.verbatim => Reason::Verbatim,
                found if found.kind == Kind::Signature && !options.guess => Reason::Signature,
                _ if !known_language => Reason::Language,
                _ => {
                    open.insert(blank);
                    continue;
                }
            };
            outcome.left.push(Left { blank, reason });
        }
        let slot = Slot::Write(Demand { length: options.length, ..Demand::default() });
        let role = |blank| {
            if open.contains(&blank) { Role::Gap(slot.clone()) } else { document.bystander(blank) }
        };
        let (cloze, gaps) = document.cloze(passage, role);
        let candidates = self.writer.write(&cloze, options.top, options.search, cancel)?;
        let unfilled = gaps
            .iter()
            .zip(&candidates[0].fills)
            .filter(|(blank, fill)| fill.is_none() && open.contains(blank));
        outcome.left.extend(unfilled.map(|(&blank, _)| Left { blank, reason: Reason::NoFill }));

        let version = |candidate: &Candidate| {
            let fill = |(&blank, written): (&usize, &Option<_>)| {
                let suggestion = suggestion(document, blank, Option::as_deref(written)?);
                Some(Fill { blank, range: document.blanks()[blank].range.clone(), suggestion })
            };
            let fills = gaps.iter().zip(&candidate.fills).filter_map(fill).collect();
            Version { fills, confidence: candidate.log_probability.exp().min(1.0) }
        };
        let versions: Vec<Version> = candidates.iter().map(version).collect();
        if !versions[0].fills.is_empty() {
            let trace = if options.trace { trace(&cloze, &candidates[0]) } else { Vec::new() };
            outcome.passages.push(Filled { range: passage.range.clone(), versions, trace });
        }
        Ok(())
    }

    /// Only English can be recognised, so a model of another language is trusted with any text.
    fn knows_language(&self, passage: &Passage) -> bool {
        self.model().manifest.language.split('-').next() != Some("en")
            || blanks::looks_english(&passage.parts.join(" "))
    }
}

fn suggestion(document: &Document, blank: usize, written: &Written) -> Suggestion {
    Suggestion {
        text: written.text.clone(),
        replacement: document.replacement(blank, &written.text),
        confidence: written.probability as f32,
        origin: Origin::Written,
    }
}

/// The canvas at the start and after each action.
fn trace(cloze: &Cloze, candidate: &Candidate) -> Vec<String> {
    let mut gaps = vec!["___"; cloze.slots.len()];
    let render = |gaps: &[&str]| {
        let rest = gaps.iter().zip(&cloze.parts[1..]).flat_map(|(gap, part)| [*gap, part]);
        std::iter::once(cloze.parts[0].as_str()).chain(rest).collect::<String>()
    };
    let mut steps = vec![render(&gaps)];
    for (gap, text) in &candidate.trace {
        gaps[*gap] = text;
        steps.push(render(&gaps));
    }
    steps
}
