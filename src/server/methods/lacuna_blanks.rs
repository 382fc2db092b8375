//! `lacuna/blanks`: every blank, for a plugin's highlights and jumps, with the previews in a range.

use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::RangeParams;
use crate::server::{Server, present};

pub async fn handle(server: &Server, params: RangeParams) -> Result<Option<Value>> {
    let Some(document) = server.document(&params.text_document.uri) else { return Ok(None) };
    let describe =
        |it| json!({ "range": document.blank_range(it), "text": document.blank_text(it) });
    let mut blanks: Vec<Value> = (0..document.blanks().len()).map(describe).collect();
    if let Some(range) = params.range {
        for (blank, fill) in server.previews(&document, document.lines.offsets(range)) {
            blanks[blank]["preview"] = present::brief(&fill.text).into();
        }
    }
    Ok(Some(json!({ "version": document.version, "blanks": blanks })))
}
