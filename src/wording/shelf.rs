//! The prose of some documents, indexed in memory: the phrases that they use, and the sentences
//! that are most like a given one.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;

use crate::{
    blanks::{self, Passage},
    blm::{Phrasebook, placed_words},
};

/// In words. A longer sentence counts as several.
const LONGEST_SENTENCE: usize = 40;
/// A word with more places than this tells little, and would be slow to follow.
const MOST_PLACES: usize = 3000;

#[derive(Default)]
pub struct Shelf {
    pub(super) book: Phrasebook,
    prose: String,
    sentences: Vec<Sentence>,
    /// Each document's name, after its first place in the book.
    documents: Vec<(usize, Option<Arc<str>>)>,
}

struct Sentence {
    /// Its first place in the book, and its first byte in `prose`.
    place: u32,
    byte: u32,
    /// The line that its passage starts on.
    line: u32,
    /// Whether a blank cuts it short, or has its start.
    is_torn: bool,
}

/// A shelf as one document sees it.
#[derive(Clone)]
pub struct Shelved {
    pub(super) shelf: Arc<Shelf>,
    pub(super) hidden: Vec<Range<usize>>,
    /// For the document that has no name on the shelf.
    name: Option<Arc<str>>,
}

impl Shelf {
    /// `name` is how its phrases are cited.
    pub fn add_document(&mut self, name: Option<&str>, text: &str, passages: &[Passage]) {
        self.documents.push((self.book.end(), name.map(Arc::from)));
        let mut lines = (1..).zip(blanks::lines(text)).peekable();
        for passage in passages {
            while lines.next_if(|(_, line)| line.end < passage.range.start).is_some() {}
            self.add_passage(lines.peek().map_or(1, |(number, _)| *number), &passage.parts);
        }
    }

    fn add_passage(&mut self, line: usize, parts: &[String]) {
        for (index, part) in parts.iter().enumerate() {
            if index == 0 {
                self.book.push(".");
            }
            let (mut length, first) = (0, self.sentences.len());
            for (at, word) in placed_words(part) {
                if length == 0 {
                    let (place, byte) = (self.book.end() as u32, (self.prose.len() + at) as u32);
                    self.sentences.push(Sentence {
                        place,
                        byte,
                        line: line as u32,
                        is_torn: index > 0 && self.sentences.len() == first,
                    });
                }
                self.book.push(word);
                let ends = matches!(word, "." | "?" | "!") && part[at + 1..].starts_with(' ');
                length = if ends { 0 } else { (length + 1) % LONGEST_SENTENCE };
            }
            if let Some(last) = self.sentences[first..].last_mut() {
                last.is_torn |= length > 0 && index + 1 < parts.len();
            }
            self.book.end_line();
            self.prose.push_str(part);
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.documents.iter().any(|(_, own)| own.as_deref() == Some(name))
    }

    fn sentence_at(&self, place: usize) -> Option<usize> {
        self.sentences.partition_point(|it| it.place as usize <= place).checked_sub(1)
    }

    /// A sentence's text, and its number of words.
    fn sentence(&self, index: usize) -> (&str, usize) {
        let (own, next) = (&self.sentences[index], self.sentences.get(index + 1));
        let (end, place) = next.map_or((self.prose.len(), self.book.end()), |it| {
            (it.byte as usize, it.place as usize)
        });
        (self.prose[own.byte as usize..end].trim(), place - own.place as usize)
    }
}

impl Shelved {
    pub fn new(shelf: Arc<Shelf>, name: Option<&str>) -> Self {
        Self { shelf, hidden: Vec::new(), name: name.map(Arc::from) }
    }

    /// Leaves out the documents whose text is known to be newer elsewhere.
    pub fn without(mut self, is_outdated: impl Fn(&str) -> bool) -> Self {
        let all = &self.shelf.documents;
        for (index, (start, name)) in all.iter().enumerate() {
            if name.as_deref().is_some_and(&is_outdated) {
                self.hidden.push(*start..all.get(index + 1).map_or(usize::MAX, |next| next.0));
            }
        }
        self
    }

    /// As `guide.md:12`, or `line 12` in the document itself.
    pub(super) fn cite(&self, place: usize) -> Option<String> {
        let (all, line) = (&self.shelf.documents, self.shelf.sentence_at(place)?);
        let (_, name) = &all[all.partition_point(|it| it.0 <= place).checked_sub(1)?];
        let line = self.shelf.sentences[line].line;
        let name = name.as_ref().or(self.name.as_ref());
        Some(name.map_or(format!("line {line}"), |name| format!("{name}:{line}")))
    }
}

/// The whole sentences that share the most and the rarest of some words, each of which has a weight. They
/// come best first, with their likeness from 0 to about 1.
pub fn most_alike<'a>(shelves: &'a [Shelved], words: &[(String, f64)]) -> Vec<(&'a str, f64)> {
    let total: usize = shelves.iter().map(|it| it.shelf.sentences.len()).sum();
    let (mut scores, mut most) = (HashMap::<(usize, usize), f64>::default(), 0.0);
    for (word, weight) in words {
        let places = Vec::from_iter(shelves.iter().map(|it| it.shelf.book.places_of(word)));
        let count: usize = places.iter().map(|it| it.len()).sum();
        let score = weight * (1.0 + total as f64 / (1 + count) as f64).ln();
        most += score;
        for (index, (own, places)) in shelves.iter().zip(places).enumerate() {
            let places = places.iter().take_while(|_| count <= MOST_PLACES).map(|&it| it as usize);
            let shown = places.filter(|it| !own.hidden.iter().any(|range| range.contains(it)));
            let mut sentences = Vec::from_iter(shown.filter_map(|it| own.shelf.sentence_at(it)));
            sentences.dedup();
            sentences.retain(|&it| !own.shelf.sentences[it].is_torn);
            sentences.into_iter().for_each(|it| *scores.entry((index, it)).or_default() += score);
        }
    }
    let mut found = Vec::from_iter(scores.into_iter().map(|((shelf, sentence), score)| {
        let (text, length) = shelves[shelf].shelf.sentence(sentence);
        // As in BM25, a long sentence shares words by chance.
        (text, score / most / (0.75 + length as f64 / 80.0))
    }));
    found.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    found.dedup_by_key(|it| it.0);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shelved() -> Shelved {
        let mut shelf = Shelf::default();
        for (name, text) in [
            (Some("a.md"), "\n\nFeed the cat. Then drain the boiler at night."),
            (None, "Drain the boiler ___ in the cellar. The boiler is old."),
        ] {
            let found =
                blanks::find(text, blanks::Format::Text, &blanks::Rules::default()).unwrap();
            shelf.add_document(name, text, &blanks::passages(text, blanks::Format::Text, &found));
        }

        Shelved::new(Arc::new(shelf), None)
    }

    #[test]
    fn rare_words_find_a_sentence_unless_its_document_is_outdated() {
        let words = ["the", "drain", "boiler"].map(|it| (it.to_owned(), 1.0));
        let best = |shelved| most_alike(&[shelved], &words)[0].0.to_owned();
        assert_eq!(best(shelved()), "Then drain the boiler at night.");
        assert_eq!(best(shelved().without(|name| name == "a.md")), "The boiler is old.");
    }

    #[test]
    fn a_place_is_cited_by_its_document_and_passage() {
        let shelved = shelved();
        let cite = |word| shelved.cite(shelved.shelf.book.places_of(word)[0] as usize).unwrap();
        assert_eq!([cite("night"), cite("cellar")], ["a.md:3", "line 1"]);
    }
}
