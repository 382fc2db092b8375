//! The network of Shen, Quach, Barzilay and Jaakkola (2020): a transformer encoder over the canvas,
//! and three heads on each blank's vector that pick the blank, the word and the sides.

use anyhow::Result;
use lacuna::{
    blm::{Canvas, Example, log_factorial},
    runtime::Vocabulary,
};
use lacuna_onnx::{PaperSpec, Specials};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use tch::{Device, Kind, Tensor};

use super::{Batch, Model, Parameters, among_blanks, chosen_blanks, indices, pick};
use crate::recipe::Gaps;

pub struct Paper {
    spec: PaperSpec,
    parameters: Parameters,
    vocabulary: Vocabulary,
    specials: Specials,
}

impl Paper {
    pub fn new(spec: &PaperSpec, vocabulary: Vocabulary, device: Device) -> Result<Self> {
        let width = spec.width;
        let mut parameters = Parameters::new(device);
        parameters.normal("embeddings", &[vocabulary.size(), width], (width as f64).powf(-0.5));
        let mut norms = vec!["norm".to_owned()];
        for layer in 0..spec.layers {
            parameters.linear(&format!("layers.{layer}.qkv"), width, 3 * width);
            parameters.linear(&format!("layers.{layer}.mix"), width, width);
            parameters.linear(&format!("layers.{layer}.expand"), width, spec.feed_forward);
            parameters.linear(&format!("layers.{layer}.contract"), spec.feed_forward, width);
            norms.extend(
                ["attention_norm", "feed_forward_norm"]
                    .map(|name| format!("layers.{layer}.{name}")),
            );
        }
        for name in norms {
            parameters.constant(&format!("{name}.weight"), &[width], 1.0);
            parameters.constant(&format!("{name}.bias"), &[width], 0.0);
        }
        parameters.linear("blank", width, 1);
        parameters.constant("word.bias", &[vocabulary.size()], 0.0);
        parameters.linear("sides.hidden", 2 * width, 2 * width);
        parameters.linear("sides.output", 2 * width, 4);
        Ok(Self { spec: spec.clone(), parameters, specials: vocabulary.specials()?, vocabulary })
    }

    /// The vectors `[B, D]` of the blanks of all canvases.
    fn read_blanks(&self, examples: &[Example], train: bool) -> Tensor {
        let device = self.parameters.device;
        let canvases: Vec<_> =
            examples.iter().map(|example| example.canvas.flatten(self.specials)).collect();
        let longest = canvases.iter().map(|(tokens, _)| tokens.len()).max().unwrap_or(0);
        let (mut padded, mut blanks) = (Vec::new(), Vec::new());
        for (example, (tokens, starts)) in examples.iter().zip(&canvases) {
            blanks.extend(
                example.canvas.blanks().map(|place| padded.len() + starts[place.gap] + place.cell),
            );
            padded.extend(
                (0..longest).map(|index| tokens.get(index).map_or(0, |&token| token as usize)),
            );
        }
        let lengths = indices(canvases.iter().map(|(tokens, _)| tokens.len()), device);
        let padding = indices(0..longest, device).ge_tensor(&lengths.view([-1, 1, 1, 1]));
        let tokens = indices(padded, device).view([-1, longest as i64]);
        self.encode(&tokens, &padding, train)
            .flatten(0, 1)
            .index_select(0, &indices(blanks, device))
    }

