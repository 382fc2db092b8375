//! The prose of a project's documents, whose wording the writer follows.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::SystemTime,
};

use super::{Config, find_in, format_of, walk};
use crate::{
    blanks,
    files::DocumentFile,
    fill,
    wording::{Shelf, Shelved},
};

/// No more is read or listed, the nearest folders first, so that time and memory have a bound.
const MOST_BYTES: u64 = 10_000_000;
const MOST_ENTRIES: usize = 20_000;
/// A larger file is a log or an export, and would crowd out the rest.
const LARGEST_FILE: u64 = 2_000_000;

/// The folder of the nearest `lacuna.toml` or Git repository.
pub fn root_of(folder: &Path) -> Option<&Path> {
    let is_root =
        |it: &&Path| it.join(super::config::FILE_NAME).is_file() || it.join(".git").exists();
    folder.ancestors().find(is_root)
}

/// How a document is cited.
pub fn name_in(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

/// The documents to read, each with its size and the time of its last change.
#[derive(Debug, Default, PartialEq)]
pub struct Listing(pub Vec<(PathBuf, u64, Option<SystemTime>)>);

impl Listing {
    /// `folder` lies in `root`. Notes are left out: what they say goes in as a fact or not at all.
    pub fn new(root: &Path, folder: &Path, config: &Config) -> Self {
        let (mut all, mut bytes, mut entries) = (Vec::new(), 0, 0);
        let folders = Vec::from_iter(folder.ancestors().take_while(|it| it.starts_with(root)));
        for (index, &folder) in folders.iter().enumerate() {
            let (done, own) =
                (index.checked_sub(1).map(|it| folders[it].to_owned()), config.clone());
            let is_wanted = move |path: &Path| {
                done.as_deref() != Some(path)
                    && !own.excludes(path)
                    && !own.notes.iter().any(|it| it == path)
            };
            for entry in walk::entries(folder, is_wanted).flatten() {
                entries += 1;
                if entries > MOST_ENTRIES || bytes >= MOST_BYTES {
                    return Self(all);
                }
                let metadata = walk::is_document(&entry).then(|| entry.metadata().ok()).flatten();
                if let Some(metadata) = metadata.filter(|it| it.len() <= LARGEST_FILE) {
                    bytes += metadata.len();
                    all.push((entry.into_path(), metadata.len(), metadata.modified().ok()));
                }
            }
        }
        all.sort();
        Self(all)
    }

    /// A file that cannot be read is passed over. Whoever fills it is told why.
    pub fn read(&self, root: &Path, config: &Config) -> Shelf {
        let (mut shelf, mut bytes) = (Shelf::default(), 0);
        for (path, ..) in &self.0 {
            let Ok(file) = DocumentFile::read(path) else { continue };
            // A Word document's text may be far longer than its file.
            bytes += file.text().len() as u64;
            if bytes > MOST_BYTES + LARGEST_FILE {
                break;
            }
            let format = format_of(&file, path, None);
            let Ok(found) = find_in(&file, format, config.rules()) else { continue };
            let passages = blanks::passages(file.text(), format, &found);
            shelf.add_document(Some(&name_in(root, path)), file.text(), &passages);
        }
        shelf
    }
}

/// A project's documents as they were when a command first wanted them.
pub struct OnDisk {
    pub root: PathBuf,
    folder: PathBuf,
    config: Arc<Config>,
    shelf: OnceLock<Arc<Shelf>>,
}

impl OnDisk {
    pub fn new(root: &Path, folder: &Path, config: Arc<Config>) -> Self {
        Self { root: root.to_owned(), folder: folder.to_owned(), config, shelf: OnceLock::new() }
    }
}

/// Those documents, but for the one being filled and its notes.
pub struct Siblings {
    pub all: Arc<OnDisk>,
    pub except: Vec<String>,
}

impl fill::Siblings for Siblings {
    fn shelves(&self) -> Vec<Shelved> {
        let OnDisk { root, folder, config, shelf } = &*self.all;
        let shelf =
            shelf.get_or_init(|| Arc::new(Listing::new(root, folder, config).read(root, config)));
        vec![
            Shelved::new(shelf.clone(), None)
                .without(|name| self.except.iter().any(|it| it == name)),
        ]
    }
}

impl fmt::Debug for Siblings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.all.root.fmt(formatter)
    }
}
