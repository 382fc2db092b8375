//! The conditional BLM that reads notes. Its canvas is the template, its condition is the notes,
//! and a blank's action is to copy a span or to decline. No I/O.
//!
//! What is public is so for the trainer.

mod canvas;
mod excerpts;
mod scores;
mod sections;
mod window;

use std::{ops::Range, sync::Arc};

use anyhow::Result;
pub(crate) use canvas::spelled;
pub use canvas::{Piece, canvas};
pub(crate) use excerpts::{Citation, Excerpt, Excerpts, tokens};
pub(crate) use lacuna_onnx::reader::WANTS;
pub use scores::Scores;
pub(crate) use sections::{Section, Sections};
pub use window::{LONGEST_SPAN, Window};

/// What a blank asks for, in the order of the network's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// A value that could be copied, whether or not the notes have it.
    Fact,
    /// A value for which the notes have two that differ.
    Disputed,
    /// A value that follows from the notes, but not in one step of those below.
    Calculation,
    /// One of the options that the blank lists.
    Choice,
    /// A reason, a description or a list.
    Draft,
    /// Words that anyone could supply.
    Wording,
    /// The values that the blank points at, added up. One may be a date and the other a term.
    Sum,
    Difference,
    /// Also a percentage of an amount.
    Product,
    Quotient,
    /// How many things the blank points at.
    Count,
}

impl Want {
    pub const ALL: [Self; WANTS] = [
        Self::Fact,
        Self::Disputed,
        Self::Calculation,
        Self::Choice,
        Self::Draft,
        Self::Wording,
        Self::Sum,
        Self::Difference,
        Self::Product,
        Self::Quotient,
        Self::Count,
    ];

    /// Those for which the blank points at operands.
    pub const OPERATIONS: [Self; 5] =
        [Self::Sum, Self::Difference, Self::Product, Self::Quotient, Self::Count];
}

/// Reads notes for the blanks of a canvas, in one pass.
pub(crate) trait Reader {
    fn read(&self, notes: &str, canvas: &[Piece]) -> Result<Arc<[Actions]>>;
}

/// What one blank might do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Actions {
    /// The probability of each of [`Want::ALL`].
    pub wants: [f64; WANTS],
    pub declines: f64,
    /// The probability of each option that the blank lists.
    pub options: Vec<f64>,
    /// The likeliest spans.
    pub copies: Vec<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct Span {
    /// The piece of the canvas that it lies in, or `None` for the notes.
    pub piece: Option<usize>,
    pub range: Range<usize>,
    pub probability: f64,
}
