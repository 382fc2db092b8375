//! The network of Shen, Quach, Barzilay and Jaakkola (2020): a transformer encoder over the canvas,
//! and three heads on each blank's vector that pick the blank, the word and the sides.

use anyhow::Result;
use lacuna::{
    blm::{Canvas, Example, log_factorial},
    runtime::Vocabulary,
};
use rand_chacha::ChaCha8Rng;
use tch::Tensor;

use super::{
    Batch, Model, Parameters, among_blanks, chosen_blanks, indices, pick, transformer::Transformer,
};
use crate::recipe::Gaps;

pub struct Paper(pub Transformer);

impl Paper {
    pub fn new(mut encoder: Transformer) -> Self {
        let width = encoder.spec.width;
        encoder.parameters.linear("blank", width, 1);
        encoder.add_word_head();
        encoder.parameters.linear("sides.hidden", 2 * width, 2 * width);
        encoder.parameters.linear("sides.output", 2 * width, 4);
        Self(encoder)
    }
}

impl Model for Paper {
    fn parameters(&self) -> &Parameters {
        &self.0.parameters
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.0.vocabulary
    }

    /// The whole paragraph, or as much as fits the window, is the fill of a single blank.
    fn sample(
        &self,
        paragraph: &str,
        _: &Gaps,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()> {
        let fill = self.0.excerpt(paragraph, rng)?;
        if !fill.is_empty() {
            batch.examples.push(Example::paper(&Canvas::new(vec![vec![], vec![]]), &fill, rng));
            batch.tokens += fill.len();
            batch.log_orders += log_factorial(fill.len());
        }
        Ok(())
    }

    fn log_probabilities(&self, examples: &[Example], train: bool) -> Tensor {
        let (encoder, parameters) = (&self.0, &self.0.parameters);
        let device = parameters.device;
        let canvases: Vec<_> =
            examples.iter().map(|example| example.canvas.with_blanks(encoder.specials)).collect();
        let (encoded, blanks) = encoder.read_canvases(&canvases, train);
        let vectors = encoded.at(blanks); // [B, D]
        let (actions, chosen) = chosen_blanks(examples);
        let chosen = indices(chosen, device); // [A]
        let written = indices(actions.iter().map(|action| action.word as usize), device); // [A]

        // Which blank: a softmax across each canvas's blanks.
        let blanks =
            among_blanks(&parameters.apply_linear("blank", &vectors).squeeze_dim(1), examples); // [B]
        // Which word: tied to the embeddings.
        let words = encoder.words(&vectors); // [B, V]
        // Which sides: from the blank's vector and the word's embedding.
        let pairs = Tensor::cat(&[vectors.index_select(0, &chosen), encoder.embed(&written)], 1);
        let hidden = encoder.linear("sides.hidden", &pairs).relu().to_kind(tch::Kind::Float);
        let sides = parameters.apply_linear("sides.output", &hidden).log_softmax(-1, None); // [A, 4]

        let kept = indices(actions.iter().map(|action| action.sides as usize), device);
        blanks.index_select(0, &chosen)
            + pick(&words, &chosen, &written)
            + pick(&sides, &indices(0..actions.len(), device), &kept)
    }
}
