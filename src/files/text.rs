//! A text file, which remembers how it was saved.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{diff, encoding::Encoding, replace, sniff};
use crate::edit::{self, Edit};

/// The largest document, in bytes of UTF-8.
pub const MAX_BYTES: usize = 32 << 20;

/// UTF-16 takes up to twice the bytes of the text that it holds, after its byte order mark.
const MAX_FILE_BYTES: usize = 2 * MAX_BYTES + 2;

/// The largest office file or PDF, which may be mostly pictures.
const MAX_PACKED_BYTES: usize = 256 << 20;

/// A decoded text file that remembers how it was saved.
#[derive(Clone, Debug)]
pub struct TextFile {
    pub(super) name: String,
    pub(super) path: Option<PathBuf>,
    pub(super) text: String,
    pub(super) encoding: Encoding,
}

impl TextFile {
    /// Reads and decodes a file, or standard input for `-`. Every error names it.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = read_bytes(path)?;
        let path = (path != Path::new("-")).then(|| path.to_owned());
        Ok(Self { path, ..Self::from_bytes(&name, bytes)? })
    }

    /// Decodes bytes. `name` stands for them in errors and diffs.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        if let Some(what) = sniff::not_text(&bytes) {
            bail!("{name} is {what}");
        }
        if bytes.len() > MAX_FILE_BYTES {
            bail!("{name} is larger than the limit of {} MiB; split it", MAX_BYTES >> 20);
        }
        match Encoding::decode(bytes) {
            Ok((encoding, text)) => Ok(Self { name: name.to_owned(), path: None, text, encoding }),
            Err(problem) => bail!("{name} {problem}"),
        }
    }

    /// The path as it was given, or the name of the stream.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, without a byte order mark and with its line ends as they are.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The edited text in the file's own encoding, or an error if that cannot hold it.
    pub fn encode_with(&self, edits: &[Edit]) -> Result<Vec<u8>> {
        let edited = edit::apply(&self.text, edits);
        self.encoding.encode(&edited).with_context(|| format!("cannot write {}", self.name))
    }

    /// Replaces the file atomically, unless it has changed since it was read.
    pub fn write(&self, edits: &[Edit]) -> Result<()> {
        let Some(path) = &self.path else { bail!("cannot write {}: it is not a file", self.name) };
        let (old, new) = (self.encode_with(&[])?, self.encode_with(edits)?);
        if old == new {
            return Ok(());
        }
        replace::replace(path, &old, &new).with_context(|| format!("cannot write {}", self.name))
    }

    /// A unified diff of the edits; empty if they change nothing.
    pub fn diff(&self, edits: &[Edit]) -> String {
        diff::unified(&self.name, &self.text, edits)
    }
}

/// The name and the bytes of a file, or of standard input for `-`.
pub fn read_bytes(path: &Path) -> Result<(String, Vec<u8>)> {
    let is_piped = path == Path::new("-");
    let name = if is_piped { "<stdin>".to_owned() } else { path.display().to_string() };
    if path.is_dir() {
        bail!("{name} is a folder, not a file");
    }
    let read = |bytes: &mut Vec<u8>| {
        let mut reader: Box<dyn Read> =
            if is_piped { Box::new(std::io::stdin().lock()) } else { Box::new(File::open(path)?) };
        reader.by_ref().take(MAX_FILE_BYTES as u64 + 1).read_to_end(bytes)?;
        let is_packed = bytes.starts_with(b"PK") || bytes.starts_with(b"%PDF");
        let rest = if is_packed { MAX_PACKED_BYTES - MAX_FILE_BYTES } else { 0 };
        reader.take(rest as u64).read_to_end(bytes)
    };
    let mut bytes = Vec::new();
    read(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    if bytes.len() > MAX_PACKED_BYTES {
        bail!("{name} is larger than the limit of {} MiB", MAX_PACKED_BYTES >> 20);
    }
    Ok((name, bytes))
}
