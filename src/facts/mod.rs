//! The writer's own facts. Nothing here runs a model.
//!
//! `read` turns each source into fields, which `keys` finds by a blank's `Names`, and into lines,
//! which are for the reader.

mod fields;
mod keys;
mod label;
mod links;
mod notes;
mod places;
mod read;
mod rows;
#[cfg(test)]
mod tests;
mod tree;
mod value;

pub use fields::{Field, Fields, Standing};
pub use keys::{Keyed, Names};
pub use label::{Label, words};
pub use links::Links;
pub use notes::{Notes, VALUES_HEADER};
pub use places::place_keys;
pub use rows::{Row, Table};
pub use tree::Tree;
pub use value::{Making, Value};
