//! `textDocument/completion`: the ranked fills of the blank at the cursor, and nothing elsewhere.

use serde_json::json;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::{completed, quietly};
use crate::server::{Server, present};

pub async fn handle(
    server: &Server,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let Some(target) = completed(server, &params.text_document_position) else { return Ok(None) };
    let document = &target.document;
    let cursor = document.lines.offset(params.text_document_position.position);
    // Typing `___` opens the list unasked, and the next Enter must not write a guess.
    let unasked = params
        .context
        .is_some_and(|it| it.trigger_kind == CompletionTriggerKind::TRIGGER_CHARACTER);
    let fills = quietly(server, &target).await?.unwrap_or_default();
    let offered = fills.iter().filter(|fill| !unasked || fill.origin.is_founded());
    let items = offered.enumerate().map(|(rank, fill)| CompletionItem {
        label: present::one_line(&fill.text),
        label_details: server.editor().label_details.then(|| CompletionItemLabelDetails {
            detail: None,
            description: Some(present::detail(fill)),
        }),
        detail: Some(present::detail(fill)),
        kind: Some(CompletionItemKind::TEXT),
        preselect: Some(rank == 0),
        sort_text: Some(format!("{rank:04}")),
        // Editors drop an item that does not match the text it replaces, and no fill matches `___`.
        filter_text: Some(target.text().into()),
        insert_text_format: Some(InsertTextFormat::PLAIN_TEXT),
        text_edit: Some(document.text_edit(&target.edit(fill)).into()),
        // Neovim replaces only what is before the cursor, and its plugin removes this.
        data: Some(json!({ "lacunaRest": document.text()[cursor..target.range.end] })),
        ..Default::default()
    });
    // Another letter changes the fills themselves, so the editor must ask again, not filter.
    Ok(Some(CompletionList { is_incomplete: true, items: items.collect() }.into()))
}
