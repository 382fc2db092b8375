//! A beam search for all the gaps of a text at once.
//!
//! Each gap has a beam of its own, and canvas `b` shows the `b`th reading of every gap, so one pass
//! moves them all on. A reading grows at the cell that the model is surest of. Two readings thus
//! never meet, and their probabilities add up to at most 1. Parallels have a say in which readings
//! go on, and in how the last ones share their probability.

use std::ops::Range;

use anyhow::Result;

use super::parallels::Usage;
use crate::{
    blm::{Masked, Token, best_words, log_sum, share_anew},
    cancel::Cancel,
};

/// The beams narrow so that the model reads about this many tokens for one text.
const BUDGET: usize = 14_000;
const WIDEST: usize = 16;

pub struct Restorer<'a> {
    pub model: &'a dyn Masked,
    /// How many tokens it reads at a time.
    pub room: usize,
    pub can_write: &'a dyn Fn(Token) -> bool,
    pub usage: Option<Usage<'a>>,
    pub cancel: &'a Cancel,
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub tokens: Vec<Token>,
    pub log_probability: f64,
}

/// Gaps that are restored together, and the stretch of text that the model reads for them.
struct Group {
    gaps: Vec<Range<usize>>,
    window: Range<usize>,
}

impl Restorer<'_> {
    /// Replaces the masks of a text. Gives the readings of each run of masks, best first.
    pub fn restore(&self, text: &mut [Token], top: usize) -> Result<Vec<Vec<Reading>>> {
        let groups = groups(text, self.model.mask(), self.room);
        let cost = |group: &Group| group.window.len() * group.rounds();
        let width =
            (BUDGET / groups.iter().map(cost).sum::<usize>().max(1)).clamp(1, WIDEST).max(top);
        let (mut runs, mut end) = (Vec::<Vec<Reading>>::new(), None);
        for group in groups {
            let beams = group.search(self, text, width)?;
            for (gap, mut beam) in group.gaps.into_iter().zip(beams) {
                text[gap.clone()].copy_from_slice(&beam[0].tokens);
                // A run too long for one window comes in pieces, each read after the best of the last.
                if let Some(earlier) = runs.pop_if(|_| end == Some(gap.start)) {
                    for reading in &mut beam {
                        reading.tokens.splice(..0, earlier[0].tokens.iter().copied());
                        reading.log_probability += earlier[0].log_probability;
                    }
                }
                runs.push(beam);
                end = Some(gap.end);
            }
        }
        Ok(runs)
    }
}

/// Keeps the best `width` readings of a gap, best first, and gives the score of each.
fn prune(beam: &mut Vec<Reading>, width: usize, score: impl Fn(&Reading) -> f64) -> Vec<f64> {
    let mut scored = Vec::from_iter(beam.drain(..).map(|it| (score(&it), it)));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let scores;
    (scores, *beam) = scored.into_iter().take(width).unzip();
    scores
}

fn groups(text: &[Token], mask: Token, room: usize) -> Vec<Group> {
    // The rest of the window is context.
    let span = (room * 5 / 8).max(1);
    let (mut groups, mut at) = (Vec::<Group>::new(), 0);
    for piece in text.chunk_by(|a, b| (*a == mask) == (*b == mask)).flat_map(|run| run.chunks(span))
    {
        let gap = at..at + piece.len();
        at = gap.end;
        match groups.last_mut() {
            _ if piece[0] != mask => {}
            Some(group)
                if text.len() <= room && gap.start > group.gaps[group.gaps.len() - 1].end
                    || gap.end - group.gaps[0].start <= span =>
            {
                group.gaps.push(gap)
            }
            _ => groups.push(Group { gaps: vec![gap], window: 0..0 }),
        }
    }
    for Group { gaps, window } in &mut groups {
        let middle = (gaps[0].start + gaps[gaps.len() - 1].end) / 2;
        let start = middle.saturating_sub(room / 2).min(text.len().saturating_sub(room));
        *window = start..text.len().min(start + room);
    }
    groups
}

impl Group {
    fn rounds(&self) -> usize {
        self.gaps.iter().map(Range::len).max().unwrap_or(0)
    }

