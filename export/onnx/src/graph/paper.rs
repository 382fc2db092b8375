//! The paper's network as two graphs. The sides depend on the word, so their head is a graph of
//! its own, which runs only on the words that a decoder keeps.

use anyhow::Result;

use super::{
    builder::{Builder, Value},
    proto::Type,
};
use crate::{Checkpoint, PaperSpec};

pub fn write(g: &mut Builder, spec: &PaperSpec, checkpoint: &Checkpoint) -> Result<()> {
    let tokens = g.input("tokens", Type::Int32, "canvases length");
    let padding = g.input("padding", Type::Int32, "canvases length");
    let blanks = g.input("blanks", Type::Int32, "blanks");

    let positions = g.count_along(&tokens, 1);
    let [cos, sin] = g.waves(&positions, spec.frequencies())?;
    let positions = g.along("Concat", 1, &[&sin, &cos]);
    let words = embed(g, &tokens, spec, checkpoint)?;
    let mut x = g.op("Add", &[&words, &positions]); // [N, T, D]
    let mask = g.mask(&padding);
    let mask = g.shape_op("Unsqueeze", &mask, &[&[1, 2]]);
    for layer in 0..spec.layers {
        let name = |part: &str| format!("layers.{layer}.{part}");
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

    let flat = g.shape_op("Reshape", &x, &[&[-1, spec.width as i64]]);
    let vectors = g.op("Gather", &[&flat, &blanks]);
    let vectors = norm(g, &vectors, checkpoint, "norm")?;
    g.output("vectors", &vectors, &format!("blanks {}", spec.width));
    let scores = g.head(&vectors, checkpoint, "blank")?;
    g.output("blank_scores", &scores, "blanks 1");
    let embeddings = checkpoint.tensor("embeddings")?;
    let logits = g.linear(&vectors, embeddings)?;
    let logits = g.add_bias(&logits, checkpoint.tensor("word.bias")?)?;
    let words = g.along("LogSoftmax", -1, &[&logits]);
    g.output("words", &words, &format!("blanks {}", embeddings.shape[0]));
    Ok(())
}

pub fn write_sides(g: &mut Builder, spec: &PaperSpec, checkpoint: &Checkpoint) -> Result<()> {
    let vectors = g.input("vectors", Type::Float, &format!("actions {}", spec.width));
    let words = g.input("words", Type::Int32, "actions");
    let words = embed(g, &words, spec, checkpoint)?;
    let pairs = g.along("Concat", 1, &[&vectors, &words]);
    let hidden = linear(g, &pairs, checkpoint, "sides.hidden")?;
    let hidden = g.op("Relu", &[&hidden]);
    let logits = g.head(&hidden, checkpoint, "sides.output")?;
    let sides = g.along("LogSoftmax", -1, &[&logits]);
    g.output("sides", &sides, "actions 4");
    Ok(())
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

fn embed(
    g: &mut Builder,
    tokens: &Value,
    spec: &PaperSpec,
    checkpoint: &Checkpoint,
) -> Result<Value> {
    let words = g.embed(tokens, checkpoint.tensor("embeddings")?)?;
    Ok(g.with_scalar("Mul", &words, (spec.width as f32).sqrt()))
}

fn linear(g: &mut Builder, x: &Value, checkpoint: &Checkpoint, name: &str) -> Result<Value> {
    let y = g.linear(x, checkpoint.tensor(&format!("{name}.weight"))?)?;
    g.add_bias(&y, checkpoint.tensor(&format!("{name}.bias"))?)
}

fn norm(g: &mut Builder, x: &Value, checkpoint: &Checkpoint, name: &str) -> Result<Value> {
    let [weight, bias] =
        ["weight", "bias"].map(|part| checkpoint.tensor(&format!("{name}.{part}")));
    g.norm(x, &[weight?, bias?], PaperSpec::NORM_EPSILON)
}
