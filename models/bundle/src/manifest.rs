//! `manifest.json` says what a bundle holds and pins every other file in it.

use std::{collections::BTreeMap, fmt, fs, io::Read, path::Path, str::FromStr};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::{Architecture, Digest, Order, Specials, audit};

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
    pub const ALL: [Self; 3] = [Self::Fp32, Self::Fp16, Self::Int8];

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

    /// The precision that a bundle's file belongs to, unless all share it.
    fn of_file(name: &str) -> Option<Self> {
        name.split_once('.')?.0.to_ascii_lowercase().parse().ok()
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
        let known = Self::ALL.into_iter().find(|precision| precision.name() == name);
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
    /// The phrasebook, which a model may lack, and its largest size.
    pub const PHRASES: &str = "phrases.txt";
    pub const MOST_PHRASE_BYTES: u64 = 16 << 20;
    /// No manifest is longer.
    pub const MOST_BYTES: u64 = 1 << 20;

    pub fn read(bundle: &Path) -> Result<Self> {
        let path = bundle.join(Self::FILE);
        ensure!(path.is_file(), "{} is not a bundle: it has no {}", bundle.display(), Self::FILE);
        let read = || Self::parse(&Self::bytes_from(fs::File::open(&path)?)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub(crate) fn bytes_from(reader: impl Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let count = reader.take(Self::MOST_BYTES + 1).read_to_end(&mut bytes)? as u64;
        ensure!(count <= Self::MOST_BYTES, "it is too long for a manifest");
        Ok(bytes)
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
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
            ensure!(is_plain(name), "it lists {name:?}, which is not a plain file name");
            ensure!(!name.eq_ignore_ascii_case(Self::FILE), "it lists itself");
        }
        let order = manifest.architecture.order();
        let agree = manifest.order == order && manifest.actions == manifest.architecture.actions();
        ensure!(agree, "its `order` and `actions` are not those of its architecture");
        ensure!(manifest.architecture.window() >= 8, "its `window` is below 8");
        Ok(manifest)
    }

    /// The size of all the files.
    pub fn bytes(&self) -> u64 {
        self.files.values().map(|file| file.bytes).fold(0, u64::saturating_add)
    }

    /// Fails if the files add up to more than `limit` bytes.
    pub fn check_size(&self, limit: u64) -> Result<()> {
        let [size, most] = [self.bytes(), limit].map(|bytes| bytes.div_ceil(1_000_000));
        ensure!(
            self.bytes() <= limit,
            "its files add up to {size} MB, over the limit of {most} MB that LACUNA_SIZE_LIMIT_MB sets"
        );
        Ok(())
    }

    /// The files that running in one precision reads.
    pub fn files_for(&self, precision: Precision) -> Vec<String> {
        let is_read = |name: &&String| {
            *name != Self::CARD && Precision::of_file(name).is_none_or(|own| own == precision)
        };
        self.files.keys().filter(is_read).cloned().collect()
    }

    /// Checks that running in one precision reads only intact files of the bundle's own.
    pub fn check(&self, bundle: &Path, precision: Precision) -> Result<()> {
        let files = self.files_for(precision);
        let mut needed = vec![precision.graph()];
        needed.extend((!self.is_reader()).then(|| Self::TOKENIZER.to_owned()));
        // A graph that lies in the folder could be loaded by its name, listed or not.
        for entry in fs::read_dir(bundle)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if is_graph(&name) && Precision::of_file(&name) == Some(precision) {
                needed.push(name);
            }
        }
        if let Some(name) = needed.iter().find(|name| !files.contains(name)) {
            bail!("the manifest does not list {name}");
        }
        files.iter().try_for_each(|name| self.verify(bundle, name))
    }

    /// Checks one file: that it is inside the bundle, that it has its size and checksum, and for a
    /// graph, that it reads no files but those of its precision.
    pub fn verify(&self, bundle: &Path, name: &str) -> Result<()> {
        let expected =
            self.files.get(name).with_context(|| format!("the manifest does not list {name}"))?;
        let path = bundle.join(name);
        let shown = path.display();
        ensure!(path.is_file(), "{shown} is missing");
        ensure!(
            path.canonicalize()?.starts_with(bundle.canonicalize()?),
            "{shown} is a link to a file outside the bundle; copy the file into it"
        );
        let found = Digest::of_file(&path).with_context(|| format!("cannot read {shown}"))?;
        expected.compare(&found, &shown)?;
        if is_graph(name) {
            self.audit(name, &fs::read(&path)?).with_context(|| format!("{shown} is refused"))?;
        }
        Ok(())
    }

    pub(crate) fn audit(&self, name: &str, graph: &[u8]) -> Result<()> {
        let own = Precision::of_file(name);
        let shares_precision =
            |file: &&String| Precision::of_file(file).is_none_or(|it| Some(it) == own);
        let readable =
            self.files.keys().filter(|file| *file != Self::CARD).filter(shares_precision);
        audit::graph(graph, &readable.map(String::as_str).collect::<Vec<_>>())
    }
}

pub(crate) fn is_graph(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with(".onnx")
}

/// Whether the name means a file in its folder on every system. Windows has devices in each folder.
fn is_plain(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    !stem.is_empty()
        && !is_device
        && !name.ends_with('.')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
