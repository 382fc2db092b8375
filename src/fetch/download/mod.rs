//! Downloads one file. It gets its name only once it is whole and its checksum is right, and an
//! interrupted download of a pinned file continues where it stopped.
//!
//! The hub's own client is not used: `hf-hub` 1.0 adds 60 crates and a large C library, and cannot
//! continue a download.

mod http;

use std::{
    env,
    fs::{self, File},
    io::Write,
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use lacuna_onnx::Digest;
use tokio::time::timeout;

pub use self::http::{Announced, Refused};
use super::{Progress, cache};
use crate::cancel::Cancel;

/// How often a download that gets no further is tried again, first after this pause and then after
/// twice as long, or when the server says.
const RETRIES: u32 = 3;
const PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// The file stopped coming.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Broken(String);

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
) -> Result<Announced> {
    let _lock = cache::lock(target, progress, cancel)?;
    download_alone(request, target, progress, cancel)
}

/// Makes `target` the requested file. The caller keeps other writers of it away.
pub fn download_alone(
    request: &Request<'_>,
    target: &Path,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<Announced> {
    if request.is_met_by(target) {
        return Ok(Announced::default());
    }
    let partial = target.with_added_extension("partial");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut has_restarted = false;
    let mut resumed = request.sha256.is_some() && length(&partial) > 0;
    loop {
        let cancelled = async {
            loop {
                cancel.check()?;
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        let (announced, retries) = runtime.block_on(async {
            tokio::select! {
                biased;
                cancelled = cancelled => cancelled,
                received = persevere(request, &partial, progress) => received,
            }
        })?;
        resumed |= retries > 0 && request.sha256.is_some();
        let found = Digest::of_file(&partial)?.sha256;
        let Some(wanted) = request.sha256.or(announced.sha256.as_deref()).filter(|&it| it != found)
        else {
            fs::rename(partial, target)?;
            return Ok(announced);
        };
        fs::remove_file(&partial)?;
        // The fault may lie in the part from last time.
        let may_be_old = resumed && !std::mem::replace(&mut has_restarted, true);
        ensure!(
            may_be_old,
            "the server sent a different file: its SHA-256 is {found}, not {wanted}"
        );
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

fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}

/// Completes `partial`, through a busy server and broken streams. Also returns how many there were.
async fn persevere(
    request: &Request<'_>,
    partial: &Path,
    progress: &dyn Progress,
) -> Result<(Announced, u32)> {
    let (mut furthest, mut in_vain, mut retries) = (0, 0, 0);
    loop {
        if request.sha256.is_none() {
            // Nothing would show that the two parts are of the same file.
            fs::remove_file(partial).ok();
        }
        let error = match receive(request, partial, progress).await {
            Ok(announced) => return Ok((announced, retries)),
            Err(error) => error,
        };
        if length(partial) > furthest {
            (furthest, in_vain) = (length(partial), 0);
        }
        let is_busy = |it: &&Refused| it.status.is_server_error() || it.status.as_u16() == 429;
        let busy = error.downcast_ref::<Refused>().filter(is_busy);
        let was_reset = error
            .downcast_ref::<reqwest::Error>()
            .is_some_and(|it| it.is_request() && !it.is_connect());
        if in_vain == RETRIES || busy.is_none() && !was_reset && !error.is::<Broken>() {
            return Err(error);
        }
        let pause = busy.and_then(|it| it.retry_after).unwrap_or(PAUSE * (1 << in_vain));
        progress.report(&format!("Trying {} again", request.name), 0, 1);
        tokio::time::sleep(pause.min(LONGEST_PAUSE)).await;
        (in_vain, retries) = (in_vain + 1, retries + 1);
    }
}

async fn receive(
    request: &Request<'_>,
    partial: &Path,
    progress: &dyn Progress,
) -> Result<Announced> {
    let (mut done, mut total) = (length(partial), None);
    if let Size::Exactly(size) = request.size {
        if done >= size && partial.exists() {
            return Ok(Announced::default());
        }
        total = Some(size);
    }
    let silence = |_| anyhow!("the server sent nothing for {} s", request.patience.as_secs());
    let asked = http::get(request.url.parse()?, request.token, done);
    let (mut response, announced) = timeout(request.patience, asked).await.map_err(silence)??;
    done = if response.status().as_u16() == 206 { done } else { 0 };
    let unwritable = || format!("cannot write {}", partial.display());
    let file =
        if done > 0 { File::options().append(true).open(partial) } else { File::create(partial) };
    let (mut file, what) =
        (file.with_context(unwritable)?, format!("Downloading {}", request.name));
    let total = total.or(response.content_length().map(|length| length.saturating_add(done)));
    request.size.allow(total.unwrap_or(0))?;
    loop {
        let chunk = timeout(request.patience, response.chunk()).await;
        let chunk = chunk.map_err(|it| Broken(silence(it).to_string()))?;
        let Some(bytes) = chunk.context(Broken("the connection broke".into()))? else { break };
        done += bytes.len() as u64;
        request.size.allow(done).inspect_err(|_| _ = fs::remove_file(partial))?;
        file.write_all(&bytes).with_context(unwritable)?;
        progress.report(&what, done, total.unwrap_or(u64::MAX));
    }
    let total = total.unwrap_or(done);
    ensure!(done == total, "the server stopped after {done} of {total} bytes");
    file.sync_all()?;
    Ok(announced)
}

#[cfg(test)]
mod tests;
