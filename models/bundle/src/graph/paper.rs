//! The paper's network as two graphs. The sides depend on the word, so their head is a graph of
//! its own, which runs only on the words that a decoder keeps.

use anyhow::Result;

use super::{
    builder::Builder,
    proto::Type,
    transformer::{at_blanks, embed, encode, linear, words},
};
use crate::{Checkpoint, PaperSpec};

pub fn write(g: &mut Builder, spec: &PaperSpec, checkpoint: &Checkpoint) -> Result<()> {
    let x = encode(g, spec, checkpoint)?;
    let vectors = at_blanks(g, &x.vectors, spec.width);
    g.output("vectors", &vectors, &format!("blanks {}", spec.width));
    let scores = g.head(&vectors, checkpoint, "blank")?;
    g.output("blank_scores", &scores, "blanks 1");
    words(g, &vectors, checkpoint)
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
