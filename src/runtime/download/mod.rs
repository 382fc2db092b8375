//! Downloads one pinned file. It gets its name only once its checksum is right, and an
//! interrupted download continues where it stopped.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::Path,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use lacuna_onnx::Digest;
use ureq::tls::{RootCerts, TlsConfig};

use super::{Progress, cache};
use crate::cancel::Cancel;

pub struct Request<'a> {
    pub url: &'a str,
    /// What to call the file in progress reports.
    pub name: &'a str,
    pub digest: &'a Digest,
    /// How long the server may send nothing.
    pub patience: Duration,
}

enum Event {
    /// The body follows, from the start of the file or from the offset asked for.
    Started {
        resumed: bool,
    },
    Data(Vec<u8>),
}

pub fn download(
    request: &Request<'_>,
    target: &Path,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<()> {
    let _lock = cache::lock(target, progress, cancel)?;
    if has_digest(target, request.digest) {
        return Ok(());
    }
    let partial = target.with_added_extension("partial");
    let resumed = fs::metadata(&partial).is_ok_and(|earlier| earlier.len() > 0);
    let complete = || -> Result<Digest> {
        receive(request, &partial, progress, cancel)?;
        Ok(Digest::of_file(&partial)?)
    };
    let mut found = complete()?;
    if resumed && found != *request.digest {
        // The fault may lie in the part from last time.
        fs::remove_file(&partial)?;
        found = complete()?;
    }
    if found != *request.digest {
        fs::remove_file(&partial)?;
        bail!(
            "the server sent a different file: its SHA-256 is {}, not {}",
            found.sha256,
            request.digest.sha256
        );
    }
    Ok(fs::rename(partial, target)?)
}

pub fn has_digest(path: &Path, digest: &Digest) -> bool {
    has_size(path, digest) && Digest::of_file(path).is_ok_and(|found| found == *digest)
}

pub fn has_size(path: &Path, digest: &Digest) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.len() == digest.bytes)
}

fn receive(
    request: &Request<'_>,
    partial: &Path,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<()> {
    let mut file = File::options().create(true).append(true).open(partial)?;
    let (mut done, total) = (file.metadata()?.len(), request.digest.bytes);
    if done >= total {
        return Ok(());
    }
    let what = format!("Downloading {}", request.name);
    let events = fetch_in_background(request.url.to_owned(), done);
    let mut last_heard = Instant::now();
    loop {
        cancel.check()?;
        match events.recv_timeout(Duration::from_millis(100)) {
            Ok(event) => match event? {
                Event::Started { resumed: true } => {}
                Event::Started { resumed: false } => {
                    file = File::create(partial)?;
                    done = 0;
                }
                Event::Data(bytes) => {
                    done += bytes.len() as u64;
                    ensure!(done <= total, "the server sent more than the {total} bytes expected");
                    file.write_all(&bytes)
                        .with_context(|| format!("cannot write {}", partial.display()))?;
                    progress.report(&what, done, total);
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
    ensure!(done == total, "the server stopped after {done} of {total} bytes");
    Ok(file.sync_all()?)
}

/// Reads on a thread of its own, because a blocked socket can be neither cancelled nor timed.
fn fetch_in_background(url: String, offset: u64) -> Receiver<Result<Event>> {
    let (sender, events) = mpsc::sync_channel(16);
    thread::spawn(move || {
        if let Err(error) = fetch(&url, offset, &sender) {
            sender.send(Err(error)).ok();
        }
    });
    events
}

fn fetch(url: &str, offset: u64, events: &SyncSender<Result<Event>>) -> Result<()> {
    // ring lacks post-quantum key exchange, but these files are public and pinned, and the
    // alternative makes every `cargo install` compile a large C library.
    #[allow(deprecated)]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    let config = ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_connect(Some(Duration::from_secs(30)))
        .user_agent(concat!("lacuna/", env!("CARGO_PKG_VERSION")));
    let mut request = config.build().new_agent().get(url);
    if offset > 0 {
        request = request.header("Range", format!("bytes={offset}-"));
    }
    let response = request.call()?;
    let mut event = Event::Started { resumed: response.status() == 206 };
    let mut body = response.into_body().into_reader();
    while events.send(Ok(event)).is_ok() {
        let mut bytes = vec![0; 1 << 17];
        let count = body.read(&mut bytes).context("the connection broke")?;
        if count == 0 {
            break;
        }
        bytes.truncate(count);
        event = Event::Data(bytes);
    }
    Ok(())
}

#[cfg(test)]
mod tests;
