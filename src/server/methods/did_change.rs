//! `textDocument/didChange`. Changes apply as they arrive: versions may skip, and are only labels.

use tower_lsp::lsp_types::DidChangeTextDocumentParams;

use crate::server::Server;

pub fn handle(server: &Server, params: &DidChangeTextDocumentParams) {
    let uri = &params.text_document.uri;
    let Some(old) = server.documents.get(uri).map(|old| old.clone()) else { return };
    let new = old.changed(params.text_document.version, &params.content_changes);
    if let Some(offset) = new.edited {
        server.prefetch.edited(uri, offset);
    }
    server.store(uri, Some(new));
}
