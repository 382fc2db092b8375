//! `textDocument/rename`: a value typed once goes to every blank that shares it.

use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{RenameParams, WorkspaceEdit};

use super::blank_at;
use crate::blanks;
use crate::edit::Edit;
use crate::server::Server;

pub fn handle(server: &Server, params: &RenameParams) -> Result<Option<WorkspaceEdit>> {
    let Some((document, blank)) = blank_at(server, &params.text_document_position) else {
        return Ok(None);
    };
    if params.new_name.trim().is_empty() {
        return Err(Error::invalid_params("the value is empty; type what should fill the blank"));
    }
    let tied = document.analysis().tied(blank).into_iter().map(|it| &document.blanks()[it]);
    let fits = |blank| blanks::fits(document.text(), document.format, blank, &params.new_name);
    if !tied.clone().all(fits) {
        return Err(Error::invalid_params(
            "the value would break the table, title, front matter or code around one of the \
             blanks; type it there yourself",
        ));
    }
    let edits: Vec<Edit> = tied
        .map(|blank| Edit {
            range: blank.range.clone(),
            text: blanks::escape(document.text(), document.format, blank, &params.new_name),
        })
        .collect();
    Ok(Some(document.workspace_edit(&edits, server.editor().versioned_edits)))
}
