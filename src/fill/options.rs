//! What the caller asks of filling.

use std::{collections::HashMap, fmt::Debug, sync::Arc};

use crate::{
    facts::Value,
    wording::{Demand, Search, Shelved},
};

/// With this confidence or more, a value that the reader finds is filled in, and below it offered.
pub const THRESHOLD: f64 = 0.75;

/// How far the writer looks beyond a blank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Context {
    /// The blank's own paragraph and its heading
    Passage,
    /// The whole document
    Document,
    /// The other documents of its project too
    #[default]
    Project,
}

/// The other documents of a project. They are asked for only when a blank wants wording.
pub trait Siblings: Debug + Send + Sync {
    fn shelves(&self) -> Vec<Shelved>;
}

/// How to fill blanks.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to fill blanks that want a fact for which there is no source.
    pub guess: bool,
    pub threshold: f64,
    /// How many versions of each passage, or fills of one blank, to give; at least one.
    pub top: usize,
    pub demand: Demand,
    /// The words that stood where the blank is, when other words for them are wanted.
    pub reworded: Option<String>,
    pub search: Search,
    pub context: Context,
    pub siblings: Option<Arc<dyn Siblings>>,
    pub trace: bool,
    /// Whether to evaluate the document's logic and repeat its patterns, wherever they are.
    pub expands: bool,
    /// The user's own values, by the first of the linked blanks that each is for.
    pub answers: HashMap<usize, Value>,
}

impl Default for Options {
    fn default() -> Self {
        let (demand, search) = Default::default();
        Self {
            guess: false,
            threshold: THRESHOLD,
            top: 1,
            demand,
            reworded: None,
            search,
            context: Context::default(),
            siblings: None,
            trace: false,
            expands: false,
            answers: HashMap::new(),
        }
    }
}
