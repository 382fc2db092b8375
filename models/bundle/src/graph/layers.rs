//! The layers that all architectures use, in each precision. Only the large matrices and the
//! embeddings lose precision; everything between them stays in 32 bits.

use anyhow::{Result, bail};

use super::{
    builder::{Builder, Value},
    proto::{Attribute, Type},
};
use crate::{Checkpoint, Precision, Weights};

impl Builder {
    /// `x` times the transpose of `matrix`, in the graph's precision.
    pub fn linear(&mut self, x: &Value, matrix: &Weights) -> Result<Value> {
        let (outputs, inputs) = dimensions(matrix)?;
        let block = [128, 64, 32].into_iter().find(|&block| inputs.is_multiple_of(block));
        match (self.precision, block) {
            (Precision::Int8, Some(block)) => self.linear_in_blocks(x, matrix, block),
            (Precision::Fp16, _) => {
                let matrix = self.weights(
                    Type::Float16,
                    &[inputs, outputs],
                    transposed(matrix)?.to_f16_bytes(),
                )?;
                let x = self.cast(x, Type::Float16);
                let y = self.op("MatMul", &[&x, &matrix]);
                Ok(self.cast(&y, Type::Float))
            }
            _ => self.exact_linear(x, matrix),
        }
    }

    pub fn exact_linear(&mut self, x: &Value, matrix: &Weights) -> Result<Value> {
        let matrix = self.floats(&transposed(matrix)?)?;
        Ok(self.op("MatMul", &[x, &matrix]))
    }

    pub fn add_bias(&mut self, x: &Value, bias: &Weights) -> Result<Value> {
        let bias = self.floats(bias)?;
        Ok(self.op("Add", &[x, &bias]))
    }

    /// A small trained layer with a bias, which is never quantised.
    pub fn head(&mut self, x: &Value, checkpoint: &Checkpoint, name: &str) -> Result<Value> {
        let y = self.exact_linear(x, checkpoint.tensor(&format!("{name}.weight"))?)?;
        self.add_bias(&y, checkpoint.tensor(&format!("{name}.bias"))?)
    }

    pub fn embed(&mut self, tokens: &Value, table: &Weights) -> Result<Value> {
        let table = match self.precision {
            Precision::Fp32 => self.floats(table)?,
            _ => self.weights(Type::Float16, &table.shape, table.to_f16_bytes())?,
        };
        let rows = self.op("Gather", &[&table, tokens]);
        Ok(self.cast(&rows, Type::Float))
    }

    /// `parameters` are the scale and, if there is one, the bias.
    pub fn norm(&mut self, x: &Value, parameters: &[&Weights], epsilon: f64) -> Result<Value> {
        let parameters =
            parameters.iter().map(|weights| self.floats(weights)).collect::<Result<Vec<_>>>()?;
        let inputs: Vec<_> = std::iter::once(x).chain(&parameters).collect();
        Ok(self.op_with("LayerNormalization", &inputs, &[Attribute::float("epsilon", epsilon)]))
    }

    /// The cosines and sines `[T, F]` of each of the `positions` `[T]` times each frequency.
    pub fn waves(&mut self, positions: &Value, frequencies: Vec<f32>) -> Result<[Value; 2]> {
        let frequencies =
            self.floats(&Weights { shape: vec![frequencies.len()], values: frequencies })?;
        let column = self.column(positions);
        let angles = self.op("Mul", &[&column, &frequencies]);
        Ok([self.op("Cos", &[&angles]), self.op("Sin", &[&angles])])
    }

    /// Integers `[T]` as floats `[T, 1]`.
    pub fn column(&mut self, integers: &Value) -> Value {
        let floats = self.cast(integers, Type::Float);
        self.shape_op("Unsqueeze", &floats, &[&[1]])
    }

    /// What to add to attention scores so that the keys where `hidden` is true get no weight.
    pub fn mask(&mut self, hidden: &Value) -> Value {
        let ones = self.cast(hidden, Type::Float);
        self.with_scalar("Mul", &ones, -1e9)
    }
}

pub(super) fn dimensions(matrix: &Weights) -> Result<(usize, usize)> {
    let [rows, columns] = matrix.shape[..] else {
        bail!("a tensor of shape {:?} should be a matrix", matrix.shape)
    };
    Ok((rows, columns))
}

pub(super) fn transposed(matrix: &Weights) -> Result<Weights> {
    let (rows, columns) = dimensions(matrix)?;
    let values = (0..columns)
        .flat_map(|column| matrix.values[column..].iter().step_by(columns).copied())
        .collect();
    Ok(Weights { shape: vec![columns, rows], values })
}
