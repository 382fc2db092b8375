//! Finds the blanks in a document and the prose around them. Positions are byte offsets.
//!
//! A scanner in `formats` gives each byte a role in a `Markup`. From that, `kinds` finds the
//! blanks and `passage` builds what the model reads. `escape` takes a fill back to the format.

mod editable;
mod escape;
mod format;
mod formats;
mod kinds;
mod language;
mod lines;
mod markup;
mod passage;
mod rules;
mod silence;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

pub(crate) use editable::editable_words;
pub use escape::{escape, fits};
pub use format::Format;
pub(crate) use formats::front_matter::end as front_matter_end;
pub(crate) use kinds::has_filter;
pub use language::looks_english;
pub use lines::lines;
pub use passage::{Passage, passages};
pub use rules::{Kind, PatternError, Rules};
pub use silence::silence;
pub(crate) use words::Words;

pub use crate::files::MAX_BYTES;
// Released under this path.
pub use crate::project::prose;

/// The most blanks in one document.
pub const MAX_BLANKS: usize = 1_000_000;

/// The deepest nesting, and the most of the signs `>[]*`, in Markdown. Its parser keeps a node for each.
const MAX_DEPTH: usize = 500;
const MAX_MARKS: usize = 6_000_000;

/// A place in a document that waits to be filled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blank {
    /// The blank as typed, with its brackets.
    pub range: Range<usize>,
    pub kind: Kind,
    /// What the blank says it wants: `Company Name` for `[Company Name]`.
    pub label: Option<String>,
    /// Inside code or a URL: reported and copied into, never generated.
    pub verbatim: bool,
}

/// A document past the stated limits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    #[error("the document is larger than the limit of {} MiB; split it", MAX_BYTES >> 20)]
    Size,
    #[error("the document has more than the limit of {MAX_BLANKS} blanks; split it")]
    Blanks,
    #[error("line {0} is nested deeper than the limit of {MAX_DEPTH} quotations, lists or brackets")]
    Depth(usize),
    #[error("the document has more than the limit of {MAX_MARKS} marks of Markdown; split it")]
    Marks,
}

/// The blanks of a document, sorted and disjoint.
pub fn find(text: &str, format: Format, rules: &Rules) -> Result<Vec<Blank>, LimitError> {
    if text.len() > MAX_BYTES {
        return Err(LimitError::Size);
    }
    if matches!(format, Format::Markdown | Format::Mdx) {
        check_nesting(text)?;
    }
    let markup = formats::scan(text, format);
    let mut blanks = kinds::find(&markup, rules)?;
    silence::apply(&markup, &mut blanks);
    Ok(blanks)
}

fn check_nesting(text: &str) -> Result<(), LimitError> {
    let mut marks = 0;
    for (number, line) in (1..).zip(lines(text)) {
        let line = &text.as_bytes()[line];
        let markers = line.iter().take_while(|byte| b"> \t-+*.)".contains(byte) || byte.is_ascii_digit());
        let is_marker = |(at, byte): &(usize, &u8)| {
            **byte == b'>' || b"-+*.)".contains(byte) && line.get(at + 1) == Some(&b' ')
        };
        let mut brackets = memchr::memchr2_iter(b'[', b']', line).scan(0_usize, |depth, at| {
            *depth = if line[at] == b'[' { *depth + 1 } else { depth.saturating_sub(1) };
            Some(*depth)
        });
        let is_deep = |line: &[u8]| line.len() > MAX_DEPTH;
        if is_deep(line) && (markers.enumerate().filter(is_marker).count() > MAX_DEPTH || brackets.any(|it| it > MAX_DEPTH)) {
            return Err(LimitError::Depth(number));
        }
        if text.len() > MAX_MARKS {
            marks += line.iter().filter(|byte| b">[]*".contains(byte)).count();
        }
    }
    if marks > MAX_MARKS { Err(LimitError::Marks) } else { Ok(()) }
}
