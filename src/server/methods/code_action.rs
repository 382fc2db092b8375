//! `textDocument/codeAction`: which actions a place gets. [`offer`] decides how each is delivered.

mod offer;
mod rewrite;

use std::sync::Arc;

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use self::offer::Offers;
use super::execute_command::{FILL, LOAD, PICK, REWORD, command, with};
use super::quietly;
use crate::blanks;
use crate::edit::Edit;
use crate::fill::Origin;
use crate::server::document::Document;
use crate::server::target::Target;
use crate::server::{Server, filling, present};

const FIX: CodeActionKind = CodeActionKind::QUICKFIX;
const REWRITE: CodeActionKind = CodeActionKind::REFACTOR_REWRITE;
/// Not under `source.fixAll`, which many people run on every save.
const SOURCE: CodeActionKind = CodeActionKind::new("source.lacuna.fill");
pub const KINDS: [CodeActionKind; 3] = [FIX, REWRITE, SOURCE];

const ALTERNATIVES: usize = 2;

pub async fn handle(
    server: &Server,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    let Some(document) = server.document(&params.text_document.uri) else { return Ok(None) };
    let selection = document.lines.offsets(params.range);
    let selected = document.blanks_in(&selection);
    let mut offers = Offers::new(server, &document, &params.context, !selected.is_empty());

    if document.is_restorable() {
        rewrite::restorations(server, &document, params.range, &mut offers).await?;
        return Ok(Some(offers.finish(None)));
    }
    let single = (selected.len() == 1 && offers.wants(&FIX)).then_some(selected.start);
    let mut fillable = true;
    if let Some(blank) = single {
        fillable = fill_one(server, &document, blank, &mut offers).await?;
    } else if selected.len() > 1 {
        let title = format!("Fill the {} in the selection", present::blanks(selected.len()));
        offers.job(&title, FIX, FILL, Some(params.range), selected.len()).await?;
    } else if selected.is_empty()
        && offers.wants(&REWRITE)
        && Target::rewording(&document, &selection).is_some()
    {
        offers.job("Reword the selection", REWRITE, REWORD, Some(params.range), 1).await?;
    }

    if selected.is_empty() {
        rewrite::rewrites(&document, params.range, &mut offers).await?;
    }

    // Away from a blank, these would light the bulb on every line.
    if fillable && (!selected.is_empty() || !offers.automatic) {
        let kind = if selected.is_empty() || !offers.wants(&FIX) { SOURCE } else { FIX };
        let cursor = Range::new(params.range.start, params.range.start);
        let (paragraph, all) =
            (filling::scope(&document, Some(cursor)).len(), document.blanks().len());
        if selected.len() <= 1 && paragraph > selected.len() {
            let title = format!("Fill the {} in this paragraph", present::blanks(paragraph));
            offers.job(&title, kind.clone(), FILL, Some(cursor), paragraph).await?;
        }
        if all > 0 {
            offers.job("Fill all blanks in the document", kind, FILL, None, all).await?;
        }
    }

    let silence =
        |blank: usize| blanks::silence(document.text(), document.format, &document.blanks()[blank]);
    if let Some((at, text)) = single.and_then(silence) {
        offers.edit("This is not a blank", &[Edit { range: at..at, text }], false);
    }
    Ok(Some(offers.finish(single)))
}

/// Offers the fills of one blank. False if there is no model.
async fn fill_one(
    server: &Server,
    document: &Arc<Document>,
    blank: usize,
    offers: &mut Offers<'_>,
) -> Result<bool> {
    let target = Target::blank(document, blank);
    let Ok(fills) = quietly(server, &target).await? else {
        let loaded = server.loaded(&document.project).is_some();
        if !loaded {
            offers.command(command("Load the model", LOAD, document, None));
        }
        return Ok(loaded);
    };
    let Some((best, others)) = fills.split_first() else { return Ok(true) };
    let sure = present::is_sure(best, &document.project.settings);
    offers.edit(
        &format!("Fill this blank with {}", present::titled(best)),
        &[target.edit(best)],
        sure,
    );

    let mut edits = target.linked_edits(best);
    if !edits.is_empty() {
        edits.push(target.edit(best));
        edits.sort_by_key(|edit| edit.range.start);
        let title =
            format!("Fill all {} with {}", present::brief(target.text()), present::titled(best));
        offers.edit(&title, &edits, false);
    }
    for fill in others.iter().take(ALTERNATIVES) {
        offers.edit(&format!("Fill with {}", present::titled(fill)), &[target.edit(fill)], false);
    }
    if !others.is_empty() && server.editor().applies_edits {
        let pick = |title: &str| command(title, PICK, document, Some(document.blank_range(blank)));
        offers.command(pick("Show other fills…"));
        if matches!(best.origin, Origin::Written | Origin::Guess) {
            let words = best.text.split_whitespace().count();
            for (length, helps) in [("shorter", words > 1), ("longer", words < 3)] {
                if helps {
                    offers.command(with(
                        pick(&format!("Show {length} fills…")),
                        "length",
                        length.into(),
                    ));
                }
            }
        }
    }
    Ok(true)
}
