//! `manifest.json` says what a bundle holds and pins every other file in it.

use std::{collections::BTreeMap, fmt, fs, path::Path, str::FromStr};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::{Architecture, Digest, Order, Specials};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    Fp32,
    /// For GPUs.
    Fp16,
    /// For CPUs.
    Int8,
}

impl Precision {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fp32 => "fp32",
            Self::Fp16 => "fp16",
            Self::Int8 => "int8",
        }
    }

    /// The file of the main graph.
    pub fn graph(self) -> String {
        format!("{self}.onnx")
    }

    /// The file of the paper's third head.
    pub fn sides_graph(self) -> String {
        format!("{self}.sides.onnx")
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Precision {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = [Self::Fp32, Self::Fp16, Self::Int8]
            .into_iter()
            .find(|precision| precision.name() == name);
        known.ok_or("the precisions are fp32, fp16 and int8")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u64,
    pub name: String,
    pub language: String,
    pub architecture: Architecture,
    /// The order and the actions that the model was trained on.
    pub order: Order,
    pub actions: Vec<String>,
    pub specials: Specials,
    pub precisions: Vec<Precision>,
    pub files: BTreeMap<String, Digest>,
}

impl Manifest {
    pub const FORMAT: u64 = 1;
    pub const FILE: &str = "manifest.json";
    pub const TOKENIZER: &str = "tokenizer.json";
    pub const CARD: &str = "README.md";

    pub fn read(bundle: &Path) -> Result<Self> {
        let path = bundle.join(Self::FILE);
        ensure!(path.exists(), "{} is not a bundle: it has no {}", bundle.display(), Self::FILE);
        let read = || Self::parse(&fs::read(&path)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let json: serde_json::Value =
            serde_json::from_slice(bytes).context("it is not valid JSON")?;
        let (format, known) =
            (json["format"].as_u64().context("it has no format version")?, Self::FORMAT);
        ensure!(
            format <= known,
            "it has the newer format {format}, and this Lacuna reads up to {known}; upgrade Lacuna"
        );
        let manifest: Self = serde_json::from_value(json)?;
        for name in manifest.files.keys() {
            let plain = !name.starts_with('.')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            ensure!(plain, "it lists {name:?}, which is not a plain file name");
        }
        let order = manifest.architecture.order();
        let agree = manifest.order == order && manifest.actions == order.actions();
        ensure!(agree, "its `order` and `actions` are not those of its architecture");
        ensure!(manifest.architecture.window() >= 8, "its `window` is below 8");
        Ok(manifest)
    }

    /// The files that running in one precision reads.
    pub fn files_for(&self, precision: Precision) -> Vec<String> {
        let mut graphs = vec![precision.graph()];
        if let Architecture::Paper(_) = self.architecture {
            graphs.push(precision.sides_graph());
        }
        let with_data =
            graphs.into_iter().flat_map(|graph| [graph.replace(".onnx", ".data"), graph]);
        with_data.chain([Self::TOKENIZER.to_owned()]).collect()
    }

    /// Checks one file against its size and checksum.
    pub fn verify(&self, bundle: &Path, name: &str) -> Result<()> {
        let expected =
            self.files.get(name).with_context(|| format!("the manifest does not list {name}"))?;
        let path = bundle.join(name);
        ensure!(path.exists(), "{} is missing", path.display());
        let found =
            Digest::of_file(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if found.bytes < expected.bytes {
            bail!(
                "{} is truncated: it has {} of {} bytes",
                path.display(),
                found.bytes,
                expected.bytes
            );
        }
        ensure!(
            found == *expected,
            "{} is corrupt or was altered: its checksum is not the manifest's",
            path.display()
        );
        Ok(())
    }
}
