//! `textDocument/didClose`: stops the document's work and clears its diagnostics.

use tower_lsp::lsp_types::DidCloseTextDocumentParams;

use crate::server::Server;

pub fn handle(server: &Server, params: &DidCloseTextDocumentParams) {
    let uri = &params.text_document.uri;
    if server.documents.contains_key(uri) {
        server.prefetch.forget(uri);
        server.trail.forget(uri);
        server.store(uri, None);
        server.reindex();
    }
}
