//! The open documents, kept in step with their projects.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use super::document::Document;
use super::project::Project;
use super::{Server, failure};

impl Server {
    /// A snapshot of a document, under today's settings and notes. `None` unless it is open.
    pub fn document(&self, uri: &Url) -> Option<Arc<Document>> {
        let document = self.documents.get(uri)?.clone();
        if document.project.is_current(self) {
            return Some(document);
        }
        let project = self.project(document.project.folder.clone());
        let document = Arc::new(document.in_project(project));
        self.documents.insert(uri.clone(), document.clone());
        self.unpublished.add(uri);
        self.refresh_previews(uri);
        Some(document)
    }

    /// For what the user asked for by name, where silence would puzzle.
    pub fn open_document(&self, uri: &Url) -> Result<Arc<Document>> {
        self.document(uri).ok_or_else(|| failure(format!("{uri} is not open for editing")))
    }

    /// Puts a new text in the place of the old one, or closes the document.
    pub fn store(&self, uri: &Url, document: Option<Document>) {
        let old = match document {
            Some(document) => self.documents.insert(uri.clone(), Arc::new(document)),
            None => self.documents.remove(uri).map(|(_, old)| old),
        };
        old.inspect(|old| old.outdate());
        self.unpublished.add(uri);
        self.notes_changed(uri);
    }

    pub fn set_unsaved(&self, uri: &Url, text: Option<String>) {
        let Ok(path) = uri.to_file_path() else { return };
        match text {
            Some(text) => _ = self.unsaved.insert(path, text.into()),
            None => _ = self.unsaved.remove(&path),
        }
        self.notes_changed(uri);
    }

    /// The text that the editor has for a file, which may not be saved.
    pub fn held(&self, path: &Path) -> Option<String> {
        let is_at = |it: &Url| it.to_file_path().is_ok_and(|it| it == path);
        let open = self.documents.iter().find(|it| is_at(it.key())).map(|it| it.lines.text());
        open.or_else(|| self.unsaved.get(path).map(|text| text.to_string()))
    }

    /// Outdates the projects that read a file as notes. Their documents catch up in the background.
    fn notes_changed(&self, uri: &Url) {
        let Ok(path) = uri.to_file_path() else { return };
        let all: Vec<_> = self.documents.iter().map(|it| it.clone()).collect();
        let text = std::cell::LazyCell::new(|| self.held(&path));
        for document in
            all.iter().filter(|it| it.project.is_outdated_by(&path, &|| (*text).clone()))
        {
            self.unpublished.add(&document.uri);
        }
    }

    pub fn project(&self, folder: Option<PathBuf>) -> Arc<Project> {
        let known: Vec<_> =
            self.documents.iter().map(|document| document.project.clone()).collect();
        let current =
            known.into_iter().find(|project| project.folder == folder && project.is_current(self));
        current.unwrap_or_else(|| Arc::new(Project::load(self, folder)))
    }

    /// Brings every document up to date after settings or files may have changed.
    pub fn reconfigure(&self) {
        let uris: Vec<Url> = self.documents.iter().map(|it| it.key().clone()).collect();
        for uri in uris {
            self.document(&uri);
        }
        self.reindex();
    }
}
