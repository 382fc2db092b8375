//! One HTTP request. Its redirects are followed here, because the hub says on the way what the file is.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reqwest::{Client, Response, StatusCode, redirect::Policy};
use url::Url;

const MOST_REDIRECTS: usize = 10;

/// What the hub says of a file.
#[derive(Default)]
pub struct Announced {
    /// Only for a large one.
    pub sha256: Option<String>,
    pub commit: Option<String>,
}

/// The server answered with an error.
#[derive(Debug, thiserror::Error)]
#[error("the server answered {status}")]
pub struct Refused {
    pub status: StatusCode,
    pub retry_after: Option<Duration>,
}

/// The response for a file from an offset on or, unless its status is 206, from the start.
pub async fn get(
    mut url: Url,
    mut token: Option<&str>,
    mut offset: u64,
) -> Result<(Response, Announced)> {
    // ring lacks post-quantum key exchange, but the alternative makes every `cargo install`
    // compile a large C library.
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let agent = concat!("lacuna/", env!("CARGO_PKG_VERSION"));
    let client =
        Client::builder().redirect(Policy::none()).connect_timeout(Duration::from_secs(30));
    let (client, mut announced) = (client.user_agent(agent).build()?, Announced::default());
    for _ in 0..=MOST_REDIRECTS {
        let mut request = client.get(url.clone());
        if offset > 0 {
            request = request.header("Range", format!("bytes={offset}-"));
        }
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        let response = request.send().await.map_err(reqwest::Error::without_url)?;
        let (status, header) =
            (response.status(), |name| response.headers().get(name)?.to_str().ok());
        let digits = |name, count| {
            let value = header(name)?.trim_matches('"').to_ascii_lowercase();
            (value.len() == count && value.bytes().all(|it| it.is_ascii_hexdigit()))
                .then_some(value)
        };
        announced.sha256 = announced.sha256.or(digits("x-linked-etag", 64));
        announced.commit = announced.commit.or(digits("x-repo-commit", 40));
        if let Some(location) = header("location").filter(|_| status.is_redirection()) {
            let next = redirect(&url, location)?;
            token = token.filter(|_| next.origin() == url.origin());
            url = next;
        } else if status == StatusCode::RANGE_NOT_SATISFIABLE && offset > 0 {
            offset = 0;
        } else {
            let retry_after =
                header("retry-after").and_then(|it| it.parse().ok()).map(Duration::from_secs);
            ensure!(status.is_success(), Refused { status, retry_after });
            return Ok((response, announced));
        }
    }
    bail!("the server redirected more than {MOST_REDIRECTS} times")
}

pub(super) fn redirect(from: &Url, location: &str) -> Result<Url> {
    let next = from.join(location).context("the server redirected to something that is no URL")?;
    let (old, new) = (from.scheme(), next.scheme());
    ensure!(new == "https" || new == old, "the server redirected from {old} to {new}");
    Ok(next)
}
