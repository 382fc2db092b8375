//! What the caller asks of filling.

use std::collections::HashMap;

use crate::{
    facts::Value,
    wording::{Demand, Search},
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
    /// The words that stood where the blank is, when other words for them are wanted.
    pub reworded: Option<String>,
    pub search: Search,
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
            trace: false,
            expands: false,
            answers: HashMap::new(),
        }
    }
}
