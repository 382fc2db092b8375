//! The reader's two small graphs. Its encoder is that of a writer's graph, which it runs with its
//! own adapters.

use anyhow::{Context, Result};

use super::{
    adapter::{adapter_of, no_adapter},
    builder::{Builder, Value},
    layers::dimensions,
    proto::{Attribute, Type},
};
use crate::{
    AdapterSpec, Checkpoint,
    reader::{ATTENTION_GAIN, LENGTH_GAIN, LONGEST_SPAN, PRODUCT_GAIN, WANTS},
};

const MATRICES: [&str; 4] = ["attn.Wqkv", "attn.Wo", "mlp.Wi", "mlp.Wo"];

/// A graph without inputs, whose outputs are the adapters under the names that the writer's takes.
pub fn write_adapters(g: &mut Builder, spec: &AdapterSpec, checkpoint: &Checkpoint) -> Result<()> {
    for part in MATRICES {
        let adapter =
            |layer: usize| adapter_of(checkpoint, &format!("model.layers.{layer}.{part}"));
        let [down, up] = adapter(spec.first_layer)?.context("the reader has no adapters")?;
        let none = no_adapter((up.shape[1], down.shape[0]));
        for layer in 0.. {
            let below = (layer < spec.first_layer).then(|| none.clone());
            let Some(matrices) = adapter(layer)?.or(below) else { break };
            for (matrix, end) in matrices.iter().zip(["down", "up"]) {
                let (value, (rows, columns)) = (g.floats(matrix)?, dimensions(matrix)?);
                let name = format!("model.layers.{layer}.{part}.{end}");
                g.output(&name, &value, &format!("{rows} {columns}"));
            }
        }
    }
    Ok(())
}

/// The heads, as `Reader::run` of the trainer has them.
pub fn write(g: &mut Builder, spec: &AdapterSpec, checkpoint: &Checkpoint) -> Result<()> {
    let (_, size) = dimensions(checkpoint.tensor("reader.blank.weight")?)?;
    let looking = checkpoint.tensor("reader.attention.weight")?;
    let (_, heads) = dimensions(looking)?;
    let states = g.input("states", Type::Float, &format!("tokens {size}"));
    let attention = g.input("attention", Type::Float, &format!("1 {heads} masks tokens"));
    let masks = g.input("masks", Type::Int64, "masks");

    let blanks = g.op("Gather", &[&states, &masks]);
    let blanks = g.head(&blanks, checkpoint, "reader.blank")?;
    let [starting, ending, judging] = g.split(&blanks, 1);
    let firsts = g.head(&states, checkpoint, "reader.first")?;
    let [firsts, opening] = g.split(&firsts, 1);
    let next = rolled(g, &states, -1, 0);
    let pairs = g.along("Concat", 1, &[&states, &next]);
    let lasts = g.head(&pairs, checkpoint, "reader.last")?;
    let [lasts, closing] = g.split(&lasts, 1);
    let mut product = |a: &Value, b: &Value| {
        let gain = Attribute::float("alpha", PRODUCT_GAIN / spec.head_width as f64);
        g.op_with("Gemm", &[a, b], &[gain, Attribute::int("transB", 1)])
    };
    let products = [product(&starting, &firsts), product(&ending, &lasts)];
    let spans = product(&opening, &closing); // [T, T]

    let attention = g.shape_op("Squeeze", &attention, &[&[0]]);
    let mean = g.shape_op("ReduceMean", &attention, &[&[2]]);
    let attention = g.op("Sub", &[&attention, &mean]);
    let attention = g.transpose(&attention, &[1, 2, 0]);
    let looks = g.exact_linear(&attention, looking)?;
    let looks = g.with_scalar("Mul", &looks, ATTENTION_GAIN as f32);
    let looks: [Value; 6] = g.split(&looks, 2);
    for ((name, product), looks) in ["starts", "ends"].iter().zip(products).zip(looks.chunks(3)) {
        let add = |sum: Value, (by, look): (i64, &Value)| {
            let look = g.shape_op("Squeeze", look, &[&[2]]);
            let look = if by == 0 { look } else { rolled(g, &look, by, 1) };
            g.op("Add", &[&sum, &look])
        };
        let scores = (-1..).zip(looks).fold(product, add);
        g.output(name, &scores, "masks tokens");
    }

    let firsts = g.count_along(&states, 0);
    let last = g.op("ReduceMax", &[&firsts]);
    let firsts = g.shape_op("Unsqueeze", &firsts, &[&[1]]);
    let lengths = g.integers(&[LONGEST_SPAN], &Vec::from_iter(0..LONGEST_SPAN as i64));
    let reach = g.op("Add", &[&firsts, &lengths]);
    let reach = g.op("Min", &[&reach, &last]);
    let spans = g.along("GatherElements", 1, &[&spans, &reach]);
    let lengths = g.floats(checkpoint.tensor("reader.lengths")?)?;
    let lengths = g.with_scalar("Mul", &lengths, LENGTH_GAIN as f32);
    let spans = g.op("Add", &[&spans, &lengths]);
    g.output("spans", &spans, &format!("tokens {LONGEST_SPAN}"));

    let judging = g.op("Gelu", &[&judging]);
    let verdicts = g.head(&judging, checkpoint, "reader.verdict")?;
    let declines = g.shape_op("Slice", &verdicts, &[&[0], &[1], &[1]]);
    g.output("declines", &declines, "masks 1");
    let wants = g.shape_op("Slice", &verdicts, &[&[1], &[i64::MAX], &[1]]);
    g.output("wants", &wants, &format!("masks {WANTS}"));
    Ok(())
}

/// `x` moved along an axis, with what falls off one end brought round to the other.
fn rolled(g: &mut Builder, x: &Value, by: i64, axis: i64) -> Value {
    let end = g.shape_op("Slice", x, &[&[-by], &[i64::MAX], &[axis]]);
    let start = g.shape_op("Slice", x, &[&[0], &[-by], &[axis]]);
    g.along("Concat", axis, &[&end, &start])
}
