//! A checkpoint is one safetensors file: the trained weights, a JSON header that says what they
//! are, and, while training can still resume, the optimiser's moments.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    io::Write,
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use half::{bf16, f16};
use safetensors::{Dtype, SafeTensorError, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};

use crate::{Architecture, Specials};

const FORMAT: u64 = 1;
const HEADER_KEY: &str = "lacuna";
const FORMAT_KEY: &str = "lacuna_format";
const CARD_KEY: &str = "lacuna_card";

/// A tensor in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl Weights {
    pub(crate) fn decode(name: &str, view: &TensorView<'_>) -> Result<Self> {
        let pairs = || view.data().as_chunks().0.iter().copied();
        let values = match view.dtype() {
            Dtype::F32 => {
                view.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
            }
            Dtype::F16 => pairs().map(|bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            Dtype::BF16 => pairs().map(|bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
            other => bail!("tensor {name} holds {other:?}, not floating-point numbers"),
        };
        Ok(Self { shape: view.shape().to_vec(), values })
    }

    pub(crate) fn to_f32_bytes(&self) -> Vec<u8> {
        self.values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    pub(crate) fn to_f16_bytes(&self) -> Vec<u8> {
        self.values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    /// The BCP 47 tag of the training text.
    pub language: String,
    pub architecture: Architecture,
    pub specials: Specials,
    /// The `tokenizer.json` of a model trained from scratch. An adapter uses its encoder's.
    pub tokenizer: Option<String>,
    pub step: u64,
    /// Nats per token on held-out text, when last measured.
    pub validation_loss: Option<f64>,
}

impl Header {
    /// Reads the header of a checkpoint's bytes, without decoding its tensors.
    pub fn parse(checkpoint: &[u8]) -> Result<Self> {
        let metadata = metadata(checkpoint)?;
        let entry = |key: &str| {
            metadata
                .get(key)
                .context("it is a safetensors file, but `lacuna-export` did not write it")
        };
        let format: u64 =
            entry(FORMAT_KEY)?.parse().context("its format version is not a number")?;
        ensure!(
            format <= FORMAT,
            "it has format {format}, and this Lacuna reads up to {FORMAT}; upgrade Lacuna"
        );
        serde_json::from_str(entry(HEADER_KEY)?).context("its header is damaged")
    }
}

fn metadata(checkpoint: &[u8]) -> Result<HashMap<String, String>> {
    let (_, metadata) = SafeTensors::read_metadata(checkpoint).map_err(damaged)?;
    Ok(metadata.metadata().clone().unwrap_or_default())
}

fn damaged(error: SafeTensorError) -> anyhow::Error {
    anyhow!("it is cut short or is not a safetensors file ({error})")
}

#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub header: Header,
    pub tensors: BTreeMap<String, Weights>,
}

impl Checkpoint {
    /// The prefix of tensors that only resuming needs.
    pub const OPTIMISER: &str = "adam.";

    pub fn read(path: &Path) -> Result<Self> {
        let parse = || Self::parse(&fs::read(path)?);
        parse().with_context(|| format!("cannot read the checkpoint {}", path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let header = Header::parse(bytes)?;
        let mut tensors = BTreeMap::new();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(damaged)?.iter() {
            tensors.insert(name.to_owned(), Weights::decode(name, &view)?);
        }
        Ok(Self { header, tensors })
    }

    /// The model card that a checkpoint's bytes carry, if any.
    pub fn card_in(bytes: &[u8]) -> Option<String> {
        metadata(bytes).ok()?.remove(CARD_KEY)
    }

    /// Writes everything, exactly. A reader sees the old file or the new one, never a part.
    pub fn write(&self, path: &Path) -> Result<()> {
        self.write_as(path, Dtype::F32, None)
    }

    /// Writes the weights alone in half precision: a sixth of the size, for shipping.
    pub fn write_slim(&self, path: &Path) -> Result<()> {
        self.write_as(path, Dtype::F16, None)
    }

    /// As [`Self::write_slim`], with a model card inside.
    pub fn write_slim_with_card(&self, path: &Path, card: &str) -> Result<()> {
        self.write_as(path, Dtype::F16, Some(card))
    }

    fn write_as(&self, path: &Path, dtype: Dtype, card: Option<&str>) -> Result<()> {
        let slim = dtype == Dtype::F16;
        let encode = if slim { Weights::to_f16_bytes } else { Weights::to_f32_bytes };
        let kept =
            self.tensors.iter().filter(|(name, _)| !(slim && name.starts_with(Self::OPTIMISER)));
        let encoded: Vec<_> =
            kept.map(|(name, tensor)| (name, &tensor.shape, encode(tensor))).collect();
        let mut views = Vec::new();
        for (name, shape, bytes) in &encoded {
            views.push((name.as_str(), TensorView::new(dtype, shape.to_vec(), bytes)?));
        }
        let mut metadata = HashMap::from([
            (FORMAT_KEY.to_owned(), FORMAT.to_string()),
            (HEADER_KEY.to_owned(), serde_json::to_string(&self.header)?),
        ]);
        metadata.extend(card.map(|card| (CARD_KEY.to_owned(), card.to_owned())));
        let bytes = safetensors::serialize(views, Some(metadata))?;
        let write = || -> Result<()> {
            let folder = std::path::absolute(path)?.with_file_name("");
            fs::create_dir_all(&folder)?;
            // A fixed name, so that a run killed here leaves one stray file at most.
            let partial = path.with_extension("partial");
            let mut file = fs::File::create(&partial)?;
            file.write_all(&bytes)?;
            file.sync_all()?;
            Ok(fs::rename(partial, path)?)
        };
        write().with_context(|| format!("cannot write the checkpoint {}", path.display()))
    }

    pub fn tensor(&self, name: &str) -> Result<&Weights> {
        self.tensors.get(name).with_context(|| format!("the checkpoint lacks the tensor {name}"))
    }
}
