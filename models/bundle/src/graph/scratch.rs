//! The other networks that are trained from scratch: a small head each, on the paper's encoder.

use anyhow::Result;

use super::{
    builder::Builder,
    transformer::{at_blanks, encode, linear, words},
};
use crate::{Checkpoint, ClassifierSpec, PaperSpec};

pub fn length_aware(g: &mut Builder, spec: &PaperSpec, checkpoint: &Checkpoint) -> Result<()> {
    let x = encode(g, spec, checkpoint)?;
    let vectors = at_blanks(g, &x.vectors, spec.width);
    words(g, &vectors, checkpoint)
}

/// A slot has the index of the token before it, and is read from that token and the next.
pub fn insertion(g: &mut Builder, spec: &PaperSpec, checkpoint: &Checkpoint) -> Result<()> {
    let x = encode(g, spec, checkpoint)?.vectors;
    let [first, rest] =
        [[0, 1], [1, i64::MAX]].map(|[from, to]| g.shape_op("Slice", &x, &[&[from], &[to], &[1]]));
    let next = g.along("Concat", 1, &[&rest, &first]);
    let pairs = g.along("Concat", 2, &[&x, &next]);
    let pairs = at_blanks(g, &pairs, 2 * spec.width);
    let vectors = linear(g, &pairs, checkpoint, "slot")?;
    words(g, &vectors, checkpoint)
}

pub fn classifier(g: &mut Builder, spec: &ClassifierSpec, checkpoint: &Checkpoint) -> Result<()> {
    let x = encode(g, &spec.encoder, checkpoint)?;
    let scores = g.head(&x.vectors, checkpoint, "attention")?;
    let scores = g.shape_op("Squeeze", &scores, &[&[2]]);
    let scores = g.op("Add", &[&scores, &x.hidden]);
    let attention = g.along("Softmax", -1, &[&scores]);
    g.output("attention", &attention, "canvases length");
    let weights = g.shape_op("Unsqueeze", &attention, &[&[1]]);
    let mean = g.op("MatMul", &[&weights, &x.vectors]);
    let mean = g.shape_op("Squeeze", &mean, &[&[1]]);
    let logits = g.head(&mean, checkpoint, "style")?;
    let styles = g.along("LogSoftmax", -1, &[&logits]);
    g.output("styles", &styles, &format!("canvases {}", spec.styles.len()));
    Ok(())
}
