//! `lacuna/fill`: fills a range or the document, and returns the edits and what is still needed.

use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::{CheckedEdit, RangeParams};
use crate::edit;
use crate::server::lines::Lines;
use crate::server::{Server, filling, present};

pub async fn handle(server: &Server, params: RangeParams) -> Result<Value> {
    let document = server.open_document(&params.text_document.uri)?;
    let outcome = filling::fill(server, &document, params.range).await?;
    let edits = filling::hand_over(server, &document, &outcome);
    // The plugin lists what is left after it has made the edits.
    let filled = Lines::new(&edit::apply(document.text(), &edits), server.editor().encoding);
    let left = outcome.left.iter().map(|left| {
        let range = &document.blanks()[left.blank].range;
        let earlier =
            edits.iter().filter(|edit| edit.range.end <= range.start && edit.range != *range);
        let start = earlier.fold(range.start, |at, edit| at + edit.text.len() - edit.range.len());
        json!({
            "range": filled.range(&(start..start + range.len())),
            "text": present::name(&document, left.blank),
            "reason": filling::reason(&document, left),
        })
    });
    Ok(json!({
        "version": document.version,
        "edits": edits.iter().map(|edit| CheckedEdit::new(&document, edit)).collect::<Vec<_>>(),
        "left": left.collect::<Vec<_>>(),
        "summary": filling::summary(&document, &outcome),
    }))
}
