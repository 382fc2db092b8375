//! Computes fills ahead, for the blanks near the last edit or request and those on screen.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::Instant;
use tower_lsp::lsp_types::{self as lsp, Url};

use super::document::Document;
use super::model::{Patience, Urgency};
use super::target::Target;
use super::{Server, lock, survive};
use crate::fill::Suggestion;

/// While the user types, every answer would be outdated before it was ready.
const PAUSE_IN_TYPING: Duration = Duration::from_millis(300);
/// The editor gets to draw an answer before the model takes every core again.
const PAUSE_AFTER_REQUEST: Duration = Duration::from_millis(30);
/// Some editors ask for the hints of the whole document.
const MAX_PREVIEWS: usize = 48;

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    added: Notify,
}

#[derive(Default)]
struct State {
    /// The documents that may have blanks to compute; the last goes first.
    waiting: Vec<Url>,
    /// Where the user is in each open document.
    attention: HashMap<Url, Attention>,
    paused_until: Option<Instant>,
}

#[derive(Clone, Default)]
struct Attention {
    offset: usize,
    /// Whether the user came here by asking for fills, not by typing.
    asking: bool,
    /// The bytes for which the editor last wanted previews.
    shown: Option<Range<usize>>,
}

impl State {
    fn move_to(&mut self, uri: &Url, offset: usize, asking: bool) {
        let attention = self.attention.entry(uri.clone()).or_default();
        (attention.offset, attention.asking) = (offset, asking);
        let pause = if asking { PAUSE_AFTER_REQUEST } else { PAUSE_IN_TYPING };
        self.paused_until = self.paused_until.max(Some(Instant::now() + pause));
    }
}

impl Queue {
    pub fn add(&self, uri: &Url) {
        let mut state = lock(&self.state);
        state.waiting.retain(|other| other != uri);
        state.waiting.push(uri.clone());
        self.added.notify_one();
    }

    pub fn look_at(&self, uri: &Url, offset: usize) {
        lock(&self.state).move_to(uri, offset, true);
        self.add(uri);
    }

    pub fn edited(&self, uri: &Url, offset: usize) {
        lock(&self.state).move_to(uri, offset, false);
    }

    pub fn forget(&self, uri: &Url) {
        lock(&self.state).attention.remove(uri);
    }

    fn attention(&self, uri: &Url) -> Attention {
        lock(&self.state).attention.get(uri).cloned().unwrap_or_default()
    }

    async fn next(&self) -> Url {
        loop {
            let resume = lock(&self.state).paused_until;
            if let Some(resume) = resume.filter(|&resume| resume > Instant::now()) {
                tokio::time::sleep_until(resume).await;
                continue;
            }
            if let Some(uri) = lock(&self.state).waiting.pop() {
                return uri;
            }
            self.added.notified().await;
        }
    }
}

pub async fn run(server: Server) {
    // The editor may be about to name another model.
    _ = server.settings.settled.subscribe().wait_for(|&settled| settled).await;
    loop {
        let uri = server.prefetch.next().await;
        survive(compute_one(server.clone(), uri)).await;
    }
}

/// One blank at a time, so that the next is chosen by where the user is then.
async fn compute_one(server: Server, uri: Url) {
    let Some(document) = server.document(&uri).filter(|it| !it.blanks().is_empty()) else { return };
    if server.load(&document.project, Patience::Brief).await.is_err() {
        return;
    }
    let attention = server.prefetch.attention(&uri);
    let all = 0..document.blanks().len();
    let near = nearest(&document, all, attention.offset, document.project.settings.prefetch);
    let shown = attention.shown.iter().flat_map(|range| on_screen(&server, &document, range));
    let due = |blank: usize, next_to_be_asked: bool| {
        let target = Target::blank(&document, blank);
        let missing = next_to_be_asked && target.cached(&server).is_none();
        (missing || target.preview_is_due(&server)).then_some(target)
    };
    let near = near.into_iter().filter_map(|blank| due(blank, attention.asking));
    for target in near.chain(shown.filter_map(|blank| due(blank, false))).collect::<Vec<_>>() {
        if target.fills(&server, Patience::Brief, Urgency::Ahead).await.is_ok() {
            let mut state = lock(&server.prefetch.state);
            if !state.waiting.contains(&uri) {
                state.waiting.push(uri);
            }
            return;
        }
    }
}

/// Up to `count` of the blanks, outwards from an offset. Writers move forwards, so those go first.
fn nearest(document: &Document, among: Range<usize>, offset: usize, count: usize) -> Vec<usize> {
    let next = document.blanks().partition_point(|blank| blank.range.end < offset);
    let next = next.clamp(among.start, among.end);
    let mut blanks: Vec<usize> = (next.saturating_sub(count).max(among.start)
        ..next.saturating_add(count).min(among.end))
        .collect();
    blanks.sort_by_key(|&blank| if blank < next { 2 * (next - blank) } else { blank - next });
    blanks.truncate(count);
    blanks
}

/// The blanks of a range that get a preview.
pub fn on_screen(server: &Server, document: &Document, range: &Range<usize>) -> Vec<usize> {
    let count = if document.project.settings.inlay_hints { MAX_PREVIEWS } else { 0 };
    let offset = server.prefetch.attention(&document.uri).offset;
    nearest(document, document.blanks_in(range), offset, count)
}

enum Refresh {}

impl lsp::notification::Notification for Refresh {
    type Params = Value;
    const METHOD: &'static str = "lacuna/refresh";
}

impl Server {
    /// The previews in a range that are ready, in order. The others are computed next.
    pub fn previews(
        &self,
        document: &Arc<Document>,
        range: Range<usize>,
    ) -> Vec<(usize, Suggestion)> {
        let mut blanks = on_screen(self, document, &range);
        blanks.sort_unstable();
        if !blanks.is_empty() {
            lock(&self.prefetch.state).attention.entry(document.uri.clone()).or_default().shown =
                Some(range);
            self.prefetch.add(&document.uri);
        }
        let preview = |blank| Some((blank, Target::blank(document, blank).preview(self)?));
        blanks.into_iter().filter_map(preview).collect()
    }

    /// Has the editor ask for its previews again.
    pub fn refresh_previews(&self, uri: &Url) {
        if self.editor().refreshes_hints {
            drop(self.request::<lsp::request::InlayHintRefreshRequest>(()));
        }
        self.refresh_plugin(uri);
    }

    pub fn refresh_plugin(&self, uri: &Url) {
        if self.editor().plugin {
            let (client, params) = (self.client.clone(), json!({ "uri": uri }));
            tokio::spawn(async move { client.send_notification::<Refresh>(params).await });
        }
    }
}
