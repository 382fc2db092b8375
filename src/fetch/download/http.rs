//! One HTTP request and its redirects. They are followed here because the client's own rule for
//! passing a token on ignores the port.

use std::{
    io::Read,
    sync::{
        Arc,
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use ureq::{
    Agent, Body,
    http::{Response, StatusCode},
    tls::{RootCerts, TlsConfig},
};
use url::Url;

const MOST_REDIRECTS: usize = 10;

pub enum Event {
    /// The body follows.
    Started {
        /// From the offset asked for, not from the start of the file.
        resumed: bool,
        length: Option<u64>,
        /// The whole file's, which the hub gives for large files.
        sha256: Option<String>,
    },
    Data(Vec<u8>),
}

/// The server answered with an error.
#[derive(Debug, thiserror::Error)]
#[error("the server answered {0}")]
pub struct Refused(pub StatusCode);

/// Reads on a thread of its own, because a blocked socket can be neither cancelled nor timed.
pub fn fetch(url: &str, token: Option<&str>, offset: u64) -> Receiver<Result<Event>> {
    let (sender, events) = mpsc::sync_channel(16);
    let (url, token) = (url.to_owned(), token.map(str::to_owned));
    thread::spawn(move || {
        if let Err(error) = stream(&url, token.as_deref(), offset, &sender) {
            sender.send(Err(error)).ok();
        }
    });
    events
}

fn stream(
    url: &str,
    token: Option<&str>,
    offset: u64,
    events: &SyncSender<Result<Event>>,
) -> Result<()> {
    let (response, sha256) = get(Url::parse(url)?, token, offset)?;
    let status = response.status();
    if status == StatusCode::RANGE_NOT_SATISFIABLE && offset > 0 {
        return stream(url, token, 0, events);
    }
    ensure!(status.is_success(), Refused(status));
    let resumed = status == StatusCode::PARTIAL_CONTENT;
    let mut event = Event::Started { resumed, length: response.body().content_length(), sha256 };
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

/// The last response, and the SHA-256 that one on the way announced.
fn get(
    mut url: Url,
    mut token: Option<&str>,
    offset: u64,
) -> Result<(Response<Body>, Option<String>)> {
    let (agent, mut sha256) = (agent(), None);
    for _ in 0..=MOST_REDIRECTS {
        let mut request = agent.get(url.as_str());
        if offset > 0 {
            request = request.header("Range", format!("bytes={offset}-"));
        }
        if let Some(token) = token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let response = request.call()?;
        let header = |name| response.headers().get(name)?.to_str().ok();
        let tag = header("x-linked-etag").map(|tag| tag.trim_matches('"').to_ascii_lowercase());
        sha256 = sha256.or(tag.filter(|tag| super::is_sha256(tag)));
        let Some(location) = header("location").filter(|_| response.status().is_redirection())
        else {
            return Ok((response, sha256));
        };
        let next = redirect(&url, location)?;
        token = token.filter(|_| next.origin() == url.origin());
        url = next;
    }
    bail!("the server redirected more than {MOST_REDIRECTS} times")
}

pub(super) fn redirect(from: &Url, location: &str) -> Result<Url> {
    let next = from.join(location).context("the server redirected to something that is no URL")?;
    let (old, new) = (from.scheme(), next.scheme());
    ensure!(new == "https" || new == old, "the server redirected from {old} to {new}");
    Ok(next)
}

fn agent() -> Agent {
    // ring lacks post-quantum key exchange, but the alternative makes every `cargo install`
    // compile a large C library.
    #[allow(deprecated)]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_connect(Some(Duration::from_secs(30)))
        .user_agent(concat!("lacuna/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}
