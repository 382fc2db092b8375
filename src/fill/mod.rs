//! From a document to ranked fills and edits: the one API that the CLI and the server call.

mod candidates;
mod choose;
mod columns;
mod context;
mod decision;
mod derive;
mod document;
mod draft;
mod expansion;
mod guard;
mod logic;
mod models;
mod options;
mod outcome;
mod passages;
mod reading;
mod repeat;
mod suggest;
#[cfg(test)]
mod tests;
mod working;

pub use derive::states_form;
pub use document::Document;
pub use models::{Filler, Models};
pub use options::{Context, Options, Siblings, THRESHOLD};
pub use outcome::{Fill, Filled, Left, Origin, Outcome, Reason, Suggestion, Version};
pub use passages::fill;
pub use suggest::{suggest, values};
