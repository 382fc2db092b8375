//! What filling gives: suggestions for one blank, or the edits and leftovers of many.

use std::{collections::HashMap, ops::Range};

use super::expansion::{Expansion, Unevaluated};
use crate::{
    edit::{self, Edit, Stretch},
    facts::Value,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    /// The words.
    pub text: String,
    /// The words as they must be typed in place of the blank: escaped and spaced.
    pub replacement: String,
    pub confidence: f32,
    pub origin: Origin,
    /// For wording: where a document has it between the same words.
    pub precedent: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// Wording by the model.
    Written,
    /// What the sources say, or what follows from it.
    Found(Value),
    /// A fact that the user must choose: the reader is not sure of it, or the sources disagree.
    Offered(Value),
    /// The model's words where a fact belongs.
    Guess,
}

impl Origin {
    /// Whether such a fill may be taken without a word on where it comes from.
    pub fn is_founded(&self) -> bool {
        matches!(self, Self::Written | Self::Found(_))
    }

    pub fn value(&self) -> Option<&Value> {
        if let Self::Found(value) | Self::Offered(value) = self { Some(value) } else { None }
    }

    /// As in the JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Written => "written",
            Self::Found(value) | Self::Offered(value) => value.making.name(),
            Self::Guess => "guess",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// One for each passage in which something was filled.
    pub passages: Vec<Filled>,
    pub left: Vec<Left>,
    /// In order.
    pub expansions: Vec<Expansion>,
    pub unevaluated: Vec<Unevaluated>,
}

/// The ways to fill one passage, best first.
#[derive(Clone, Debug)]
pub struct Filled {
    pub range: Range<usize>,
    pub versions: Vec<Version>,
    /// The passage's prose after each action of the best version, if that was asked for.
    pub trace: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Version {
    pub fills: Vec<Fill>,
    pub confidence: f64,
}

#[derive(Clone, Debug)]
pub struct Fill {
    pub blank: usize,
    pub range: Range<usize>,
    pub suggestion: Suggestion,
}

/// A blank that stays.
#[derive(Clone, Debug, PartialEq)]
pub struct Left {
    pub blank: usize,
    pub reason: Reason,
    /// Values that might be its own, best first.
    pub candidates: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Reason {
    #[error("the text around it is not English, the only language that the model knows")]
    Language,
    #[error("the text is not English, so the reader only offers values")]
    ForeignNotes,
    #[error("it is inside code or a URL, where nothing is generated")]
    Verbatim,
    #[error("it is a line to sign on")]
    Signature,
    #[error("the model has no acceptable fill")]
    NoFill,
    #[error("its likely fills disagree, and the model decides nothing")]
    Undecided,
    #[error("not found in the notes")]
    NotFound,
    #[error("no key has its name, and prose needs the reader; run `lacuna model pull default`")]
    NoReader,
    #[error("the sources disagree: {}", .0.iter().map(quote).collect::<Vec<_>>().join(", "))]
    Conflict(Vec<Value>),
    #[error("{} does not agree with the \"{}\" of the document", quote(.0), .1)]
    OtherUnit(Box<Value>, String),
    #[error("{} does not fit the markup around it", quote(.0))]
    NoRoom(Box<Value>),
    #[error("it wants a value that must be worked out")]
    Calculation,
    #[error("it is a choice for you to make")]
    Choice,
    #[error("it wants a description or a list, not one value")]
    Draft,
    #[error("what it follows from can be read in more than one way")]
    Ambiguous,
    #[error("{} cannot be put in the form that it asks for", quote(.0))]
    OtherForm(Box<Value>),
    #[error("{} is none of its options: {}", quote(.0), .1)]
    NoOption(Box<Value>, String),
    #[error("some records of its list lack it")]
    Incomplete,
    #[error("it is part of a loop that stays as typed")]
    InLoop,
    #[error("its filter cannot be applied: {0}")]
    Filter(String),
    #[error("it holds text of its own, which a fill would remove")]
    Occupied,
}

fn quote(value: &Value) -> String {
    format!("\"{}\" ({})", value.text, value.provenance())
}

impl Reason {
    /// Whether the model may write here once the user asks it to.
    pub(super) fn yields_to_guess(&self) -> bool {
        !matches!(
            self,
            Self::Verbatim
                | Self::Conflict(_)
                | Self::OtherUnit(..)
                | Self::NoRoom(_)
                | Self::Filter(_)
                | Self::Ambiguous
                | Self::OtherForm(_)
                | Self::NoOption(..)
        )
    }
}

/// A candidate with this confidence is worth a look, and more than the model's guesses.
pub(super) const LIKELY: f64 = 0.2;

impl Left {
    pub(super) fn new(blank: usize, reason: Reason) -> Self {
        Self { blank, reason, candidates: Vec::new() }
    }

    pub fn likely(&self) -> impl Iterator<Item = &Value> {
        self.candidates.iter().filter(|value| value.confidence >= LIKELY)
    }

    /// The reason, and the candidates that are worth a look.
    pub fn explanation(&self) -> String {
        match Vec::from_iter(self.likely().map(quote)).join(" or ") {
            all if all.is_empty() || matches!(self.reason, Reason::Conflict(_)) => {
                self.reason.to_string()
            }
            all => format!("{}; perhaps {all}", self.reason),
        }
    }
}

impl Fill {
    pub fn edit(&self) -> Edit {
        Edit { range: self.range.clone(), text: self.suggestion.replacement.clone() }
    }
}

impl Outcome {
    /// The best fill of each blank that has one.
    pub fn fills(&self) -> impl Iterator<Item = &Fill> {
        self.passages.iter().flat_map(|passage| &passage.versions[0].fills)
    }

    /// The finished text of a document of this length.
    pub fn stretches(&self, length: usize) -> Vec<Stretch> {
        let mut edits = Vec::from_iter(self.fills().map(Fill::edit));
        edits.sort_by_key(|edit| edit.range.start);
        let (all, mut stretches, mut done) = (Stretch { range: 0..length, edits }, Vec::new(), 0);
        for expansion in &self.expansions {
            stretches.extend(all.clip(&(done..expansion.range.start)));
            for own in &expansion.stretches {
                let Some(mut stretch) = all.clip(&own.range) else { continue };
                stretch.edits.retain(|edit| {
                    own.edits.iter().all(|it| {
                        it.range.start > edit.range.start || it.range.end < edit.range.end
                    })
                });
                stretch.edits.extend(own.edits.iter().cloned());
                stretch.edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
                stretches.push(stretch);
            }
            done = expansion.range.end;
        }
        stretches.extend(all.clip(&(done..length)));
        stretches
    }

    /// In order.
    pub fn edits(&self, text: &str) -> Vec<Edit> {
        edit::flatten(text, &(0..text.len()), &self.stretches(text.len()))
    }

    /// Where each edit of the stretches has its text from, by its start and that text.
    pub fn origins(&self) -> HashMap<(usize, &str), Origin> {
        let own = self.fills().map(|it| {
            ((it.range.start, &*it.suggestion.replacement), it.suggestion.origin.clone())
        });
        let repeated = self.expansions.iter().flat_map(|it| &it.values);
        own.chain(
            repeated.map(|(edit, value)| {
                ((edit.range.start, &*edit.text), Origin::Found(value.clone()))
            }),
        )
        .collect()
    }

    /// Whether nothing is left for the user to do.
    pub fn is_complete(&self) -> bool {
        self.left.is_empty() && self.unevaluated.is_empty()
    }
}
