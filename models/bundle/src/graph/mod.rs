//! Weights to ONNX graphs. `docs/bundles.md` lists their inputs and outputs.

pub mod adapter;
mod builder;
mod int8;
mod layers;
pub mod paper;
mod proto;
pub mod reader;
pub mod scratch;
mod transformer;

pub use builder::Builder;
