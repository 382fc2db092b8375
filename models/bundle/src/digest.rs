//! A file's size and SHA-256: how downloads are pinned and bundles are checked.

use std::{fmt::Display, fs::File, io, path::Path};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Digest {
    pub bytes: u64,
    pub sha256: String,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        let mut hasher = Hasher::default();
        hasher.update(bytes);
        hasher.finish()
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let mut hasher = Hasher::default();
        io::copy(&mut io::BufReader::with_capacity(1 << 20, File::open(path)?), &mut hasher)?;
        Ok(hasher.finish())
    }

    /// Says how the file `name` differs from its manifest, if it does.
    pub(crate) fn compare(&self, found: &Self, name: impl Display) -> Result<()> {
        let (has, all) = (found.bytes, self.bytes);
        ensure!(has >= all, "{name} is truncated: it has {has} of {all} bytes");
        ensure!(
            found == self,
            "{name} is corrupt or was altered: its checksum is not the manifest's"
        );
        Ok(())
    }
}

/// Builds a [`Digest`] from a stream.
#[derive(Default)]
pub struct Hasher {
    bytes: u64,
    sha256: Sha256,
}

impl Hasher {
    pub fn update(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len() as u64;
        self.sha256.update(bytes);
    }

    pub fn finish(self) -> Digest {
        Digest { bytes: self.bytes, sha256: format!("{:x}", self.sha256.finalize()) }
    }
}

impl io::Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
