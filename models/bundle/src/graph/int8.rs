//! Two ways to multiply in 8 bits. Both round the input too, and must keep its few huge values from
//! setting the scale for all the others.

use anyhow::Result;

use super::{
    builder::{Builder, Value},
    layers::dimensions,
    proto::{Attribute, Type},
};
use crate::{Precision, Weights};

/// How many neighbouring inputs are mixed. Half as many double the error; twice as many are slow.
const MIXED: usize = 32;
/// In a row of this many weights, few are near the largest, which is rounded to `LARGEST_MIXED`.
const WIDE: usize = 768;
const LARGEST_MIXED: f32 = 112.0;
/// How many rows are turned into columns at a time, so that they stay in the processor's cache.
const TILE: usize = 64;
/// Stands in for the size of a row of zeros.
const SMALLEST: f32 = 1e-20;

/// Whether the rows of an input are of like size. If not, each is scaled by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    Even,
    Uneven,
}

impl Builder {
    /// With a scale for each `block` of each row, of the input and of the matrix. Any input will do.
    pub(super) fn linear_in_blocks(
        &mut self,
        x: &Value,
        matrix: &Weights,
        block: usize,
    ) -> Result<Value> {
        let (outputs, inputs) = dimensions(matrix)?;
        let (mut bytes, mut scales) = (Vec::with_capacity(matrix.values.len()), Vec::new());
        for block in matrix.values.chunks(block) {
            let scale = largest(block) / 127.0;
            bytes.extend(block.iter().map(|&value| round(value / scale)));
            scales.push(scale);
        }
        let bytes = self.weights(Type::Uint8, &[outputs, inputs / block, block], bytes)?;
        let scales = self.floats(&Weights { shape: vec![scales.len()], values: scales })?;
        // Accuracy level 4 is the one that rounds the input.
        let sizes = [
            ("K", inputs),
            ("N", outputs),
            ("bits", 8),
            ("block_size", block),
            ("accuracy_level", 4),
        ];
        let attributes = sizes.map(|(name, size)| Attribute::int(name, size as i64));
        Ok(self.op_with("MatMulNBits", &[x, &bytes, &scales], &attributes))
    }

    /// As [`Self::linear`], but faster, for an input `[T, D]`.
    ///
    /// The fast product has one scale for the whole input. A Hadamard transform first spreads each
    /// huge value over its neighbours. It is orthogonal, so the same on the matrix undoes it.
    pub fn mixed_linear(&mut self, x: &Value, matrix: &Weights, rows: Rows) -> Result<Value> {
        let (outputs, inputs) = dimensions(matrix)?;
        if self.precision != Precision::Int8 || !inputs.is_multiple_of(MIXED) {
            return self.linear(x, matrix);
        }
        let mut values = vec![0.0; MIXED * MIXED];
        values.iter_mut().step_by(MIXED + 1).for_each(|one| *one = 1.0);
        mix(&mut values);
        let hadamard = self.floats(&Weights { shape: vec![MIXED, MIXED], values })?;
        let groups = self.shape_op("Reshape", x, &[&[-1, MIXED as i64]]);
        let groups = self.op("MatMul", &[&groups, &hadamard]);
        let x = self.shape_op("Reshape", &groups, &[&[-1, inputs as i64]]);

        let (bytes, scales) = mixed_columns(&matrix.values, inputs);
        let bytes = self.weights(Type::Int8, &[inputs, outputs], bytes)?;
        let scales = self.floats(&Weights { shape: vec![outputs], values: scales })?;
        if rows == Rows::Even {
            return Ok(self.op("DynamicQuantizeMatMul", &[&x, &bytes, &scales]));
        }
        let sizes = self.op("Abs", &[&x]);
        let sizes = self.shape_op("ReduceMax", &sizes, &[&[1]]);
        let sizes = self.with_scalar("Add", &sizes, SMALLEST);
        let evened = self.op("Div", &[&x, &sizes]);
        let y = self.op("DynamicQuantizeMatMul", &[&evened, &bytes, &scales]);
        Ok(self.op("Mul", &[&y, &sizes]))
    }
}

