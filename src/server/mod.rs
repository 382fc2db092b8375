//! The language server. State changes in the order of the client's messages, each request works
//! on a snapshot of its document, and the model runs on other threads.

mod capabilities;
mod diagnostics;
mod document;
mod documents;
mod filling;
mod lines;
mod methods;
mod model;
mod prefetch;
mod present;
mod progress;
mod project;
mod rewriting;
mod settings;
mod siblings;
mod target;
mod trail;
mod transport;

use std::collections::HashSet;
use std::ops::Deref;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use dashmap::DashMap;
use tower_lsp::lsp_types::request::Request;
use tower_lsp::lsp_types::{MessageType, ProgressToken, Url};
use tower_lsp::{Client, jsonrpc};

use crate::cancel::Cancel;
use crate::project::config::Config;
use crate::runtime;

/// Chooses the model from a project's settings, unless the command line has chosen already.
pub type ChooseModel = Box<dyn Fn(&Config) -> runtime::Settings + Send + Sync>;

/// Serves one editor over standard input and output, until it leaves.
pub fn run(choose_model: ChooseModel) -> anyhow::Result<ExitCode> {
    transport::serve_stdio(|client, output| {
        Server(Arc::new(State {
            client,
            output,
            choose_model,
            editor: OnceLock::new(),
            settings: settings::Layers::default(),
            documents: DashMap::new(),
            unsaved: DashMap::new(),
            indexes: siblings::Indexes::default(),
            trail: trail::Trail::default(),
            unpublished: diagnostics::Unpublished::default(),
            prefetch: prefetch::Queue::default(),
            models: Mutex::default(),
            other_models: Mutex::default(),
            cancels: DashMap::new(),
            told: Mutex::default(),
        }))
    })
}

/// A handle on the server's state, cheap to clone into a task.
#[derive(Clone)]
struct Server(Arc<State>);

struct State {
    client: Client,
    output: transport::Output,
    choose_model: ChooseModel,
    editor: OnceLock<capabilities::Editor>,
    settings: settings::Layers,
    documents: DashMap<Url, Arc<document::Document>>,
    /// The notes files that the editor holds and does not send as documents.
    unsaved: DashMap<std::path::PathBuf, Arc<str>>,
    indexes: siblings::Indexes,
    trail: trail::Trail,
    unpublished: diagnostics::Unpublished,
    prefetch: prefetch::Queue,
    models: Mutex<Vec<Arc<model::Model>>>,
    other_models: Mutex<Vec<Arc<model::Model>>>,
    /// The work that the user can cancel from its progress bar.
    cancels: DashMap<ProgressToken, Cancel>,
    told: Mutex<HashSet<String>>,
}

impl Deref for Server {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl Server {
    fn editor(&self) -> &capabilities::Editor {
        self.editor.get().expect("tower-lsp lets no message through before `initialize`")
    }

    fn tell(&self, level: MessageType, message: &str) {
        let (client, message) = (self.client.clone(), format!("Lacuna: {message}"));
        tokio::spawn(async move { client.show_message(level, message).await });
    }

    /// Reports a lasting problem, which every keystroke may run into again.
    fn tell_once(&self, level: MessageType, message: &str) {
        if lock(&self.told).insert(message.to_owned()) {
            tracing::warn!("{message}");
            self.tell(level, message);
        }
    }

    /// Sends a request to the editor at once. The answer need not be awaited.
    fn request<R>(
        &self,
        params: R::Params,
    ) -> impl Future<Output = jsonrpc::Result<R::Result>> + use<R>
    where
        R: Request<Params: Send, Result: Send> + 'static,
    {
        // tower-lsp panics on an answer that nobody waits for, so a task of its own always does.
        let client = self.client.clone();
        let answer = tokio::spawn(async move { client.send_request::<R>(params).await });
        async { answer.await.unwrap_or_else(|_| Err(jsonrpc::Error::internal_error())) }
    }
}

/// A panic costs one request: what it had locked stays usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// LSP's `RequestFailed`: the request was valid, and the message says why it did not work.
fn failure(message: impl Into<String>) -> jsonrpc::Error {
    let code = jsonrpc::ErrorCode::ServerError(-32803);
    jsonrpc::Error { code, message: message.into().into(), data: None }
}

/// Runs one round of a background task, so that a panic does not end the task.
async fn survive(round: impl Future<Output = ()> + Send + 'static) {
    _ = tokio::spawn(round).await;
}
