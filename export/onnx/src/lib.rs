//! Weights to ONNX.
