//! Finds an encoder's files in the standard Hugging Face cache, or fetches them into it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use lacuna_onnx::{Digest, Encoder, EncoderSource};

use super::{
    Progress,
    cache::env_path,
    download::{Request, download, has_digest, has_size},
};
use crate::cancel::Cancel;

pub fn open_encoder(
    source: &EncoderSource,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<Encoder> {
    let [config, tokenizer, weights] = Encoder::FILES;
    let get = |file| locate(source, file, progress, cancel);
    Encoder::open([get(config)?, get(tokenizer)?, get(weights)?])
}

/// How much [`open_encoder`] would download, judged by file sizes alone so that it is quick.
pub fn missing_bytes(source: &EncoderSource) -> u64 {
    if !is_repository(&source.name) || is_offline() {
        return 0;
    }
    let cached = |file: &str, digest: &Digest| {
        let places = candidates(&source.name, file, digest).unwrap_or_default();
        places.iter().any(|path| has_size(path, digest))
    };
    source
        .files
        .iter()
        .filter(|(file, digest)| !cached(file, digest))
        .map(|(_, digest)| digest.bytes)
        .sum()
}

fn locate(
    source: &EncoderSource,
    file: &str,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<PathBuf> {
    let (name, pin) = (&source.name, source.files.get(file));
    if !is_repository(name) {
        let path = Path::new(name).join(file);
        ensure!(path.is_file(), "the encoder's file {} does not exist", path.display());
        ensure!(
            pin.is_none_or(|pin| has_digest(&path, pin)),
            "{} is not the pinned file",
            path.display()
        );
        return Ok(path);
    }
    let digest =
        pin.with_context(|| format!("the encoder {name} has no size and SHA-256 for {file}"))?;
    let mut places = candidates(name, file, digest)?;
    if let Some(index) = places.iter().position(|path| has_digest(path, digest)) {
        return Ok(places.swap_remove(index));
    }
    if is_offline() {
        bail!(
            "HF_HUB_OFFLINE is set, and {file} of {name} is not cached; unset it and run `lacuna model pull`"
        );
    }
    let endpoint = env::var("HF_ENDPOINT").ok().filter(|url| !url.is_empty());
    let endpoint = endpoint.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/');
    let url = format!("{endpoint}/{name}/resolve/main/{file}");
    let seconds = env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|value| value.parse().ok());
    let patience = Duration::from_secs(seconds.unwrap_or(60));
    let request = Request { url: &url, name: &format!("{file} of {name}"), digest, patience };
    download(&request, &places[0], progress, cancel).with_context(|| {
        format!("cannot download {url} (check the network, HTTPS_PROXY and HF_ENDPOINT, then run `lacuna model pull`)")
    })?;
    Ok(places.swap_remove(0))
}

/// Where the file may be: first where Lacuna puts it, then where other clients do.
fn candidates(name: &str, file: &str, digest: &Digest) -> Result<Vec<PathBuf>> {
    let is_hex =
        digest.sha256.len() == 64 && digest.sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(is_hex, "the SHA-256 of {file} is not 64 hexadecimal digits");
    let repository = cache_folder()?.join(format!("models--{}", name.replace('/', "--")));
    let snapshots = fs::read_dir(repository.join("snapshots")).into_iter().flatten().flatten();
    let blob = repository.join("blobs").join(&digest.sha256);
    Ok(std::iter::once(blob).chain(snapshots.map(|entry| entry.path().join(file))).collect())
}

fn cache_folder() -> Result<PathBuf> {
    let home = || {
        let caches = env_path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
        env_path("HF_HOME").or_else(|| Some(caches?.join("huggingface")))
    };
    let folder = env_path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")));
    folder.context("there is no home folder for this user; set HF_HOME to a folder")
}

fn is_offline() -> bool {
    env::var("HF_HUB_OFFLINE")
        .is_ok_and(|value| matches!(&*value.to_lowercase(), "1" | "true" | "yes" | "on"))
}

/// Whether the name has the form `owner/model`. Folders start with `.` or are absolute.
fn is_repository(name: &str) -> bool {
    let plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, model)| plain(owner) && plain(model))
}
