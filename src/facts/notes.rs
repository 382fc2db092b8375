//! The sources beside a document: notes files, `[values]`, and one row of a table.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use anyhow::Result;

use super::{Fields, Row, fields::Field, read};
use crate::{
    blanks::Rules,
    files::TextFile,
    reader::{Excerpt, Excerpts},
};

#[derive(Debug, Default)]
pub struct Notes {
    pub(super) shared: Arc<Shared>,
    /// It outranks the rest, which can thus hold defaults.
    pub(super) row: Fields,
    fingerprint: u64,
}

/// What all the rows of a table have in common.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub fields: Fields,
    excerpts: Excerpts,
}

impl Notes {
    /// Reads the `[values]` of a `lacuna.toml`, then files under the names that their values cite.
    pub fn read(config: Option<(&str, &TextFile)>, files: &[(String, TextFile)]) -> Result<Self> {
        let values = config.map(|(name, file)| read::values(name, file));
        let (mut fields, mut excerpts) = (Vec::new(), Vec::new());
        for source in values.into_iter().chain(files.iter().map(|(name, it)| read::notes(name, it)))
        {
            let source = source?;
            fields.extend(source.fields);
            excerpts.extend(source.excerpts);
        }
        let fingerprint = hash(&(&fields, &excerpts));
        let shared = Shared { fields: Fields::new(fields), excerpts: Excerpts::new(excerpts) };
        Ok(Self { shared: Arc::new(shared), row: Fields::default(), fingerprint })
    }

    pub fn with_row(&self, row: &Row) -> Self {
        Self {
            shared: self.shared.clone(),
            row: Fields::new(row.cells.clone()),
            fingerprint: hash(&(self.fingerprint, &row.cells)),
        }
    }

    /// `rules`, under which a doubtful label is also a blank if it is one of these keys.
    pub fn rules(&self, rules: &Rules) -> Rules {
        let mut rules = rules.clone();
        rules.has_sources = !self.is_empty();
        let fields = self.row.all.iter().chain(&self.shared.fields.all);
        rules.expect(Vec::from_iter(fields.flat_map(Field::names)).iter().map(String::as_str));
        rules
    }

    /// All the text of the files.
    pub fn excerpts(&self) -> &Excerpts {
        &self.shared.excerpts
    }

    pub fn row_excerpts(&self) -> Vec<Excerpt> {
        read::excerpts_of(&self.row.all)
    }

    pub fn is_empty(&self) -> bool {
        self.row.all.is_empty() && self.shared.excerpts.all().is_empty()
    }

    /// Equal for two sets of notes only if they say the same.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
