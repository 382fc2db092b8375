//! From a model to a bundle on disk. A checkpoint, such as the built-in adapter, is converted once
//! and kept in the user's cache, and an archive is unpacked there.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use lacuna_onnx::{Architecture, Checkpoint, Export, Header, Manifest, Precision};

use super::{
    Download, Progress, Source, cache, hub,
    source::{key_of, parse},
};
use crate::cancel::Cancel;

/// Raised whenever the same checkpoint would give another bundle, so that cached ones are rebuilt.
const BUNDLE_REVISION: u32 = 6;

/// Where the bundles of checkpoints and archives are kept.
pub fn bundles_folder() -> Result<PathBuf> {
    Ok(cache::folder()?.join("models"))
}

/// A bundle whose files for one precision have been checked.
pub struct Bundle {
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub precision: Precision,
}

impl Source {
    /// Where the bundle is, or will be once built.
    pub fn folder(&self, precision: Precision) -> Result<PathBuf> {
        let name = match self {
            Self::Bundle(folder) => return Ok(folder.clone()),
            Self::Remote(remote) => return remote.source()?.folder(precision),
            Self::Archive(archive) => format!("{}-unpacked", archive.key),
            Self::Checkpoint { bytes, .. } => {
                format!("{}-{BUNDLE_REVISION}-{precision}", key_of(bytes))
            }
        };
        Ok(bundles_folder()?.join(name))
    }

    /// The next thing to download before there is a bundle.
    pub fn missing(&self, precision: Precision) -> Option<Download> {
        match self {
            Self::Remote(remote) => {
                remote.missing().or_else(|| remote.source().ok()?.missing(precision))
            }
            Self::Checkpoint { bytes, .. } if !self.folder(precision).ok()?.exists() => {
                let Architecture::Adapter(spec) = Header::parse(bytes).ok()?.architecture else {
                    return None;
                };
                hub::missing(&spec.encoder)
            }
            _ => None,
        }
    }

    /// Whether a checkpoint's bundle is built, or can be without a download.
    pub fn is_at_hand(&self, precision: Precision) -> bool {
        let Self::Checkpoint { bytes, .. } = self else { return false };
        self.folder(precision).is_ok_and(|folder| folder.exists())
            || Header::parse(bytes).is_ok_and(|header| match header.architecture {
                Architecture::Adapter(spec) => hub::is_cached(&spec.encoder),
                _ => true,
            })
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
        manifest
            .check(&folder, precision)
            .with_context(|| format!("the bundle {} is damaged", folder.display()))?;
        Ok(Bundle { folder, manifest, precision })
    }

    /// As [`Self::open`], but first downloads, unpacks or builds what is missing or damaged.
    pub fn ensure(
        &self,
        precisions: &[Precision],
        progress: &dyn Progress,
        cancel: &Cancel,
    ) -> Result<Bundle> {
        if let Self::Remote(remote) = self {
            remote.ensure(progress, cancel)?;
            let copy = remote.source().with_context(|| remote.remedy())?;
            return copy.ensure(precisions, progress, cancel).map_err(|error| {
                if copy.verify_as_shipped().is_ok() {
                    error
                } else {
                    error.context(remote.remedy())
                }
            });
        }
        let opened = self.open(precisions);
        if opened.is_ok() || matches!(self, Self::Bundle(_)) {
            return opened;
        }
        let folder = self.folder(precisions[0])?;
        let _lock = cache::lock(&folder, progress, cancel)?;
        if let Ok(bundle) = self.open(precisions) {
            return Ok(bundle);
        }
        match self {
            Self::Checkpoint { name, bytes, card } => {
                let card = card.map(str::to_owned).or_else(|| Checkpoint::card_in(bytes));
                build(
                    &parse(name, bytes)?,
                    card.as_deref(),
                    precisions[0],
                    &folder,
                    progress,
                    cancel,
                )?;
                prune(self, &folder);
            }
            Self::Archive(archive) => {
                let what = format!("Unpacking {}", archive.manifest.name.escape_debug());
                progress.report(&what, 0, 1);
                archive.open()?.stage(&folder)?.publish()?;
                progress.report(&what, 1, 1);
            }
            Self::Bundle(_) | Self::Remote(_) => {}
        }
        self.open(precisions)
    }
}

fn build(
    checkpoint: &Checkpoint,
    card: Option<&str>,
    precision: Precision,
    folder: &Path,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<()> {
    let what =
        if folder.exists() { "Rebuilding the damaged bundle of" } else { "Building the bundle of" };
    let what = format!("{what} {}", checkpoint.header.name.escape_debug());
    let encoder = match &checkpoint.header.architecture {
        Architecture::Adapter(spec) if !checkpoint.is_reader() => {
            Some(hub::open_encoder(&spec.encoder, progress, cancel)?)
        }
        _ => None,
    };
    progress.report(&what, 0, 1);
    fs::remove_dir_all(folder).ok();
    let export = Export { checkpoint, encoder: encoder.as_ref(), precisions: &[precision], card };
    export.stage(folder)?.publish()?;
    progress.report(&what, 1, 1);
    Ok(())
}

/// Removes the bundles that a new one replaces: those of its checkpoint from an older Lacuna, and
/// those of a built-in model's earlier weights. Either can be built again.
fn prune(source: &Source, new: &Path) {
    let Source::Checkpoint { name, bytes, card } = source else { return };
    let (key, is_builtin) = (key_of(bytes), card.is_some());
    let entries = fs::read_dir(new.with_file_name("")).into_iter().flatten().flatten();
    for path in entries.map(|entry| entry.path()) {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let [other, revision, _] = file.split('-').collect::<Vec<_>>()[..] else { continue };
        let is_replaced = match revision.parse::<u32>() {
            Ok(revision) if other == key => revision < BUNDLE_REVISION,
            Ok(revision) => {
                is_builtin
                    && revision <= BUNDLE_REVISION
                    && Manifest::read(&path).is_ok_and(|it| it.name == *name)
            }
            Err(_) => false,
        };
        if is_replaced && path.extension().is_none() {
            fs::remove_dir_all(path).ok();
        }
    }
}
