//! Finds the blanks in a document and the prose around them. Positions are byte offsets.

mod format;
mod rules;

use std::ops::Range;

pub use format::Format;
pub use rules::{Kind, PatternError, Rules};

/// The largest document, in bytes of UTF-8.
pub const MAX_BYTES: usize = 64 << 20;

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
}

/// One block of prose, such as a paragraph, a heading or a table cell, without its markup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub range: Range<usize>,
    /// The heading, list lead-in or table header that the block stands under.
    pub lead: Option<String>,
    /// The prose before, between and after the blanks: one more part than there are blanks.
    pub parts: Vec<String>,
    /// Indices into the blanks given to [`passages`].
    pub blanks: Vec<usize>,
}

/// The blanks of a document, sorted and disjoint.
pub fn find(text: &str, _format: Format, rules: &Rules) -> Result<Vec<Blank>, LimitError> {
    if text.len() > MAX_BYTES {
        return Err(LimitError::Size);
    }
    let mut blanks: Vec<Blank> = Vec::new();
    for (start, _) in text.match_indices("___") {
        if blanks.last().is_none_or(|last| last.range.end <= start) {
            let end = text.len() - text[start..].trim_start_matches('_').len();
            blanks.push(Blank {
                range: start..end,
                kind: Kind::Underscores,
                label: None,
                verbatim: false,
            });
        }
    }
    blanks.retain(|blank| rules.allows(blank.kind, &text[blank.range.clone()]));
    Ok(blanks)
}

/// Every block of prose, with or without blanks. Each blank is in exactly one passage.
pub fn passages(text: &str, _format: Format, blanks: &[Blank]) -> Vec<Passage> {
    let mut passages = Vec::new();
    let (mut start, mut next) = (0, 0);
    while start < text.len() {
        let mut end = text[start..].find("\n\n").map_or(text.len(), |at| start + at + 2);
        let mut passage = Passage { range: start..end, lead: None, parts: vec![], blanks: vec![] };
        while let Some(blank) = blanks.get(next).filter(|blank| blank.range.start < end) {
            passage.parts.push(text[start..blank.range.start].replace('\n', " "));
            passage.blanks.push(next);
            (start, end, next) = (blank.range.end, end.max(blank.range.end), next + 1);
        }
        passage.parts.push(text[start..end].trim_end().replace('\n', " "));
        passages.push(passage);
        start = end;
    }
    passages
}

/// `fill` as it must be typed in place of `blank` to stay text.
pub fn escape(_text: &str, _format: Format, _blank: &Blank, fill: &str) -> String {
    fill.replace(['\r', '\n'], " ")
}

/// Where to insert which comment so that `blank` is no longer reported, if the format has comments.
pub fn silence(_text: &str, _format: Format, _blank: &Blank) -> Option<(usize, String)> {
    None
}

/// Whether prose is English. True when unsure, as on short text.
pub fn looks_english(prose: &str) -> bool {
    prose.chars().filter(char::is_ascii).count() * 2 >= prose.chars().count()
}