/// Mixes each row of `inputs` values, and gives it as a column of signed bytes with a scale.
fn mixed_columns(values: &[f32], inputs: usize) -> (Vec<u8>, Vec<f32>) {
    let outputs = values.len() / inputs;
    let (mut bytes, mut scales) = (vec![0; values.len()], Vec::with_capacity(outputs));
    for tile in values.chunks(TILE * inputs) {
        let (mut tile, first) = (tile.to_vec(), scales.len());
        mix(&mut tile);
        scales.extend(tile.chunks(inputs).map(mixed_scale));
        for (input, line) in bytes.chunks_mut(outputs).enumerate() {
            let column = tile[input..].iter().step_by(inputs).zip(&scales[first..]);
            for (byte, (value, scale)) in line[first..].iter_mut().zip(column) {
                *byte = round(value / scale).wrapping_sub(128);
            }
        }
    }
    (bytes, scales)
}

/// Without VNNI, x86 adds each pair of products in 16 bits. Inputs reach 255, so two weights that
/// add up to over 128 can overflow. In a wide row that is rare, and costs less than coarser weights.
fn mixed_scale(row: &[f32]) -> f32 {
    if row.len() >= WIDE {
        return largest(row) / LARGEST_MIXED;
    }
    let pairs = row.as_chunks::<2>().0.iter();
    pairs.fold(largest(row), |most, [a, b]| most.max((a + b).abs())) / 127.0
}

/// The Hadamard transform of each group of neighbours.
fn mix(values: &mut [f32]) {
    let norm = (MIXED as f32).sqrt().recip();
    for group in values.as_chunks_mut::<MIXED>().0 {
        for half in (0..MIXED.ilog2()).map(|level| 1 << level) {
            for pair in group.chunks_mut(2 * half) {
                let (left, right) = pair.split_at_mut(half);
                left.iter_mut().zip(right).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
            }
        }
        group.iter_mut().for_each(|value| *value *= norm);
    }
}

fn largest(values: &[f32]) -> f32 {
    values.iter().fold(SMALLEST, |most, value| most.max(value.abs()))
}

/// The nearest integer, plus 128.
fn round(value: f32) -> u8 {
    (value + 128.5) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pair_of_products_in_a_narrow_row_overflows() {
        let row = Vec::from_iter((0..8 * MIXED).map(|at| ((at * at) as f32).sin()));
        let (bytes, _) = mixed_columns(&row, row.len());
        for pair in bytes.chunks(2) {
            let sum: i32 = pair.iter().map(|&byte| 255 * i32::from(byte.cast_signed())).sum();
            assert!(i16::try_from(sum).is_ok(), "{pair:?}");
        }
    }

    #[test]
    fn mixing_flattens_a_huge_input_and_keeps_the_product() {
        let (inputs, outputs) = (2 * MIXED, TILE + 3);
        let matrix = Vec::from_iter((0..inputs * outputs).map(|at| (at as f32 * 0.37).sin()));
        let mut x = Vec::from_iter((0..inputs).map(|at| (at as f32).cos()));
        x[5] = 40.0;
        let mut mixed = x.clone();
        mix(&mut mixed);
        assert!(largest(&mixed) < 12.0);
        let (bytes, scales) = mixed_columns(&matrix, inputs);
        for (output, row) in matrix.chunks(inputs).enumerate() {
            let exact: f32 = row.iter().zip(&x).map(|(a, b)| a * b).sum();
            let column = bytes[output..].iter().step_by(outputs).zip(&mixed);
            let sum: f32 = column.map(|(&byte, b)| f32::from(byte.cast_signed()) * b).sum();
            assert!((sum * scales[output] - exact).abs() < 1.5, "{output}");
        }
    }
}
