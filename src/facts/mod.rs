//! The writer's own facts. Nothing here runs a model.
//!
//! `read` turns each source into fields, which `keys` finds by a blank's `Names`, and into lines,
//! which are for the reader.

mod fields;
mod keys;
mod label;
mod links;
mod notes;
mod read;
mod rows;
#[cfg(test)]
mod tests;

pub use fields::Fields;
pub use keys::{Keyed, Names};
pub use links::Links;
pub use notes::Notes;
pub use rows::{Row, Table};

use crate::reader::Citation;

/// A piece of a source.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub text: String,
    pub source: Citation,
    /// The words around it there.
    pub excerpt: String,
    pub confidence: f64,
}
