//! Changes words that are already written: Gibbs revision and style transfer. Both keep the markup,
//! and neither takes a name or a number away or brings one in.

mod considerate;
mod revise;
mod seam;
mod transfer;

use std::ops::Range;

pub use considerate::Considerate;
pub use revise::Revision;
pub use transfer::Transfer;

use super::Writer;
use crate::blanks::{self, Blank, Format, Kind};

/// The part of a document to rewrite.
pub struct Selection<'a> {
    pub text: &'a str,
    pub format: Format,
    /// The document's blanks, which stay.
    pub blanks: &'a [Blank],
    pub range: Range<usize>,
}

/// A sentence as a reader sees it.
#[derive(Default)]
struct Sentence {
    prose: String,
    /// The words that may change.
    words: Vec<Word>,
}

struct Word {
    in_document: Range<usize>,
    in_prose: Range<usize>,
}

impl Selection<'_> {
    fn as_blank(range: Range<usize>) -> Blank {
        Blank { range, kind: Kind::Underscores, label: None, verbatim: false }
    }

    /// The words that could be changed.
    pub fn words(&self) -> Vec<Range<usize>> {
        blanks::editable_words(self.text, self.format, self.blanks, &self.range)
    }

    /// The sentences that have words to change.
    fn sentences(&self, writer: &Writer) -> Vec<Sentence> {
        let words: Vec<Blank> = self.words().into_iter().map(Self::as_blank).collect();
        let mut all = Vec::new();
        for passage in blanks::passages(self.text, self.format, &words) {
            let mut whole = Sentence { prose: passage.parts[0].clone(), words: Vec::new() };
            for (&word, after) in passage.blanks.iter().zip(&passage.parts[1..]) {
                let (in_document, start) = (words[word].range.clone(), whole.prose.len());
                whole.prose.extend([&self.text[in_document.clone()], after]);
                whole.words.push(Word { in_prose: start..start + in_document.len(), in_document });
            }
            let mut words = whole.words.into_iter().peekable();
            for range in sentences(&whole.prose) {
                let prose = &whole.prose[range.clone()];
                let own = std::iter::from_fn(|| words.next_if(|it| it.in_prose.end <= range.end));
                let shift = |Word { in_document, in_prose }| Word {
                    in_document,
                    in_prose: in_prose.start - range.start..in_prose.end - range.start,
                };
                let is_wording = |word: &Word| {
                    !writer.states_fact(
                        &prose[word.in_prose.clone()],
                        opens(prose, word.in_prose.start),
                    )
                };
                let words: Vec<Word> = own.map(shift).filter(is_wording).collect();
                if !words.is_empty() {
                    all.push(Sentence { prose: prose.to_owned(), words });
                }
            }
        }
        all
    }
}

/// The sentences of a passage whose words are one space apart.
pub(super) fn sentences(prose: &str) -> Vec<Range<usize>> {
    let ends_here = |at: &usize| {
        let word = prose[..*at].rsplit(' ').next().unwrap_or_default();
        let word = word.trim_end_matches(['"', '”', '’', ')']);
        let is_title =
            word.len() <= 4 && word.starts_with(char::is_uppercase) && word.ends_with('.');
        let next = prose[at + 1..].trim_start_matches(['"', '“', '(']);
        word.ends_with(['.', '?', '!']) && !is_title && next.starts_with(char::is_uppercase)
    };
    let ends = prose.match_indices(' ').map(|(at, _)| at).filter(ends_here).chain([prose.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end)).collect()
}

/// Whether the word at `at` is the first of its sentence.
fn opens(prose: &str, at: usize) -> bool {
    !prose[..at].contains(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_at_a_stop_before_a_capital() {
        let prose = "Ask Dr. Who, e.g. by post. \"Why?\" He left . it rained";
        let found: Vec<&str> = sentences(prose).into_iter().map(|range| &prose[range]).collect();
        assert_eq!(found, ["Ask Dr. Who, e.g. by post.", "\"Why?\"", "He left . it rained"]);
    }
}
