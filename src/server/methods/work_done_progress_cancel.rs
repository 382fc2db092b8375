//! `window/workDoneProgress/cancel`: the Cancel button of a progress bar.

use tower_lsp::lsp_types::WorkDoneProgressCancelParams;

use crate::server::Server;

pub async fn handle(server: &Server, params: WorkDoneProgressCancelParams) {
    if let Some(cancel) = server.cancels.get(&params.token) {
        cancel.cancel();
    }
}
