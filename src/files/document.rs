//! A file with blanks to fill: text, or a Word document.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{
    TextFile, diff, read_bytes, replace, sniff,
    word::{Field, Place, Saving, Word},
};
use crate::edit::{self, Edit, Stretch};

pub enum DocumentFile {
    Text(TextFile),
    Word { name: String, path: Option<PathBuf>, word: Box<Word> },
}

/// Whether a path is that of a Word document, and not of the lock that Word keeps beside one.
pub fn is_word(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    (name.ends_with(".docx") || name.ends_with(".dotx")) && !name.starts_with("~$")
}

impl DocumentFile {
    /// Reads a file, or standard input for `-`. Every error names it.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = read_bytes(path)?;
        Self::from_bytes(name, (path != Path::new("-")).then(|| path.to_owned()), bytes)
    }

    pub(super) fn from_bytes(name: String, path: Option<PathBuf>, bytes: Vec<u8>) -> Result<Self> {
        let is_named = path.as_deref().is_some_and(is_word);
        if !sniff::is_word(&bytes)
            && (!is_named || !bytes.starts_with(b"PK") && sniff::not_text(&bytes).is_some())
        {
            return Ok(Self::Text(TextFile { path, ..TextFile::from_bytes(&name, bytes)? }));
        }
        let word = Word::open(bytes.into())
            .with_context(|| format!("cannot read {name} as a Word document"))?;
        Ok(Self::Word { name, path, word: Box::new(word) })
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Text(file) => file.name(),
            Self::Word { name, .. } => name,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Text(file) => file.text(),
            Self::Word { word, .. } => &word.text,
        }
    }

    pub fn word(&self) -> Option<&Word> {
        if let Self::Word { word, .. } = self { Some(word) } else { None }
    }

    /// The blanks that the file itself marks.
    pub fn fields(&self) -> &[Field] {
        self.word().map_or(&[], |word| &word.fields)
    }

    /// Where a byte of the text is, if lines do not tell.
    pub fn place(&self, at: usize) -> Option<Place> {
        self.word()?.place(at)
    }

    /// The edits that make the text into the stretches.
    pub fn edits(&self, stretches: &[Stretch]) -> Vec<Edit> {
        edit::flatten(self.text(), &(0..self.text().len()), stretches)
    }

    /// The changed file.
    pub fn encode_with(&self, stretches: &[Stretch], saving: Saving) -> Result<Vec<u8>> {
        match self {
            Self::Text(file) => file.encode_with(&self.edits(stretches)),
            Self::Word { name, word, .. } => {
                word.encode_with(stretches, saving).with_context(|| format!("cannot fill {name}"))
            }
        }
    }

    /// Replaces the file atomically, unless it has changed since it was read.
    pub fn write(&self, stretches: &[Stretch], saving: Saving) -> Result<()> {
        match self {
            Self::Text(file) => file.write(&self.edits(stretches)),
            Self::Word { name, path: None, .. } => bail!("cannot write {name}: it is not a file"),
            Self::Word { name, path: Some(path), word } => {
                match self.encode_with(stretches, saving)? {
                    same if same == word.bytes() => Ok(()),
                    new => replace::replace(path, word.bytes(), &new)
                        .with_context(|| format!("cannot write {name}")),
                }
            }
        }
    }

    /// A unified diff of the text.
    pub fn diff(&self, stretches: &[Stretch]) -> String {
        diff::unified(self.name(), self.text(), &self.edits(stretches))
    }
}
