//! `textDocument/hover`: a blank's fills, each with its confidence or its source.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::{blank_at, quietly};
use crate::fill::Origin;
use crate::server::target::Target;
use crate::server::{Server, present};

pub async fn handle(server: &Server, params: HoverParams) -> Result<Option<Hover>> {
    let Some((document, blank)) = blank_at(server, &params.text_document_position_params) else {
        return Ok(None);
    };
    let markdown = server.editor().markdown_hover;
    let quote = if markdown { present::code_span } else { present::one_line };
    // The diagnostic, which editors show in the same window, names the blank.
    let mut paragraphs = Vec::new();
    match quietly(server, &Target::blank(&document, blank)).await? {
        Err(why) => paragraphs.push(format!("No fills: {}", quote(&why))),
        Ok(fills) if fills.is_empty() => paragraphs.push("No fill was found.".into()),
        Ok(fills) => {
            let lines = fills.iter().enumerate().map(|(rank, fill)| {
                let detail = match &fill.origin {
                    Origin::Found(value) => {
                        format!("{} from {}", value.making.name(), quote(&value.provenance()))
                    }
                    Origin::Offered(value) if value.inputs.is_empty() => {
                        let line = present::around(&value.excerpt, &fill.text);
                        format!("perhaps, from {}: {}", quote(&value.provenance()), quote(&line))
                    }
                    Origin::Offered(value) => {
                        format!("perhaps, from {}", quote(&value.provenance()))
                    }
                    Origin::Written if let Some(place) = &fill.precedent => {
                        format!("{}, as in {}", present::percent(fill.confidence), quote(place))
                    }
                    _ => present::detail(fill),
                };
                format!("{}. {} ({detail})", rank + 1, quote(&fill.text))
            });
            paragraphs.push(lines.collect::<Vec<_>>().join("\n"));
            if matches!(fills[0].origin, Origin::Guess) {
                paragraphs.push(match &document.project.notes_problem {
                    Some(problem) => format!("The notes were not read: {}", quote(problem)),
                    None => "What this blank wants was not found in the notes.".into(),
                });
            }
        }
    }
    let places = document.analysis().linked(blank).len();
    if places > 1 {
        paragraphs
            .push(format!("It stands in {places} places. Rename it to give them all one value."));
    }
    let kind = if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let contents = HoverContents::Markup(MarkupContent { kind, value: paragraphs.join("\n\n") });
    Ok(Some(Hover { contents, range: Some(document.blank_range(blank)) }))
}
