//! `textDocument/documentHighlight`: the blanks that share a value.

use tower_lsp::lsp_types::{DocumentHighlight, DocumentHighlightParams};

use super::blank_at;
use crate::server::Server;

pub fn handle(server: &Server, params: &DocumentHighlightParams) -> Option<Vec<DocumentHighlight>> {
    let (document, blank) = blank_at(server, &params.text_document_position_params)?;
    let linked = document.analysis().linked(blank).iter().copied();
    Some(
        linked
            .map(|it| DocumentHighlight { range: document.blank_range(it), kind: None })
            .collect(),
    )
}
