//! A step's examples. Every rank draws the whole batch, which is cheap, and keeps its own share,
//! so the batch is the same however many ranks there are.

use std::{fs::File, io::Write, path::Path};

use anyhow::{Context, Result, bail};
use lacuna::blm::{Action, Example};
use lacuna_onnx::Specials;
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::Ranks;
use crate::{
    data::Corpus,
    models::{Batch, Learner},
    recipe::Recipe,
};

const LOG_FORMAT: u64 = 1;

pub struct Share {
    /// This rank's examples; there may be none.
    pub batch: Batch,
    /// The tokens to be written in all ranks' examples.
    pub tokens: usize,
}

impl Share {
    pub fn draw(
        model: &dyn Learner,
        recipe: &Recipe,
        corpus: &Corpus,
        step: u64,
        ranks: &Ranks,
        rng: &mut ChaCha8Rng,
    ) -> Result<Self> {
        let (mut own, mut others) = (Batch::default(), Batch::default());
        for index in 0..recipe.training.batch + 1000 {
            let batch = if index % ranks.size() == ranks.rank() { &mut own } else { &mut others };
            batch.style = index % corpus.styles();
            let mut drawn = corpus.draw_style(batch.style, rng)?;
            if recipe.reader.is_some() {
                let turn = step * recipe.training.batch as u64 + index as u64;
                drawn.insert_str(0, &corpus.in_turn(turn)?);
            }
            model.sample(&drawn, recipe, rng, batch)?;
            let tokens = own.tokens + others.tokens;
            if index + 1 >= recipe.training.batch && tokens > 0 {
                return Ok(Self { batch: own, tokens });
            }
        }
        bail!("the corpus has no words that can be blanked within the model's `window`")
    }
}

/// JSON Lines from which another implementation can take the same steps.
pub struct BatchLog(File);

impl BatchLog {
    pub fn create(path: &Path) -> Result<Self> {
        File::create_new(path)
            .map(Self)
            .with_context(|| format!("cannot create {}", path.display()))
    }

    pub fn write(&mut self, step: u64, share: &Share, specials: Specials) -> Result<()> {
        let example = |Example { canvas, actions, weight, .. }: &Example| {
            let (tokens, starts) = canvas.flatten(specials);
            let gap = |gap: usize| [starts[gap], starts[gap] + canvas.gaps()[gap].len()];
            let action = |Action { place, word, sides, .. }: &Action| json!({"at": starts[place.gap] + place.cell, "word": word, "sides": *sides as u8});
            let (gaps, actions): (Vec<_>, Vec<_>) =
                (canvas.focus().map(gap).collect(), actions.iter().map(action).collect());
            json!({"canvas": tokens, "gaps": gaps, "actions": actions, "weight": weight})
        };
        let examples: Vec<_> = share.batch.examples.iter().map(example).collect();
        let line = json!({"format": LOG_FORMAT, "step": step, "tokens": share.tokens, "examples": examples});
        self.0.write_all(format!("{line}\n").as_bytes()).context("cannot write the batches")
    }
}
