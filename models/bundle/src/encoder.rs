//! Reads a pretrained ModernBERT as Hugging Face lays it out.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use memmap2::Mmap;
use safetensors::SafeTensors;
use serde::Deserialize;

use crate::Weights;

#[derive(Clone, Debug, Deserialize)]
pub struct EncoderConfig {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub norm_eps: f64,
    pub global_attn_every_n_layers: usize,
    pub global_rope_theta: f64,
    pub local_rope_theta: f64,
    /// The whole width of a local layer's window; a token sees half of it on each side.
    pub local_attention: usize,
}

impl EncoderConfig {
    pub fn head_size(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    pub fn is_global(&self, layer: usize) -> bool {
        layer.is_multiple_of(self.global_attn_every_n_layers)
    }

    /// The angle by which each pair of a head's dimensions turns per position.
    pub fn frequencies(&self, global: bool) -> Vec<f32> {
        let theta = if global { self.global_rope_theta } else { self.local_rope_theta };
        crate::spec::frequencies(theta, self.head_size() / 2)
    }
}

pub struct Encoder {
    pub config: EncoderConfig,
    pub tokenizer: PathBuf,
    weights: Mmap,
}

impl Encoder {
    pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

    /// Opens the files, given in the order of [`Self::FILES`].
    pub fn open([config, tokenizer, weights]: [PathBuf; 3]) -> Result<Self> {
        let config =
            read_config(&config).with_context(|| format!("cannot use {}", config.display()))?;
        let map = || -> Result<Mmap> {
            // SAFETY: nothing rewrites an encoder's files in place; downloads arrive by renaming.
            let map = unsafe { Mmap::map(&File::open(&weights)?) }?;
            SafeTensors::deserialize(&map)?;
            Ok(map)
        };
        let weights = map().with_context(|| format!("cannot read {}", weights.display()))?;
        Ok(Self { config, tokenizer, weights })
    }

    pub fn tensor(&self, name: &str) -> Result<Weights> {
        let view = SafeTensors::deserialize(&self.weights)?.tensor(name);
        Weights::decode(
            name,
            &view.with_context(|| format!("the encoder lacks the tensor {name}"))?,
        )
    }
}

fn read_config(path: &Path) -> Result<EncoderConfig> {
    let json: serde_json::Value = serde_json::from_slice(&fs::read(path)?)?;
    let kind = &json["model_type"];
    ensure!(
        kind == "modernbert",
        "adapters need a ModernBERT encoder, and this model_type is {kind}"
    );
    for key in ["attention_bias", "mlp_bias", "norm_bias", "classifier_bias"] {
        ensure!(json[key] != true, "encoders with `{key}` are not supported");
    }
    Ok(serde_json::from_value(json)?)
}
