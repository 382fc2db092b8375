//! The user's cache folder, and the lock that lets two first runs share it.

use std::{
    env,
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};

use super::Progress;
use crate::cancel::Cancel;

/// A path from the environment, where an empty value counts as none and `~` is the home folder.
pub fn env_path(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    Some(in_home.unwrap_or(path))
}

pub fn folder() -> Result<PathBuf> {
    let folder = env_path("LACUNA_CACHE").or_else(|| Some(dirs::cache_dir()?.join("lacuna")));
    folder.context("there is no cache folder for this user; set LACUNA_CACHE to a folder")
}

/// The most bytes that a model may take, as a download or unpacked.
pub fn size_limit() -> Result<u64> {
    let written = env::var("LACUNA_SIZE_LIMIT_MB").ok().filter(|value| !value.is_empty());
    let megabytes = written.map_or(Ok(4000), |value| value.trim().parse::<u64>());
    Ok(megabytes.context("LACUNA_SIZE_LIMIT_MB must be a whole number")?.saturating_mul(1_000_000))
}

/// Waits for the sole right to create `target`. The system releases it if the process dies.
pub fn lock(target: &Path, progress: &dyn Progress, cancel: &Cancel) -> Result<File> {
    let path = target.with_added_extension("lock");
    let open = || {
        fs::create_dir_all(path.with_file_name(""))?;
        // Windows locks no file that is open only for appending.
        File::options().create(true).truncate(false).read(true).write(true).open(&path)
    };
    let file =
        open().with_context(|| format!("cannot write to the cache at {}", path.display()))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => {
                progress.report("Waiting for another Lacuna to finish setting up", 0, 1)
            }
            Err(TryLockError::Error(error)) => {
                return Err(error).context(format!("cannot lock {}", path.display()));
            }
        }
        cancel.check()?;
        thread::sleep(Duration::from_millis(100));
    }
}
