//! Turns the paths on a command line into the documents that they stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use ignore::{DirEntry, Walk, WalkBuilder};

use crate::blanks::Format;
use crate::project::config::Configs;

/// Hidden folders that hold documents people publish, such as issue templates.
const HIDDEN_WITH_DOCUMENTS: [&str; 2] = [".github", ".gitlab"];

/// Lists each file once, in a stable order, with an error in place of whatever cannot be listed.
///
/// A folder gives its files of known formats that `.gitignore` and `lacuna.toml` do not exclude.
/// Any other path is listed as it is, so that reading it reports what is wrong with it.
pub fn expand(paths: &[PathBuf]) -> Vec<Result<PathBuf>> {
    let mut configs = Configs::default();
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            walk(path, &mut configs, &mut found);
        } else {
            found.push(Ok(path.clone()));
        }
    }
    let mut seen = HashSet::new();
    found.retain(|entry| match entry {
        Ok(path) => seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())),
        // A broken lacuna.toml would otherwise be reported for every file below it.
        Err(error) => seen.insert(format!("{error:#}").into()),
    });
    found
}

fn walk(folder: &Path, configs: &mut Configs, found: &mut Vec<Result<PathBuf>>) {
    // What this excludes stays excluded, even if it has a lacuna.toml of its own.
    let outer = configs.nearest(folder).unwrap_or_default();
    for entry in entries(folder, |_| true) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                found.push(Err(anyhow!("cannot list {error}")));
                continue;
            }
        };
        let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
        if is_document(&entry) && !outer.excludes(path) {
            match configs.nearest(path) {
                Ok(config) if config.excludes(path) => {}
                Ok(_) => found.push(Ok(path.to_owned())),
                Err(error) => found.push(Err(error)),
            }
        }
    }
}

/// What is under a folder, and neither ignored nor hidden.
pub fn entries(folder: &Path, is_wanted: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Walk {
    WalkBuilder::new(folder)
        .require_git(false)
        .hidden(false)
        .filter_entry(move |entry| {
            let name = entry.file_name().to_string_lossy();
            (!name.starts_with('.') || HIDDEN_WITH_DOCUMENTS.contains(&&*name))
                && is_wanted(entry.path())
        })
        .sort_by_file_name(Ord::cmp)
        .build()
}

/// A link is none: it can lead out of the folder that was asked for.
pub fn is_document(entry: &DirEntry) -> bool {
    let path = entry.path();
    entry.file_type().is_some_and(|kind| kind.is_file())
        && (Format::from_path(path).is_some() || crate::files::is_word(path))
}
