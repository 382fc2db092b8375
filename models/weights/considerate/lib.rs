//! The checkpoint of `lacuna-considerate`, in a crate of its own so that each fits a registry's limit.

pub static CHECKPOINT: &[u8] = include_bytes!("lacuna-considerate.safetensors");
