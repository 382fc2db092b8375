//! The Hugging Face hub: its files, its token, and the standard cache, in which encoders are kept.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use lacuna_onnx::{Architecture, Digest, Encoder, EncoderSource, Header, Manifest};

use super::{
    Cause, Download, Progress, builtin,
    cache::{self, env_path},
    download::{Refused, Request, Size, download, has_digest, has_size, is_sha256},
};
use crate::cancel::Cancel;

const NETWORK: &str =
    "check the network, HTTPS_PROXY and HF_ENDPOINT, then run `lacuna model pull`";

/// The commits at which the built-in encoders have their pinned files.
const REVISIONS: [(&str, &str); 1] =
    [("answerdotai/ModernBERT-base", "8949b909ec900327062f0ebf497f51aef5e6f0c8")];

/// A file in a repository.
pub struct File<'a> {
    pub repository: &'a str,
    pub revision: &'a str,
    pub file: &'a str,
    pub sha256: Option<&'a str>,
    pub size: Size,
    /// A public file is asked for without the token, which may have expired.
    pub is_public: bool,
}

impl File<'_> {
    /// Has `run` make the request, and explains its failure.
    pub fn get<T>(&self, run: impl FnOnce(&Request<'_>) -> Result<T>) -> Result<T> {
        let Self { repository, revision, file, .. } = self;
        let name = format!("{file} of {repository}");
        ensure!(
            !is_offline(),
            "HF_HUB_OFFLINE is set, and {name} is not cached; unset it and run `lacuna model pull`"
        );
        let endpoint = variable("HF_ENDPOINT");
        let endpoint =
            endpoint.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/');
        let url = format!("{endpoint}/{repository}/resolve/{revision}/{file}");
        let token = (!self.is_public).then(token).flatten();
        let request = Request::new(&url, &name, self.sha256, self.size);
        run(&Request { token: token.as_deref(), ..request }).map_err(|error| {
            let advice = match error.downcast_ref().map(|it: &Refused| it.status.as_u16()) {
                _ if self.is_public => NETWORK,
                Some(401 | 403) if token.is_some() => {
                    "check the name, and that HF_TOKEN may read it"
                }
                Some(401 | 403) => "check the name; a private repository needs HF_TOKEN",
                Some(404) if *file == Manifest::FILE => {
                    "check the name; unless the repository is a bundle, add the model's file to it"
                }
                Some(404) => "check the names of the repository, the revision and the file",
                _ => NETWORK,
            };
            error.context(format!("cannot download {url} ({advice})"))
        })
    }
}

