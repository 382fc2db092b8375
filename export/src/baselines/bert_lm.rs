//! BERT+LM, a baseline for infilling: each blank's encoder vector starts a left-to-right model that
//! writes its words. No fill sees another.

use anyhow::Result;
use lacuna::{
    blm::{Canvas, Example},
    runtime::Vocabulary,
};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use tch::Tensor;

use super::speller::{Run, Speller};
use crate::{
    models::{Batch, Learner, Parameters},
    recipe::Recipe,
};

/// A blank, as `lacuna eval infill --method blanks` writes it.
const BLANK: &str = "<blank>";
/// The most tokens in a fill.
const LIMIT: usize = 24;

pub struct BertLm(pub Speller);

impl Learner for BertLm {
    fn parameters(&self) -> &Parameters {
        &self.0.encoder.parameters
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.0.encoder.vocabulary
    }

    /// Masks about as many words as the benchmark does.
    fn sample(
        &self,
        text: &str,
        _: &Recipe,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()> {
        let (tokens, share) = (self.0.encoder.excerpt(text, rng)?, rng.random_range(0.05..0.6));
        let kept = Vec::from_iter(tokens.iter().map(|_| !rng.random_bool(share)));
        let example = Example::partial(&Canvas::new(vec![vec![], vec![]]), &tokens, &kept);
        batch.tokens += example.actions.len();
        batch.examples.push(example);
        Ok(())
    }

    fn loss(&self, batch: &Batch, train: bool) -> Tensor {
        let (encoder, specials) = (&self.0.encoder, self.0.encoder.specials);
        let canvases =
            Vec::from_iter(batch.examples.iter().map(|it| it.canvas.with_blanks(specials)));
        let (encoded, blanks) = encoder.read_canvases(&canvases, train);
        let fills =
            batch.examples.iter().flat_map(|it| it.actions.chunk_by(|a, b| a.place == b.place));
        let runs = blanks.into_iter().zip(fills).map(|((text, index), fill)| {
            let tokens = fill.iter().map(|action| action.word).chain([specials.end]);
            Run { text, steps: tokens.map(|token| (index, token)).collect() }
        });
        self.0.loss(&encoded, runs.collect())
    }
}

pub fn fill(speller: &Speller, line: &str) -> Result<String> {
    let (encoder, parts) = (&speller.encoder, Vec::from_iter(line.split(BLANK)));
    let tokens = parts.iter().map(|part| encoder.vocabulary.encode(part)).collect::<Result<_>>()?;
    let (tokens, blanks) = Canvas::new(tokens).with_blanks(encoder.specials);
    let unknown = encoder.vocabulary.encode("\u{FFFD}")?;
    let (encoded, barred) =
        (encoder.read(&[&tokens], false), speller.barring(|it| !unknown.contains(&it)));
    let mut whole = parts[0].to_owned();
    for (blank, after) in blanks.into_iter().zip(&parts[1..]) {
        let fill = encoder.vocabulary.decode(&speller.write(&encoded, &[blank; LIMIT], &barred));
        whole.extend([fill.trim(), after]);
    }
    Ok(whole)
}
