//! The sources beside a document: notes files, `[values]`, and one row of a table.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, OnceLock},
};

use anyhow::Result;

use super::{Fields, Label, Row, Tree, fields::Field, read};
use crate::{
    blanks::Rules,
    files::{NotesFile, TextFile},
    reader::{Excerpt, Excerpts},
};

/// How the output of `lacuna values` starts. The user has checked such a file, so it outranks the others.
pub const VALUES_HEADER: &str = "# The values of ";

#[derive(Debug, Default)]
pub struct Notes {
    pub(super) shared: Arc<Shared>,
    /// It outranks the rest, which can thus hold defaults.
    pub(super) row: Fields,
    /// Whether each blank has been given its column, so that no other cell is copied into it.
    pub is_matched: bool,
    fingerprint: u64,
}

/// What all the rows of a table have in common.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub fields: Fields,
    excerpts: Excerpts,
    /// The lists and tables of prose notes.
    listed: Vec<Field>,
    tree: OnceLock<Arc<Tree>>,
    has_prose: bool,
    has_places: bool,
}

impl Notes {
    /// Reads the `[values]` of a `lacuna.toml`, then files under the names that their values cite.
    pub fn read(config: Option<(&str, &TextFile)>, files: &[(String, NotesFile)]) -> Result<Self> {
        let values = config.map(|(name, file)| read::values(name, file));
        let (mut fields, mut excerpts, mut shared) = (Vec::new(), Vec::new(), Shared::default());
        let is_reviewed = |it: &&(String, NotesFile)| it.1.text.starts_with(VALUES_HEADER);
        let (reviewed, files): (Vec<_>, Vec<_>) = files.iter().partition(is_reviewed);
        let mut corrected = HashSet::new();
        for (name, file) in reviewed {
            let source = read::notes(name, file)?;
            let given = source.fields.iter().filter(|it| !it.is_unknown());
            corrected.extend(given.map(|it| Label::new(&it.key).loose()));
            fields.extend(source.fields);
            excerpts.extend(source.excerpts);
        }
        let is_corrected = |it: &Field| {
            !it.is_in_record()
                && it.names().any(|name| corrected.contains(&Label::new(&name).loose()))
        };
        for source in values.into_iter().chain(files.iter().map(|(name, it)| read::notes(name, it)))
        {
            let mut source = source?;
            source.fields.retain(|it| corrected.is_empty() || !is_corrected(it));
            fields.extend(source.fields);
            excerpts.extend(source.excerpts);
            shared.listed.extend(source.listed);
            shared.has_prose |= source.is_prose;
        }
        let fingerprint = hash(&(&fields, &excerpts));
        shared.has_places = fields.iter().any(|field| field.key.contains("___"));
        let shared =
            Shared { fields: Fields::new(fields), excerpts: Excerpts::new(excerpts), ..shared };
        Ok(Self { shared: Arc::new(shared), fingerprint, ..Self::default() })
    }

    pub fn with_row(&self, row: &Row) -> Self {
        Self {
            shared: self.shared.clone(),
            row: Fields::new(
                row.cells.iter().chain(row.aliases.iter().flatten()).cloned().collect(),
            ),
            is_matched: row.aliases.is_some(),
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

    /// The row's, then those of the files.
    pub fn fields(&self) -> [&Fields; 2] {
        [&self.row, &self.shared.fields]
    }

    /// The same as nested data.
    pub fn trees(&self) -> [Arc<Tree>; 2] {
        let shared = &self.shared;
        let tree = shared
            .tree
            .get_or_init(|| Arc::new(Tree::new(shared.fields.all.iter(), &shared.listed)));
        [Arc::new(Tree::new(self.row.all.iter(), &[])), tree.clone()]
    }

    pub fn has_prose(&self) -> bool {
        self.shared.has_prose
    }

    /// Whether a key names a blank by the words around it.
    pub fn has_places(&self) -> bool {
        self.shared.has_places || self.row.all.iter().any(|field| field.key.contains("___"))
    }

    /// All the text of the files.
    pub fn excerpts(&self) -> &Excerpts {
        &self.shared.excerpts
    }

    pub fn row_excerpts(&self) -> Vec<Excerpt> {
        let mut seen = HashSet::new();
        let own = self.row.all.iter().filter(|cell| seen.insert((&cell.source, &cell.text)));
        read::excerpts_of(&Vec::from_iter(own.cloned()))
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
