//! Replaces a file's contents so that a crash leaves either the old file or the new one.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Puts `new` in the file that `path` leads to, if that still holds `old`.
pub(super) fn replace(path: &Path, old: &[u8], new: &[u8]) -> Result<()> {
    // Renaming over a symbolic link would replace the link instead of its target.
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");

    let folder = target.parent().context("it has no folder")?;
    let mut temporary = tempfile::Builder::new()
        .prefix(".lacuna-")
        .tempfile_in(folder)
        .context("its folder does not take a temporary file")?;
    temporary.write_all(new)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away; anyone else keeps at least the group, where they can.
        let _ = fchown(temporary.as_file(), Some(metadata.uid()), Some(metadata.gid()))
            .or_else(|_| fchown(temporary.as_file(), None, Some(metadata.gid())));
    }
    temporary.as_file().set_permissions(metadata.permissions())?;
    temporary.as_file().sync_all()?;

    // Last of all, to leave another writer the shortest possible window.
    ensure!(fs::read(&target)? == old, "it changed after it was read; run the command again");
    temporary.persist(&target).map_err(|failure| failure.error)?;
    Ok(())
}
