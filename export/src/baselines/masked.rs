//! A masked language model, a baseline for the probe of sentence vectors. It has the tensors of the
//! paper's network, so it converts to a bundle, but only its encoder and word head are trained.

use anyhow::Result;
use lacuna::{
    blm::{Canvas, Example},
    runtime::Vocabulary,
};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use tch::Tensor;

use crate::{
    models::{Batch, Learner, Paper, Parameters, Transformer, written_words},
    recipe::Recipe,
};

/// The share of the tokens that is masked, as for BERT.
const SHARE: f64 = 0.15;

pub struct Masked(Transformer);

impl Masked {
    pub fn new(encoder: Transformer) -> Self {
        Self(Paper::new(encoder).0)
    }
}

impl Learner for Masked {
    fn parameters(&self) -> &Parameters {
        &self.0.parameters
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.0.vocabulary
    }

    fn sample(
        &self,
        text: &str,
        _: &Recipe,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()> {
        let tokens = self.0.excerpt(text, rng)?;
        let kept = Vec::from_iter(tokens.iter().map(|_| !rng.random_bool(SHARE)));
        let example = Example::length_aware(&Canvas::new(vec![vec![], vec![]]), &tokens, &kept);
        batch.tokens += example.actions.len();
        batch.examples.push(example);
        Ok(())
    }

    fn loss(&self, batch: &Batch, train: bool) -> Tensor {
        let canvases =
            Vec::from_iter(batch.examples.iter().map(|it| it.canvas.with_blanks(self.0.specials)));
        let (encoded, blanks) = self.0.read_canvases(&canvases, train);
        -written_words(&self.0.words(&encoded.at(blanks)), &batch.examples).sum(None)
    }
}
