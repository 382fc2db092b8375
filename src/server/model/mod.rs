//! The models that the open documents use, each loaded in the background on first need. When
//! a folder's model changes, the one that worked stands by until the new one does.

mod cache;
mod consent;
mod load;
mod origin;
mod others;
mod scheduler;
mod status;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;
use tower_lsp::jsonrpc::{Error, Result};

use self::cache::Cache;
use self::origin::Origin;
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

type Users = HashMap<Option<PathBuf>, Option<Arc<Loaded>>>;

pub struct Model {
    settings: runtime::Settings,
    download: Download,
    /// Whether a `lacuna.toml` named it, not the user.
    is_the_projects: bool,
    /// Whether it is the one that fills blanks, whose state the editor shows.
    is_main: bool,
    origin: Origin,
    /// The folders that use it, each with the model that worked there before, until this one does.
    users: Mutex<Users>,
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
    /// Only a project's main model has `users`.
    fn new(settings: runtime::Settings, project: &Project, users: Option<Users>) -> Arc<Self> {
        Arc::new(Self {
            download: project.settings.download,
            is_the_projects: users.is_none() || project.chose_the_model(),
            is_main: users.is_some(),
            origin: Origin::of(&settings),
            settings,
            users: Mutex::new(users.unwrap_or_default()),
            state: watch::Sender::new(State::Loading),
            cancel: Cancel::default(),
        })
    }

    fn serves(&self, project: &Project) -> bool {
        self.settings == project.model
            && (self.ready().is_some() || self.download == project.settings.download)
    }

    fn ready(&self) -> Option<Arc<Loaded>> {
        match &*self.state.borrow() {
            State::Ready(loaded) => Some(loaded.clone()),
            _ => None,
        }
    }

    /// The model that worked in the folder before, or failing that in another.
    fn standby(&self, folder: &Option<PathBuf>) -> Option<Arc<Loaded>> {
        let users = lock(&self.users);
        users.get(folder).into_iter().chain(users.values()).flatten().next().cloned()
    }

    /// Whether loading it again could give something else.
    fn is_outdated(&self, project: &Project, patience: Patience) -> bool {
        let failed = matches!(*self.state.borrow(), State::Unavailable(_));
        // With a model that works, a question or a download at every request would be a nuisance.
        let may_retry = || self.standby(&project.folder).is_none() || self.origin.was_pulled();
        self.origin.has_changed() || failed && patience == Patience::Full && may_retry()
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
    /// A project's model if it is ready, or the one that stands in for it. Starts nothing.
    pub fn loaded(&self, project: &Project) -> Option<Arc<Loaded>> {
        let models = lock(&self.models);
        let model = models.iter().find(|model| model.serves(project))?;
        if model.origin.has_changed() || matches!(*model.state.borrow(), State::Loading) {
            return None;
        }
        model.ready().or_else(|| model.standby(&project.folder))
    }

    /// A project's model, which is loaded if need be, or its stand-in, or why there is none.
    pub async fn load(&self, project: &Project, patience: Patience) -> Result<Arc<Loaded>> {
        let model = self.model(project, patience);
        let loaded = model.wait(patience).await;
        loaded.or_else(|why| model.standby(&project.folder).or_else(|| model.ready()).ok_or(why))
    }

    fn model(&self, project: &Project, patience: Patience) -> Arc<Model> {
        let mut models = lock(&self.models);
        let folder = &project.folder;
        let found = models.iter().find(|model| model.serves(project)).cloned();
        let current = found.clone().filter(|model| !model.is_outdated(project, patience));
        if let Some(model) = current.as_ref().filter(|it| lock(&it.users).contains_key(folder)) {
            return model.clone();
        }
        let left = models.iter().find_map(|model| {
            let standby = lock(&model.users).remove(folder)?;
            Some(model.ready().or(standby))
        });
        let has_switched = left.is_some();
        let earlier = left.flatten();
        if let Some(model) = current {
            let standby = earlier.filter(|_| model.ready().is_none());
            lock(&model.users).insert(folder.clone(), standby);
            if has_switched {
                tokio::spawn(status::announce(self.clone(), model.clone()));
            }
            return model;
        }
        let mut users = HashMap::from([(folder.clone(), earlier)]);
        if let Some(outdated) = found {
            models.retain(|model| !Arc::ptr_eq(model, &outdated));
            let (ready, others) = (outdated.ready(), lock(&outdated.users).clone());
            users.extend(others.into_iter().map(|(folder, old)| (folder, ready.clone().or(old))));
        }
        // A model holds hundreds of megabytes, so one that no document uses makes room.
        let unused =
            |model: &mut Arc<Model>| !self.documents.iter().any(|it| model.serves(&it.project));
        models.extract_if(.., unused).for_each(|model| model.cancel.cancel());
        let model = Model::new(project.model.clone(), project, Some(users));
        models.push(model.clone());
        tokio::spawn(load::run(self.clone(), model.clone()));
        model
    }
}

/// An error from the model as an error of the protocol.
pub fn to_error(error: anyhow::Error) -> Error {
    if error.is::<Cancelled>() { Error::request_cancelled() } else { failure(format!("{error:#}")) }
}
