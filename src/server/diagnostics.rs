//! Publishes a diagnostic for each blank, in order, for the latest version of each document.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Mutex;

use tokio::sync::Notify;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, MessageType, Url};

use super::document::Document;
use super::settings::Severity;
use super::{Server, lock, present, survive};
use crate::blanks::Blank;
use crate::wording::lost_runs;

pub const SOURCE: &str = "lacuna";
/// Editors stall on more.
const MAX_DIAGNOSTICS: usize = 10_000;

/// The documents whose diagnostics are out of date.
#[derive(Default)]
pub struct Unpublished {
    uris: Mutex<HashSet<Url>>,
    added: Notify,
}

impl Unpublished {
    pub fn add(&self, uri: &Url) {
        lock(&self.uris).insert(uri.clone());
        self.added.notify_one();
    }
}

pub async fn run(server: Server) {
    loop {
        server.unpublished.added.notified().await;
        let uris = std::mem::take(&mut *lock(&server.unpublished.uris));
        for uri in uris {
            survive(publish(server.clone(), uri)).await;
        }
    }
}

async fn publish(server: Server, uri: Url) {
    let Some(document) = server.document(&uri) else {
        return server.output.publish_diagnostics(&uri, None, &[]);
    };
    if let Some(error) = document.error() {
        server.tell_once(MessageType::WARNING, &format!("{uri}: {error}"));
    }
    server.output.publish_diagnostics(&uri, Some(document.version), &diagnostics(&document));
    server.refresh_plugin(&document.uri);
    if !document.blanks().is_empty() {
        server.prefetch.add(&document.uri);
    }
}

fn diagnostics(document: &Document) -> Vec<Diagnostic> {
    let severity = match document.project.settings.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Information => DiagnosticSeverity::INFORMATION,
        Severity::Hint => DiagnosticSeverity::HINT,
        Severity::Off => return Vec::new(),
    };
    let diagnostic = |range: &Range<usize>, message: String| Diagnostic {
        range: document.lines.range(range),
        severity: Some(severity),
        source: Some(SOURCE.into()),
        message,
        ..Default::default()
    };
    if document.is_restorable() {
        let runs = lost_runs(document.text()).into_iter().take(MAX_DIAGNOSTICS);
        return runs
            .map(|run| diagnostic(&run, format!("Lost characters: {}", run.len())))
            .collect();
    }
    let blank = |blank: &Blank| match &blank.label {
        Some(label) => {
            diagnostic(&blank.range, format!("Unfilled blank: {}", present::brief(label)))
        }
        None => diagnostic(&blank.range, "Unfilled blank".into()),
    };
    document.blanks().iter().take(MAX_DIAGNOSTICS).map(blank).collect()
}
