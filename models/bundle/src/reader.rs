//! The reader is one more adapter on an encoder. This is what its trainer, its graphs and the
//! runtime agree on.

use crate::{Checkpoint, EncoderConfig, Manifest};

/// The file of the graph that gives a reader's adapters.
pub const ADAPTERS: &str = "fp32.adapters.onnx";

/// The most tokens in a copied span.
pub const LONGEST_SPAN: usize = 32;
/// How many things a blank can want.
pub const WANTS: usize = 11;

/// These scale parts of the heads, so that one learning rate suits them all.
pub const PRODUCT_GAIN: f64 = 4.0;
pub const ATTENTION_GAIN: f64 = 4.0;
pub const LENGTH_GAIN: f64 = 16.0;

/// How many layers tell the reader where their blanks attend.
const WATCHED: usize = 4;

impl EncoderConfig {
    /// The reader stops at the last global layer but one. Those above it mostly spell a word out.
    pub fn reader_layers(&self) -> usize {
        let last = (self.num_hidden_layers - 1).saturating_sub(self.global_attn_every_n_layers);
        last - last % self.global_attn_every_n_layers + 1
    }

    /// The name of the norm that the output of the first `layers` goes through next.
    pub fn norm_after(&self, layers: usize) -> String {
        match layers < self.num_hidden_layers {
            true => format!("model.layers.{layers}.attn_norm"),
            false => "model.final_norm".to_owned(),
        }
    }

    /// The layers whose attention the reader sees. Even untrained, some of their heads look from a
    /// mask to the words that belong there.
    pub fn watched_layers(&self) -> Vec<usize> {
        let global = (0..self.reader_layers()).filter(|&layer| self.is_global(layer));
        let global: Vec<usize> = global.collect();
        global[global.len().saturating_sub(WATCHED)..].to_vec()
    }
}

impl Checkpoint {
    /// Whether this adapter reads notes, as opposed to writing words.
    pub fn is_reader(&self) -> bool {
        self.tensors.contains_key("reader.blank.weight")
    }
}

impl Manifest {
    /// Whether this is a reader's bundle, which has neither an encoder nor a tokenizer of its own.
    pub fn is_reader(&self) -> bool {
        self.files.contains_key(ADAPTERS)
    }
}
