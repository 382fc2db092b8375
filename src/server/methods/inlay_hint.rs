//! `textDocument/inlayHint`: previews the best fill after each blank.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{InlayHint, InlayHintParams};

use crate::server::model::{Patience, Urgency};
use crate::server::target::Target;
use crate::server::{Server, prefetch, present};

pub async fn handle(server: &Server, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    let Some(document) = server.document(&params.text_document.uri) else { return Ok(None) };
    let range = document.lines.offsets(params.range);
    // An editor that cannot be told to ask again has to wait for the fills.
    if !server.editor().refreshes_hints {
        let computed = async {
            for blank in prefetch::on_screen(server, &document, &range) {
                let target = Target::blank(&document, blank);
                if target.preview_is_due(server) {
                    _ = target.fills(server, Patience::Brief, Urgency::Ahead).await;
                }
            }
            Ok(())
        };
        document.while_current(computed).await?;
    }
    let hints = server.previews(&document, range).into_iter().map(|(blank, fill)| {
        let target = Target::blank(&document, blank);
        InlayHint {
            position: document.blank_range(blank).end,
            label: present::brief(&fill.text).into(),
            kind: None,
            // A preview whose source may just have changed is shown, but cannot be accepted.
            text_edits: target
                .cached(server)
                .map(|_| vec![document.text_edit(&target.edit(&fill))]),
            tooltip: Some(present::detail(&fill).into()),
            padding_left: Some(true),
            padding_right: None,
            data: None,
        }
    });
    Ok(Some(hints.collect()))
}
