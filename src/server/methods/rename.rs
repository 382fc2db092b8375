//! `textDocument/rename`: a value typed once goes to every blank that shares it.

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{RenameParams, WorkspaceEdit};

use super::blank_at;
use crate::edit::Edit;
use crate::server::Server;

pub fn handle(server: &Server, params: &RenameParams) -> Result<Option<WorkspaceEdit>> {
    let Some((document, blank)) = blank_at(server, &params.text_document_position) else {
        return Ok(None);
    };
    if params.new_name.trim().is_empty() {
        return Err(Error::invalid_params("the value is empty; type what should fill the blank"));
    }
    let analysis = document.analysis();
    let edits = analysis.linked(blank).iter().map(|&it| analysis.put(it, &params.new_name));
    let edits: Vec<Edit> = edits.collect::<Option<_>>().ok_or_else(|| {
        Error::invalid_params(
            "the value would break the table, title, front matter or code around one of the \
             blanks; type it there yourself",
        )
    })?;
    Ok(Some(document.workspace_edit(&edits, server.editor().versioned_edits)))
}