pub fn open_encoder(
    source: &EncoderSource,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<Encoder> {
    let [config, tokenizer, weights] = Encoder::FILES;
    let get = |file| locate(source, file, progress, cancel);
    Encoder::open([get(config)?, get(tokenizer)?, get(weights)?])
}

/// What [`open_encoder`] would download, judged by file sizes alone so that it is quick.
pub fn missing(source: &EncoderSource) -> Option<Download> {
    let wanted = is_repository(&source.name) && !is_offline();
    wanted.then(|| to_download(source)).filter(|download| download.bytes.is_some())
}

pub fn is_cached(source: &EncoderSource) -> bool {
    to_download(source).bytes.is_none()
}

fn to_download(source: &EncoderSource) -> Download {
    let cached = |file: &str, digest: &Digest| {
        let places = candidates(&source.name, file, digest).unwrap_or_default();
        places.iter().any(|path| has_size(path, digest))
    };
    let absent = source.files.iter().filter(|(file, digest)| !cached(file, digest));
    Download {
        what: format!("the encoder {}, from Hugging Face", source.name),
        bytes: absent.map(|(_, digest)| digest.bytes).reduce(u64::saturating_add),
        cause: if is_builtin(source) { Cause::FirstRun } else { Cause::Model },
    }
}

/// Whether a built-in model has this encoder, with the same files.
fn is_builtin(source: &EncoderSource) -> bool {
    let mut headers = builtin().iter().filter_map(|model| Header::parse(model.checkpoint).ok());
    headers.any(|header| matches!(header.architecture, Architecture::Adapter(spec) if spec.encoder == *source))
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
    let wanted = to_download(source);
    let limit = cache::size_limit()?;
    ensure!(
        digest.bytes <= limit,
        "{file} of {name} is over the limit of {} MB that LACUNA_SIZE_LIMIT_MB sets",
        limit / 1_000_000
    );
    if !is_offline() {
        progress.permit(&wanted)?;
    }
    let (sha256, size) = (Some(&*digest.sha256), Size::Exactly(digest.bytes));
    let is_public = wanted.cause == Cause::FirstRun;
    let get = |revision| {
        File { repository: name, revision, file, sha256, size, is_public }
            .get(|request| download(request, &places[0], progress, cancel))
    };
    // A mirror may have no revision but the newest.
    let pinned = REVISIONS.iter().find(|it| it.0 == name && is_public).map(|it| it.1);
    let (commit, is_main) = match pinned.map(get) {
        Some(Ok(_)) => (pinned.map(String::from), false),
        Some(Err(error))
            if error
                .downcast_ref::<Refused>()
                .is_none_or(|it| !it.status.is_client_error() || it.status.as_u16() == 429) =>
        {
            return Err(error);
        }
        _ => (get("main")?.commit, true),
    };
    if let Some(commit) = commit.as_deref().or(pinned) {
        // Lacuna itself needs only the blob.
        _ = share(&places[0], commit, file, is_main);
    }
    Ok(places.swap_remove(0))
}

/// Puts a blob where the hub's own clients look for it.
fn share(blob: &Path, commit: &str, file: &str, is_main: bool) -> io::Result<()> {
    let repository = blob.ancestors().nth(2).unwrap_or(blob);
    let (snapshot, main) =
        (repository.join("snapshots").join(commit), repository.join("refs/main"));
    fs::create_dir_all(&snapshot)?;
    if is_main || !main.exists() {
        fs::create_dir_all(repository.join("refs")).and_then(|()| fs::write(main, commit))?;
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(
        Path::new("../../blobs").join(blob.file_name().unwrap_or_default()),
        snapshot.join(file),
    );
    #[cfg(not(unix))]
    fs::hard_link(blob, snapshot.join(file))
}

/// Where the file may be: first where Lacuna puts it, then where other clients do.
fn candidates(name: &str, file: &str, digest: &Digest) -> Result<Vec<PathBuf>> {
    ensure!(is_sha256(&digest.sha256), "the SHA-256 of {file} is not 64 hexadecimal digits");
    let repository = cache_folder()?.join(format!("models--{}", name.replace('/', "--")));
    let snapshots = fs::read_dir(repository.join("snapshots")).into_iter().flatten().flatten();
    let blob = repository.join("blobs").join(&digest.sha256);
    Ok(std::iter::once(blob).chain(snapshots.map(|entry| entry.path().join(file))).collect())
}

fn home() -> Option<PathBuf> {
    let caches = env_path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    env_path("HF_HOME").or_else(|| Some(caches?.join("huggingface")))
}

/// From the environment, or from the file that the hub's own `login` writes.
fn token() -> Option<String> {
    let file = || env_path("HF_TOKEN_PATH").or_else(|| Some(home()?.join("token")));
    let stored = || Some(fs::read_to_string(file()?).ok()?.trim().to_owned());
    variable("HF_TOKEN").or_else(stored).filter(|token| !token.is_empty())
}

fn cache_folder() -> Result<PathBuf> {
    let folder = env_path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")));
    folder.context("there is no home folder for this user; set HF_HOME to a folder")
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn is_offline() -> bool {
    env::var("HF_HUB_OFFLINE")
        .is_ok_and(|value| matches!(&*value.to_lowercase(), "1" | "true" | "yes" | "on"))
}

/// Whether the name has the form `owner/model`. Folders start with `.` or are absolute.
pub fn is_repository(name: &str) -> bool {
    name.split_once('/').is_some_and(|(owner, model)| is_plain(owner) && is_plain(model))
}

/// Whether the text can stand between two slashes of a URL as it is.
pub fn is_plain(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_alphanumeric())
        && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
