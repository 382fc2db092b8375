//! `textDocument/didChange`. Changes apply as they arrive: versions may skip, and are only labels.

use tower_lsp::lsp_types::DidChangeTextDocumentParams;

use crate::server::Server;

/// More words than this at once are new prose, which the wording of other passages may follow.
const PASTED: usize = 8;

pub fn handle(server: &Server, params: &DidChangeTextDocumentParams) {
    let uri = &params.text_document.uri;
    let Some(old) = server.documents.get(uri).map(|old| old.clone()) else { return };
    let new = old.changed(params.text_document.version, &params.content_changes);
    if let Some(offset) = new.edited {
        server.prefetch.edited(uri, offset);
    }
    let is_pasted = params
        .content_changes
        .iter()
        .any(|it| it.range.is_some() && it.text.split(' ').nth(PASTED).is_some());
    server.indexes.note_change(Some(uri).filter(|_| !is_pasted));
    server.store(uri, Some(new));
}
