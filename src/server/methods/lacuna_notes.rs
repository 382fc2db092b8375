//! `lacuna/notes`: the unsaved text of a notes file that is not a document, such as YAML.

use serde::Deserialize;
use tower_lsp::lsp_types::Url;

use crate::server::Server;

#[derive(Deserialize)]
pub struct Params {
    uri: Url,
    /// `None` once it is saved or closed.
    text: Option<String>,
}

pub async fn handle(server: &Server, params: Params) {
    server.set_unsaved(&params.uri, params.text);
}
