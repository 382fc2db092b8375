//! Asks the user before any download, from the thread that loads a model. A downloaded adapter may
//! turn out to need an encoder, so there can be a second question.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::runtime::Handle;
use tower_lsp::lsp_types::{self as lsp, MessageType};

use super::status::enter;
use super::{Model, State};
use crate::fetch;
use crate::fetch::{Agreed, Cause, Progress};
use crate::server::Server;
use crate::server::progress::Bar;
use crate::server::settings::Download;

const DOWNLOAD: &str = "Download";

#[derive(Debug, thiserror::Error)]
#[error("it needs {0}")]
pub struct Declined(String);

pub struct Consent {
    server: Server,
    model: Arc<Model>,
    tasks: Handle,
    agreed: Agreed,
    bar: OnceLock<Bar>,
}

impl Consent {
    pub fn new(server: &Server, model: &Arc<Model>) -> Self {
        let (server, model) = (server.clone(), model.clone());
        Self {
            server,
            model,
            tasks: Handle::current(),
            agreed: Agreed::default(),
            bar: OnceLock::new(),
        }
    }

    pub fn show_progress(&self) {
        self.bar
            .get_or_init(|| Bar::show(&self.server, "Loading Lacuna's model", &self.model.cancel));
    }

    pub fn obtain(&self, downloads: &[fetch::Download]) -> Result<()> {
        self.agreed.obtain(downloads, |new| {
            let what = new.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and ");
            let is_foreign =
                self.model.is_the_projects && new.iter().any(|it| it.cause == Cause::Model);
            let agrees = match self.model.download {
                Download::Never => false,
                Download::Always if !is_foreign => true,
                Download::Always | Download::Ask => self.ask(&what, is_foreign)?,
            };
            ensure!(agrees, Declined(what));
            self.tasks.block_on(enter(&self.server, &self.model, State::Downloading));
            Ok(())
        })
    }

    fn ask(&self, what: &str, is_foreign: bool) -> Result<bool> {
        self.tasks.block_on(enter(&self.server, &self.model, State::Asking));
        let action = |title: &str| lsp::MessageActionItem {
            title: title.into(),
            properties: Default::default(),
        };
        let why = if is_foreign { "As this project's lacuna.toml asks" } else { "To fill blanks" };
        let question = lsp::ShowMessageRequestParams {
            typ: MessageType::INFO,
            message: format!(
                "{why}, Lacuna downloads {what} once. Your text stays on this machine."
            ),
            actions: Some(vec![action(DOWNLOAD), action("Not now")]),
        };
        let answer = self.server.request::<lsp::request::ShowMessageRequest>(question);
        let answer = self.tasks.spawn(answer);
        // The question may stay open for good, and must not keep this thread once nobody cares.
        while !answer.is_finished() {
            self.model.cancel.check()?;
            std::thread::sleep(Duration::from_millis(20));
        }
        let chosen = self.tasks.block_on(answer)?.ok().flatten();
        Ok(chosen.is_some_and(|action| action.title == DOWNLOAD))
    }
}

impl Progress for Consent {
    fn report(&self, what: &str, done: u64, total: u64) {
        self.bar.get().inspect(|bar| bar.report(what, done, total));
    }

    fn permit(&self, download: &fetch::Download) -> Result<()> {
        self.obtain(std::slice::from_ref(download))
    }
}
