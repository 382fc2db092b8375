//! `lacuna/fills`: the ranked fills of one blank or selection, for a plugin's picker.

use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::{CheckedEdit, RangeParams};
use crate::fill::Suggestion;
use crate::server::model::Patience;
use crate::server::target::Target;
use crate::server::{Server, present};

pub async fn handle(server: &Server, params: RangeParams) -> Result<Option<Value>> {
    let document = server.open_document(&params.text_document.uri)?;
    let range = document.lines.offsets(params.range.unwrap_or_default());
    let Some(target) = Target::selected(&document, &range) else { return Ok(None) };
    let fills = target.ask(server, Patience::Full).await?;
    Ok(Some(json!({
        "version": document.version,
        "range": document.lines.range(&target.range),
        "text": present::brief(target.text()),
        "fills": fills.iter().map(|fill| describe(&target, fill)).collect::<Vec<_>>(),
    })))
}

fn describe(target: &Target, fill: &Suggestion) -> Value {
    let edits = [target.edit(fill)].into_iter().chain(target.linked_edits(fill));
    json!({
        "text": present::one_line(&fill.text),
        "confidence": fill.confidence,
        "detail": present::detail(fill),
        "origin": fill.origin.name(),
        "sure": present::is_sure(fill, &target.document.project.settings),
        "edits": edits.map(|edit| CheckedEdit::new(&target.document, &edit)).collect::<Vec<_>>(),
    })
}