    /// Tokens `[N, T]` to vectors `[N, T, D]`. Layers normalise first, which needs little warm-up.
    fn encode(&self, tokens: &Tensor, padding: &Tensor, train: bool) -> Tensor {
        let (count, length) = tokens.size2().expect("tokens are a matrix");
        let (width, heads) = (self.spec.width as i64, self.spec.heads as i64);
        let drop = |x: Tensor| x.dropout(self.spec.dropout, train);
        let words = Tensor::embedding(&self.parameters["embeddings"], tokens, -1, false, false);
        let mut x = drop(words * (width as f64).sqrt() + self.positions(length));
        for layer in 0..self.spec.layers {
            let linear = |name: &str, x: &Tensor| {
                self.parameters.apply_linear(&format!("layers.{layer}.{name}"), x)
            };
            let norm = |name: &str, x: &Tensor| self.norm(&format!("layers.{layer}.{name}"), x);
            let qkv =
                linear("qkv", &norm("attention_norm", &x)).view([count, length, 3, heads, -1]);
            let qkv = qkv.permute([2, 0, 3, 1, 4]).unbind(0); // 3 of [N, H, T, d]
            let scores = qkv[0].matmul(&qkv[1].transpose(2, 3)) / ((width / heads) as f64).sqrt();
            let mixed = scores.masked_fill(padding, -1e9).softmax(-1, None).matmul(&qkv[2]);
            x = &x + drop(linear("mix", &mixed.transpose(1, 2).flatten(2, 3)));
            x = &x
                + drop(linear(
                    "contract",
                    &linear("expand", &norm("feed_forward_norm", &x)).relu(),
                ));
        }
        self.norm("norm", &x)
    }

    /// Sinusoids `[T, D]`: all the sines, then all the cosines.
    fn positions(&self, length: i64) -> Tensor {
        let angles = Tensor::arange(length, (Kind::Float, Device::Cpu))
            .outer(&Tensor::from_slice(&self.spec.frequencies()));
        Tensor::cat(&[angles.sin(), angles.cos()], 1).to(self.parameters.device)
    }

    fn norm(&self, name: &str, x: &Tensor) -> Tensor {
        let [weight, bias] =
            ["weight", "bias"].map(|part| self.parameters.get(&format!("{name}.{part}")));
        x.layer_norm([self.spec.width as i64], weight, bias, PaperSpec::NORM_EPSILON, false)
    }
}

impl Model for Paper {
    fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The whole paragraph, or as much as fits the window, is the fill of a single blank.
    fn sample(
        &self,
        paragraph: &str,
        _: &Gaps,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()> {
        let tokens = self.vocabulary.encode(paragraph)?;
        let length = tokens.len().min(self.spec.window - 2);
        if length > 0 {
            let fill = &tokens[rng.random_range(0..=tokens.len() - length)..][..length];
            batch.examples.push(Example::paper(&Canvas::new(vec![vec![], vec![]]), fill, rng));
            batch.tokens += length;
            batch.log_orders += log_factorial(length);
        }
        Ok(())
    }

    fn log_probabilities(&self, examples: &[Example], train: bool) -> Tensor {
        let (parameters, device) = (&self.parameters, self.parameters.device);
        let vectors = self.read_blanks(examples, train); // [B, D]
        let (actions, chosen) = chosen_blanks(examples);
        let chosen = indices(chosen, device); // [A]
        let written = indices(actions.iter().map(|action| action.word as usize), device); // [A]

        // Which blank: a softmax across each canvas's blanks.
        let blanks =
            among_blanks(&parameters.apply_linear("blank", &vectors).squeeze_dim(1), examples); // [B]
        // Which word: tied to the embeddings.
        let words = vectors
            .linear(&parameters["embeddings"], parameters.get("word.bias"))
            .log_softmax(-1, None); // [B, V]
        // Which sides: from the blank's vector and the word's embedding.
        let embedded =
            parameters["embeddings"].index_select(0, &written) * (self.spec.width as f64).sqrt();
        let pairs = Tensor::cat(&[vectors.index_select(0, &chosen), embedded], 1);
        let hidden = parameters.apply_linear("sides.hidden", &pairs).relu();
        let sides = parameters.apply_linear("sides.output", &hidden).log_softmax(-1, None); // [A, 4]

        let kept = indices(actions.iter().map(|action| action.sides as usize), device);
        blanks.index_select(0, &chosen)
            + pick(&words, &chosen, &written)
            + pick(&sides, &indices(0..actions.len(), device), &kept)
    }
}
