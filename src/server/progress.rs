//! Shows long work as a progress bar that the user can cancel.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::watch;
use tower_lsp::lsp_types::{self as lsp, ProgressToken, WorkDoneProgress};

use super::Server;
use crate::cancel::Cancel;
use crate::fetch::Progress;

/// The bar stays up until this is dropped.
pub struct Bar(watch::Sender<(String, u32)>);

impl Progress for Bar {
    fn report(&self, what: &str, done: u64, total: u64) {
        let percentage = (done.min(total).saturating_mul(100) / total.max(1)) as u32;
        self.0.send_if_modified(|shown| {
            let step = (what.to_owned(), percentage);
            std::mem::replace(shown, step) != *shown
        });
    }
}

impl Bar {
    pub fn show(server: &Server, title: &str, cancel: &Cancel) -> Self {
        let (bar, steps) = watch::channel((String::new(), 0));
        if server.editor().shows_progress {
            tokio::spawn(show(server.clone(), title.to_owned(), cancel.clone(), steps));
        }
        Self(bar)
    }
}

async fn show(
    server: Server,
    title: String,
    cancel: Cancel,
    mut steps: watch::Receiver<(String, u32)>,
) {
    static SHOWN: AtomicU64 = AtomicU64::new(0);
    let token = ProgressToken::String(format!("lacuna/{}", SHOWN.fetch_add(1, Ordering::Relaxed)));
    let params = lsp::WorkDoneProgressCreateParams { token: token.clone() };
    if server.request::<lsp::request::WorkDoneProgressCreate>(params).await.is_err() {
        return;
    }
    let send = |step| {
        let value = lsp::ProgressParamsValue::WorkDone(step);
        let params = lsp::ProgressParams { token: token.clone(), value };
        server.client.send_notification::<lsp::notification::Progress>(params)
    };
    server.cancels.insert(token.clone(), cancel);
    let cancellable = Some(true);
    let begin =
        lsp::WorkDoneProgressBegin { title, cancellable, message: None, percentage: Some(0) };
    send(WorkDoneProgress::Begin(begin)).await;
    while steps.changed().await.is_ok() {
        let (what, percentage) = steps.borrow_and_update().clone();
        let (message, percentage) = (Some(what), Some(percentage));
        send(WorkDoneProgress::Report(lsp::WorkDoneProgressReport {
            cancellable,
            message,
            percentage,
        }))
        .await;
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    server.cancels.remove(&token);
    send(WorkDoneProgress::End(Default::default())).await;
}
