//! Finds what an ONNX file would make ONNX Runtime read, before the runtime sees the file.
//!
//! These messages hold every path from a model to a tensor in the ONNX schema, and little else.

use anyhow::{Context, Result, ensure};
use prost::Message;

/// Holds compiled code for an accelerator, or the path of such code.
const COMPILED_CODE: &str = "EPContext";

#[derive(Message)]
struct Model {
    #[prost(message, repeated, tag = "7")]
    graph: Vec<Graph>,
    #[prost(message, repeated, tag = "20")]
    training: Vec<Training>,
    #[prost(message, repeated, tag = "25")]
    functions: Vec<Function>,
}

#[derive(Message)]
struct Training {
    #[prost(message, repeated, tag = "1")]
    initialization: Vec<Graph>,
    #[prost(message, repeated, tag = "2")]
    algorithm: Vec<Graph>,
}

#[derive(Message)]
struct Function {
    #[prost(message, repeated, tag = "7")]
    nodes: Vec<Node>,
    #[prost(message, repeated, tag = "11")]
    defaults: Vec<Attribute>,
}

#[derive(Message)]
struct Graph {
    #[prost(message, repeated, tag = "1")]
    nodes: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    initializers: Vec<Tensor>,
    #[prost(message, repeated, tag = "15")]
    sparse_initializers: Vec<Sparse>,
}

#[derive(Message)]
struct Node {
    #[prost(string, tag = "4")]
    operator: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
struct Attribute {
    #[prost(message, repeated, tag = "5")]
    tensor: Vec<Tensor>,
    #[prost(message, repeated, tag = "6")]
    graph: Vec<Graph>,
    #[prost(message, repeated, tag = "10")]
    tensors: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    graphs: Vec<Graph>,
    #[prost(message, repeated, tag = "22")]
    sparse_tensor: Vec<Sparse>,
    #[prost(message, repeated, tag = "23")]
    sparse_tensors: Vec<Sparse>,
}

#[derive(Message)]
struct Sparse {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Tensor>,
    #[prost(message, repeated, tag = "2")]
    indices: Vec<Tensor>,
}

#[derive(Message)]
struct Tensor {
    #[prost(message, repeated, tag = "13")]
    external_data: Vec<Entry>,
}

#[derive(Message)]
struct Entry {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(string, tag = "2")]
    value: String,
}

/// Fails if the model holds compiled code, or has data in any file but the `readable` ones.
pub fn graph(bytes: &[u8], readable: &[&str]) -> Result<()> {
    let model = Model::decode(bytes).context("it is not an ONNX graph")?;
    let audit = Audit { readable };
    audit.graphs(&model.graph)?;
    for training in &model.training {
        audit.graphs(&training.initialization)?;
        audit.graphs(&training.algorithm)?;
    }
    model.functions.iter().try_for_each(|function| {
        audit.nodes(&function.nodes)?;
        audit.attributes(&function.defaults)
    })
}

struct Audit<'a> {
    readable: &'a [&'a str],
}

impl Audit<'_> {
    fn graphs(&self, graphs: &[Graph]) -> Result<()> {
        graphs.iter().try_for_each(|graph| {
            self.nodes(&graph.nodes)?;
            self.tensors(&graph.initializers)?;
            self.sparse(&graph.sparse_initializers)
        })
    }

    fn nodes(&self, nodes: &[Node]) -> Result<()> {
        nodes.iter().try_for_each(|node| {
            ensure!(node.operator != COMPILED_CODE, "it holds compiled code ({COMPILED_CODE})");
            self.attributes(&node.attributes)
        })
    }

    fn attributes(&self, attributes: &[Attribute]) -> Result<()> {
        attributes.iter().try_for_each(|attribute| {
            self.tensors(&attribute.tensor)?;
            self.tensors(&attribute.tensors)?;
            self.sparse(&attribute.sparse_tensor)?;
            self.sparse(&attribute.sparse_tensors)?;
            self.graphs(&attribute.graph)?;
            self.graphs(&attribute.graphs)
        })
    }

    fn sparse(&self, tensors: &[Sparse]) -> Result<()> {
        tensors.iter().try_for_each(|sparse| {
            self.tensors(&sparse.values)?;
            self.tensors(&sparse.indices)
        })
    }

    fn tensors(&self, tensors: &[Tensor]) -> Result<()> {
        for Entry { key, value } in tensors.iter().flat_map(|tensor| &tensor.external_data) {
            ensure!(
                key != "location" || self.readable.contains(&value.as_str()),
                "it reads data from {value:?}, which is not one of its files in the manifest"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use prost::encoding::bytes::encode;

    use super::graph;

    /// `inner` inside the fields of these numbers, outermost first.
    fn nested(fields: &[u32], inner: &[u8]) -> Vec<u8> {
        fields.iter().rfold(inner.to_vec(), |inner, &field| {
            let mut outer = Vec::new();
            encode(field, &inner, &mut outer);
            outer
        })
    }

    fn tensor_in(file: &str) -> Vec<u8> {
        nested(&[13], &[nested(&[1], b"location"), nested(&[2], file.as_bytes())].concat())
    }

    #[test]
    fn external_data_is_found_wherever_a_tensor_can_be() {
        let places: [(&str, &[u32]); 13] = [
            ("initializer", &[7, 5]),
            ("sparse initializer's values", &[7, 15, 1]),
            ("sparse initializer's indices", &[7, 15, 2]),
            ("attribute", &[7, 1, 5, 5]),
            ("list attribute", &[7, 1, 5, 10]),
            ("sparse attribute", &[7, 1, 5, 22, 1]),
            ("sparse list attribute", &[7, 1, 5, 23, 2]),
            ("subgraph", &[7, 1, 5, 6, 5]),
            ("subgraph in a list of subgraphs", &[7, 1, 5, 11, 1, 5, 6, 5]),
            ("function's node", &[25, 7, 5, 5]),
            ("function's default", &[25, 11, 5]),
            ("training's start", &[20, 1, 5]),
            ("training's step", &[20, 2, 5]),
        ];
        for (place, fields) in places {
            assert!(graph(&nested(fields, &tensor_in("a.data")), &["a.data"]).is_ok(), "{place}");
            for file in ["../a.data", "/a.data", "b.data", ""] {
                let error = graph(&nested(fields, &tensor_in(file)), &["a.data"]).expect_err(place);
                assert!(error.to_string().contains(&format!("{file:?}")), "{place}: {error}");
            }
        }
    }

    #[test]
    fn a_second_location_compiled_code_and_endless_nesting_are_refused() {
        let twice = nested(&[7, 5], &[tensor_in("a.data"), tensor_in("../b")].concat());
        let deep = [vec![7], [1, 5, 6].repeat(200)].concat();
        for (model, cause) in [
            (twice, "../b"),
            (nested(&[7, 1, 4], b"EPContext"), "compiled code"),
            (nested(&deep, b""), "not an ONNX graph"),
        ] {
            assert!(graph(&model, &["a.data"]).unwrap_err().to_string().contains(cause));
        }
    }
}
