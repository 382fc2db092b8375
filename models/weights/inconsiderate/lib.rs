//! The checkpoint of `lacuna-inconsiderate`, in a crate of its own so that each fits a registry's limit.

pub static CHECKPOINT: &[u8] = include_bytes!("lacuna-inconsiderate.safetensors");
