//! Values that have keys, indexed by the spellings of those keys.

use std::collections::HashMap;

use super::{Value, label::Label};
use crate::reader::{self, Citation};

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Field {
    pub key: String,
    pub text: String,
    /// The headings or outer keys above it, outermost first.
    pub path: Vec<String>,
    pub source: Citation,
    pub standing: Standing,
    /// The header of its column, where `key` is that of the blank that the column was matched to.
    pub column: Option<String>,
}

/// How far a field can be taken at its word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standing {
    /// It comes from a data file or a table.
    #[default]
    Data,
    /// It is a line of notes, and only other fields follow it.
    Listed,
    /// Prose follows it, which may take it back.
    Amid,
    /// It may be no field at all, but a mail's header or a speaker's turn.
    Doubtful,
}

impl Field {
    pub fn value(&self, confidence: f64) -> Value {
        Value {
            text: self.text.clone(),
            source: self.source.clone(),
            excerpt: self.line(),
            confidence,
            ..Value::default()
        }
    }

    /// As a line for the reader.
    pub fn line(&self) -> String {
        let path = &self.path[self.path.len().saturating_sub(3)..];
        let keys: Vec<String> = path
            .iter()
            .chain([self.column.as_ref().unwrap_or(&self.key)])
            .map(|it| reader::spelled(it))
            .collect();
        format!("{}: {}", keys.join(" "), self.text)
    }

    /// Whether it belongs to one item of a list.
    pub fn is_in_record(&self) -> bool {
        self.path.iter().any(|key| key.parse::<usize>().is_ok())
    }

    /// Whether the text only says that the value is not known yet.
    pub fn is_unknown(&self) -> bool {
        let text = self.text.as_str();
        let is_bracketed = text.starts_with('[') && text.ends_with(']') || text.contains("{{");
        crate::values::is_placeholder(text)
            || self.standing != Standing::Data && (is_bracketed || text.ends_with('?'))
    }
}

#[derive(Debug, Default)]
pub struct Fields {
    pub all: Vec<Field>,
    /// By the exact and by the loose spelling of each key, alone and with the keys above it.
    spellings: HashMap<String, Vec<usize>>,
}

impl Fields {
    pub(super) fn new(all: Vec<Field>) -> Self {
        let mut spellings: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, field) in all.iter().enumerate() {
            for label in field.names().map(|name| Label::new(&name)) {
                for spelling in [format!("~{}", label.loose()), label.exact] {
                    let list = spellings.entry(spelling).or_default();
                    list.extend((list.last() != Some(&index)).then_some(index));
                }
            }
        }
        Self { all, spellings }
    }

    /// The fields that have this very key.
    pub fn named(&self, key: &str) -> impl Iterator<Item = &Field> {
        self.with_key(&Label::new(key).exact)
    }

    /// A loose spelling starts with `~`.
    pub(super) fn with_key<'a>(
        &'a self,
        spelling: &str,
    ) -> impl Iterator<Item = &'a Field> + use<'a> {
        self.spellings.get(spelling).into_iter().flatten().map(|&index| &self.all[index])
    }
}

impl Field {
    /// Its key, alone and after the nearest keys above it, with and without a list's index.
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let named = self.path.iter().filter(|key| key.parse::<usize>().is_err());
        let mut paths = vec![Vec::from_iter(self.path.iter().cloned()), named.cloned().collect()];
        paths.dedup();
        let nested = paths.into_iter().flat_map(move |path| {
            (path.len().saturating_sub(4)..path.len())
                .map(move |from| format!("{} {}", path[from..].join(" "), self.key))
        });
        std::iter::once(self.key.clone()).chain(nested)
    }
}
