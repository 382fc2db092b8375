//! What the writer is shown beyond a passage: the paragraphs beside it, and sentences like its own.

use super::{
    Cloze,
    shelf::{Shelved, most_alike},
};
use crate::blm::{Lookup, Phrasebook, placed_words};

/// How many words on each side of a gap find the sentences that are like its own.
const REACH: usize = 12;
/// A word at this distance from the gap counts half.
const HALF_WEIGHT: f64 = 4.0;
const MOST_SENTENCES: usize = 3;
const LEAST_LIKENESS: f64 = 0.15;

#[derive(Clone, Default)]
pub struct Surroundings {
    /// The prose before the passage and after it.
    pub before: String,
    pub after: String,
    pub shelves: Vec<Shelved>,
}

impl Surroundings {
    /// What the shelves and then the model's own book have around a gap, whose left side takes in
    /// the fill before it.
    pub(super) fn look_up<'a>(
        &'a self,
        own: Option<&'a Phrasebook>,
        cloze: &Cloze,
        gap: usize,
        previous: Option<&str>,
    ) -> Lookup<'a> {
        let (before, after) = (&cloze.parts[gap], cloze.model_part(gap + 1));
        let (before, opens) = match previous {
            Some(fill) => (format!("{} {fill} {before}", cloze.parts[gap - 1]), gap == 1),
            None => (before.clone(), gap == 0),
        };
        let page = |book: &'a Phrasebook| book.around(&before, opens, &after);
        let pages = self.shelves.iter().map(|it| page(&it.shelf.book).without(&it.hidden));
        Lookup(pages.chain(own.map(page)).collect())
    }

    /// Where a fill stands between the same words, for a lookup from [`Self::look_up`].
    pub(super) fn precedent(&self, lookup: &Lookup<'_>, fill: &str) -> Option<String> {
        let (page, place) = lookup.precedent(fill)?;
        self.shelves.get(page)?.cite(place)
    }

    /// The sentences elsewhere that are most like a gap's own, best first.
    pub(super) fn alike(&self, cloze: &Cloze, gap: usize) -> Vec<&str> {
        let (before, after) = (&cloze.parts[gap], &cloze.parts[gap + 1]);
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH * 16))..];
        let left = Vec::from_iter(placed_words(before)).into_iter().rev().take(REACH).enumerate();
        let right = placed_words(after).take(REACH).enumerate();
        let mut words = Vec::from_iter(left.chain(right).map(|(distance, (_, word))| {
            (word.to_lowercase(), 1.0 / (1.0 + distance as f64 / HALF_WEIGHT))
        }));
        words.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        words.dedup_by(|a, b| a.0 == b.0);
        let shown = || cloze.parts.iter().chain(&cloze.lead).chain([&self.before, &self.after]);
        let alike = most_alike(&self.shelves, &words).into_iter();

        let alike = alike.take_while(|it| it.1 >= LEAST_LIKENESS).map(|it| it.0);
        alike.filter(|it| shown().all(|own| !own.contains(it))).take(MOST_SENTENCES).collect()
    }
}
