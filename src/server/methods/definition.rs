//! `textDocument/definition`: from a blank or a fresh fill to the lines that its value comes from.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{GotoDefinitionParams, GotoDefinitionResponse};

use super::quietly;
use crate::server::target::Target;
use crate::server::{Server, trail};

pub async fn handle(
    server: &Server,
    params: GotoDefinitionParams,
) -> Result<Option<GotoDefinitionResponse>> {
    let at = params.text_document_position_params;
    let Some(document) = server.document(&at.text_document.uri) else { return Ok(None) };
    let origin = match document.blank_at(at.position) {
        Some(blank) => {
            let fills =
                quietly(server, &Target::blank(&document, blank)).await?.unwrap_or_default();
            fills.first().map(|best| best.origin.clone())
        }
        None => {
            let (cursor, mut written) =
                (document.lines.offset(at.position), server.trail.written(&document).into_iter());
            written
                .find(|(range, _)| range.start <= cursor && cursor <= range.end)
                .map(|(_, it)| it.origin)
        }
    };
    let locations =
        origin.as_ref().and_then(|it| it.value()).map(|value| trail::locations(&document, value));
    Ok(locations.filter(|all| !all.is_empty()).map(GotoDefinitionResponse::Array))
}
