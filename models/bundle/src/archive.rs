//! An archive is a bundle in one ZIP file. Only the files that its manifest lists are unpacked,
//! under the manifest's plain names, so an entry's own path never reaches the file system.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{Hasher, Manifest, Staged, manifest::is_graph};

pub struct Archive {
    pub manifest: Manifest,
    /// The manifest as it is written. It pins all the rest, so it identifies the bundle.
    pub manifest_bytes: Vec<u8>,
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
    /// Empty, or the folder inside the archive that holds the bundle, with its slash.
    prefix: String,
}

impl Archive {
    /// How an archive starts.
    pub const MAGIC: &[u8] = b"PK\x03\x04";

    /// Packs a bundle, after checking it. The same bundle always gives the same bytes.
    pub fn write(bundle: &Path, path: &Path) -> Result<()> {
        let manifest = Manifest::read(bundle)?;
        manifest.files.keys().try_for_each(|name| manifest.verify(bundle, name))?;
        let partial = path.with_added_extension("partial");
        let write = || -> Result<()> {
            fs::create_dir_all(std::path::absolute(path)?.with_file_name(""))?;
            let mut zip = ZipWriter::new(File::create(&partial)?);
            for name in
                [Manifest::FILE].into_iter().chain(manifest.files.keys().map(String::as_str))
            {
                let file = File::open(bundle.join(name))?;
                // Weights hardly shrink, and would take most of the time.
                let method = match name.ends_with(".data") {
                    true => CompressionMethod::Stored,
                    false => CompressionMethod::Deflated,
                };
                let options = SimpleFileOptions::default()
                    .compression_method(method)
                    .last_modified_time(zip::DateTime::default())
                    .large_file(file.metadata()?.len() >= u32::MAX.into());
                zip.start_file(name, options)?;
                io::copy(&mut BufReader::with_capacity(1 << 20, file), &mut zip)?;
            }
            zip.finish()?.sync_all()?;
            Ok(fs::rename(&partial, path)?)
        };
        let written = write();
        fs::remove_file(&partial).ok();
        written.with_context(|| format!("cannot write the archive {}", path.display()))
    }

    /// Reads the list of entries and the manifest. The files may add up to `limit` bytes.
    pub fn open(path: &Path, limit: u64) -> Result<Self> {
        let open = || {
            let mut zip = ZipArchive::new(BufReader::new(File::open(path)?))
                .map_err(|error| anyhow!("it is truncated or is not a ZIP file ({error})"))?;
            let prefix = bundle_prefix(&mut zip)?;
            let mut read = || {
                let bytes =
                    Manifest::bytes_from(zip.by_name(&format!("{prefix}{}", Manifest::FILE))?)?;
                anyhow::Ok((Manifest::parse(&bytes)?, bytes))
            };
            let (manifest, manifest_bytes) = read().context(Manifest::FILE)?;
            manifest.check_size(limit)?;
            anyhow::Ok(Self { manifest, manifest_bytes, path: path.to_owned(), zip, prefix })
        };
        open().with_context(|| format!("cannot read the archive {}", path.display()))
    }

    /// Checks every file as [`Manifest::verify`] does, without unpacking it.
    pub fn verify(&mut self) -> Result<()> {
        for name in self.names() {
            if is_graph(&name) {
                let mut graph = Vec::new();
                self.copy(&name, &mut graph)?;
                let audit = self.manifest.audit(&name, &graph);
                audit.with_context(|| format!("{name} in {} is refused", self.path.display()))?;
            } else {
                self.copy(&name, &mut io::sink())?;
            }
        }
        Ok(())
    }

    pub fn card(&mut self) -> Result<String> {
        ensure!(self.manifest.files.contains_key(Manifest::CARD), "the bundle has no model card");
        let mut card = Vec::new();
        self.copy(Manifest::CARD, &mut card)?;
        Ok(String::from_utf8_lossy(&card).into_owned())
    }

    /// Unpacks the bundle beside `target`. The caller keeps other writers of `target` away.
    pub fn stage(&mut self, target: &Path) -> Result<Staged> {
        let staged = Staged::beside(target);
        let failed = || format!("cannot unpack into {}", staged.path().display());
        fs::remove_dir_all(staged.path()).ok();
        fs::create_dir_all(staged.path()).with_context(failed)?;
        fs::write(staged.path().join(Manifest::FILE), &self.manifest_bytes).with_context(failed)?;
        for name in self.names() {
            let mut file = File::create_new(staged.path().join(&name)).with_context(failed)?;
            self.copy(&name, &mut file)?;
            file.sync_all().with_context(failed)?;
        }
        Ok(staged)
    }

    fn names(&self) -> Vec<String> {
        self.manifest.files.keys().cloned().collect()
    }

    /// Copies one file, and stops as soon as it is longer than the manifest says.
    fn copy(&mut self, name: &str, output: &mut dyn Write) -> Result<()> {
        let (expected, shown) =
            (&self.manifest.files[name], format!("{name} in {}", self.path.display()));
        let entry = self.zip.by_name(&format!("{}{name}", self.prefix));
        let entry = entry.with_context(|| format!("cannot read {shown}"))?;
        let mut entry = entry.take(expected.bytes.saturating_add(1));
        let (mut hasher, mut buffer) = (Hasher::default(), vec![0; 1 << 20]);
        loop {
            let count = entry.read(&mut buffer);
            let count = count.with_context(|| format!("{shown} is corrupt or was altered"))?;
            if count == 0 {
                return expected.compare(&hasher.finish(), shown);
            }
            hasher.update(&buffer[..count]);
            output.write_all(&buffer[..count]).with_context(|| format!("cannot unpack {shown}"))?;
        }
    }
}

/// Finds the bundle at the top or one folder down, and refuses entries that would harm a user who
/// unpacks the archive with another program.
fn bundle_prefix(zip: &mut ZipArchive<BufReader<File>>) -> Result<String> {
    let mut prefixes = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index)?;
        let name = entry.name()?;
        let parts: Vec<_> = name.split(['/', '\\']).collect();
        let leaves = parts[0].is_empty() || parts[0].ends_with(':') || parts.contains(&"..");
        ensure!(!leaves, "its entry {name:?} lies outside its folder");
        ensure!(!entry.is_symlink(), "its entry {name:?} is a link");
        if let [prefix @ .., Manifest::FILE] = &parts[..]
            && prefix.len() <= 1
        {
            prefixes.push(name[..name.len() - Manifest::FILE.len()].to_owned());
        }
    }
    match &prefixes[..] {
        [] => bail!("it holds no bundle: it has no {}", Manifest::FILE),
        [prefix] => Ok(prefix.clone()),
        _ => bail!("it holds more than one bundle"),
    }
}
