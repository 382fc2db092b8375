//! Loads a model, asks before any download, and keeps the editor informed.

use std::sync::Arc;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use tower_lsp::lsp_types::{self as lsp, MessageType};

use super::scheduler::{Scheduler, blocking};
use super::{Loaded, Model, State};
use crate::cancel::{Cancel, Cancelled};
use crate::fill::Filler;
use crate::runtime;
use crate::server::progress::Bar;
use crate::server::settings::Download;
use crate::server::{Server, lock};

const DOWNLOAD: &str = "Download";
const HOW_TO_GET_IT: &str = "run `lacuna model pull`, or choose “Load the model” on a blank";

enum Status {}

impl lsp::notification::Notification for Status {
    type Params = Value;
    const METHOD: &'static str = "lacuna/status";
}

pub async fn run(server: Server, model: Arc<Model>) {
    let result = load(&server, &model).await;
    let wanted = lock(&server.models).iter().any(|other| Arc::ptr_eq(other, &model));
    let state = match result {
        Ok(filler) => {
            tracing::info!("loaded {} on {}", filler.name(), filler.device());
            State::Ready(Arc::new(Loaded {
                filler,
                scheduler: Scheduler::new(),
                latest: Default::default(),
            }))
        }
        Err(error) if error.is::<Cancelled>() => {
            State::Unavailable(format!("loading the model was cancelled; {HOW_TO_GET_IT}"))
        }
        Err(error) => State::Unavailable(format!("{error:#}")),
    };
    if !wanted {
        return drop(model.state.send_replace(state));
    }
    if let State::Unavailable(why) = &state {
        server.tell_once(
            MessageType::WARNING,
            &format!("blanks are shown but cannot be filled: {why}"),
        );
    }
    enter(&server, &model, state).await;
    for document in server.documents.iter().filter(|it| model.serves(&it.project)) {
        server.prefetch.add(&document.uri);
    }
}

async fn load(server: &Server, model: &Model) -> Result<Filler> {
    enter(server, model, State::Loading).await;
    let settings = model.settings.clone();
    let downloads = blocking(Cancel::default(), move |_| Ok(runtime::downloads(&settings))).await?;
    if !downloads.is_empty() {
        let what = downloads.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and ");
        if !may_download(server, model, &what).await {
            bail!("it needs {what}; {HOW_TO_GET_IT}");
        }
        enter(server, model, State::Downloading).await;
    }
    let bar = Bar::show(server, "Loading Lacuna's model", &model.cancel);
    let settings = model.settings.clone();
    blocking(model.cancel.clone(), move |cancel| Filler::load(&settings, &bar, cancel)).await
}

async fn may_download(server: &Server, model: &Model, what: &str) -> bool {
    if model.download != Download::Ask {
        return model.download == Download::Always;
    }
    enter(server, model, State::Asking).await;
    let action = |title: &str| lsp::MessageActionItem {
        title: title.into(),
        properties: Default::default(),
    };
    let answer =
        server.request::<lsp::request::ShowMessageRequest>(lsp::ShowMessageRequestParams {
            typ: MessageType::INFO,
            message: format!(
                "To fill blanks, Lacuna downloads {what} once. Your text stays on this machine."
            ),
            actions: Some(vec![action(DOWNLOAD), action("Not now")]),
        });
    answer.await.is_ok_and(|chosen| chosen.is_some_and(|action| action.title == DOWNLOAD))
}

async fn enter(server: &Server, model: &Model, state: State) {
    let status = match &state {
        State::Asking => json!({ "state": "asking" }),
        State::Downloading => json!({ "state": "downloading" }),
        State::Loading => json!({ "state": "loading" }),
        State::Ready(loaded) => {
            let (model, device) = (loaded.filler.name(), loaded.filler.device().to_string());
            json!({ "state": "ready", "model": model, "device": device })
        }
        State::Unavailable(why) => json!({ "state": "unavailable", "message": why }),
    };
    model.state.send_replace(state);
    if server.editor().plugin {
        server.client.send_notification::<Status>(status).await;
    }
}