    fn search(
        &self,
        restorer: &Restorer<'_>,
        text: &[Token],
        width: usize,
    ) -> Result<Vec<Vec<Reading>>> {
        let Restorer { model, can_write, cancel, .. } = *restorer;
        // Parallels may vouch for a letter that the model ranks low.
        let letters = if restorer.usage.is_some() { width.max(3 * WIDEST) } else { width };
        let (mask, start) = (model.mask(), self.window.start);
        let untouched = |gap: &Range<usize>| {
            vec![Reading { tokens: text[gap.clone()].to_vec(), log_probability: 0.0 }]
        };
        let mut beams: Vec<Vec<Reading>> = self.gaps.iter().map(untouched).collect();
        let scorer = |gap| restorer.usage.map(|usage| usage.scorer(text, gap));
        let scorers = Vec::from_iter(self.gaps.iter().map(scorer));
        for round in 0..self.rounds() {
            cancel.check()?;
            let is_open = |gap: &Range<usize>| round < gap.len();
            let canvas = |rank: usize| {
                let mut canvas = text[self.window.clone()].to_vec();
                for (gap, beam) in self.gaps.iter().zip(&beams) {
                    let reading = beam.get(rank).filter(|_| is_open(gap)).unwrap_or(&beam[0]);
                    canvas[gap.start - start..gap.end - start].copy_from_slice(&reading.tokens);
                }
                canvas
            };
            let canvases: Vec<_> =
                (0..beams.iter().map(Vec::len).max().unwrap_or(0)).map(canvas).collect();
            let mut rows = model.conditionals(&canvases)?.into_iter();
            let mut row_of = |token: &Token| if *token == mask { rows.next() } else { None };
            let rows: Vec<Vec<_>> =
                canvases.iter().map(|canvas| canvas.iter().map(&mut row_of).collect()).collect();
            let all = self.gaps.iter().zip(beams.iter_mut().zip(&scorers));
            for (gap, (beam, scorer)) in all.filter(|(gap, _)| is_open(gap)) {
                let grow = |(reading, rows): (&Reading, &Vec<_>)| {
                    reading.grow(&rows[gap.start - start..gap.end - start], letters, can_write)
                };
                *beam = beam.iter().zip(&rows).flat_map(grow).collect();
                anyhow::ensure!(!beam.is_empty(), "the model has no letters to write");
                let scores = prune(beam, width, |Reading { tokens, log_probability }| {
                    scorer.as_ref().map_or(*log_probability, |it| it(tokens, *log_probability))
                });
                if round + 1 == gap.len() {
                    share_anew(beam.iter_mut().map(|it| &mut it.log_probability), &scores);
                }
            }
        }
        Ok(beams)
    }
}

impl Reading {
    /// The best ways to write one more cell, given the model's row for each open one.
    fn grow(
        &self,
        rows: &[Option<Vec<f32>>],
        count: usize,
        can_write: &dyn Fn(Token) -> bool,
    ) -> Vec<Self> {
        let open = rows.iter().enumerate().filter_map(|(cell, row)| Some((cell, row.as_ref()?)));
        let sureness = |row: &[f32]| best_words(row, 1, can_write).first().map(|best| best.1);
        let surest = open.filter_map(|(cell, row)| Some((cell, row, sureness(row)?)));
        let Some((cell, row, _)) = surest.max_by(|a, b| a.2.total_cmp(&b.2)) else {
            return Vec::new();
        };
        let writable = (0..).zip(row).filter(|&(token, _)| can_write(token));
        let total = log_sum(writable.map(|(_, &value)| f64::from(value)));
        let with = |(token, value): (Token, f32)| {
            let mut tokens = self.tokens.clone();
            tokens[cell] = token;
            Self { tokens, log_probability: self.log_probability + f64::from(value) - total }
        };
        best_words(row, count, can_write).into_iter().map(with).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const MASK: Token = 3;

    /// Knows that texts count 0, 1, 2, 0, 1, 2, and goes by the nearest known token.
    struct Counting(usize);

    impl Masked for Counting {
        fn mask(&self) -> Token {
            MASK
        }

        fn conditionals(&self, texts: &[Vec<Token>]) -> Result<Vec<Vec<f32>>> {
            let mut rows = Vec::new();
            for text in texts {
                assert!(text.len() <= self.0);
                for at in (0..text.len()).filter(|&at| text[at] == MASK) {
                    let known = (0..text.len()).filter(|&other| text[other] != MASK);
                    let near = known.min_by_key(|other| other.abs_diff(at));
                    let due = near.map(|near| (text[near] as usize + at + 2 * near) % 3);
                    let chance =
                        |word| due.map_or(1.0 / 3.0, |due| if word == due { 0.9 } else { 0.05 });
                    rows.push((0..3).map(|word| f32::ln(chance(word))).collect());
                }
            }
            Ok(rows)
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn every_run_gets_ranked_readings_of_its_own_length(
            lost in prop::collection::vec(prop::bool::weighted(0.7), 1..60),
            room in 6_usize..40,
        ) {
            let whole: Vec<Token> = (0..=lost.len() as Token).map(|at| at % 3).collect();
            let mut text = whole.clone();
            (1..).zip(&lost).filter(|it| *it.1).for_each(|(at, _)| text[at] = MASK);
            let lengths: Vec<usize> = lost.split(|lost| !lost).map(<[_]>::len).filter(|&it| it > 0).collect();
            let (model, cancel) = (&Counting(room), &Cancel::default());
            let restorer = Restorer { model, room, can_write: &|_| true, usage: None, cancel };
            let runs = restorer.restore(&mut text, 3).unwrap();
            prop_assert_eq!(text, whole);
            prop_assert_eq!(runs.len(), lengths.len());
            for (readings, length) in runs.iter().zip(lengths) {
                prop_assert!(readings.len() >= 3 && readings.iter().all(|it| it.tokens.len() == length));
                prop_assert!(readings.is_sorted_by(|a, b| a.log_probability >= b.log_probability));
                prop_assert!(log_sum(readings.iter().map(|it| it.log_probability)) < 1e-6);
            }
        }
    }
}
