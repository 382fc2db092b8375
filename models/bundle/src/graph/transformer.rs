//! The encoder of every model that is trained from scratch, and the word head tied to it.

use anyhow::Result;

use super::{
    builder::{Builder, Value},
    proto::{Attribute, Type},
};
use crate::{Checkpoint, PaperSpec, Weights};

/// Takes the inputs `tokens` and `padding`, and gives the vectors `[N, T, D]`.
pub fn encode(g: &mut Builder, spec: &PaperSpec, checkpoint: &Checkpoint) -> Result<Encoded> {
    let tokens = g.input("tokens", Type::Int32, "canvases length");
    let padding = g.input("padding", Type::Int32, "canvases length");
    let convolves = checkpoint.header.architecture.convolves();

    let mut x = embed(g, &tokens, spec, checkpoint)?; // [N, T, D]
    if !convolves {
        let positions = g.count_along(&tokens, 1);
        let [cos, sin] = g.waves(&positions, spec.frequencies())?;
        let positions = g.along("Concat", 1, &[&sin, &cos]);
        x = g.op("Add", &[&x, &positions]);
    }
    let hidden = g.mask(&padding);
    let mask = g.shape_op("Unsqueeze", &hidden, &[&[1, 2]]);
    let real = g.shape_op("Unsqueeze", &hidden, &[&[2]]);
    let real = g.op("Exp", &[&real]); // [N, T, 1]: 1, or 0 for padding
    for layer in 0..spec.layers {
        let name = |part: &str| format!("layers.{layer}.{part}");
        if convolves {
            let normed = norm(g, &x, checkpoint, &name("convolution_norm"))?;
            let normed = g.op("Mul", &[&normed, &real]);
            let mixed = convolve(g, &normed, checkpoint.tensor(&name("convolution"))?, spec)?;
            x = g.op("Add", &[&x, &mixed]);
        }
        let normed = norm(g, &x, checkpoint, &name("attention_norm"))?;
        let qkv = linear(g, &normed, checkpoint, &name("qkv"))?;
        let mixed = attend(g, &qkv, &mask, spec);
        let mixed = linear(g, &mixed, checkpoint, &name("mix"))?;
        x = g.op("Add", &[&x, &mixed]);
        let normed = norm(g, &x, checkpoint, &name("feed_forward_norm"))?;
        let wide = linear(g, &normed, checkpoint, &name("expand"))?;
        let wide = g.op("Relu", &[&wide]);
        let output = linear(g, &wide, checkpoint, &name("contract"))?;
        x = g.op("Add", &[&x, &output]);
    }

    Ok(Encoded { vectors: norm(g, &x, checkpoint, "norm")?, hidden })
}

pub struct Encoded {
    pub vectors: Value,
    /// `[N, T]`, to add to scores so that padding gets no weight.
    pub hidden: Value,
}

/// Takes the input `blanks`, which counts through all canvases, and gives those vectors `[B, D]`.
pub fn at_blanks(g: &mut Builder, x: &Value, width: usize) -> Value {
    let blanks = g.input("blanks", Type::Int32, "blanks");
    let flat = g.shape_op("Reshape", x, &[&[-1, width as i64]]);
    g.op("Gather", &[&flat, &blanks])
}

/// Adds the output `words`.
pub fn words(g: &mut Builder, vectors: &Value, checkpoint: &Checkpoint) -> Result<()> {
    let embeddings = checkpoint.tensor("embeddings")?;
    let logits = g.linear(vectors, embeddings)?;
    let logits = g.add_bias(&logits, checkpoint.tensor("word.bias")?)?;
    let words = g.along("LogSoftmax", -1, &[&logits]);
    g.output("words", &words, &format!("blanks {}", embeddings.shape[0]));
    Ok(())
}

/// Mixes each channel along the text.
fn convolve(g: &mut Builder, x: &Value, kernel: &Weights, spec: &PaperSpec) -> Result<Value> {
    let reach = PaperSpec::KERNEL as i64 / 2;
    let kernel = g.floats(kernel)?;
    let x = g.transpose(x, &[0, 2, 1]);
    let attributes =
        [Attribute::int("group", spec.width as i64), Attribute::ints("pads", &[reach, reach])];
    let mixed = g.op_with("Conv", &[&x, &kernel], &attributes);
    Ok(g.transpose(&mixed, &[0, 2, 1]))
}

fn attend(g: &mut Builder, qkv: &Value, mask: &Value, spec: &PaperSpec) -> Value {
    let size = spec.width / spec.heads;
    let qkv = g.shape_op("Reshape", qkv, &[&[0, 0, 3 * spec.heads as i64, size as i64]]);
    let qkv = g.transpose(&qkv, &[0, 2, 1, 3]);
    let [queries, keys, values] = g.split(&qkv, 1); // [N, H, T, d]
    let keys = g.transpose(&keys, &[0, 1, 3, 2]);
    let scores = g.op("MatMul", &[&queries, &keys]);
    let scores = g.with_scalar("Mul", &scores, (size as f32).powf(-0.5));
    let scores = g.op("Add", &[&scores, mask]);
    let weights = g.along("Softmax", -1, &[&scores]);
    let mixed = g.op("MatMul", &[&weights, &values]);
    let mixed = g.transpose(&mixed, &[0, 2, 1, 3]);
    g.shape_op("Reshape", &mixed, &[&[0, 0, spec.width as i64]])
}

pub fn embed(
    g: &mut Builder,
    tokens: &Value,
    spec: &PaperSpec,
    checkpoint: &Checkpoint,
) -> Result<Value> {
    let words = g.embed(tokens, checkpoint.tensor("embeddings")?)?;
    Ok(g.with_scalar("Mul", &words, (spec.width as f32).sqrt()))
}

pub fn linear(g: &mut Builder, x: &Value, checkpoint: &Checkpoint, name: &str) -> Result<Value> {
    let y = g.linear(x, checkpoint.tensor(&format!("{name}.weight"))?)?;
    g.add_bias(&y, checkpoint.tensor(&format!("{name}.bias"))?)
}

fn norm(g: &mut Builder, x: &Value, checkpoint: &Checkpoint, name: &str) -> Result<Value> {
    let [weight, bias] =
        ["weight", "bias"].map(|part| checkpoint.tensor(&format!("{name}.{part}")));
    g.norm(x, &[weight?, bias?], PaperSpec::NORM_EPSILON)
}
