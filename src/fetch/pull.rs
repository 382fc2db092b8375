//! Downloads a remote model once. Its copy in the cache is replaced only by one that has been checked.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use lacuna_onnx::{Architecture, Digest, Header, Manifest, Staged};

use super::{
    Progress, Remote, Source, cache,
    download::{Request, Size, download_alone},
    hub,
    remote::Place,
};
use crate::cancel::Cancel;

impl Remote {
    /// The copy in the cache.
    pub fn source(&self) -> Result<Source> {
        let place = &self.address.place;
        ensure!(self.path.exists(), "{place} is not downloaded yet; run `lacuna model pull`");
        let source = Source::at(&self.path)?;
        // An archive has checksums inside. Hashing all of it would slow down every start.
        if let (Some(pin), false) = (&self.address.pin, matches!(source, Source::Archive(_))) {
            let pinned =
                if self.path.is_dir() { self.path.join(Manifest::FILE) } else { self.path.clone() };
            let is_intact = Digest::of_file(&pinned).is_ok_and(|found| found.sha256 == *pin);
            ensure!(is_intact, "{} is corrupt or was altered", pinned.display());
        }
        Ok(source)
    }

    /// What to do about a copy that does not load.
    pub fn remedy(&self) -> String {
        format!(
            "the copy of {} does not load (`lacuna model pull` fetches it again)",
            self.address.place
        )
    }

    /// Downloads the model unless it has been.
    pub fn ensure(&self, progress: &dyn Progress, cancel: &Cancel) -> Result<()> {
        self.fetch_unless(|| self.path.exists(), progress, cancel)
    }

    /// Downloads the model unless it is pinned and the copy is intact.
    pub fn refresh(&self, progress: &dyn Progress, cancel: &Cancel) -> Result<()> {
        let is_intact = || self.source().and_then(|source| source.verify_as_shipped()).is_ok();
        let is_final = || self.address.pin.is_some() || hub::is_offline();
        self.fetch_unless(|| is_final() && is_intact(), progress, cancel)
    }

    fn fetch_unless(
        &self,
        is_done: impl Fn() -> bool,
        progress: &dyn Progress,
        cancel: &Cancel,
    ) -> Result<()> {
        if is_done() {
            return Ok(());
        }
        progress.permit(&self.download())?;
        let _lock = cache::lock(&self.path, progress, cancel)?;
        if is_done() {
            return Ok(());
        }
        let fetched = match self.address.is_bundle() {
            true => self.fetch_bundle(progress, cancel),
            false => self.fetch_file(progress, cancel),
        };
        fetched.with_context(|| format!("cannot get the model {}", self.address.place))
    }

    fn fetch_file(&self, progress: &dyn Progress, cancel: &Cancel) -> Result<()> {
        let (new, pin) = (self.path.with_added_extension("new"), self.address.pin.as_deref());
        self.get(None, pin, Size::AtMost(cache::size_limit()?), &new, progress, cancel)?;
        let accepted = accept(&new).and_then(|()| Ok(fs::rename(&new, &self.path)?));
        fs::remove_file(new).ok();
        accepted
    }

    fn fetch_bundle(&self, progress: &dyn Progress, cancel: &Cancel) -> Result<()> {
        // It outlives a failed attempt, so that the next continues.
        let folder = self.path.with_added_extension("partial");
        fs::create_dir_all(&folder)?;
        let get = |name: &str, sha256, size| {
            self.get(Some(name), sha256, size, &folder.join(name), progress, cancel)
        };
        get(Manifest::FILE, self.address.pin.as_deref(), Size::AtMost(Manifest::MOST_BYTES))?;
        let manifest = Manifest::read(&folder)?;
        manifest.check_size(cache::size_limit()?)?;
        for (name, digest) in &manifest.files {
            let unchanged = manifest.verify(&self.path, name).is_ok()
                && fs::hard_link(self.path.join(name), folder.join(name)).is_ok();
            if !unchanged {
                get(name, Some(&digest.sha256), Size::Exactly(digest.bytes))?;
            }
        }
        for entry in fs::read_dir(&folder)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name != Manifest::FILE && !manifest.files.contains_key(&name) {
                fs::remove_file(entry.path())?;
            }
        }
        let staged = Staged::beside(&self.path);
        accept(staged.path())?;
        staged.publish()
    }

    /// Downloads the file of this address, or `member` of its repository.
    fn get(
        &self,
        member: Option<&str>,
        sha256: Option<&str>,
        size: Size,
        target: &Path,
        progress: &dyn Progress,
        cancel: &Cancel,
    ) -> Result<()> {
        let run =
            |request: &Request<'_>| download_alone(request, target, progress, cancel).map(drop);
        match &self.address.place {
            Place::Url(url) => run(&Request::new(url.as_str(), url.as_str(), sha256, size)),
            Place::Hub { repository, revision, file } => {
                let file = member.or(file.as_deref()).unwrap_or(Manifest::FILE);
                hub::File { repository, revision, file, sha256, size, is_public: false }.get(run)
            }
        }
    }
}

/// Checks what was downloaded, before it takes the place of a copy that works.
fn accept(path: &Path) -> Result<()> {
    let source = Source::at(path)?;
    source.verify_as_shipped()?;
    if let Source::Checkpoint { bytes, .. } = &source
        && let Architecture::Adapter(spec) = Header::parse(bytes)?.architecture
    {
        ensure!(
            hub::is_repository(&spec.encoder.name),
            "its encoder is the folder {:?}, and a downloaded model may not read folders; ship it as an archive",
            spec.encoder.name
        );
    }
    Ok(())
}
