//! A part of a template that is written no times, once or many times.

use std::ops::Range;

use crate::{
    edit::{Edit, Stretch},
    facts::Value,
};

#[derive(Clone, Debug)]
pub struct Expansion {
    pub range: Range<usize>,
    /// What takes its place. The blanks in them that have no edit are filled as any other.
    pub stretches: Vec<Stretch>,
    /// Those of their edits that write a value.
    pub values: Vec<(Edit, Value)>,
    /// What its conditions and lists were read from.
    pub inputs: Vec<Value>,
}

impl Expansion {
    /// Whether a blank in it comes out, and as it is typed.
    pub fn keeps(&self, blank: &Range<usize>) -> bool {
        let keeps = |stretch: &Stretch| {
            stretch.range.start <= blank.start
                && blank.end <= stretch.range.end
                && stretch
                    .edits
                    .iter()
                    .all(|edit| edit.range.start > blank.start || edit.range.end < blank.end)
        };
        self.stretches.iter().any(keeps)
    }
}

/// Template logic that stays as it is typed.
#[derive(Clone, Debug)]
pub struct Unevaluated {
    /// Its first tag.
    pub range: Range<usize>,
    /// Up to its last.
    pub whole: Range<usize>,
    pub reason: String,
}
