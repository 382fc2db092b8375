//! A bundle gets its name only when it is whole.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// A bundle under a temporary name, removed unless it is published.
pub struct Staged {
    folder: PathBuf,
    target: PathBuf,
}

impl Staged {
    /// Takes charge of the folder `TARGET.partial`. The name is fixed, so that the next attempt
    /// finds what a killed one left.
    pub fn beside(target: &Path) -> Self {
        Self { folder: target.with_added_extension("partial"), target: target.to_owned() }
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Gives the bundle its name, replacing an earlier bundle there.
    pub fn publish(self) -> Result<()> {
        let earlier = self.target.with_added_extension("replaced");
        let swap = || {
            fs::remove_dir_all(&earlier).ok();
            if self.target.exists() {
                fs::rename(&self.target, &earlier)?;
            }
            fs::rename(&self.folder, &self.target)
        };
        swap().with_context(|| format!("cannot write the bundle {}", self.target.display()))?;
        fs::remove_dir_all(earlier).ok();
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}
