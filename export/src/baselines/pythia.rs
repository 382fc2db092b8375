//! After Pythia (Assael, Sommerschield and Prag, 2019), a baseline for restoration: a character
//! sequence-to-sequence model that fills one slot at a time, and sees the others as lost for good.
//!
//! The original's decoder learns to attend to the slot's characters in turn. This one is pointed at
//! them, which saves training.

use std::ops::Range;

use anyhow::Result;
use lacuna::{
    blm::{Canvas, Example},
    runtime::Vocabulary,
};
use rand::{
    Rng,
    distr::{Distribution, weighted::WeightedIndex},
};
use rand_chacha::ChaCha8Rng;
use tch::Tensor;

use super::speller::{Run, Speller};
use crate::{
    models::{Batch, Learner, Parameters},
    recipe::Recipe,
};

/// A character to restore, and an editor's mark for one that is not asked for.
const ASKED: char = '?';
const LOST: &str = "-";

pub struct Pythia(pub Speller);

fn is_text(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphabetic() || c == ' ')
}

/// The text around a slot, with the slot's characters as blanks.
fn around(speller: &Speller, text: &[char], slot: Range<usize>) -> Result<Example> {
    let room = speller.encoder.spec.window - 2;
    let start =
        slot.start.midpoint(slot.end).saturating_sub(room / 2).min(text.len().saturating_sub(room));
    let shown = String::from_iter(text[start..].iter().take(room)).replace(ASKED, LOST);
    let tokens = speller.encoder.vocabulary.encode(&shown)?;
    let kept = Vec::from_iter((start..start + tokens.len()).map(|at| !slot.contains(&at)));
    Ok(Example::length_aware(&Canvas::new(vec![vec![], vec![]]), &tokens, &kept))
}

impl Learner for Pythia {
    fn parameters(&self) -> &Parameters {
        &self.0.encoder.parameters
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.0.encoder.vocabulary
    }

    fn sample(
        &self,
        text: &str,
        recipe: &Recipe,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()> {
        let text = Vec::from_iter(text.chars());
        let start = rng.random_range(0..text.len());
        let slot = start
            ..text.len().min(start + 1 + WeightedIndex::new(&recipe.gaps.lengths)?.sample(rng));
        if is_text(&String::from_iter(&text[slot.clone()])) {
            let example = around(&self.0, &text, slot)?;
            batch.tokens += example.actions.len();
            batch.examples.push(example);
        }
        Ok(())
    }

    fn loss(&self, batch: &Batch, train: bool) -> Tensor {
        let encoder = &self.0.encoder;
        let canvases =
            Vec::from_iter(batch.examples.iter().map(|it| it.canvas.with_blanks(encoder.specials)));
        let runs = batch.examples.iter().zip(&canvases).enumerate().map(
            |(text, (example, (_, cells)))| {
                let tokens = example.actions.iter().map(|action| action.word);
                Run { text, steps: cells.iter().copied().zip(tokens).collect() }
            },
        );
        self.0.loss(&encoder.read_canvases(&canvases, train).0, runs.collect())
    }
}

/// From left to right, each slot after those that are already restored.
pub fn restore(speller: &Speller, line: &str) -> Result<String> {
    let (encoder, mut text) = (&speller.encoder, Vec::from_iter(line.chars()));
    let barred = speller.barring(|token| is_text(&encoder.vocabulary.decode(&[token])));
    let mut done = 0;
    while let Some(start) = (done..text.len()).find(|&at| text[at] == ASKED) {
        done = start
            + text[start..]
                .iter()
                .take(encoder.spec.window / 2)
                .take_while(|&&c| c == ASKED)
                .count();
        let (tokens, cells) =
            around(speller, &text, start..done)?.canvas.with_blanks(encoder.specials);
        let written = speller.write(&encoder.read(&[&tokens], false), &cells, &barred);
        let written = encoder.vocabulary.decode(&written);
        text[start..done].iter_mut().zip(written.chars()).for_each(|(old, new)| *old = new);
    }
    Ok(text.into_iter().collect())
}
