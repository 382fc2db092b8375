//! Gathers the notes files of a project, from folders too.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use ignore::WalkBuilder;

use super::{Config, config};
use crate::{
    blanks::Format,
    files::{MAX_BYTES, NotesFile, notes::ENDINGS},
};

/// The most files in a folder of notes.
const MAX_FILES: usize = 1000;

pub struct Sources<'a> {
    /// The files and folders that the user named.
    pub given: &'a [PathBuf],
    /// The files that a folder's notes do not include.
    pub documents: &'a [PathBuf],
    /// Under this folder, as under that of `lacuna.toml`, a file is cited by its path from there.
    pub base: Option<&'a Path>,
    pub read: &'a mut dyn FnMut(&Path) -> Result<NotesFile>,
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<(String, NotesFile)>,
    pub paths: Vec<PathBuf>,
    pub skipped: Vec<String>,
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Sources<'_> {
    pub(super) fn collect(&mut self, config: &Config) -> Result<Found> {
        let (mut found, mut seen) = (Found::default(), HashSet::new());
        let documents = HashSet::<PathBuf>::from_iter(self.documents.iter().map(|it| real(it)));
        for named in self.given.iter().chain(&config.notes) {
            let (is_folder, mut bytes) = (named.is_dir(), 0);
            let paths = if is_folder { folder(named, &documents)? } else { vec![named.clone()] };
            for path in paths.into_iter().filter(|path| seen.insert(real(path))) {
                let short = config
                    .root()
                    .into_iter()
                    .chain(self.base)
                    .find_map(|it| path.strip_prefix(it).ok());
                let name = short.unwrap_or(&path).display().to_string();
                match (self.read)(&path) {
                    Ok(file) => {
                        bytes += file.text.len();
                        found.files.push((name, file));
                        found.paths.push(path);
                    }
                    Err(error) if is_folder => found.skipped.push(format!("skipped: {error:#}")),
                    Err(error) => return Err(error),
                }
                let limit = MAX_BYTES >> 20;
                ensure!(
                    !is_folder || bytes <= MAX_BYTES,
                    "{} has more than the limit of {limit} MiB of notes",
                    named.display()
                );
            }
        }
        Ok(found)
    }
}

/// In the order of their names. Hidden and ignored files are left out, and no link is followed.
fn folder(folder: &Path, documents: &HashSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let is_notes = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_known = Format::from_path(path).is_some()
            || name.rsplit('.').next().is_some_and(|it| ENDINGS.contains(&it));
        is_known
            && name != config::FILE_NAME
            && !name.starts_with("~$")
            && !documents.contains(&real(path))
    };
    let entries = WalkBuilder::new(folder)
        .require_git(false)
        .parents(false)
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let paths =
        Vec::from_iter(files.map(ignore::DirEntry::into_path).filter(is_notes).take(MAX_FILES + 1));
    let name = folder.display();
    ensure!(
        paths.len() <= MAX_FILES,
        "{name} has more than the limit of {MAX_FILES} files of notes"
    );
    ensure!(!paths.is_empty(), "{name} has no file that can be read as notes");
    Ok(paths)
}
