//! Fills several blanks at once, never by guessing, and says what is still needed.

use std::ops::Range;
use std::sync::Arc;

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types as lsp;

use super::document::Document;
use super::model::{self, Patience};
use super::progress::Bar;
use super::{Server, lock, present};
use crate::cancel::Cancel;
use crate::fill::{self, Outcome};

const MAX_KEPT_OUTCOMES: usize = 8;
const MAX_LISTED: usize = 10;

/// The blanks of a selection, of the paragraph at a cursor, or with no range of the document.
pub fn scope(document: &Document, range: Option<lsp::Range>) -> Range<usize> {
    match range.map(|range| document.lines.offsets(range)) {
        None => 0..document.blanks().len(),
        Some(cursor) if cursor.is_empty() => {
            document.blanks_in(&document.lines.paragraph(cursor.start))
        }
        Some(selection) => document.blanks_in(&selection),
    }
}

pub async fn fill(
    server: &Server,
    document: &Document,
    blanks: Range<usize>,
) -> Result<Arc<Outcome>> {
    if blanks.is_empty() {
        return Ok(Arc::default());
    }
    if let Some(outcome) = lock(&document.outcomes).get(&blanks) {
        return Ok(outcome.clone());
    }
    let outcome =
        Arc::new(document.while_current(compute(server, document, blanks.clone())).await?);
    let mut outcomes = lock(&document.outcomes);
    if outcomes.len() >= MAX_KEPT_OUTCOMES {
        outcomes.clear();
    }
    outcomes.insert(blanks, outcome.clone());
    Ok(outcome)
}

async fn compute(server: &Server, document: &Document, blanks: Range<usize>) -> Result<Outcome> {
    let loaded = server.load(&document.project, Patience::Full).await?;
    let _priority = loaded.scheduler.overtake(None);
    let cancel = Cancel::default();
    let bar = Bar::show(server, &format!("Filling {}", present::blanks(blanks.len())), &cancel);
    let (analysis, blanks) = (document.analysis().clone(), Vec::from_iter(blanks));
    let options = document.project.options();
    let outcome = model::blocking(cancel, move |cancel| {
        fill::fill(&loaded.filler, &analysis, &blanks, &options, &bar, cancel)
    });
    outcome.await.map_err(model::to_error)
}

/// One line on what was filled, and on what was left and why.
pub fn summary(document: &Document, outcome: &Outcome) -> String {
    let filled = format!("filled {}.", present::blanks(outcome.edits().len()));
    let mut needed: Vec<String> = Vec::new();
    for left in &outcome.left {
        let item = format!("{} ({})", present::name(document, left.blank), left.explanation());
        if needed.len() == MAX_LISTED && !needed.contains(&item) {
            needed.push("and more".into());
            break;
        } else if !needed.contains(&item) {
            needed.push(item);
        }
    }
    if needed.is_empty() { filled } else { format!("{filled} Still needed: {}", needed.join("; ")) }
}
