//! What the cache holds of models, and its removal.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use lacuna_onnx::{Header, Manifest, Precision};

use super::{Progress, Source, cache, remote::downloads_folder, store::bundles_folder};
use crate::cancel::Cancel;

/// What interrupted work leaves beside an entry.
const LEFTOVERS: [&str; 4] = ["partial", "new", "new.partial", "replaced"];

/// A bundle or a download, whole or not.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub path: PathBuf,
}

/// The bundles, then the downloads. Files that Lacuna did not name are not its own.
pub fn entries() -> Result<Vec<Entry>> {
    let mut all = Vec::new();
    for folder in [bundles_folder()?, downloads_folder()?] {
        let files = fs::read_dir(&folder).into_iter().flatten().flatten();
        let entry = |file: fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            let (stem, extension) = name.split_once('.').unwrap_or((&name, ""));
            let (key, _) = stem.split_once('-')?;
            let is_key = key.len() >= 16 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
            let is_data = extension.is_empty() || LEFTOVERS.contains(&extension);
            (is_key && is_data).then(|| Entry { path: folder.join(stem) })
        };
        all.extend(files.filter_map(entry).collect::<BTreeSet<_>>());
    }
    Ok(all)
}

impl Entry {
    /// The model's name, unless the entry is unfinished or damaged.
    pub fn name(&self) -> Option<String> {
        match Source::at(&self.path).ok()? {
            Source::Checkpoint { bytes, .. } => Some(Header::parse(&bytes).ok()?.name),
            Source::Archive(archive) => Some(archive.manifest.name),
            _ => Some(Manifest::read(&self.path).ok()?.name),
        }
    }

    pub fn is_download(&self) -> bool {
        downloads_folder().is_ok_and(|folder| self.path.starts_with(folder))
    }

    pub fn bytes(&self) -> u64 {
        let walk = |path| ignore::WalkBuilder::new(path).standard_filters(false).build().flatten();
        let files = self.paths().flat_map(walk).filter_map(|entry| entry.metadata().ok());
        files.filter(fs::Metadata::is_file).map(|metadata| metadata.len()).sum()
    }

    /// Whether this is the download of `source`, or a bundle made from it by any version of Lacuna.
    pub fn belongs_to(&self, source: &Source) -> bool {
        let is_same = |path: &Path| {
            path == self.path
                || path.canonicalize().is_ok_and(|it| self.path.canonicalize().ok() == Some(it))
        };
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        match source {
            Source::Bundle(folder) => is_same(folder),
            Source::Remote(remote) => {
                is_same(&remote.path) || remote.source().is_ok_and(|copy| self.belongs_to(&copy))
            }
            _ => !self.is_download() && source.key().is_some_and(|key| name.starts_with(&key)),
        }
    }

    /// Whether this version of Lacuna would use the entry for `source`.
    pub fn is_used_by(&self, source: &Source) -> bool {
        let is_current = |precision| {
            source.folder(precision).is_ok_and(|it| it.file_name() == self.path.file_name())
        };
        self.belongs_to(source)
            && (self.is_download() || Precision::ALL.into_iter().any(is_current))
    }

    /// Waits for whoever is writing the entry, then deletes it. Its lock stays for those who wait.
    pub fn remove(&self, progress: &dyn Progress, cancel: &Cancel) -> Result<()> {
        let _lock = cache::lock(&self.path, progress, cancel)?;
        for path in self.paths() {
            let removed = match path.symlink_metadata() {
                Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(&path),
                Ok(_) => fs::remove_file(&path),
                Err(_) => Ok(()),
            };
            removed.with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(())
    }

    fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let leftovers = LEFTOVERS.map(|extension| self.path.with_added_extension(extension));
        leftovers.into_iter().chain([self.path.clone()])
    }
}
