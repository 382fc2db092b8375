//! `textDocument/prepareRename`: only a blank can be given a value.

use tower_lsp::lsp_types::{PrepareRenameResponse, TextDocumentPositionParams};

use super::blank_at;
use crate::server::Server;

pub fn handle(
    server: &Server,
    params: &TextDocumentPositionParams,
) -> Option<PrepareRenameResponse> {
    let (document, blank) = blank_at(server, params)?;
    Some(PrepareRenameResponse::Range(document.blank_range(blank)))
}
