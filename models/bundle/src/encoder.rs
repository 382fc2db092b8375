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
    let mut json: serde_json::Value = serde_json::from_slice(&fs::read(path)?)?;
    let kind = &json["model_type"];
    ensure!(
        kind == "modernbert",
        "adapters need a ModernBERT encoder, and this model_type is {kind}"
    );
    for key in ["attention_bias", "mlp_bias", "norm_bias", "classifier_bias"] {
        ensure!(json[key] != true, "encoders with `{key}` are not supported");
    }
    for key in ["hidden_activation", "classifier_activation"] {
        let name = &json[key];
        ensure!(
            name.is_null() || name == "gelu",
            "only `gelu` is supported, and its `{key}` is {name}"
        );
    }
    // Version 5 of transformers names each layer's kind, and gives each kind its rotation.
    for (key, kind) in
        [("global_rope_theta", "full_attention"), ("local_rope_theta", "sliding_attention")]
    {
        let rope = json["rope_parameters"][kind].clone();
        let scaling = &rope["rope_type"];
        ensure!(
            scaling.is_null() || scaling == "default",
            "its `rope_type` {scaling} is not supported"
        );
        if !rope["rope_theta"].is_null() {
            json[key] = rope["rope_theta"].clone();
        }
    }
    let kinds = json["layer_types"].as_array().into_iter().flatten();
    let is_global = Vec::from_iter(kinds.map(|kind| kind == "full_attention"));
    if json["global_attn_every_n_layers"].is_null() && !is_global.is_empty() {
        let second = is_global.iter().skip(1).position(|it| *it);
        json["global_attn_every_n_layers"] = second.map_or(is_global.len(), |it| it + 1).into();
    }
    let config: EncoderConfig = serde_json::from_value(json)?;
    let is_regular = is_global.iter().enumerate().all(|(layer, it)| *it == config.is_global(layer));
    ensure!(is_regular, "its `layer_types` must have full attention at regular steps");
    Ok(config)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(change: impl Fn(&mut Value)) -> Result<EncoderConfig> {
        let (full, sliding) = ("full_attention", "sliding_attention");
        let mut json = json!({
            "model_type": "modernbert", "hidden_size": 8, "intermediate_size": 8, "norm_eps": 1e-5,
            "num_attention_heads": 2, "num_hidden_layers": 4, "local_attention": 128,
            "hidden_activation": "gelu", "layer_types": [full, sliding, sliding, full],
            "rope_parameters": {
                full: {"rope_theta": 160000.0, "rope_type": "default"},
                sliding: {"rope_theta": 10000.0, "rope_type": "default"},
            },
        });
        change(&mut json);
        let file = tempfile::NamedTempFile::new()?;
        fs::write(&file, json.to_string())?;
        read_config(file.path())
    }

    #[test]
    fn a_config_of_transformers_5_is_read_and_checked() {
        let config = read(|_| {}).unwrap();
        let found =
            (config.global_attn_every_n_layers, config.global_rope_theta, config.local_rope_theta);
        assert_eq!(found, (3, 160_000.0, 10_000.0));
        for (pointer, value, cause) in [
            ("/hidden_activation", "silu", "`hidden_activation` is \"silu\""),
            ("/rope_parameters/full_attention/rope_type", "yarn", "`rope_type`"),
            ("/layer_types/0", "sliding_attention", "regular steps"),
        ] {
            let error =
                read(|json| *json.pointer_mut(pointer).unwrap() = value.into()).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
