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
use crate::edit::Edit;
use crate::fill::{self, Left, Outcome, Reason};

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

/// Fills the [`scope`] of a range. With none, the template's logic and patterns are expanded too.
pub async fn fill(
    server: &Server,
    document: &Document,
    range: Option<lsp::Range>,
) -> Result<Arc<Outcome>> {
    let blanks = range.map(|_| scope(document, range));
    if scope(document, range).is_empty()
        && (range.is_some()
            || !document.text().contains('{')
            || document.analysis().notes().is_empty())
    {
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

async fn compute(
    server: &Server,
    document: &Document,
    blanks: Option<Range<usize>>,
) -> Result<Outcome> {
    let options = fill::Options { expands: blanks.is_none(), ..server.options(document) };
    let blanks = blanks.unwrap_or(0..document.blanks().len());
    let loaded = server.load(&document.project, Patience::Full).await?;
    let _priority = loaded.scheduler.overtake(None);
    let cancel = Cancel::default();
    let bar = Bar::show(server, &format!("Filling {}", present::blanks(blanks.len())), &cancel);
    let (analysis, blanks) = (document.analysis().clone(), Vec::from_iter(blanks));
    let outcome = model::blocking(cancel, move |cancel| {
        fill::fill(&loaded.filler, &analysis, &blanks, &options, &bar, cancel)
    });
    outcome.await.map_err(model::to_error)
}

/// The edits of an outcome, for the editor to make.
pub fn hand_over(server: &Server, document: &Document, outcome: &Outcome) -> Vec<Edit> {
    let own = outcome.fills().map(|it| (it.edit(), it.suggestion.origin.clone()));
    let repeated = outcome.expansions.iter().flat_map(|it| it.values.iter().cloned());
    server
        .trail
        .add(document, own.chain(repeated.map(|(edit, value)| (edit, fill::Origin::Found(value)))));
    outcome.edits(document.text())
}

/// Why a blank stays. If the notes could not be read, that is why.
pub fn reason(document: &Document, left: &Left) -> String {
    match &document.project.notes_problem {
        Some(problem) if left.reason == Reason::NotFound => problem.clone(),
        _ => left.explanation(),
    }
}

/// One line on what was filled, and on what was left, with each reason once.
pub fn summary(document: &Document, outcome: &Outcome) -> String {
    let filled = format!("filled {}.", present::blanks(outcome.fills().count()));
    let blanks =
        outcome.left.iter().map(|it| (present::name(document, it.blank), reason(document, it)));
    let tags = outcome
        .unevaluated
        .iter()
        .map(|it| (present::brief(&document.text()[it.range.clone()]), it.reason.clone()));
    let (mut groups, mut listed) = (Vec::<(Vec<String>, String)>::new(), 0);
    for (name, reason) in blanks.chain(tags) {
        let index = groups.iter().position(|(_, other)| *other == reason);
        if index.is_some_and(|it| groups[it].0.contains(&name)) {
            continue;
        }
        listed += 1;
        match index {
            _ if listed > MAX_LISTED => break,
            Some(index) => groups[index].0.push(name),
            None => groups.push((vec![name], reason)),
        }
    }
    let needed = groups.iter().map(|(names, reason)| format!("{} ({reason})", names.join(", ")));
    let needed = Vec::from_iter(needed.chain((listed > MAX_LISTED).then(|| "and more".to_owned())));
    if needed.is_empty() { filled } else { format!("{filled} Still needed: {}", needed.join("; ")) }
}
