//! The lines of the sources, and which of them to read when there are too many.

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, OnceLock},
};

use rust_stemmers::{Algorithm, Stemmer};

/// A line is cut into excerpts of about this many bytes at most.
const LONGEST: usize = 320;
/// How many excerpts each blank votes for.
const VOTES: usize = 8;
/// A word is followed to this many excerpts, so that a huge source costs little more.
const MAX_POSTINGS: usize = 5000;

/// A line of a source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Citation {
    /// `None` for the document itself.
    pub file: Option<Arc<str>>,
    pub line: usize,
    /// A page, a cell or a time, where the file has no lines of its own.
    pub place: Option<Arc<str>>,
}

impl Citation {
    /// A line of the document itself, or of a file that is yet to be named.
    pub fn at(line: usize) -> Self {
        Self { line, ..Self::default() }
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.place) {
            (Some(file), Some(place)) => write!(formatter, "{file}, {place}"),
            (Some(file), None) => write!(formatter, "{file}:{}", self.line),
            (None, Some(place)) => write!(formatter, "{place}"),
            (None, None) => write!(formatter, "line {} of this document", self.line),
        }
    }
}

/// A line, or some sentences of a long one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Excerpt {
    pub text: String,
    pub source: Citation,
}

impl Excerpt {
    /// Those of one line, with single spaces. An empty line has none.
    pub fn of_line(line: &str, source: &Citation) -> Vec<Self> {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let excerpt =
            |text: &str| Self { text: text.trim_end().to_owned(), source: source.clone() };
        cut(&line).map(excerpt).collect()
    }
}

/// Cuts a long text after sentences or, failing that, between words. The parts add up to it.
pub(super) fn cut(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let head = &text[..text.floor_char_boundary(LONGEST)];
        let after =
            |mark: &&str| head.rfind(mark).filter(|&at| at > LONGEST / 8).map(|at| at + mark.len());
        let end =
            [". ", "。", "; ", ", ", " "].iter().find_map(after).filter(|_| text.len() > LONGEST);
        let (part, rest) = text.split_at(end.unwrap_or(head.len()));
        text = rest;
        (!part.is_empty()).then_some(part)
    })
}

/// About how many tokens a text is to the reader.
pub fn tokens(text: &str) -> usize {
    let quarters = |c: char| match c {
        'a'..='z' | ' ' => 4,
        'A'..='Z' | '0'..='9' => 9,
        '\0'..='\u{7FF}' => 14,
        _ => 26,
    };
    text.chars().map(quarters).sum::<usize>() / 19 + 1
}

#[derive(Debug, Default)]
pub struct Excerpts {
    all: Vec<Excerpt>,
    tokens: usize,
    /// For each stem, the excerpts that have it.
    postings: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Excerpts {
    pub fn new(all: Vec<Excerpt>) -> Self {
        let tokens = all.iter().map(|excerpt| tokens(&excerpt.text)).sum();
        Self { all, tokens, postings: OnceLock::new() }
    }

    pub fn all(&self) -> &[Excerpt] {
        &self.all
    }

    pub fn tokens(&self) -> usize {
        self.tokens
    }

    /// The excerpts most like the `queries` that fit in a `budget` of tokens, in their own order.
    /// What follows a likely one comes along, since it may take it back.
    pub fn retrieve(
        &self,
        queries: &[String],
        budget: usize,
        allows: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut votes: HashMap<usize, f64> = HashMap::new();
        for query in queries {
            let best = ranked(self.scores(query)).into_iter().filter(|&index| allows(index));
            for (rank, index) in (1..).zip(best.take(VOTES)) {
                for (near, share) in [(index, 1.0), (index + 1, 0.4), (index.wrapping_sub(1), 0.2)]
                {
                    *votes.entry(near).or_default() += share / f64::from(rank * rank);
                }
            }
        }
        // The start of the notes mostly says what they are about.
        (0..3).for_each(|index| *votes.entry(index).or_default() += 0.1);
        let mut left = budget;
        let fits = |index: &usize| {
            let cost = self.all.get(*index).filter(|_| allows(*index)).map(|it| tokens(&it.text));
            cost.and_then(|cost| left.checked_sub(cost)).inspect(|rest| left = *rest).is_some()
        };
        let mut chosen: Vec<usize> = ranked(votes).into_iter().filter(fits).collect();
        chosen.sort_unstable();
        chosen
    }

    /// Each excerpt scores the rarity of the query's words that it has.
    fn scores(&self, query: &str) -> HashMap<usize, f64> {
        let postings = self.postings.get_or_init(|| self.index());
        let mut own: Vec<String> = words(query).map(|word| stem(&word)).collect();
        own.sort_unstable();
        own.dedup();
        let mut scores = HashMap::new();
        for list in own.iter().filter_map(|stem| postings.get(stem)) {
            let rarity = (1.0 + self.all.len() as f64 / list.len() as f64).ln().powi(2);
            list.iter()
                .take(MAX_POSTINGS)
                .for_each(|&index| *scores.entry(index).or_default() += rarity);
        }
        scores
    }

    fn index(&self) -> HashMap<String, Vec<usize>> {
        let (mut postings, mut stems) = (HashMap::<String, Vec<usize>>::new(), HashMap::new());
        for (index, excerpt) in self.all.iter().enumerate() {
            for word in words(&excerpt.text) {
                let stem: &String = stems.entry(word).or_insert_with_key(|word| stem(word));
                let list = postings.entry(stem.clone()).or_default();
                list.extend((list.last() != Some(&index)).then_some(index));
            }
        }
        postings
    }
}

/// Best first, and of equals the later, which is more likely to stand.
fn ranked(scores: HashMap<usize, f64>) -> Vec<usize> {
    let mut all = Vec::from_iter(scores);
    all.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    all.into_iter().map(|(index, _)| index).collect()
}

/// In lower case. An address counts as the word for its kind, which the notes may never say.
fn words(text: &str) -> impl Iterator<Item = String> {
    let kinds = [("@", "email"), ("://", "url"), ("://", "link"), (" +", "phone")];
    let kinds = kinds.into_iter().filter(|(sign, _)| text.contains(sign)).map(|(_, word)| word);
    let own = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1);
    own.chain(kinds).map(str::to_lowercase)
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_likely_line_is_retrieved_with_the_one_that_takes_it_back() {
        let mut lines = vec!["The van was washed and the yard was swept."; 200];
        (lines[120], lines[121]) = ("Deliveries start on 3 May.", "No, make that the 10th.");
        let all = lines.iter().flat_map(|line| Excerpt::of_line(line, &Citation::default()));
        let found =
            Excerpts::new(all.collect())
                .retrieve(&["The first delivery is on".into()], 20, |_| true);
        assert_eq!(found, [120, 121]);
    }

    #[test]
    fn a_long_line_is_cut_after_sentences_and_loses_nothing() {
        let line = "This sentence has forty bytes in it, é. ".repeat(30) + &"語".repeat(400);
        let parts: Vec<&str> = cut(&line).collect();
        assert_eq!(parts.concat(), line);
        assert!(parts[0].ends_with("é. ") && parts.iter().all(|part| part.len() <= LONGEST));
    }
}
