//! From a model's name to a bundle on disk. A checkpoint, such as the built-in adapter, is
//! converted once and kept in the user's cache.

use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{Context, Result, bail, ensure};
use lacuna_onnx::{Architecture, Checkpoint, Digest, EncoderSource, Export, Manifest, Precision};

use super::{Progress, cache, hub};
use crate::cancel::Cancel;

/// Raised whenever the same checkpoint would give other graphs, so that cached ones are rebuilt.
const GRAPH_REVISION: u32 = 2;

/// A model that the executable carries.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub name: &'static str,
    pub checkpoint: &'static [u8],
    pub card: &'static str,
}

static BUILTIN: OnceLock<&'static [Builtin]> = OnceLock::new();

/// The first is the default.
pub fn set_builtin(models: &'static [Builtin]) {
    BUILTIN.get_or_init(|| models);
}

pub fn builtin() -> &'static [Builtin] {
    BUILTIN.get().copied().unwrap_or_default()
}

/// Where bundles built from checkpoints are kept.
pub fn bundles_folder() -> Result<PathBuf> {
    Ok(cache::folder()?.join("models"))
}

pub enum Source {
    Bundle(PathBuf),
    Checkpoint { name: String, bytes: Cow<'static, [u8]>, card: Option<&'static str> },
}

/// A bundle whose files for one precision have been checked.
pub struct Bundle {
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub precision: Precision,
}

impl Source {
    pub fn find(model: Option<&str>) -> Result<Self> {
        let builtin = builtin();
        let model = model.filter(|name| !name.is_empty() && *name != "default");
        if let Some(found) =
            builtin.iter().find(|builtin| model.is_none_or(|name| name == builtin.name))
        {
            return Ok(Self::Checkpoint {
                name: found.name.to_owned(),
                bytes: found.checkpoint.into(),
                card: Some(found.card),
            });
        }
        let name = model.context("this program has no built-in model; name a bundle")?;
        let path = Path::new(name);
        if path.is_dir() {
            return Ok(Self::Bundle(path.to_owned()));
        }
        let names: Vec<_> = builtin.iter().map(|builtin| builtin.name).collect();
        let names = names.join(", ");
        ensure!(
            path.exists(),
            "the model {name} does not exist; name a bundle's folder, a checkpoint, or one of: {names}"
        );
        let bytes = fs::read(path).with_context(|| format!("cannot read the model {name}"))?;
        Ok(Self::Checkpoint { name: name.to_owned(), bytes: bytes.into(), card: None })
    }

    /// Where the bundle is, or will be once built.
    pub fn folder(&self, precision: Precision) -> Result<PathBuf> {
        match self {
            Self::Bundle(folder) => Ok(folder.clone()),
            Self::Checkpoint { bytes, .. } => {
                let name =
                    format!("{}-{GRAPH_REVISION}-{precision}", &Digest::of(bytes).sha256[..16]);
                Ok(bundles_folder()?.join(name))
            }
        }
    }

    /// The encoder that building the bundle would need, unless it is already built.
    pub(super) fn needed_encoder(&self, precision: Precision) -> Option<EncoderSource> {
        let Self::Checkpoint { bytes, .. } = self else { return None };
        if self.folder(precision).ok()?.exists() {
            return None;
        }
        let Architecture::Adapter(spec) = Checkpoint::parse(bytes).ok()?.header.architecture else {
            return None;
        };
        Some(spec.encoder)
    }

    /// Checks the bundle in the first of `precisions` that it has, without building anything.
    pub fn open(&self, precisions: &[Precision]) -> Result<Bundle> {
        let folder = self.folder(precisions[0])?;
        let manifest = Manifest::read(&folder)?;
        let Some(&precision) =
            precisions.iter().find(|precision| manifest.precisions.contains(precision))
        else {
            bail!(
                "the bundle {} has no {} graph; export it with that --precision",
                folder.display(),
                precisions[0]
            );
        };
        for file in manifest.files_for(precision) {
            manifest
                .verify(&folder, &file)
                .with_context(|| format!("the bundle {} is damaged", folder.display()))?;
        }
        Ok(Bundle { folder, manifest, precision })
    }

    /// As [`Self::open`], but builds a checkpoint's bundle if it is missing or damaged.
    pub(super) fn ensure(
        &self,
        precisions: &[Precision],
        progress: &dyn Progress,
        cancel: &Cancel,
    ) -> Result<Bundle> {
        let opened = self.open(precisions);
        let (Err(_), Self::Checkpoint { name, bytes, card }) = (&opened, self) else {
            return opened;
        };
        let checkpoint = Checkpoint::parse(bytes)
            .with_context(|| format!("cannot read the checkpoint {name}"))?;
        let folder = self.folder(precisions[0])?;
        let _lock = cache::lock(&folder, progress, cancel)?;
        if let Ok(bundle) = self.open(precisions) {
            return Ok(bundle);
        }
        let what = if folder.exists() {
            "Rebuilding the damaged bundle of"
        } else {
            "Building the bundle of"
        };
        let what = format!("{what} {}", checkpoint.header.name);
        let encoder = match &checkpoint.header.architecture {
            Architecture::Adapter(spec) => {
                Some(hub::open_encoder(&spec.encoder, progress, cancel)?)
            }
            Architecture::Paper(_) => None,
        };
        progress.report(&what, 0, 1);
        fs::remove_dir_all(&folder).ok();
        let export = Export {
            checkpoint: &checkpoint,
            encoder: encoder.as_ref(),
            precisions: &precisions[..1],
            card: *card,
        };
        export.stage(&folder)?.publish()?;
        progress.report(&what, 1, 1);
        self.open(precisions)
    }
}
