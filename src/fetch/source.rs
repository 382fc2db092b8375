//! From a model's name to what it names.

use std::{
    borrow::Cow,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use lacuna_onnx::{Archive, Checkpoint, Digest, Manifest};

use super::{Remote, builtin, cache, is_remote};

pub enum Source {
    Bundle(PathBuf),
    Checkpoint { name: String, bytes: Cow<'static, [u8]>, card: Option<&'static str> },
    Archive(Packed),
    Remote(Remote),
}

/// An archive that has been opened once.
pub struct Packed {
    pub path: PathBuf,
    pub manifest: Manifest,
    pub(super) key: String,
}

impl Packed {
    pub fn open(&self) -> Result<Archive> {
        let archive = Archive::open(&self.path, cache::size_limit()?)?;
        let is_same = key_of(&archive.manifest_bytes) == self.key;
        ensure!(is_same, "{} was replaced while it was read; try again", self.path.display());
        Ok(archive)
    }
}

pub fn key_of(bytes: &[u8]) -> String {
    Digest::of(bytes).sha256[..16].to_owned()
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
        if is_remote(name) {
            return Remote::parse(name).map(Self::Remote);
        }
        let names: Vec<_> = builtin.iter().map(|builtin| builtin.name).collect();
        let names = names.join(", ");
        ensure!(
            Path::new(name).exists(),
            "the model {name} does not exist; name a bundle's folder, an archive, a checkpoint, \
             a URL, hf://OWNER/NAME, or one of: {names}"
        );
        Self::at(Path::new(name))
    }

    /// The model in a folder or a file. A file is known by its content, not by its name.
    pub fn at(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self::Bundle(path.to_owned()));
        }
        let (name, limit) = (path.display().to_string(), cache::size_limit()?);
        let read = |most: u64| {
            let read = || {
                let (metadata, mut bytes) = (path.metadata()?, Vec::new());
                ensure!(metadata.is_file(), "it is not a file");
                File::open(path)?.take(most.min(metadata.len())).read_to_end(&mut bytes)?;
                Ok((bytes, metadata.len()))
            };
            read().with_context(|| format!("cannot read the model {name}"))
        };
        let (start, size) = read(64)?;
        if start.starts_with(Archive::MAGIC) {
            let archive = Archive::open(path, limit)?;
            let key = key_of(&archive.manifest_bytes);
            return Ok(Self::Archive(Packed {
                path: path.to_owned(),
                manifest: archive.manifest,
                key,
            }));
        }
        let is_pointer = start.starts_with(b"version https://git-lfs");
        ensure!(!is_pointer, "the model {name} is only a pointer to one; run `git lfs pull`");
        let is_gzip = start.starts_with(b"\x1f\x8b\x08") && start.get(8) != Some(&b'{');
        ensure!(!is_gzip, "the model {name} is a gzip file; unpack it, or make a ZIP archive");
        ensure!(size <= limit, "the model {name} is over the limit that LACUNA_SIZE_LIMIT_MB sets");
        let (bytes, _) = read(size)?;
        Ok(Self::Checkpoint { name, bytes: bytes.into(), card: None })
    }

    /// How the names of its bundles in the cache start.
    pub(super) fn key(&self) -> Option<String> {
        match self {
            Self::Checkpoint { bytes, .. } => Some(key_of(bytes)),
            Self::Archive(archive) => Some(archive.key.clone()),
            Self::Bundle(_) | Self::Remote(_) => None,
        }
    }

    /// Checks all of the folder or the file, but not a bundle that was made from it.
    pub fn verify_as_shipped(&self) -> Result<()> {
        match self {
            Self::Bundle(folder) => {
                let manifest = Manifest::read(folder)?;
                manifest.files.keys().try_for_each(|file| manifest.verify(folder, file))
            }
            Self::Archive(archive) => archive.open()?.verify(),
            Self::Checkpoint { name, bytes, .. } => parse(name, bytes).map(drop),
            Self::Remote(remote) => remote.source()?.verify_as_shipped(),
        }
    }
}

pub fn parse(name: &str, bytes: &[u8]) -> Result<Checkpoint> {
    Checkpoint::parse(bytes).with_context(|| format!("cannot read the checkpoint {name}"))
}
