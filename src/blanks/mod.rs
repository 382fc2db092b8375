//! Finds the blanks in a document and the prose around them. Positions are byte offsets.
//!
//! A scanner in `formats` gives each byte a role in a `Markup`. From that, `kinds` finds the
//! blanks and `passage` builds what the model reads. `escape` takes a fill back to the format.

mod blank;
mod choice;
mod editable;
mod escape;
mod find;
mod formats;
mod kinds;
mod language;
mod limits;
mod lines;
mod markup;
mod outline;
mod passage;
mod rules;
mod silence;
mod syntax;
#[cfg(test)]
mod tests;
mod words;

pub use blank::Blank;
#[doc(hidden)]
pub use choice::Choice;
pub(crate) use editable::editable_words;
pub(crate) use escape::items::{as_items, is_item};
pub use escape::{escape, fits};
pub use find::find;
pub(crate) use find::find_among;
pub use formats::Format;
pub(crate) use kinds::has_filter;
pub use language::looks_english;
pub use limits::{LimitError, MAX_BLANKS, MAX_BYTES};
pub use lines::lines;
pub(crate) use lines::{ending as line_ending, whole as whole_line};
pub(crate) use markup::Row;
pub(crate) use outline::Outline;
pub use passage::{Passage, passages};
pub use rules::{Kind, PatternError, Rules};
pub use silence::silence;
pub(crate) use syntax::front_matter::end as front_matter_end;
pub(crate) use words::Words;

// Released under this path.
pub use crate::project::prose;
