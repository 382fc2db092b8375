//! Lines and searches that stay linear in time on any text. A line ends at LF, CRLF or a lone CR.

use std::ops::Range;

use memchr::memmem::Finder;
use memchr::{memchr2, memrchr2};

/// How far [`around`] looks each way, so that a huge line costs no more per blank than a short one.
const REACH: usize = 240;

/// The range of each line, without its line end.
pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut start = 0;
    std::iter::from_fn(move || {
        (start < text.len()).then(|| {
            let line = start..end(text, start);
            start = next_start(text, line.end);
            line
        })
    })
}

/// The start of the line that holds `at`.
pub(super) fn start(text: &str, at: usize) -> usize {
    memrchr2(b'\n', b'\r', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// The end of the line that holds `at`.
pub(super) fn end(text: &str, at: usize) -> usize {
    memchr2(b'\n', b'\r', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

/// The start of the line after the one that ends at `end`.
pub(super) fn next_start(text: &str, end: usize) -> usize {
    (end + if text.as_bytes()[end..].starts_with(b"\r\n") { 2 } else { 1 }).min(text.len())
}

/// The line that holds `at`, with its line end.
pub fn whole(text: &str, at: usize) -> Range<usize> {
    start(text, at)..next_start(text, end(text, at))
}

/// The line that holds `range`, cut short where it is very long.
pub(super) fn around(text: &str, range: &Range<usize>) -> Range<usize> {
    let from = text.ceil_char_boundary(range.start.saturating_sub(REACH));
    let to = text.floor_char_boundary(range.end + REACH);
    from + start(&text[from..], range.start - from)..end(&text[..to], range.end)
}

/// The lines before a line from [`around`], nearest first.
pub(super) fn above<'a>(
    text: &'a str,
    line: &Range<usize>,
) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let step = |line: &Range<usize>| {
        let before = &text[..line.start];
        let end = before.strip_suffix("\r\n").or(before.strip_suffix(['\n', '\r']))?.len();
        Some(around(text, &(end..end)))
    };
    std::iter::successors(step(line), step)
}

/// The lines after a line from [`around`].
pub(super) fn below<'a>(
    text: &'a str,
    line: &Range<usize>,
) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let step = |line: &Range<usize>| {
        let start =
            text[line.end..].starts_with(['\n', '\r']).then(|| next_start(text, line.end))?;
        Some(around(text, &(start..start)))
    };
    std::iter::successors(step(line), step)
}

/// The line end that the document uses.
pub fn ending(text: &str) -> &str {
    let head = &text[..text.floor_char_boundary(4096)];
    let end = end(head, 0);
    if end == head.len() { "\n" } else { &text[end..next_start(text, end)] }
}

/// The length of a line's leading white space, in bytes.
pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// `range` without the white space at its ends.
pub(super) fn trim(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.start + indent(&text[range.clone()]);
    start..start + text[start..range.end].trim_end().len()
}

/// Looks ahead for a closing delimiter and remembers the answer, so that many openers that are
/// never closed do not each search the rest of the text. Searches must move forward.
pub(super) struct Closer {
    finder: Finder<'static>,
    found: Option<Option<usize>>,
}

impl Closer {
    pub fn new(delimiter: &'static str) -> Self {
        Self { finder: Finder::new(delimiter), found: None }
    }

    /// The first delimiter at or after `from`.
    pub fn find(&mut self, text: &str, from: usize) -> Option<Range<usize>> {
        if self.found.is_none_or(|found| found.is_some_and(|at| at < from)) {
            let rest = text.as_bytes().get(from..).unwrap_or_default();
            self.found = Some(self.finder.find(rest).map(|at| from + at));
        }
        self.found.flatten().map(|at| at..at + self.finder.needle().len())
    }
}
