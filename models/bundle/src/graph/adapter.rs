//! One graph reads both the context and the gaps, so they share one copy of the encoder's weights.
//! Each token says whether the adapters apply to it, and how it sees each key.
//!
//! The reader runs on this graph too. The adapters are inputs with defaults, which it replaces with
//! its own, and it sets `kept` to 1 so that what only a writer needs is done for one token.

use anyhow::Result;

use super::{
    builder::{Builder, Value},
    int8::Rows,
    layers::{dimensions, transposed},
    proto::Type,
};
use crate::{AdapterSpec, Checkpoint, Encoder, Weights};

const EMBEDDINGS: &str = "model.embeddings.tok_embeddings.weight";

struct Writer<'a> {
    g: &'a mut Builder,
    encoder: &'a Encoder,
    checkpoint: &'a Checkpoint,
    /// How many tokens a writer needs.
    kept: Value,
    /// The tokens whose attention the reader wants, and that attention in each watched layer.
    masks: Value,
    attention: Vec<Value>,
}

/// What the layers of one kind, local or global, need for attention. Each pair is for the plain
/// position, then the shifted one.
struct Scope {
    waves: [[Value; 2]; 2],
    masks: [Value; 2],
    /// Says that token `i` turns by row `i` of the waves.
    rows: [Value; 2],
}

pub fn write(
    g: &mut Builder,
    spec: &AdapterSpec,
    encoder: &Encoder,
    checkpoint: &Checkpoint,
) -> Result<()> {
    let tokens = g.input("tokens", Type::Int32, "tokens");
    let positions = ["positions", "shifted"].map(|name| g.input(name, Type::Int32, "tokens"));
    let adapted = g.input("adapted", Type::Int32, "tokens");
    let views = g.input("views", Type::Int32, "tokens keys");
    let key_positions = g.input("key_positions", Type::Int32, "keys");
    let readings = g.input("readings", Type::Int32, &format!("blanks {}", spec.order.readings()));
    let readings = g.shape_op("Reshape", &readings, &[&[-1]]);
    let mut gate = g.column(&adapted);

    let mut optional = |name, default, shape| {
        let default = g.integers(&[1], &[default]);
        g.optional_input(name, &default, shape)
    };
    let (kept, masks) = (optional("kept", i64::MAX, "1"), optional("masks", 0, "masks"));

    let mut writer = Writer { g, encoder, checkpoint, kept, masks, attention: Vec::new() };
    let mut scopes = writer.scopes(&positions, &views, &key_positions)?;
    let embeddings = encoder.tensor(EMBEDDINGS)?;
    let x = writer.g.embed(&tokens, &embeddings)?;
    let mut x = writer.norm(&x, "model.embeddings.norm")?; // [T, D]
    let (layers, read) = (encoder.config.num_hidden_layers, encoder.config.reader_layers());
    for layer in 0..layers {
        if layer == read {
            writer.answer_reader(&x)?;
            let [plain, shifted, keys, views, own, gates] =
                [&positions[0], &positions[1], &key_positions, &views, &x, &gate]
                    .map(|all| writer.keep(all, 0));
            let views = writer.keep(&views, 1);
            (scopes, x, gate) = (writer.scopes(&[plain, shifted], &views, &keys)?, own, gates);
        }
        let scope = &scopes[usize::from(encoder.config.is_global(layer))];
        let mut mixed = writer.open_layer(layer, &x, &gate, scope)?;
        if layer + 1 == layers {
            // The other tokens have given their last keys and values.
            [x, mixed, gate] =
                [x, mixed, gate].map(|all| writer.g.op("Gather", &[&all, &readings]));
        }
        x = writer.finish_layer(layer, &x, &mixed, &gate)?;
    }
    writer.heads(&x, &gate, spec, &embeddings)
}

