//! What applies to a document because of where it lies: `lacuna.toml`, and the sources of facts.
//! The commands and the server both get it from here.

pub mod config;
mod notes;
mod prose;
pub mod siblings;
mod walk;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
pub use config::{Config, Configs};
pub use notes::Sources;
pub use prose::prose;
use siblings::{OnDisk, Siblings};
pub use walk::expand;

use crate::{
    blanks::{self, Format, LimitError, Rules},
    facts::{Notes, Row},
    files::{DocumentFile, NotesFile, TextFile},
    fill::Document,
};

/// The settings and the notes of the documents under one `lacuna.toml`.
#[derive(Clone)]
pub struct Project {
    pub config: Arc<Config>,
    notes: Arc<Notes>,
    /// Those of `config`, and the labels that the notes have a key for.
    rules: Rules,
    /// The notes files, each after the name that its values cite.
    pub files: Arc<[(String, PathBuf)]>,
    /// Why each file that was skipped in a folder of notes could not be read.
    pub skipped: Arc<[String]>,
}

impl Project {
    /// Reads the notes that the user named, then the configuration's own notes and values.
    pub fn open(config: Arc<Config>, mut sources: Sources) -> Result<Self> {
        let found = sources.collect(&config)?;
        let root = config.root().filter(|_| !config.values.is_empty());
        let path = root.map(|root| root.join(config::FILE_NAME));
        let values = path.as_deref().map(TextFile::read).transpose()?;
        let notes =
            Notes::read(values.as_ref().map(|file| (config::FILE_NAME, file)), &found.files)?;
        let names = found.files.into_iter().map(|(name, _)| name).chain([config::FILE_NAME.into()]);
        let files = names.zip(found.paths.into_iter().chain(path)).collect();
        Ok(Self { files, skipped: found.skipped.into(), ..Self::new(config, notes) })
    }

    pub fn new(config: Arc<Config>, notes: Notes) -> Self {
        let (files, skipped) = Default::default();
        Self { rules: notes.rules(config.rules()), config, notes: Arc::new(notes), files, skipped }
    }

    /// The same project, where every doubtful blank counts if `is_template`.
    pub fn of_templates(mut self, is_template: bool) -> Self {
        self.rules.is_template = is_template;
        self
    }

    /// The same project, with a row of a table as one more source.
    pub fn with_row(&self, row: &Row) -> Self {
        Self::new(self.config.clone(), self.notes.with_row(row))
            .of_templates(self.rules.is_template)
    }

    pub fn find_blanks(
        &self,
        text: &str,
        format: Format,
    ) -> Result<Vec<blanks::Blank>, LimitError> {
        blanks::find(text, format, &self.rules)
    }

    /// A file with its blanks.
    pub fn analyse(&self, file: &DocumentFile, format: Format) -> Result<Document> {
        let blanks = find_in(file, format, &self.rules)?;
        Ok(self.document(file.text().to_owned(), format, blanks))
    }

    /// A text and its blanks, with the sources to fill them from.
    pub fn document(&self, text: String, format: Format, blanks: Vec<blanks::Blank>) -> Document {
        Document::new(text, format, blanks, self.notes.clone())
    }
}

/// A Word document's format is its own. For any other file it is `chosen`, or goes by its name.
pub fn format_of(file: &DocumentFile, path: &Path, chosen: Option<Format>) -> Format {
    file.word()
        .map(|_| Format::Word)
        .or(chosen)
        .or_else(|| Format::from_path(path))
        .unwrap_or(Format::Text)
}

/// The blanks of a file. An error names it.
pub fn find_in(file: &DocumentFile, format: Format, rules: &Rules) -> Result<Vec<blanks::Blank>> {
    blanks::find_among(file.text(), format, rules, file.fields())
        .with_context(|| file.name().to_owned())
}

/// Opens each project once, for commands that go through many files.
pub struct Projects {
    given: Vec<PathBuf>,
    /// The documents being filled, which are no notes even if they lie among them.
    documents: Vec<PathBuf>,
    /// A file is read once, since it may be a pipe.
    read: HashMap<PathBuf, NotesFile>,
    configs: Configs,
    opened: HashMap<Option<PathBuf>, Project>,
    on_disk: HashMap<PathBuf, Arc<OnDisk>>,
}

impl Projects {
    pub fn new(notes: &[PathBuf], documents: &[PathBuf]) -> Result<Self> {
        let files = notes.iter().filter(|path| !path.is_dir());
        let read =
            files.map(|path| Ok((path.clone(), NotesFile::read(path)?))).collect::<Result<_>>()?;
        let (configs, opened, on_disk) = Default::default();
        Ok(Self {
            given: notes.to_vec(),
            documents: documents.to_vec(),
            read,
            configs,
            opened,
            on_disk,
        })
    }

    /// The documents around one, if it lies in a project. They are read once, on first use.
    pub fn siblings(&mut self, document: &Path, project: &Project) -> Option<Siblings> {
        let path = config::absolute(document);
        let folder = path.parent().filter(|_| path.is_file())?;
        let root = siblings::root_of(folder)?;
        let all = self.on_disk.entry(root.to_owned());
        let all =
            all.or_insert_with(|| Arc::new(OnDisk::new(root, folder, project.config.clone())));
        let notes = project.files.iter().map(|(_, it)| config::absolute(it));
        let except = notes.chain([path.clone()]).map(|it| siblings::name_in(root, &it)).collect();
        Some(Siblings { all: all.clone(), except })
    }

    /// `warn` is told of each file that is skipped.
    pub fn of(&mut self, document: &Path, warn: impl Fn(&String)) -> Result<&Project> {
        let config = self.configs.nearest(document)?;
        let root = config.root().map(Path::to_owned);
        if !self.opened.contains_key(&root) {
            let read = &mut |path: &Path| {
                self.read.get(path).cloned().map_or_else(|| NotesFile::read(path), Ok)
            };
            let sources =
                Sources { given: &self.given, documents: &self.documents, base: None, read };
            let project = Project::open(config, sources)?;
            project.skipped.iter().for_each(warn);
            self.opened.insert(root.clone(), project);
        }
        Ok(&self.opened[&root])
    }
}
