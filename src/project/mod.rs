//! What applies to a document because of where it lies: `lacuna.toml`, and the sources of facts.
//! The commands and the server both get it from here.

pub mod config;
mod prose;
mod walk;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
pub use config::{Config, Configs};
pub use prose::prose;
pub use walk::expand;

use crate::{
    blanks::{self, Format, LimitError, Rules},
    facts::{Notes, Row},
    files::TextFile,
    fill::Document,
};

/// The settings and the notes of the documents under one `lacuna.toml`.
#[derive(Clone)]
pub struct Project {
    pub config: Arc<Config>,
    notes: Arc<Notes>,
    /// Those of `config`, and the labels that the notes have a key for.
    rules: Rules,
}

impl Project {
    /// Reads the configuration's own notes and values. `given` are those that the user named.
    pub fn open(config: Arc<Config>, given: &[Given]) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let name = |path: &Path| {
            let short = config.root().and_then(|root| path.strip_prefix(root).ok());
            short.unwrap_or(path).display().to_string()
        };
        let (mut files, mut seen) = (Vec::new(), Vec::new());
        let own = config.notes.iter().map(|path| Given::read(path)).collect::<Result<Vec<_>>>()?;
        for Given { path, file } in given.iter().chain(&own) {
            if !seen.contains(&real(path)) {
                files.push((name(path), file.clone()));
                seen.push(real(path));
            }
        }
        let root = config.root().filter(|_| !config.values.is_empty());
        let values = root.map(|root| TextFile::read(&root.join(config::FILE_NAME))).transpose()?;
        let notes = Notes::read(values.as_ref().map(|file| (config::FILE_NAME, file)), &files)?;
        Ok(Self::new(config, notes))
    }

    pub fn new(config: Arc<Config>, notes: Notes) -> Self {
        Self { rules: notes.rules(config.rules()), config, notes: Arc::new(notes) }
    }

    /// The same project, with a row of a table as one more source.
    pub fn with_row(&self, row: &Row) -> Self {
        Self::new(self.config.clone(), self.notes.with_row(row))
    }

    pub fn find_blanks(
        &self,
        text: &str,
        format: Format,
    ) -> Result<Vec<blanks::Blank>, LimitError> {
        blanks::find(text, format, &self.rules)
    }

    /// A text and its blanks, with the sources to fill them from.
    pub fn document(&self, text: String, format: Format, blanks: Vec<blanks::Blank>) -> Document {
        Document::new(text, format, blanks, self.notes.clone())
    }
}

/// A notes file that the user named. It is read once, since it may be a pipe.
pub struct Given {
    path: PathBuf,
    file: TextFile,
}

impl Given {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), file: TextFile::read(path)? })
    }
}

/// Opens each project once, for commands that go through many files.
pub struct Projects {
    given: Vec<Given>,
    configs: Configs,
    opened: HashMap<Option<PathBuf>, Project>,
}

impl Projects {
    pub fn new(notes: &[PathBuf]) -> Result<Self> {
        let given = notes.iter().map(|path| Given::read(path)).collect::<Result<_>>()?;
        Ok(Self { given, configs: Configs::default(), opened: HashMap::new() })
    }

    pub fn of(&mut self, document: &Path) -> Result<&Project> {
        let config = self.configs.nearest(document)?;
        let root = config.root().map(Path::to_owned);
        if !self.opened.contains_key(&root) {
            self.opened.insert(root.clone(), Project::open(config, &self.given)?);
        }
        Ok(&self.opened[&root])
    }
}