impl Writer<'_> {
    fn keep(&mut self, x: &Value, axis: i64) -> Value {
        self.g.first(x, &self.kept, axis)
    }

    fn answer_reader(&mut self, x: &Value) -> Result<()> {
        let config = &self.encoder.config;
        let states = self.norm(x, &config.norm_after(config.reader_layers()))?;
        self.g.output("states", &states, &format!("tokens {}", config.hidden_size));
        let attention = self.g.along("Concat", 1, &Vec::from_iter(&self.attention));
        let heads = self.attention.len() * config.num_attention_heads;
        self.g.output("attention", &attention, &format!("1 {heads} masks keys"));
        Ok(())
    }

    /// For local layers, then for global ones.
    fn scopes(
        &mut self,
        positions: &[Value; 2],
        views: &Value,
        keys: &Value,
    ) -> Result<[Scope; 2]> {
        let mut scope = |global| self.scope(global, positions, views, keys);
        Ok([scope(false)?, scope(true)?])
    }

    fn scope(
        &mut self,
        global: bool,
        positions: &[Value; 2],
        views: &Value,
        keys: &Value,
    ) -> Result<Scope> {
        let positions = [positions[0].clone(), self.keep(&positions[1], 0)];
        let views = [views.clone(), self.keep(views, 0)];
        let (g, config) = (&mut *self.g, &self.encoder.config);
        let keys = g.cast(keys, Type::Float);
        let masks = [0, 1].map(|view| {
            let views = g.cast(&views[view], Type::Float);
            let seen = g.with_scalar("Equal", &views, view as f32 + 1.0);
            let mut hidden = g.op("Not", &[&seen]);
            if !global {
                let from = g.column(&positions[view]);
                let offsets = g.op("Sub", &[&from, &keys]);
                let distances = g.op("Abs", &[&offsets]);
                let far = g.with_scalar("Greater", &distances, (config.local_attention / 2) as f32);
                hidden = g.op("Or", &[&hidden, &far]);
            }
            g.mask(&hidden)
        });
        let mut waves = |view: usize| g.waves(&positions[view], config.frequencies(global));
        let waves = [waves(0)?, waves(1)?];
        let rows = positions.map(|positions| {
            let rows = g.count_along(&positions, 0);
            g.shape_op("Unsqueeze", &rows, &[&[0]])
        });
        Ok(Scope { waves, masks, rows })
    }

    /// What attention gathers for each token.
    fn open_layer(
        &mut self,
        layer: usize,
        x: &Value,
        gate: &Value,
        scope: &Scope,
    ) -> Result<Value> {
        let name = |part: &str| format!("model.layers.{layer}.{part}");
        let normed = if layer == 0 { x.clone() } else { self.norm(x, &name("attn_norm"))? };
        let qkv = self.linear(layer, &normed, "attn.Wqkv", gate)?;
        Ok(self.attend(layer, &qkv, scope))
    }

    fn finish_layer(
        &mut self,
        layer: usize,
        x: &Value,
        mixed: &Value,
        gate: &Value,
    ) -> Result<Value> {
        let name = |part: &str| format!("model.layers.{layer}.{part}");
        let mixed = self.linear(layer, mixed, "attn.Wo", gate)?;
        let x = self.g.op("Add", &[x, &mixed]);

        let normed = self.norm(&x, &name("mlp_norm"))?;
        let both = self.linear(layer, &normed, "mlp.Wi", gate)?;
        let [input, factor] = self.g.split(&both, 1);
        let activated = self.g.op("Gelu", &[&input]);
        let product = self.g.op("Mul", &[&activated, &factor]);
        let output = self.linear(layer, &product, "mlp.Wo", gate)?;
        Ok(self.g.op("Add", &[&x, &output]))
    }

    fn attend(&mut self, layer: usize, qkv: &Value, scope: &Scope) -> Value {
        let (g, config) = (&mut *self.g, &self.encoder.config);
        let (heads, size) = (config.num_attention_heads as i64, config.head_size() as i64);
        let qkv = g.shape_op("Reshape", qkv, &[&[1, -1, 3 * heads, size]]);
        let qkv = g.transpose(&qkv, &[0, 2, 1, 3]);
        let [queries, keys, values] = g.split(&qkv, 1); // [1, H, T, d]
        let turn = |g: &mut Builder, x: &Value, view: usize| {
            let [cos, sin] = &scope.waves[view];
            g.op("RotaryEmbedding", &[x, &scope.rows[view], cos, sin])
        };
        let keys = turn(g, &keys, 0);
        let [keys, values] = [("keys", keys), ("values", values)].map(|(name, new)| {
            let kept = g.first(&new, &self.kept, 2);
            g.output(&format!("{name}.{layer}"), &kept, &format!("1 {heads} kept_tokens {size}"));
            let past = g.input(
                &format!("past_{name}.{layer}"),
                Type::Float,
                &format!("1 {heads} past {size}"),
            );
            g.along("Concat", 2, &[&past, &new])
        });
        let queries = [queries.clone(), g.first(&queries, &self.kept, 2)];
        let [plain, shifted] = [0, 1].map(|view| {
            let queries = turn(g, &queries[view], view);
            // ONNX Runtime folds the transpose and the scale into the product.
            let keys = g.transpose(&keys, &[0, 1, 3, 2]);
            let scores = g.op("MatMul", &[&queries, &keys]);
            let scores = g.with_scalar("Mul", &scores, (size as f32).powf(-0.5));
            g.op("Add", &[&scores, &scope.masks[view]])
        });
        if config.watched_layers().contains(&layer) {
            self.attention.push(g.along("Gather", 2, &[&plain, &self.masks]));
        }
        // A key is masked in at least one of the two, so the larger score is the one that counts.
        let scores = g.op("Max", &[&plain, &shifted]);
        let weights = g.along("Softmax", -1, &[&scores]);
        let mixed = g.op("MatMul", &[&weights, &values]);
        let mixed = g.transpose(&mixed, &[0, 2, 1, 3]);
        g.shape_op("Reshape", &mixed, &[&[-1, heads * size]])
    }

    fn heads(
        &mut self,
        x: &Value,
        gate: &Value,
        spec: &AdapterSpec,
        embeddings: &Weights,
    ) -> Result<()> {
        let (sides, features) = (spec.order.actions().len() as i64, spec.order.readings());
        let width = self.encoder.config.hidden_size as i64;
        let vectors = self.norm(x, "model.final_norm")?; // [B * F, D]

        let joined = self.g.shape_op("Reshape", &vectors, &[&[-1, features as i64 * width]]);
        let hidden = self.g.head(&joined, self.checkpoint, "sides.hidden")?;
        let hidden = self.g.op("Gelu", &[&hidden]);
        let outputs = self.g.head(&hidden, self.checkpoint, "sides.output")?; // [B, S + 1]
        let scores = self.g.shape_op("Slice", &outputs, &[&[sides], &[sides + 1], &[1]]);
        self.g.output("blank_scores", &scores, "blanks 1");
        let logits = self.g.shape_op("Slice", &outputs, &[&[0], &[sides], &[1]]);
        let log_probabilities = self.g.along("LogSoftmax", -1, &[&logits]);
        self.g.output("sides", &log_probabilities, &format!("blanks {sides}"));

        let [answering, gate] = [(&vectors, width), (gate, 1)].map(|(all, size)| {
            let all = self.g.shape_op("Reshape", all, &[&[-1, features as i64, size]]);
            let first = self.g.shape_op("Slice", &all, &[&[0], &[sides], &[1]]);
            self.g.shape_op("Reshape", &first, &[&[-1, size]])
        });
        // This small matrix would cause a fifth of all the error of 8 bits.
        let hidden = self.g.exact_linear(&answering, &self.encoder.tensor("head.dense.weight")?)?;
        let hidden = self.adapt(&answering, hidden, "head.dense", &gate, None)?;
        let hidden = self.g.op("Gelu", &[&hidden]);
        let hidden = self.norm(&hidden, "head.norm")?;
        let logits = self.g.mixed_linear(&hidden, embeddings, Rows::Even)?;
        let logits = self.g.add_bias(&logits, &self.encoder.tensor("decoder.bias")?)?;
        let words = self.g.along("LogSoftmax", -1, &[&logits]);
        let vocabulary = embeddings.shape[0];
        let words = self.g.shape_op("Reshape", &words, &[&[-1, sides, vocabulary as i64]]);
        self.g.output("words", &words, &format!("blanks {sides} {vocabulary}"));
        Ok(())
    }

    fn linear(&mut self, layer: usize, x: &Value, part: &str, gate: &Value) -> Result<Value> {
        let name = &format!("model.layers.{layer}.{part}");
        let matrix = self.encoder.tensor(&format!("{name}.weight"))?;
        // The input of this one is far larger for some tokens than for others.
        let rows = if part == "mlp.Wo" { Rows::Uneven } else { Rows::Even };
        let y = self.g.mixed_linear(x, &matrix, rows)?;
        let is_read = layer < self.encoder.config.reader_layers();
        self.adapt(x, y, name, gate, is_read.then(|| dimensions(&matrix)).transpose()?)
    }

    /// Adds to `y` the change that a matrix's adapter makes, for the rows that `gate` lets through.
    /// With the matrix's size as `slot`, a run can replace the adapter.
    fn adapt(
        &mut self,
        x: &Value,
        y: Value,
        name: &str,
        gate: &Value,
        slot: Option<(usize, usize)>,
    ) -> Result<Value> {
        let Some([down, up]) = adapter_of(self.checkpoint, name)?.or(slot.map(no_adapter)) else {
            return Ok(y);
        };
        let mut matrix = |weights: &Weights, part: &str, shape: String| -> Result<Value> {
            let own = self.g.floats(weights)?;
            Ok(match slot {
                Some(_) => self.g.optional_input(&format!("{name}.{part}"), &own, &shape),
                None => own,
            })
        };
        let down = matrix(&down, "down", format!("{} {name}.rank", down.shape[0]))?;
        let up = matrix(&up, "up", format!("{name}.rank {}", up.shape[1]))?;
        let narrow = self.g.op("MatMul", &[x, &down]);
        let narrow = self.g.op("Mul", &[&narrow, gate]);
        Ok(self.g.op("Gemm", &[&narrow, &up, &y]))
    }

    fn norm(&mut self, x: &Value, name: &str) -> Result<Value> {
        self.g.norm(
            x,
            &[&self.encoder.tensor(&format!("{name}.weight"))?],
            self.encoder.config.norm_eps,
        )
    }
}

/// A matrix's adapter as the graph multiplies by it: `[inputs, rank]`, then `[rank, outputs]`.
pub(super) fn adapter_of(checkpoint: &Checkpoint, name: &str) -> Result<Option<[Weights; 2]>> {
    let Some(down) = checkpoint.tensors.get(&format!("{name}.down")) else { return Ok(None) };
    Ok(Some([transposed(down)?, transposed(checkpoint.tensor(&format!("{name}.up"))?)?]))
}

/// An adapter that changes nothing.
pub(super) fn no_adapter((outputs, inputs): (usize, usize)) -> [Weights; 2] {
    [vec![inputs, 1], vec![1, outputs]]
        .map(|shape| Weights { values: vec![0.0; shape.iter().product()], shape })
}
