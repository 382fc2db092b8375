//! The open documents, kept in step with their projects.

use std::path::PathBuf;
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
    }

    pub fn project(&self, folder: Option<PathBuf>) -> Arc<Project> {
        let mut known = self.documents.iter().map(|document| document.project.clone());
        let current = known.find(|project| project.folder == folder && project.is_current(self));
        current.unwrap_or_else(|| Arc::new(Project::load(self, folder)))
    }

    /// Brings every document up to date after settings or files may have changed.
    pub fn reconfigure(&self) {
        let uris: Vec<Url> = self.documents.iter().map(|it| it.key().clone()).collect();
        for uri in uris {
            self.document(&uri);
        }
    }
}
