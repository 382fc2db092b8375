//! Revises a selection, moves it to another style, or restores the lost characters in it.

use std::ops::Range;
use std::sync::Arc;

use tower_lsp::jsonrpc::Result;

use super::document::Document;
use super::model::{self, Patience};
use super::progress::Bar;
use super::{Server, failure};
use crate::cancel::Cancel;
use crate::edit::Edit;
use crate::wording::{Considerate, Lacuna, Revision, Selection, Transfer};

pub fn selection<'a>(document: &'a Document, range: &Range<usize>) -> Selection<'a> {
    let (text, blanks) = (document.text(), document.blanks());
    Selection { text, format: document.format, blanks, range: range.clone() }
}

pub async fn revise(
    server: &Server,
    document: &Arc<Document>,
    range: Range<usize>,
    seed: u64,
) -> Result<Vec<Edit>> {
    let loaded = server.load(&document.project, Patience::Full).await?;
    let _priority = loaded.scheduler.overtake(None);
    let revision = Revision { seed, ..Revision::DEFAULT };
    work(server, document, "Revising", move |document, cancel| {
        loaded.filler.writer.revise(&selection(document, &range), revision, cancel)
    })
    .await
}

pub async fn transfer(
    server: &Server,
    document: &Arc<Document>,
    range: Range<usize>,
    style: String,
) -> Result<Vec<Edit>> {
    let project = &document.project;
    let models = project.config.transfer.clone().unwrap_or_default();
    if models.is_considerate(&style) {
        let loaded = server.load_other(project, Considerate::WRITER, Patience::Full).await?;
        return work(server, document, "Rewriting", move |document, cancel| {
            Considerate::new(&loaded.filler.writer, &document.project.model)?
                .run(&selection(document, &range), cancel)
        })
        .await;
    }
    let writer = models.writer(&style).map_err(model::to_error)?;
    let classifier = server.load_other(project, &models.classifier, Patience::Full).await?;
    let writer = server.load_other(project, writer, Patience::Full).await?;
    work(server, document, "Rewriting", move |document, cancel| {
        let transfer = Transfer::new(&classifier.filler.writer, &writer.filler.writer, &style)?;
        transfer.run(&selection(document, &range), cancel)
    })
    .await
}

/// Up to `top` readings for each run of lost characters that `range` touches.
pub async fn restore(
    server: &Server,
    document: &Arc<Document>,
    range: Range<usize>,
    top: usize,
    patience: Patience,
) -> Result<Vec<Lacuna>> {
    if !document.is_restorable() {
        return Err(failure("add this file to `restore.paths` in lacuna.toml to restore it"));
    }
    let project = &document.project;
    let loaded = server.load_other(project, &project.config.restore.model, patience).await?;
    let (snapshot, within) = (document.clone(), range.clone());
    let found = model::blocking(Cancel::default(), move |cancel| {
        loaded.filler.writer.restore(
            snapshot.text(),
            &within,
            top,
            &snapshot.project.parallels,
            cancel,
        )
    });
    let mut found = document.while_current(async { found.await.map_err(model::to_error) }).await?;
    found.retain(|lacuna| touches(&lacuna.range, &range));
    Ok(found)
}

pub fn touches(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}

/// Runs `job` on another thread under a progress bar, until it ends or the text changes.
async fn work(
    server: &Server,
    document: &Arc<Document>,
    title: &str,
    job: impl FnOnce(&Document, &Cancel) -> anyhow::Result<Vec<Edit>> + Send + 'static,
) -> Result<Vec<Edit>> {
    let (cancel, snapshot) = (Cancel::default(), document.clone());
    let _bar = Bar::show(server, title, &cancel);
    let edits = model::blocking(cancel, move |cancel| job(&snapshot, cancel));
    document.while_current(async { edits.await.map_err(model::to_error) }).await
}
