//! `lacuna/put`: the edits that put the user's own words in a blank and in its copies.

use serde::Deserialize;
use serde_json::json;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, Range, TextDocumentIdentifier};

use super::CheckedEdit;
use crate::facts::{Making, Value};
use crate::fill::Origin;
use crate::reader::Citation;
use crate::server::{Server, failure};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    text_document: TextDocumentIdentifier,
    range: Range,
    value: String,
    /// Where the words were selected.
    source: Option<Location>,
}

pub async fn handle(server: &Server, params: Params) -> Result<serde_json::Value> {
    let document = server.open_document(&params.text_document.uri)?;
    let (range, analysis) = (document.lines.offsets(params.range), document.analysis());
    // Away from any blank, the next one is meant.
    let next = document.blanks().iter().position(|it| it.range.start >= range.start);
    let blank =
        document.blanks_in(&range).next().or(next).or((!document.blanks().is_empty()).then_some(0));
    let blank = blank.ok_or_else(|| failure("the document has no blank"))?;
    let mut value = Value::made(params.value.trim().to_owned(), Making::Typed, Vec::new());
    if value.text.is_empty() {
        return Err(failure("select the words that should fill the blank"));
    } else if let Some((path, source)) =
        params.source.and_then(|it| Some((it.uri.to_file_path().ok()?, it)))
    {
        let known = document.project.sources.files.iter().find(|(_, other)| *other == path);
        let short = document.project.folder.iter().find_map(|it| path.strip_prefix(it).ok());
        let file =
            known.map_or(short.unwrap_or(&path).display().to_string(), |(name, _)| name.clone());
        value.source = Citation {
            file: Some(file.into()),
            ..Citation::at(source.range.start.line as usize + 1)
        };
        value.making = Making::Copied;
    }
    analysis.fit(blank, &value).map_err(|reason| failure(reason.to_string()))?;
    let linked =
        [blank].into_iter().chain(analysis.linked(blank).iter().copied().filter(|&it| it != blank));
    let edits = Vec::from_iter(
        linked.filter_map(|it| analysis.put(it, &analysis.fit(it, &value).ok()?.text)),
    );
    server
        .trail
        .add(&document, edits.iter().map(|edit| (edit.clone(), Origin::Found(value.clone()))));
    let edits = Vec::from_iter(edits.iter().map(|edit| CheckedEdit::new(&document, edit)));
    Ok(json!({ "version": document.version, "edits": edits }))
}
