//! The sizes past which a document is refused before any work is done on it.

use super::lines::lines;
pub use crate::files::MAX_BYTES;

/// The most blanks in one document.
pub const MAX_BLANKS: usize = 1_000_000;

/// The deepest nesting, and the most of the signs `>[]*`, in Markdown. Its parser keeps a node for each.
const MAX_DEPTH: usize = 500;
const MAX_MARKS: usize = 6_000_000;

/// A document past the stated limits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    #[error("the document is larger than the limit of {} MiB; split it", MAX_BYTES >> 20)]
    Size,
    #[error("the document has more than the limit of {MAX_BLANKS} blanks; split it")]
    Blanks,
    #[error(
        "line {0} is nested deeper than the limit of {MAX_DEPTH} quotations, lists or brackets"
    )]
    Depth(usize),
    #[error("the document has more than the limit of {MAX_MARKS} marks of Markdown; split it")]
    Marks,
}

pub(super) fn check_nesting(text: &str) -> Result<(), LimitError> {
    let mut marks = 0;
    for (number, line) in (1..).zip(lines(text)) {
        let line = &text.as_bytes()[line];
        let markers =
            line.iter().take_while(|byte| b"> \t-+*.)".contains(byte) || byte.is_ascii_digit());
        let is_marker = |(at, byte): &(usize, &u8)| {
            **byte == b'>' || b"-+*.)".contains(byte) && line.get(at + 1) == Some(&b' ')
        };
        let mut brackets = memchr::memchr2_iter(b'[', b']', line).scan(0_usize, |depth, at| {
            *depth = if line[at] == b'[' { *depth + 1 } else { depth.saturating_sub(1) };
            Some(*depth)
        });
        let is_deep = |line: &[u8]| line.len() > MAX_DEPTH;
        if is_deep(line)
            && (markers.enumerate().filter(is_marker).count() > MAX_DEPTH
                || brackets.any(|it| it > MAX_DEPTH))
        {
            return Err(LimitError::Depth(number));
        }
        if text.len() > MAX_MARKS {
            marks += line.iter().filter(|byte| b">[]*".contains(byte)).count();
        }
    }
    if marks > MAX_MARKS { Err(LimitError::Marks) } else { Ok(()) }
}
