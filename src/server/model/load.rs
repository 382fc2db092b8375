//! Loads a model, and keeps the editor informed.

use std::sync::Arc;

use anyhow::Result;
use tower_lsp::lsp_types::MessageType;

use super::consent::{Consent, Declined};
use super::scheduler::{Scheduler, blocking};
use super::status::enter;
use super::{Loaded, Model, State};
use crate::cancel::Cancelled;
use crate::fill::Filler;
use crate::runtime;
use crate::server::{Server, lock};
use crate::wording::Writer;

const HOW_TO_GET_IT: &str = "run `lacuna model pull`, or choose “Load the model” on a blank";

pub async fn run(server: Server, model: Arc<Model>) {
    let result = load(&server, &model).await;
    let wanted = lock(&server.models).iter().any(|other| Arc::ptr_eq(other, &model));
    model.origin.settle();
    let standby = model.standby(&None);
    let remedy =
        if standby.is_some() || !model.is_main { "run `lacuna model pull`" } else { HOW_TO_GET_IT };
    let state = match result {
        Ok(filler) => {
            tracing::info!("loaded {} on {}", filler.writer.name(), filler.writer.model.device);
            State::Ready(Arc::new(Loaded {
                filler,
                scheduler: Scheduler::new(),
                latest: Default::default(),
            }))
        }
        Err(error) if error.is::<Cancelled>() => {
            State::Unavailable(format!("loading the model was cancelled; {remedy}"))
        }
        Err(error) if error.is::<Declined>() => State::Unavailable(format!("{error:#}; {remedy}")),
        Err(error) => State::Unavailable(format!("{error:#}")),
    };
    if !wanted {
        return drop(model.state.send_replace(state));
    }
    match (&state, standby) {
        (State::Unavailable(why), Some(standby)) => {
            let message = format!("still using the model {}: {why}", standby.filler.writer.name());
            tracing::warn!("{message}");
            server.tell(MessageType::WARNING, &message);
        }
        (State::Unavailable(why), None) => server.tell_once(
            MessageType::WARNING,
            &format!("blanks are shown but cannot be filled: {why}"),
        ),
        _ => {}
    }
    enter(&server, &model, state).await;
    for document in server.documents.iter().filter(|it| model.serves(&it.project)) {
        server.prefetch.add(&document.uri);
    }
}

async fn load(server: &Server, model: &Arc<Model>) -> Result<Filler> {
    enter(server, model, State::Loading).await;
    let (consent, settings) = (Consent::new(server, model), model.settings.clone());
    blocking(model.cancel.clone(), move |cancel| {
        consent.obtain(&runtime::downloads(&settings))?;
        consent.show_progress();
        Ok(Filler::new(Writer::load(&settings, &consent, cancel)?, settings))
    })
    .await
}
