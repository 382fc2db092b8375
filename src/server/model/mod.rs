//! The models that the open documents use, each loaded in the background on first need.

mod cache;
mod load;
mod scheduler;

use std::sync::{Arc, Mutex};

use tokio::sync::watch;
use tower_lsp::jsonrpc::{Error, Result};

use self::cache::Cache;
use self::scheduler::Scheduler;
pub use self::scheduler::{Urgency, blocking};
use super::project::Project;
use super::settings::Download;
use super::{Server, failure, lock};
use crate::cancel::{Cancel, Cancelled};
use crate::fill::{Filler, Suggestion};
use crate::runtime;

/// The ranked fills of one blank.
pub type Fills = Arc<[Suggestion]>;

pub struct Loaded {
    pub filler: Filler,
    pub scheduler: Scheduler<Fills>,
    /// The last fills of each blank by its passage, whatever the rest of the document said then.
    pub latest: Mutex<Cache<u64, Fills>>,
}

#[derive(Clone)]
enum State {
    Asking,
    Downloading,
    Loading,
    Ready(Arc<Loaded>),
    /// Why there are no fills.
    Unavailable(String),
}

pub struct Model {
    settings: runtime::Settings,
    download: Download,
    state: watch::Sender<State>,
    cancel: Cancel,
}

/// How long a request waits for a model that is not ready.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// While it loads from disk: an editor asks for hovers and actions unbidden.
    Brief,
    /// Through a question and a download, and with a new try after a failure.
    Full,
}

impl Model {
    fn serves(&self, project: &Project) -> bool {
        let ready = matches!(*self.state.borrow(), State::Ready(_));
        self.settings == project.model && (ready || self.download == project.settings.download)
    }

    async fn wait(&self, patience: Patience) -> Result<Arc<Loaded>> {
        let mut states = self.state.subscribe();
        let settled = states.wait_for(|state| match state {
            State::Ready(_) | State::Unavailable(_) => true,
            State::Asking | State::Downloading => patience == Patience::Brief,
            State::Loading => false,
        });
        match &*settled.await.map_err(|_| Error::internal_error())? {
            State::Ready(loaded) => Ok(loaded.clone()),
            State::Unavailable(why) => Err(failure(why)),
            _ => Err(failure("the model has not been downloaded yet")),
        }
    }
}

impl Server {
    /// A project's model if it is ready. Starts nothing.
    pub fn loaded(&self, project: &Project) -> Option<Arc<Loaded>> {
        let models = lock(&self.models);
        match &*models.iter().find(|model| model.serves(project))?.state.borrow() {
            State::Ready(loaded) => Some(loaded.clone()),
            _ => None,
        }
    }

    /// A project's model, which is loaded if need be, or why there is none.
    pub async fn load(&self, project: &Project, patience: Patience) -> Result<Arc<Loaded>> {
        self.model(project, patience == Patience::Full).wait(patience).await
    }

    fn model(&self, project: &Project, retry: bool) -> Arc<Model> {
        let mut models = lock(&self.models);
        let failed = |model: &Model| matches!(*model.state.borrow(), State::Unavailable(_));
        models.retain(|model| !(retry && model.serves(project) && failed(model)));
        if let Some(model) = models.iter().find(|model| model.serves(project)) {
            return model.clone();
        }
        // A model holds hundreds of megabytes, so one that no document uses makes room.
        let unused =
            |model: &mut Arc<Model>| !self.documents.iter().any(|it| model.serves(&it.project));
        models.extract_if(.., unused).for_each(|model| model.cancel.cancel());
        let model = Arc::new(Model {
            settings: project.model.clone(),
            download: project.settings.download,
            state: watch::Sender::new(State::Loading),
            cancel: Cancel::default(),
        });
        models.push(model.clone());
        tokio::spawn(load::run(self.clone(), model.clone()));
        model
    }
}

/// An error from the model as an error of the protocol.
pub fn to_error(error: anyhow::Error) -> Error {
    if error.is::<Cancelled>() { Error::request_cancelled() } else { failure(format!("{error:#}")) }
}
