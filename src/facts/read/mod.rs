//! Turns each kind of source into statements.

mod data;
mod document;
mod fields;
mod prose;
mod sentences;

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, bail};
pub use fields::is_key;
pub use sentences::{ends_in_abbreviation, sentences};

use super::store::Statement;
use crate::files::TextFile;

/// Reads a notes file by the ending of its name, which is also what its values cite.
pub fn notes(name: &str, file: &TextFile) -> Result<Vec<Statement>> {
    let (text, fail) =
        (&unix_lines(file.text()), |format| format!("{} is not valid {format}", file.name()));
    let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
    let statements = match extension.to_str() {
        Some("json") => data::json(text).with_context(|| fail("JSON"))?,
        Some("yaml" | "yml") => data::yaml(text).with_context(|| fail("YAML"))?,
        Some("toml") => data::toml(text).with_context(|| fail("TOML"))?,
        Some("csv" | "tsv") => {
            bail!("{} is a table, not notes; pass it to `lacuna fill --each`", file.name())
        }
        // Notes from a pipe have no name to go by.
        _ => data::json(text).unwrap_or_else(|_| prose::read(text)),
    };
    Ok(cite(name, statements))
}

/// The `[values]` of a `lacuna.toml`.
pub fn values(file: &TextFile) -> Result<Vec<Statement>> {
    let mut statements =
        data::toml(&unix_lines(file.text())).with_context(|| file.name().to_owned())?;
    statements
        .retain_mut(|statement| !statement.path.is_empty() && statement.path.remove(0) == "values");
    Ok(cite(crate::config::FILE_NAME, statements))
}

pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn cite(name: &str, statements: Vec<Statement>) -> Vec<Statement> {
    let file = Some(Arc::from(name));
    statements.into_iter().map(|it| Statement { file: file.clone(), is_note: true, ..it }).collect()
}
