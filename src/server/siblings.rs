//! Keeps the prose of each project indexed: its open documents as the editor has them, and the rest
//! as they are on disk.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tower_lsp::lsp_types::Url;

use super::document::Document;
use super::{Server, lock};
use crate::fill::{self, Options};
use crate::project::Config;
use crate::project::siblings::{Listing, name_in, root_of};
use crate::wording::{Shelf, Shelved};

/// Not every editor watches files, so a listing this old is checked when it is next used.
const TRUSTED_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Indexes {
    all: Mutex<HashMap<PathBuf, Arc<Index>>>,
    /// How often prose has changed: by typing in a document, or in any other way.
    changes: Mutex<HashMap<Option<Url>, u64>>,
}

#[derive(Default)]
struct Index {
    /// Held while the project is read.
    listing: Mutex<Listing>,
    shelf: Mutex<Option<(Arc<Shelf>, Instant)>>,
}

impl Indexes {
    pub fn note_change(&self, typed_in: Option<&Url>) {
        *lock(&self.changes).entry(typed_in.cloned()).or_default() += 1;
    }

    /// Differs after any change but typing in the document itself, which must not keep the model busy.
    pub fn version(&self, uri: &Url) -> u64 {
        let changes = lock(&self.changes);
        changes.iter().filter(|(own, _)| own.as_ref() != Some(uri)).map(|(_, count)| count).sum()
    }
}

/// A document's place in its project.
#[derive(Clone)]
struct Siblings {
    server: Server,
    path: PathBuf,
    root: PathBuf,
    config: Arc<Config>,
    notes: Vec<PathBuf>,
}

impl Server {
    /// How to fill in a document, unless a request says more.
    pub fn options(&self, document: &Document) -> Options {
        let siblings = self.siblings(document).map(|it| Arc::new(it) as _);
        Options { siblings, ..document.project.options() }
    }

    /// Reads in the background whatever has changed in the projects of the documents with blanks.
    pub fn reindex(&self) {
        let (server, open) = (self.clone(), self.open_documents());
        tokio::task::spawn_blocking(move || {
            let with_blanks = open.iter().filter(|it| !it.blanks().is_empty());
            let all = with_blanks.filter_map(|it| server.siblings(it));
            let by_root: HashMap<_, _> = all.map(|it| (it.root.clone(), it)).collect();
            lock(&server.indexes.all).retain(|root, _| by_root.contains_key(root));
            by_root.values().for_each(|it| drop(it.refresh()));
        });
    }

    fn open_documents(&self) -> Vec<Arc<Document>> {
        self.documents.iter().map(|it| it.clone()).collect()
    }

    fn siblings(&self, document: &Document) -> Option<Siblings> {
        let (path, project) = (document.uri.to_file_path().ok()?, &document.project);
        let is_wanted = project.options().context == fill::Context::Project;
        let root = root_of(path.parent().filter(|_| is_wanted)?)?.to_owned();
        let notes = project.sources.files.iter().map(|(_, path)| path.clone()).collect();
        Some(Siblings { server: self.clone(), path, root, config: project.config.clone(), notes })
    }
}

impl Siblings {
    fn index(&self) -> Arc<Index> {
        lock(&self.server.indexes.all).entry(self.root.clone()).or_default().clone()
    }

    /// In a stable order.
    fn open(&self) -> Vec<(PathBuf, Arc<Document>)> {
        let open = self.server.open_documents().into_iter();
        let mut open =
            Vec::from_iter(open.filter_map(|it| Some((it.uri.to_file_path().ok()?, it))));
        open.sort_by(|a, b| a.0.cmp(&b.0));
        open
    }

    fn refresh(&self) -> Arc<Shelf> {
        let (index, open) = (self.index(), self.open());
        let mut known = lock(&index.listing);
        let mut listing =
            Listing::new(&self.root, self.path.parent().unwrap_or(&self.root), &self.config);
        // Saving an open document changes nothing that is used, until it is closed.
        for file in listing.0.iter_mut().filter(|it| open.iter().any(|(path, _)| *path == it.0)) {
            if let Some(old) = known.0.iter().find(|old| old.0 == file.0) {
                file.clone_from(old);
            }
        }
        let old = lock(&index.shelf).clone().map(|(shelf, _)| shelf);
        let is_outdated = old.is_some() && listing != *known;
        let shelf = old.filter(|_| !is_outdated);
        let shelf = shelf.unwrap_or_else(|| Arc::new(listing.read(&self.root, &self.config)));
        (*known, *lock(&index.shelf)) = (listing, Some((shelf.clone(), Instant::now())));
        if is_outdated {
            self.server.indexes.note_change(None);
        }
        shelf
    }
}

impl fill::Siblings for Siblings {
    fn shelves(&self) -> Vec<Shelved> {
        let known = lock(&self.index().shelf).as_mut().map(|(shelf, checked)| {
            if checked.elapsed() > TRUSTED_FOR {
                *checked = Instant::now();
                let siblings = self.clone();
                std::thread::spawn(move || siblings.refresh());
            }
            shelf.clone()
        });
        let (on_disk, open) = (known.unwrap_or_else(|| self.refresh()), self.open());
        let name = |path: &Path| name_in(&self.root, path);
        let hidden =
            Vec::from_iter(open.iter().map(|it| &it.0).chain(&self.notes).map(|it| name(it)));
        let is_listed = |path: &PathBuf| {
            on_disk.has(&name(path)) || path.starts_with(&self.root) && !path.exists()
        };
        let others = open.iter().filter(|(path, _)| {
            *path != self.path && !self.notes.contains(path) && is_listed(path)
        });
        let others =
            others.map(|(path, it)| Shelved::new(it.analysis().shelf().clone(), Some(&name(path))));
        let rest =
            Shelved::new(on_disk.clone(), None).without(|name| hidden.iter().any(|it| it == name));
        others.chain([rest]).collect()
    }
}

impl fmt::Debug for Siblings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.root.fmt(formatter)
    }
}
