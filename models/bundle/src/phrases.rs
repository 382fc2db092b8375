//! The phrases that a checkpoint keeps of its training text. They are deflated and stored as a
//! tensor with one value for each byte, which half precision holds exactly.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use flate2::{
    Compression,
    read::{ZlibDecoder, ZlibEncoder},
};

use crate::{Checkpoint, Manifest, Weights};

const TENSOR: &str = "phrases";

impl Checkpoint {
    /// One phrase on each line; empty if the model has none.
    pub fn phrases(&self) -> Result<String> {
        let Some(tensor) = self.tensors.get(TENSOR) else { return Ok(String::new()) };
        let bytes: Vec<u8> = tensor.values.iter().map(|&value| value as u8).collect();
        let (limit, mut text) = (Manifest::MOST_PHRASE_BYTES, Vec::new());
        let damaged = "the checkpoint's phrases are damaged";
        ZlibDecoder::new(&bytes[..]).take(limit + 1).read_to_end(&mut text).context(damaged)?;
        ensure!(text.len() as u64 <= limit, "the checkpoint's phrases are over {limit} bytes");
        String::from_utf8(text).context(damaged)
    }

    pub fn set_phrases(&mut self, text: &str) -> Result<()> {
        self.tensors.remove(TENSOR);
        if !text.is_empty() {
            let mut bytes = Vec::new();
            ZlibEncoder::new(text.as_bytes(), Compression::default()).read_to_end(&mut bytes)?;
            let (shape, values) = (vec![bytes.len()], bytes.into_iter().map(f32::from).collect());
            self.tensors.insert(TENSOR.to_owned(), Weights { shape, values });
        }
        Ok(())
    }
}
