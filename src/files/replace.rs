//! Writes a file so that a crash leaves either the old one or the new one, and Ctrl-C no third.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag, low_level,
};
use tempfile::NamedTempFile;

/// Puts `new` in the file that `path` leads to, if that still holds `old`.
pub(super) fn replace(path: &Path, old: &[u8], new: &[u8]) -> Result<()> {
    // Renaming over a symbolic link would replace the link instead of its target.
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    with_temporary(&target, new, 0o600, |temporary| {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; anyone else keeps at least the group, where they can.
            let _ = fchown(temporary.as_file(), Some(metadata.uid()), Some(metadata.gid()))
                .or_else(|_| fchown(temporary.as_file(), None, Some(metadata.gid())));
            for name in xattr::list(&target).into_iter().flatten() {
                let value = xattr::get(&target, &name)?.unwrap_or_default();
                let kept = xattr::set(temporary.path(), &name, &value);
                // The system sets some attributes itself, and lets nobody else.
                let is_own = name.as_encoded_bytes().starts_with(b"user.");
                ensure!(kept.is_ok() || !is_own, "its attribute {} cannot be kept", name.display());
            }
        }
        temporary.as_file().set_permissions(metadata.permissions())?;
        temporary.as_file().sync_all()?;
        // Last of all, to leave another writer the shortest possible window.
        ensure!(fs::read(&target)? == old, "it changed after it was read; run the command again");
        Ok(temporary.persist(&target).map(drop).map_err(|failure| failure.error)?)
    })
}

/// Writes a whole new file or none, and never through a link that is in its place.
pub fn create(path: &Path, bytes: &[u8], overwrite: bool) -> Result<()> {
    fs::create_dir_all(path.parent().context("it has no folder")?)?;
    with_temporary(path, bytes, 0o666, |file| {
        let saved = if overwrite { file.persist(path) } else { file.persist_noclobber(path) };
        Ok(saved.map(drop).map_err(|failure| failure.error)?)
    })
}

/// Puts `bytes` in a temporary file beside `target`. A signal waits until that is named or gone.
fn with_temporary(
    target: &Path,
    bytes: &[u8],
    #[cfg_attr(not(unix), expect(unused))] mode: u32,
    finish: impl FnOnce(NamedTempFile) -> Result<()>,
) -> Result<()> {
    static SIGNALS: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
        let (may_end, received) = (Arc::new(AtomicBool::new(true)), Arc::default());
        for signal in [SIGINT, SIGTERM] {
            _ = flag::register_usize(signal, Arc::clone(&received), signal as usize);
            _ = flag::register_conditional_default(signal, may_end.clone());
        }
        (may_end, received)
    });
    let write = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        let folder = target.parent().context("it has no folder")?;
        let temporary = builder.prefix(".lacuna-").tempfile_in(folder);
        let mut temporary = temporary.context("its folder does not take a temporary file")?;
        temporary.write_all(bytes)?;
        finish(temporary)
    };
    let (may_end, received) = &*SIGNALS;
    may_end.store(false, Ordering::SeqCst);
    let written = write();
    may_end.store(true, Ordering::SeqCst);
    if let signal @ 1.. = received.swap(0, Ordering::SeqCst) {
        low_level::emulate_default_handler(signal as i32)?;
    }
    written
}
