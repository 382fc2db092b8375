//! Asks the model about a gap without writing into it.

use std::{collections::HashMap, ops::Range};

use anyhow::Result;

use super::{Cloze, Writer, window::Tokens};
use crate::blm::{Action, Canvas, Example, Sides, Token};

/// A fill is scored by this many tokens, or as many more as tell it from the others: each costs
/// more than the last, and says less.
const SCORED_TOKENS: Range<usize> = 3..8;
/// The model stumbles inside odd names and codes, which is no evidence against them.
const STUMBLE: f64 = 0.15;
/// How many first tokens stand for all that the model might write.
const OPENINGS: usize = 160;
/// So many tokens at the start of a vocabulary are everyday words.
const FREQUENT: usize = 12_000;

/// What the model makes of one gap.
pub struct Reading {
    /// The likeliest first tokens of its fill, with their probabilities.
    pub openings: Vec<(String, f64)>,
    /// One for each fill that was put to it.
    pub scores: Vec<Score>,
}

/// The probabilities that a gap starts with a fill's first token, starts with the fill, and is it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub first: f64,
    pub starts: f64,
    pub is_all: f64,
}

/// A token of a fill: its example, its pair of actions there, and whether the fill goes on.
type Step = (usize, usize, bool);

impl Writer {
    pub fn read(&self, cloze: &Cloze, gap: usize, fills: &[&str]) -> Result<Reading> {
        let canvas = Tokens::new(cloze, &self.model)?.canvas(gap..gap + 1, 1, |_| None);
        let space = if cloze.is_spaced(gap) { " " } else { "" };
        let encode = |fill: &&str| self.model.vocabulary.encode(&format!("{space}{fill}"));
        let fills: Vec<Vec<Token>> = fills.iter().map(encode).collect::<Result<_>>()?;
        let (examples, paths) = examples(&canvas, &fills);

        let mut network = self.model.network();
        let scores = network.score(&examples)?;
        let follow = |path: Vec<Step>| {
            let mut score = Score::default();
            for (step, (example, at, goes_on)) in path.into_iter().enumerate() {
                let (last, inner) = (scores[example][at].exp(), scores[example][at + 1].exp());
                let (word, exact) = (last + inner, if goes_on { inner } else { last });
                score = match step {
                    0 => Score { first: word, starts: word, is_all: exact },
                    _ => Score {
                        starts: score.starts * word.max(STUMBLE),
                        is_all: score.is_all * exact.max(STUMBLE),
                        ..score
                    },
                };
            }
            score
        };
        let proposals = network.propose(&[&canvas], &|_, it| !it.sides.left(), OPENINGS)?.concat();
        let spell = |word| self.model.vocabulary.decode(&[word]).trim().to_owned();
        Ok(Reading {
            openings: proposals
                .iter()
                .map(|it| (spell(it.action.word), it.log_probability.exp()))
                .collect(),
            scores: paths.into_iter().map(follow).collect(),
        })
    }

    /// Whether a word is more often written in lower case than with a capital, which a vocabulary
    /// tells by being in order of frequency.
    pub fn is_common(&self, word: &str) -> bool {
        let rank = |word: &str| match self.model.vocabulary.encode(&format!(" {word}")).as_deref() {
            Ok(&[token]) => token,
            _ => Token::MAX,
        };
        let word = word.split('-').next().unwrap_or(word);
        let lower = rank(&word.to_lowercase());
        // `However` and `Unfortunately` mostly open a sentence.
        let is_frequent = (lower as usize) < FREQUENT;
        lower < Token::MAX && (is_frequent || word.ends_with("ly") || lower <= rank(word))
    }
}

/// The canvases on the way to each fill, from left to right. Fills that start alike share them.
fn examples(canvas: &Canvas, fills: &[Vec<Token>]) -> (Vec<Example>, Vec<Vec<Step>>) {
    let (mut examples, mut by_prefix) = (Vec::<Example>::new(), HashMap::new());
    let mut paths = vec![Vec::new(); fills.len()];
    for (fill, path) in fills.iter().zip(&mut paths) {
        let shared =
            |other: &Vec<Token>| fill.iter().zip(other).take_while(|(a, b)| a == b).count();
        let telling =
            fills.iter().filter(|other| *other != fill).map(shared).max().unwrap_or(0) + 1;
        for step in 0..telling.clamp(SCORED_TOKENS.start, SCORED_TOKENS.end).min(fill.len()) {
            let own = Example::left_to_right(canvas, fill, step);
            let next = own.actions[0];
            let index = *by_prefix.entry(&fill[..step]).or_insert_with(|| {
                examples.push(Example { actions: Vec::new(), ..own });
                examples.len() - 1
            });
            let actions = &mut examples[index].actions;
            let at = actions.iter().position(|it| it.word == next.word).unwrap_or_else(|| {
                actions
                    .extend([Sides::Neither, Sides::Right].map(|sides| Action { sides, ..next }));
                actions.len() - 2
            });
            path.push((index, at, next.sides.right()));
        }
    }
    (examples, paths)
}
