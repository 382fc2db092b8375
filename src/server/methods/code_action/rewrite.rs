//! The actions that change what is already written, or restore what was lost.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;
use tower_lsp::jsonrpc::{ErrorCode, Result};
use tower_lsp::lsp_types::Range;

use super::offer::Offers;
use super::{FIX, REWRITE, SOURCE};
use crate::server::document::Document;
use crate::server::methods::execute_command::{self, RESTORE, REVISE, TRANSFER};
use crate::server::model::Patience;
use crate::server::{Server, present, rewriting};
use crate::wording::{Considerate, lost_runs};

/// These take too long to be worked out for a menu, whatever the size of the selection.
const SLOW: usize = usize::MAX;

pub async fn rewrites(document: &Document, range: Range, offers: &mut Offers<'_>) -> Result<()> {
    let selection = rewriting::selection(document, &document.lines.offsets(range));
    // For a single word there is rewording, which ranks its suggestions.
    if selection.range.is_empty() || !offers.wants(&REWRITE) || selection.words().len() < 2 {
        return Ok(());
    }
    offers.job("Revise the selection", REWRITE, REVISE, Some(range), SLOW).await?;
    let styles = document.project.config.transfer.iter().flat_map(|it| it.styles.keys());
    for style in BTreeSet::from_iter(styles.map(String::as_str).chain([Considerate::STYLE])) {
        let title = match style {
            Considerate::STYLE => "Make the selection considerate".to_owned(),
            _ => format!("Rewrite the selection as {}", present::brief(style)),
        };
        let command = execute_command::command(&title, TRANSFER, document, Some(range));
        offers
            .deliver(execute_command::with(command, "style", json!(style)), REWRITE, SLOW)
            .await?;
    }
    Ok(())
}

pub async fn restorations(
    server: &Server,
    document: &Arc<Document>,
    range: Range,
    offers: &mut Offers<'_>,
) -> Result<()> {
    let (all, selection) = (lost_runs(document.text()), document.lines.offsets(range));
    let selected = all.iter().filter(|run| rewriting::touches(run, &selection)).count();
    if selected == 1 && offers.wants(&FIX) {
        let top = document.project.settings.suggestions;
        match rewriting::restore(server, document, selection, top, Patience::Brief).await {
            Ok(found) => {
                for lacuna in found {
                    for (rank, (text, probability)) in lacuna.readings.iter().enumerate() {
                        let title =
                            format!("Restore “{text}” ({})", present::percent(*probability as f32));
                        offers.edit(&title, lacuna.edit(rank).as_slice(), rank == 0);
                    }
                }
            }
            Err(error) if error.code == ErrorCode::ContentModified => return Err(error),
            // Choosing this waits for a download, or shows what is wrong.
            Err(_) => offers.job("Restore this gap", FIX, RESTORE, Some(range), SLOW).await?,
        }
    } else if selected > 1 {
        let title = format!("Restore the {selected} gaps in the selection");
        offers.job(&title, FIX, RESTORE, Some(range), selected).await?;
    }
    if all.len() > selected && (selected > 0 || !offers.automatic) {
        let kind = if selected > 0 && offers.wants(&FIX) { FIX } else { SOURCE };
        offers.job("Restore all gaps in the document", kind, RESTORE, None, all.len()).await?;
    }
    Ok(())
}
