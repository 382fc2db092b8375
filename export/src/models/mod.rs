//! The architectures, behind one interface.

mod adapter;
mod classifier;
mod insertion;
mod length_aware;
mod modernbert;
mod paper;
mod parameters;
mod reader;
mod transformer;

use anyhow::{Context, Result};
use lacuna::{
    blm::{Action, Example},
    cancel::Cancel,
    runtime::{Terminal, Vocabulary, open_encoder},
};
use lacuna_onnx::{Architecture, Encoder};
pub use paper::Paper;
pub use parameters::{Parameters, to_tensor, to_weights};
use rand_chacha::ChaCha8Rng;
pub use reader::Reader;
use tch::{Device, Kind, Tensor};
pub use transformer::{Encoded, Transformer};

use crate::{
    data::Lesson,
    recipe::{Gaps, Recipe},
};

/// One for each parameter, unless the loss does not depend on it.
pub type Gradients = Vec<Option<Tensor>>;

/// What the training loop needs: a [`Model`], which writes, or the [`Reader`].
pub trait Learner {
    fn parameters(&self) -> &Parameters;

    fn vocabulary(&self) -> &Vocabulary;

    /// Adds the examples of one draw from the corpus to a batch.
    fn sample(
        &self,
        drawn: &str,
        recipe: &Recipe,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()>;

    /// In nats, summed over the batch.
    fn loss(&self, batch: &Batch, train: bool) -> Tensor;

    /// The loss over `count`, and its gradients, which last until the next call.
    fn differentiate(&self, batch: &Batch, count: usize) -> (f64, Gradients) {
        let parameters = || self.parameters().iter().map(|(_, tensor)| tensor);
        parameters().for_each(|parameter| parameter.shallow_clone().zero_grad());
        let mut loss = 0.0;
        if batch.tokens > 0 {
            let tensor = self.loss(batch, true) / count as f64;
            tensor.backward();
            loss = tensor.double_value(&[]);
        }
        (loss, parameters().map(|it| Some(it.grad()).filter(Tensor::defined)).collect())
    }
}

struct Writer(Box<dyn Model>);

impl Learner for Writer {
    fn parameters(&self) -> &Parameters {
        self.0.parameters()
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.0.vocabulary()
    }

    fn sample(
        &self,
        paragraph: &str,
        recipe: &Recipe,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()> {
        self.0.sample(paragraph, &recipe.gaps, rng, batch)
    }

    fn loss(&self, batch: &Batch, train: bool) -> Tensor {
        self.0.loss(batch, train)
    }
}

pub trait Model {
    fn parameters(&self) -> &Parameters;

    fn vocabulary(&self) -> &Vocabulary;

