//! Turns each kind of source into statements.

mod data;
mod document;
mod fields;
mod prose;
mod sentences;

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use anyhow::{Context, Result, bail};
pub use fields::is_key;
use regex::Regex;
pub use sentences::{ends_in_abbreviation, sentences};

use super::store::Statement;
use crate::files::TextFile;

/// Reads a notes file by the ending of its name, which is also what its values cite.
pub fn notes(name: &str, file: &TextFile) -> Result<Vec<Statement>> {
    let (text, fail) =
        (&tidy(file.text()), |format| format!("{} is not valid {format}", file.name()));
    let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
    let statements = match extension.to_str() {
        Some("json") => data::json(text).with_context(|| fail("JSON"))?,
        Some("yaml" | "yml") => data::yaml(text).with_context(|| fail("YAML"))?,
        Some("toml") => data::toml(text).with_context(|| fail("TOML"))?,
        Some("csv" | "tsv") => {
            bail!("{} is a table, not notes; pass it to `lacuna fill --each`", file.name())
        }
        // Notes from a pipe have no name to go by.
        _ => data::json(text)
            .unwrap_or_else(|_| prose::read(&text.replace(['\u{A0}', '\u{202F}'], " "))),
    };
    Ok(cite(name, statements))
}

/// The `[values]` of a `lacuna.toml`.
pub fn values(file: &TextFile) -> Result<Vec<Statement>> {
    let mut statements = data::toml(&tidy(file.text())).with_context(|| file.name().to_owned())?;
    statements
        .retain_mut(|statement| !statement.path.is_empty() && statement.path.remove(0) == "values");
    Ok(cite(crate::config::FILE_NAME, statements))
}

/// Text as it was before it went through Windows, a terminal or a chat: with plain line ends, and
/// without colour codes or a code fence around it. Every line keeps its number.
pub fn tidy(text: &str) -> String {
    static DEBRIS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"\x1B\[[0-9;]*m", r"(?s)\A([ \n]*)```[a-z]*(\n.*\n)```[ \n]*\z"]
            .map(|it| Regex::new(it).expect("it is valid"))
    });
    let [colour, fence] = &*DEBRIS;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    fence.replace(&colour.replace_all(&text, ""), "$1$2").into_owned()
}

fn cite(name: &str, statements: Vec<Statement>) -> Vec<Statement> {
    let file = Some(Arc::from(name));
    statements.into_iter().map(|it| Statement { file: file.clone(), is_note: true, ..it }).collect()
}
