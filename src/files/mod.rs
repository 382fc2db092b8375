//! Text files as people save them: read in any common encoding, and written back with nothing
//! changed but the edits.

mod diff;
mod encoding;
mod replace;
mod sniff;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::edit::{self, Edit};
use encoding::Encoding;
pub use replace::create;

/// The largest document, in bytes of UTF-8.
pub const MAX_BYTES: usize = 32 << 20;

/// UTF-16 takes up to twice the bytes of the text that it holds, after its byte order mark.
const MAX_FILE_BYTES: usize = 2 * MAX_BYTES + 2;

/// A decoded text file that remembers how it was saved.
#[derive(Clone, Debug)]
pub struct TextFile {
    name: String,
    path: Option<PathBuf>,
    text: String,
    encoding: Encoding,
}

impl TextFile {
    /// Reads and decodes a file. Every error names it.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if path.is_dir() {
            bail!("{name} is a folder, not a file");
        }
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { path: Some(path.to_owned()), ..Self::from_reader(&name, file)? })
    }

    /// Reads a file, or standard input for `-`.
    pub fn read_or_stdin(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            Self::from_reader("<stdin>", std::io::stdin().lock())
        } else {
            Self::read(path)
        }
    }

    /// Reads and decodes a stream, such as standard input.
    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        let mut reader = reader.take(MAX_FILE_BYTES as u64 + 1);
        reader.read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
        Self::from_bytes(name, bytes)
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
