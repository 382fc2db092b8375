//! A blank.

use std::ops::Range;

use super::rules::Kind;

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
