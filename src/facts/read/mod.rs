//! Turns each kind of source into fields, and into excerpts for the reader.

mod data;
mod document;
mod pairs;
mod prose;

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::{Arc, LazyLock},
};

use anyhow::{Context, Result, bail};
pub use data::json;
pub use pairs::is_key;
use regex::Regex;

use super::fields::{Field, Standing};
use crate::{
    files::{NotesFile, TextFile, notes::Line},
    reader::{Citation, Excerpt},
};

#[derive(Default)]
pub struct Source {
    pub fields: Vec<Field>,
    pub excerpts: Vec<Excerpt>,
    /// The items of lists and the cells of tables in prose, each under its number.
    pub listed: Vec<Field>,
    pub is_prose: bool,
}

/// Reads a notes file by the ending of its name, which is also what its values cite.
pub fn notes(name: &str, file: &NotesFile) -> Result<Source> {
    if !file.lines.is_empty() {
        return Ok(of_prose(name, &file.text, &file.lines));
    }
    let (text, fail) = (&tidy(&file.text), |format| format!("{} is not valid {format}", file.name));
    let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
    let fields = match extension.to_str() {
        Some("json") => data::json(text).with_context(|| fail("JSON"))?,
        Some("yaml" | "yml") => data::yaml(text).with_context(|| fail("YAML"))?,
        Some("toml") => data::toml(text).with_context(|| fail("TOML"))?,
        Some("csv" | "tsv") => {
            bail!("{} is a table, not notes; pass it to `lacuna fill --each`", file.name)
        }
        // Notes from a pipe have no name to go by.
        _ => match data::json(text) {
            Ok(fields) if text.trim_start().starts_with(['{', '[']) => fields,
            _ => return Ok(of_prose(name, text, &[])),
        },
    };
    Ok(of_data(name, fields))
}

/// The `[values]` of a `lacuna.toml`. Its parsed table has lost the lines, and the zero of `1.50`.
pub fn values(name: &str, file: &TextFile) -> Result<Source> {
    let mut fields = data::toml(&tidy(file.text())).with_context(|| file.name().to_owned())?;
    fields.retain_mut(|field| !field.path.is_empty() && field.path.remove(0) == "values");
    Ok(of_data(name, fields))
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

fn of_data(name: &str, fields: Vec<Field>) -> Source {
    let fields = cited(name, fields);
    Source { excerpts: excerpts_of(&fields), fields, ..Source::default() }
}

/// `lines` is empty if they are the file's own.
fn of_prose(name: &str, text: &str, lines: &[Line]) -> Source {
    let (file, text) = (Some(Arc::<str>::from(name)), text.replace(['\u{A0}', '\u{202F}'], " "));
    let cite = |line: usize| Citation {
        file: file.clone(),
        line,
        place: lines.get(line - 1).map(|it| it.place.clone()),
    };
    let of_line = |(line, text)| Excerpt::of_line(text, &cite(line));
    let mut excerpts: Vec<_> = (1..).zip(text.lines()).flat_map(of_line).collect();
    let (mut fields, mut listed) = prose::read(&text);
    fields.iter_mut().chain(&mut listed).for_each(|field| field.source = cite(field.source.line));
    // A message outranks those that it quotes.
    let age = |field: &Field| lines.get(field.source.line - 1).map_or(0, |line| line.age);
    let mut newest = HashMap::new();
    for field in fields.iter().filter(|_| !lines.is_empty()) {
        let known = newest.entry(field.key.to_lowercase()).or_insert(usize::MAX);
        *known = age(field).min(*known);
    }
    let is_outranked = |it: &mut Field| age(it) > 0 && newest[&it.key.to_lowercase()] < age(it);
    let outranked =
        HashSet::<usize>::from_iter(fields.extract_if(.., is_outranked).map(|it| it.source.line));
    let kept = HashSet::<usize>::from_iter(fields.iter().map(|it| it.source.line));
    excerpts.retain(|it| !outranked.contains(&it.source.line) || kept.contains(&it.source.line));
    fields
        .iter_mut()
        .filter(|it| age(it) > 0)
        .for_each(|it| it.standing = it.standing.max(Standing::Amid));
    Source { fields, excerpts, listed, is_prose: true }
}

/// The items of a list are read once, in the field of the whole list.
pub fn excerpts_of(fields: &[Field]) -> Vec<Excerpt> {
    let is_item = |field: &Field| !field.path.is_empty() && field.key.parse::<usize>().is_ok();
    let known = fields.iter().filter(|field| !field.text.is_empty() && !is_item(field));
    known.flat_map(|field| Excerpt::of_line(&field.line(), &field.source)).collect()
}

fn cited(name: &str, mut fields: Vec<Field>) -> Vec<Field> {
    let file = Some(Arc::from(name));
    fields.iter_mut().for_each(|field| field.source.file = file.clone());
    fields
}
