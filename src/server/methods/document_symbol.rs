//! `textDocument/documentSymbol`: the blanks, for the outline and for jumping.

use tower_lsp::lsp_types::*;

use crate::server::{Server, present};

#[expect(deprecated, reason = "the structs cannot be built without the field `deprecated`")]
pub fn handle(server: &Server, params: &DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    let document = server.document(&params.text_document.uri)?;
    let blanks = (0..document.blanks().len())
        .map(|it| (present::name(&document, it), document.blank_range(it)));
    let kind = SymbolKind::FIELD;
    Some(if server.editor().nested_symbols {
        let symbol = |(name, range)| DocumentSymbol {
            name,
            detail: None,
            kind,
            tags: None,
            deprecated: None,
            range,
            selection_range: range,
            children: None,
        };
        DocumentSymbolResponse::Nested(blanks.map(symbol).collect())
    } else {
        let symbol = |(name, range)| SymbolInformation {
            name,
            kind,
            tags: None,
            deprecated: None,
            location: Location::new(document.uri.clone(), range),
            container_name: None,
        };
        DocumentSymbolResponse::Flat(blanks.map(symbol).collect())
    })
}