    /// Adds the examples of one paragraph to a batch.
    fn sample(
        &self,
        paragraph: &str,
        gaps: &Gaps,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()>;

    /// `log p(action | canvas)` for every action of every example, in order.
    fn log_probabilities(&self, examples: &[Example], train: bool) -> Tensor;

    /// The batch's bound on `-log p`, in nats.
    fn loss(&self, batch: &Batch, train: bool) -> Tensor {
        let each = |example: &Example| vec![example.weight as f32; example.actions.len()];
        let weights: Vec<f32> = batch.examples.iter().flat_map(each).collect();
        let log_probabilities = self.log_probabilities(&batch.examples, train);
        -log_probabilities.dot(&Tensor::from_slice(&weights).to(log_probabilities.device()))
            - batch.log_orders
    }
}

#[derive(Default)]
pub struct Batch {
    pub examples: Vec<Example>,
    pub lessons: Vec<Lesson>,
    /// The number of tokens to be written or blanks to be read, which the loss is divided by.
    pub tokens: usize,
    /// The sum of `log n!` over the fills, where every order counts.
    pub log_orders: f64,
    /// For a classifier, the style of the paragraph that is being added.
    pub style: usize,
}

/// Opens the pretrained encoder, if the architecture has one.
pub fn encoder_of(architecture: &Architecture) -> Result<Option<Encoder>> {
    let Architecture::Adapter(spec) = architecture else { return Ok(None) };
    open_encoder(&spec.encoder, &Terminal::default(), &Cancel::default()).map(Some)
}

/// A model with fresh parameters. `kind` is the precision of the large matrix products.
pub fn build(
    architecture: &Architecture,
    tokenizer: Option<&str>,
    device: Device,
    kind: Kind,
) -> Result<Box<dyn Model>> {
    let transformer = |spec| {
        let vocabulary = Vocabulary::parse(tokenizer.context("the checkpoint has no tokenizer")?)?;
        Transformer::new(architecture, spec, vocabulary, device, kind)
    };
    Ok(match architecture {
        Architecture::Paper(spec) => Box::new(Paper::new(transformer(spec)?)),
        Architecture::LengthAware(spec) => {
            Box::new(length_aware::LengthAware::new(transformer(spec)?))
        }
        Architecture::Insertion(spec) => Box::new(insertion::Insertion::new(transformer(spec)?)),
        Architecture::Classifier(spec) => {
            Box::new(classifier::Classifier::new(transformer(&spec.encoder)?, spec.styles.len()))
        }
        Architecture::Adapter(spec) => {
            let encoder = encoder_of(architecture)?.context("an adapter has an encoder")?;
            Box::new(adapter::Adapter::new(spec, &encoder, device, kind)?)
        }
    })
}

/// What a recipe trains, with fresh parameters.
pub fn learner(
    recipe: &Recipe,
    tokenizer: Option<&str>,
    device: Device,
    kind: Kind,
) -> Result<Box<dyn Learner>> {
    Ok(match &recipe.model {
        Architecture::Adapter(spec) if recipe.reader.is_some() => {
            let encoder = encoder_of(&recipe.model)?.context("an adapter has an encoder")?;
            Box::new(Reader::new(spec, &encoder, device, kind)?)
        }
        architecture => Box::new(Writer(build(architecture, tokenizer, device, kind)?)),
    })
}

pub fn indices(values: impl IntoIterator<Item = usize>, device: Device) -> Tensor {
    let values: Vec<i64> = values.into_iter().map(|value| value as i64).collect();
    Tensor::from_slice(&values).to(device)
}

/// `matrix[row, column]` for each pair.
fn pick(matrix: &Tensor, rows: &Tensor, columns: &Tensor) -> Tensor {
    matrix.index(&[Some(rows), Some(columns)])
}

/// All the examples' actions, and for each the index of its blank among all their blanks.
fn chosen_blanks(examples: &[Example]) -> (Vec<Action>, Vec<usize>) {
    let (mut chosen, mut earlier) = (Vec::new(), 0);
    for Example { canvas, actions, .. } in examples {
        let blanks: Vec<_> = canvas.blanks().map(|place| (place.gap, place.cell)).collect();
        for action in actions {
            let blank = blanks.binary_search(&(action.place.gap, action.place.cell));
            chosen.push((*action, earlier + blank.expect("an action picks a blank")));
        }
        earlier += blanks.len();
    }
    chosen.into_iter().unzip()
}

/// Each action's word, from the log-probabilities `[B, V]` at all the examples' blanks.
pub fn written_words(words: &Tensor, examples: &[Example]) -> Tensor {
    let (actions, chosen) = chosen_blanks(examples);
    let written = actions.iter().map(|action| action.word as usize);
    pick(words, &indices(chosen, words.device()), &indices(written, words.device()))
}

/// The log-softmax of the blanks' scores within each example's canvas.
fn among_blanks(scores: &Tensor, examples: &[Example]) -> Tensor {
    let counts: Vec<i64> =
        examples.iter().map(|example| example.canvas.blanks().count() as i64).collect();
    let each: Vec<_> = scores
        .split_with_sizes(counts, 0)
        .iter()
        .map(|scores| scores.log_softmax(0, None))
        .collect();
    Tensor::cat(&each, 0)
}
