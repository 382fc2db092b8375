//! Downloads one file. It gets its name only once it is whole and its checksum is right, and an
//! interrupted download of a pinned file continues where it stopped.

mod http;

use std::{
    env,
    fs::{self, File},
    io::Write,
    path::Path,
    sync::mpsc::RecvTimeoutError,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use lacuna_onnx::Digest;

use self::http::Event;
pub use self::http::Refused;
use super::{Progress, cache};
use crate::cancel::Cancel;

pub struct Request<'a> {
    pub url: &'a str,
    /// What to call the file in progress reports.
    pub name: &'a str,
    pub sha256: Option<&'a str>,
    pub size: Size,
    /// Sent to the URL's own scheme, host and port, and to no other that it redirects to.
    pub token: Option<&'a str>,
    /// How long the server may send nothing.
    pub patience: Duration,
}

#[derive(Clone, Copy)]
pub enum Size {
    Exactly(u64),
    AtMost(u64),
}

impl<'a> Request<'a> {
    pub fn new(url: &'a str, name: &'a str, sha256: Option<&'a str>, size: Size) -> Self {
        let seconds = env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|value| value.parse().ok());
        let patience = Duration::from_secs(seconds.unwrap_or(60));
        Self { url, name, sha256, size, token: None, patience }
    }

    fn is_met_by(&self, path: &Path) -> bool {
        let is_it = |pin| Digest::of_file(path).is_ok_and(|found| found.sha256 == pin);
        self.sha256.is_some_and(is_it)
    }
}

impl Size {
    fn allow(self, bytes: u64) -> Result<()> {
        match self {
            Self::Exactly(size) if bytes > size => {
                bail!("the server sent more than the {size} bytes expected")
            }
            Self::AtMost(limit) if bytes > limit => {
                bail!("the file is over the size limit of {} MB", limit / 1_000_000)
            }
            _ => Ok(()),
        }
    }
}

/// As [`download_alone`], after waiting for other processes that download to `target`.
pub fn download(
    request: &Request<'_>,
    target: &Path,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<()> {
    let _lock = cache::lock(target, progress, cancel)?;
    download_alone(request, target, progress, cancel)
}

/// Makes `target` the requested file. The caller keeps other writers of it away.
pub fn download_alone(
    request: &Request<'_>,
    target: &Path,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<()> {
    if request.is_met_by(target) {
        return Ok(());
    }
    let partial = target.with_added_extension("partial");
    if request.sha256.is_none() {
        // Nothing would show that the two parts are of the same file.
        fs::remove_file(&partial).ok();
    }
    let mut resumed = fs::metadata(&partial).is_ok_and(|earlier| earlier.len() > 0);
    loop {
        let announced = receive(request, &partial, progress, cancel)?;
        let found = Digest::of_file(&partial)?.sha256;
        let Some(wanted) = request.sha256.or(announced.as_deref()).filter(|&it| it != found) else {
            return Ok(fs::rename(partial, target)?);
        };
        fs::remove_file(&partial)?;
        // The fault may lie in the part from last time.
        ensure!(resumed, "the server sent a different file: its SHA-256 is {found}, not {wanted}");
        resumed = false;
    }
}

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn has_digest(path: &Path, digest: &Digest) -> bool {
    has_size(path, digest) && Digest::of_file(path).is_ok_and(|found| found == *digest)
}

pub fn has_size(path: &Path, digest: &Digest) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.len() == digest.bytes)
}

/// Completes `partial`, and returns the SHA-256 that the server announced.
fn receive(
    request: &Request<'_>,
    partial: &Path,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<Option<String>> {
    let unwritable = || format!("cannot write {}", partial.display());
    let mut file =
        File::options().create(true).append(true).open(partial).with_context(unwritable)?;
    let mut done = file.metadata()?.len();
    let (mut total, mut announced) = (None, None);
    if let Size::Exactly(size) = request.size {
        if done >= size {
            return Ok(None);
        }
        total = Some(size);
    }
    let what = format!("Downloading {}", request.name);
    let events = http::fetch(request.url, request.token, done);
    let mut last_heard = Instant::now();
    loop {
        cancel.check()?;
        match events.recv_timeout(Duration::from_millis(100)) {
            Ok(event) => match event? {
                Event::Started { resumed, length, sha256 } => {
                    if !resumed {
                        (file, done) = (File::create(partial)?, 0);
                    }
                    total = total.or(length.map(|length| length.saturating_add(done)));
                    request.size.allow(total.unwrap_or(0))?;
                    announced = sha256;
                }
                Event::Data(bytes) => {
                    done += bytes.len() as u64;
                    request.size.allow(done).inspect_err(|_| _ = fs::remove_file(partial))?;
                    file.write_all(&bytes).with_context(unwritable)?;
                    progress.report(&what, done, total.unwrap_or(u64::MAX));
                    last_heard = Instant::now();
                }
            },
            Err(RecvTimeoutError::Timeout) => {
                let seconds = request.patience.as_secs();
                ensure!(
                    last_heard.elapsed() < request.patience,
                    "the server sent nothing for {seconds} s"
                );
            }
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let total = total.unwrap_or(done);
    ensure!(done == total, "the server stopped after {done} of {total} bytes");
    file.sync_all()?;
    Ok(announced)
}

#[cfg(test)]
mod tests;
