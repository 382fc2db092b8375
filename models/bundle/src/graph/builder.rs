//! Assembles an ONNX graph. Large weights go straight to a data file beside it, so that memory
//! stays small here and ONNX Runtime can map them.

use std::{
    fs::{self, File},
    io::{Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use prost::Message;

use super::proto::{Attribute, Entry, Graph, Model, Node, Opset, Tensor, Type, ValueInfo};
use crate::{Precision, Weights};

const ONNX_RUNTIME_DOMAIN: &str = "com.microsoft";
const ONNX_RUNTIME_OPERATORS: [&str; 3] =
    ["DynamicQuantizeMatMul", "MatMulNBits", "RotaryEmbedding"];
const PAGE: u64 = 4096;

/// The name of a tensor in the graph.
pub type Value = String;

pub struct Builder {
    pub precision: Precision,
    graph: Graph,
    path: PathBuf,
    data: File,
    values: usize,
}

impl Builder {
    pub fn new(path: &Path, precision: Precision) -> Result<Self> {
        let graph = Graph { name: "lacuna".to_owned(), ..Graph::default() };
        Ok(Self {
            precision,
            graph,
            path: path.to_owned(),
            data: File::create(path.with_extension("data"))?,
            values: 0,
        })
    }

    pub fn finish(self) -> Result<()> {
        let opset = |domain: &str, version| Opset { domain: domain.to_owned(), version };
        let model = Model {
            ir_version: 9,
            producer_name: "lacuna".to_owned(),
            graph: Some(self.graph),
            opset_import: vec![opset("", 20), opset(ONNX_RUNTIME_DOMAIN, 1)],
        };
        Ok(fs::write(self.path, model.encode_to_vec())?)
    }

    pub fn input(&mut self, name: &str, element: Type, shape: &str) -> Value {
        self.graph.input.push(ValueInfo::new(name, element, shape));
        name.to_owned()
    }

    /// An input that a run may leave out. `default` must be the last constant that was made.
    pub fn optional_input(&mut self, name: &str, default: &Value, shape: &str) -> Value {
        let constant = self.graph.initializer.last_mut().filter(|it| it.name == *default);
        let constant = constant.expect("the default was made last");
        constant.name = name.to_owned();
        let element =
            if constant.data_type == Type::Float as i32 { Type::Float } else { Type::Int64 };
        self.input(name, element, shape)
    }

    pub fn output(&mut self, name: &str, value: &Value, shape: &str) {
        self.node("Identity", &[value], &[name.to_owned()], &[]);
        self.graph.output.push(ValueInfo::new(name, Type::Float, shape));
    }

    pub fn op(&mut self, op: &str, inputs: &[&Value]) -> Value {
        self.op_with(op, inputs, &[])
    }

    pub fn op_with(&mut self, op: &str, inputs: &[&Value], attributes: &[Attribute]) -> Value {
        let output = [self.fresh()];
        self.node(op, inputs, &output, attributes);
        let [output] = output;
        output
    }

    /// An operator whose one attribute is its axis.
    pub fn along(&mut self, op: &str, axis: i64, inputs: &[&Value]) -> Value {
        self.op_with(op, inputs, &[Attribute::int("axis", axis)])
    }

    pub fn split<const N: usize>(&mut self, x: &Value, axis: i64) -> [Value; N] {
        let outputs = std::array::from_fn(|_| self.fresh());
        self.node(
            "Split",
            &[x],
            &outputs,
            &[Attribute::int("axis", axis), Attribute::int("num_outputs", N as i64)],
        );
        outputs
    }

    /// An operator whose later inputs are lists of integers, such as `Reshape` or `Slice`.
    pub fn shape_op(&mut self, op: &str, x: &Value, lists: &[&[i64]]) -> Value {
        let lists: Vec<Value> =
            lists.iter().map(|list| self.integers(&[list.len()], list)).collect();
        self.op(op, &std::iter::once(x).chain(&lists).collect::<Vec<_>>())
    }

    pub fn transpose(&mut self, x: &Value, order: &[i64]) -> Value {
        self.op_with("Transpose", &[x], &[Attribute::ints("perm", order)])
    }

    pub fn cast(&mut self, x: &Value, to: Type) -> Value {
        self.op_with("Cast", &[x], &[Attribute::int("to", to as i64)])
    }

    /// A binary operator with a constant on its right.
    pub fn with_scalar(&mut self, op: &str, x: &Value, scalar: f32) -> Value {
        let scalar = self.inline(Type::Float, &[], scalar.to_le_bytes().to_vec());
        self.op(op, &[x, &scalar])
    }

    /// 0, 1, 2 and so on, as many as `x` has along `axis`.
    pub fn count_along(&mut self, x: &Value, axis: i64) -> Value {
        let (shape, axis) = (self.op("Shape", &[x]), self.integers(&[], &[axis]));
        let (zero, size, one) = (
            self.integers(&[], &[0]),
            self.op("Gather", &[&shape, &axis]),
            self.integers(&[], &[1]),
        );
        self.op("Range", &[&zero, &size, &one])
    }

    pub fn floats(&mut self, weights: &Weights) -> Result<Value> {
        self.weights(Type::Float, &weights.shape, weights.to_f32_bytes())
    }

    pub fn weights(&mut self, element: Type, shape: &[usize], bytes: Vec<u8>) -> Result<Value> {
        if bytes.len() < PAGE as usize {
            return Ok(self.inline(element, shape, bytes));
        }
        let offset = self.data.stream_position()?.next_multiple_of(PAGE);
        self.data.seek(SeekFrom::Start(offset))?;
        self.data.write_all(&bytes)?;
        let file = self
            .path
            .with_extension("data")
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let entries = [
            ("location", file),
            ("offset", offset.to_string()),
            ("length", bytes.len().to_string()),
        ];
        let external_data =
            entries.map(|(key, value)| Entry { key: key.to_owned(), value }).to_vec();
        Ok(self.initializer(
            element,
            shape,
            Tensor { external_data, is_external: true, ..Tensor::default() },
        ))
    }

    /// The first `count` of `x` along an axis, or all if there are fewer.
    pub fn first(&mut self, x: &Value, count: &Value, axis: i64) -> Value {
        let (zero, axis) = (self.integers(&[1], &[0]), self.integers(&[1], &[axis]));
        self.op("Slice", &[x, &zero, count, &axis])
    }

    pub fn integers(&mut self, shape: &[usize], values: &[i64]) -> Value {
        self.inline(
            Type::Int64,
            shape,
            values.iter().flat_map(|value| value.to_le_bytes()).collect(),
        )
    }

    fn inline(&mut self, element: Type, shape: &[usize], raw_data: Vec<u8>) -> Value {
        self.initializer(element, shape, Tensor { raw_data, ..Tensor::default() })
    }

    fn initializer(&mut self, element: Type, shape: &[usize], data: Tensor) -> Value {
        let (name, dims) = (self.fresh(), shape.iter().map(|&size| size as i64).collect());
        self.graph.initializer.push(Tensor {
            name: name.clone(),
            dims,
            data_type: element as i32,
            ..data
        });
        name
    }

    fn node(&mut self, op: &str, inputs: &[&Value], outputs: &[Value], attributes: &[Attribute]) {
        self.graph.node.push(Node {
            input: inputs.iter().map(|&input| input.clone()).collect(),
            output: outputs.to_vec(),
            op_type: op.to_owned(),
            attribute: attributes.to_vec(),
            domain: if ONNX_RUNTIME_OPERATORS.contains(&op) { ONNX_RUNTIME_DOMAIN } else { "" }
                .to_owned(),
        });
    }

    fn fresh(&mut self) -> Value {
        self.values += 1;
        format!("v{}", self.values)
    }
}
