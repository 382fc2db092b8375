//! The two ways to name a model on another machine:
//! `https://HOST/FILE#sha256=HEX` and `hf://OWNER/NAME[@REVISION][/FILE][#sha256=HEX]`.

use std::fmt;

use anyhow::{Context, Result, ensure};
use url::Url;

use crate::fetch::{download::is_sha256, hub};

const HUB: &str = "hf://";

#[derive(Debug, PartialEq)]
pub struct Address {
    pub place: Place,
    /// The SHA-256 of the file, or of the manifest of a repository's bundle.
    pub pin: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Place {
    Url(Url),
    /// Without a file, the repository is a bundle.
    Hub {
        repository: String,
        revision: String,
        file: Option<String>,
    },
}

/// Whether the name is meant as an address, valid or not.
pub fn is_remote(name: &str) -> bool {
    name.split_once("://").is_some_and(|(scheme, _)| {
        scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric())
    })
}

impl Address {
    pub fn parse(name: &str) -> Result<Self> {
        let (place, fragment) = name.trim().split_once('#').unwrap_or((name.trim(), ""));
        let pin = fragment.strip_prefix("sha256=").filter(|pin| is_sha256(pin));
        ensure!(
            pin.is_some() || fragment.is_empty(),
            "after # the model's address must have sha256= and 64 hexadecimal digits, not {fragment:?}"
        );
        let place = match place.strip_prefix(HUB) {
            Some(path) => in_hub(path).with_context(|| {
                format!("the model {place} must have the form {HUB}OWNER/NAME[@REVISION][/FILE]")
            })?,
            None => Place::Url(url(place, pin.is_some())?),
        };
        Ok(Self { place, pin: pin.map(str::to_ascii_lowercase) })
    }

    pub fn is_bundle(&self) -> bool {
        matches!(self.place, Place::Hub { file: None, .. })
    }
}

fn url(text: &str, is_pinned: bool) -> Result<Url> {
    let url = Url::parse(text).context("the model's URL is not valid")?;
    // A user name could also pass for the host in the question that the user is asked.
    let is_anonymous = url.username().is_empty() && url.password().is_none();
    ensure!(is_anonymous, "the model's URL cannot hold a user name or a password");
    let is_web = matches!(url.scheme(), "https" | "http");
    ensure!(is_web, "the model {url} must start with https://, http:// or {HUB}, or be a path");
    ensure!(
        is_pinned,
        "the model {url} needs a checksum; add #sha256= and the digits that `lacuna-export pack` printed"
    );
    Ok(url)
}

fn in_hub(path: &str) -> Option<Place> {
    let mut parts = path.trim_end_matches('/').splitn(3, '/');
    let (owner, name, file) = (parts.next()?, parts.next()?, parts.next());
    let (name, revision) = name.split_once('@').unwrap_or((name, "main"));
    let mut all =
        [owner, name, revision].into_iter().chain(file.iter().flat_map(|it| it.split('/')));
    all.all(hub::is_plain).then(|| Place::Hub {
        repository: format!("{owner}/{name}"),
        revision: revision.to_owned(),
        file: file.map(str::to_owned),
    })
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(url) => url.fmt(formatter),
            Self::Hub { repository, revision, file } => {
                write!(formatter, "{HUB}{repository}")?;
                if revision != "main" {
                    write!(formatter, "@{revision}")?;
                }
                file.iter().try_for_each(|file| write!(formatter, "/{file}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_one_spelling() {
        let pin = "Ab".repeat(32);
        for (written, place) in [
            ("hf://team/docs@main/", "hf://team/docs"),
            ("hf://team/docs@v1.2/models/a.zip", "hf://team/docs@v1.2/models/a.zip"),
            ("HTTPS://Example.com/a b.zip?v=2", "https://example.com/a%20b.zip?v=2"),
        ] {
            let address = Address::parse(&format!("{written}#sha256={pin}")).unwrap();
            assert!(is_remote(written));
            assert_eq!(
                (address.place.to_string(), address.pin),
                (place.into(), Some(pin.to_lowercase()))
            );
        }
        assert!(!["team/docs", "C://models", "./a://b"].into_iter().any(is_remote));
    }

    #[test]
    fn a_mistake_is_named() {
        for (name, cause) in [
            ("https://example.com/a.zip", "needs a checksum"),
            ("https://example.com/a.zip#sha256=abc", "64 hexadecimal digits"),
            ("https://huggingface.co@example.com/a.zip", "cannot hold a user name"),
            ("ftp://example.com/a.zip", "must start with https://"),
            ("https://", "not valid"),
            ("hf://team", "OWNER/NAME"),
            ("hf://team/docs/../../api", "OWNER/NAME"),
            ("hf://team/docs@", "OWNER/NAME"),
        ] {
            let error = Address::parse(name).unwrap_err().to_string();
            assert!(error.contains(cause), "{name}: {error}");
        }
    }
}
