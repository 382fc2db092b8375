//! `textDocument/inlineCompletion`: ghost text. It cannot be marked, so it is never a guess.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::TextDocumentPositionParams;

use super::{completed, quietly};
use crate::fill::Suggestion;
use crate::server::{Server, present};

const INVOKED: u64 = 1;

#[derive(Deserialize)]
pub struct Params {
    #[serde(flatten)]
    at: TextDocumentPositionParams,
    #[serde(default)]
    context: Value,
}

pub async fn handle(server: &Server, params: Params) -> Result<Value> {
    let asked = params.context["triggerKind"] == INVOKED;
    let target = completed(server, &params.at);
    let Some(target) = target.filter(|it| asked || it.document.project.settings.ghost_text) else {
        return Ok(json!({ "items": [] }));
    };
    let fills = quietly(server, &target).await?.unwrap_or_default();
    let shown: Vec<&Suggestion> = if asked {
        fills.iter().filter(|fill| fill.origin.is_founded()).collect()
    } else {
        let settings = &target.document.project.settings;
        fills.iter().take(1).filter(|best| present::is_sure(best, settings)).collect()
    };
    let range = target.document.lines.range(&target.range);
    let item = |fill: &Suggestion| json!({ "insertText": fill.replacement, "filterText": target.text(), "range": range });
    Ok(json!({ "items": shown.into_iter().map(item).collect::<Vec<_>>() }))
}
