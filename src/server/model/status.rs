//! A model's state, as the editor is told it.

use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp::lsp_types as lsp;

use super::{Loaded, Model, State};
use crate::server::{Server, lock};

enum Status {}

impl lsp::notification::Notification for Status {
    type Params = Value;
    const METHOD: &'static str = "lacuna/status";
}

pub async fn enter(server: &Server, model: &Arc<Model>, state: State) {
    model.state.send_replace(state);
    if model.ready().is_some() {
        lock(&model.users).values_mut().for_each(|standby| *standby = None);
    }
    announce(server.clone(), model.clone()).await;
}

/// Tells a plugin the state of a model.
pub async fn announce(server: Server, model: Arc<Model>) {
    let ready = |loaded: &Loaded| {
        let (model, device) =
            (loaded.filler.writer.name(), loaded.filler.writer.model.device.to_string());
        json!({ "state": "ready", "model": model, "device": device })
    };
    let state = model.state.borrow().clone();
    let status = match (state, model.standby(&None)) {
        (State::Asking, _) => json!({ "state": "asking" }),
        (State::Downloading, _) => json!({ "state": "downloading" }),
        (State::Loading, _) => json!({ "state": "loading" }),
        (State::Ready(loaded), _) | (State::Unavailable(_), Some(loaded)) => ready(&loaded),
        (State::Unavailable(why), None) => json!({ "state": "unavailable", "message": why }),
    };
    if server.editor().plugin && model.is_main {
        server.client.send_notification::<Status>(status).await;
    }
}
