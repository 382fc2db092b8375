//! Reads YAML, JSON and TOML. A scalar is kept as it was typed: `1.50`, `007` and `no` are text.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::{Result, anyhow, ensure};
use regex::{Captures, Regex};
use toml::de::{DeTable, DeValue};
use yaml_rust2::{
    parser::{Event, Parser},
    scanner::TScalarStyle,
};

use crate::{facts::fields::Field, reader::Citation};

const MAX_DEPTH: usize = 64;
/// Aliases of aliases multiply, so the values that they stand for are counted.
const MAX_ALIASED: usize = 100_000;

#[derive(Clone)]
enum Node {
    Scalar { text: String, line: usize },
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    fn size(&self) -> usize {
        match self {
            Self::Scalar { text, .. } => 1 + text.len() / 100,
            Self::List(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
            Self::Map(entries) => 1 + entries.iter().map(|(_, node)| node.size()).sum::<usize>(),
        }
    }

    fn scalar(&self) -> Option<(&str, usize)> {
        if let Self::Scalar { text, line } = self { Some((text, *line)) } else { None }
    }

    fn flatten(&self, path: &mut Vec<String>, found: &mut Vec<Field>) {
        let mut add = |text: &str, line| {
            let (mut path, source) = (path.clone(), Citation::at(line));
            let key = path.pop().unwrap_or_default();
            found.push(Field { key, text: text.trim().into(), path, source, ..Field::default() });
        };
        match self {
            Self::Scalar { text, line } => add(text, *line),
            Self::List(items) => {
                let scalars = items.iter().map(Self::scalar).collect::<Option<Vec<_>>>();
                if let Some(all) = scalars.filter(|_| !path.is_empty()) {
                    add(
                        &all.iter().map(|(text, _)| *text).collect::<Vec<_>>().join(", "),
                        all.first().map_or(1, |(_, line)| *line),
                    );
                }
                for (index, item) in items.iter().enumerate() {
                    path.push(index.to_string());
                    item.flatten(path, found);
                    path.pop();
                }
            }
            Self::Map(entries) => {
                for (key, node) in entries {
                    path.push(key.clone());
                    node.flatten(path, found);
                    path.pop();
                }
            }
        }
    }

    fn fields(&self) -> Vec<Field> {
        let mut found = Vec::new();
        self.flatten(&mut Vec::new(), &mut found);
        found
    }
}

pub fn toml(text: &str) -> Result<Vec<Field>> {
    let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line = |at: usize| breaks.partition_point(|&end| end < at) + 1;
    let table = DeTable::parse(text).map_err(|error| {
        anyhow!("line {}: {}", line(error.span().map_or(0, |it| it.start)), error.message().trim())
    })?;
    let root = toml::Spanned::new(0..0, DeValue::Table(table.into_inner()));
    let mut fields = toml_node(&root, text, &line).fields();
    fields.sort_by_key(|field| field.source.line);
    Ok(fields)
}

fn toml_node(value: &toml::Spanned<DeValue>, text: &str, line: &dyn Fn(usize) -> usize) -> Node {
    let scalar = |typed: &str| Node::Scalar { text: typed.into(), line: line(value.span().start) };
    match value.get_ref() {
        DeValue::String(string) => scalar(string),
        DeValue::Array(items) => {
            Node::List(items.iter().map(|it| toml_node(it, text, line)).collect())
        }
        DeValue::Table(table) => Node::Map(
            table
                .iter()
                .map(|(key, it)| (key.get_ref().to_string(), toml_node(it, text, line)))
                .collect(),
        ),
        _ => scalar(&text[value.span()]),
    }
}

/// JSON is YAML, whose parser keeps lines and the spelling of numbers, but for tabs and for
/// characters that are escaped as two surrogates.
pub fn json(text: &str) -> Result<Vec<Field>> {
    static ESCAPE: LazyLock<Regex> =
        pattern!(r"\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}");
    if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
        let line = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len);
        let before = &text[..text.floor_char_boundary(line.sum::<usize>() + error.column())];
        let is_trailing =
            before.strip_suffix([']', '}']).is_some_and(|it| it.trim_end().ends_with(','));
        ensure!(
            !is_trailing,
            "line {}: a comma stands before the closing bracket; remove it",
            error.line()
        );
        return Err(error.into());
    }
    let decode = |escape: &Captures| match &escape[0] {
        backslash @ r"\\" => backslash.to_owned(),
        pair => serde_json::from_str(&format!("\"{pair}\"")).unwrap_or_else(|_| pair.to_owned()),
    };
    parse_yaml(&ESCAPE.replace_all(&text.replace('\t', " "), decode))
}

pub fn yaml(text: &str) -> Result<Vec<Field>> {
    // Pasted from a word processor or a web page, the line looks right, but has no key.
    static PASTED: LazyLock<Regex> = pattern!(r"(?m)^( *(?:- )?[\w][\w .-]*:)[\x{A0}\x{202F}]");
    parse_yaml(&PASTED.replace_all(text, "$1 "))
}

fn parse_yaml(text: &str) -> Result<Vec<Field>> {
    let (mut parser, mut anchors) = (Parser::new_from_str(text), HashMap::<usize, Node>::new());
    // The collections that are open, each with its anchor and its children so far.
    let mut open: Vec<(usize, Vec<Node>)> = Vec::new();
    let (mut found, mut aliased) = (Vec::new(), 0);
    loop {
        let (event, mark) = parser
            .next_token()
            .map_err(|error| anyhow!("line {}: {}", error.marker().line(), error.info()))?;
        let line = mark.line();
        let (anchor, node) = match event {
            Event::StreamEnd => return Ok(found),
            Event::Scalar(text, style, anchor, _) => {
                let is_null =
                    style == TScalarStyle::Plain && matches!(&*text, "~" | "null" | "NULL");
                (anchor, Node::Scalar { text: if is_null { String::new() } else { text }, line })
            }
            Event::Alias(anchor) => {
                let node = anchors.get(&anchor).cloned().unwrap_or(Node::List(Vec::new()));
                aliased += node.size();
                ensure!(aliased <= MAX_ALIASED, "line {line}: its aliases stand for too much text");
                (0, node)
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                ensure!(
                    open.len() < MAX_DEPTH,
                    "line {line}: it is nested more than {MAX_DEPTH} deep"
                );
                open.push((anchor, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, children) = open.pop().unwrap_or_default();
                (
                    anchor,
                    if event == Event::MappingEnd {
                        mapping(children)
                    } else {
                        Node::List(children)
                    },
                )
            }
            _ => continue,
        };
        if anchor > 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some((_, children)) => children.push(node),
            None => found.extend(node.fields()),
        }
    }
}

/// Pairs keys with values. A merge key, `<<`, brings the entries that the mapping lacks.
fn mapping(children: Vec<Node>) -> Node {
    let (mut entries, mut merged, mut children) = (Vec::new(), Vec::new(), children.into_iter());
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        match (key.scalar(), value) {
            (Some(("<<", _)), Node::Map(defaults)) => merged.extend(defaults),
            (Some((key, _)), value) => entries.push((key.to_owned(), value)),
            (None, _) => {}
        }
    }
    merged.retain(|(key, _)| entries.iter().all(|(own, _)| own != key));
    entries.extend(merged);
    Node::Map(entries)
}
