//! The sources as nested data, for a template's logic and for the rows that repeat.

use std::{collections::HashMap, sync::Arc};

use super::{Field, Label, Standing};
use crate::values::is_same;

/// A value, a list or a map.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// What the sources give for its own key.
    fields: Vec<Field>,
    pub children: Vec<(String, Arc<Tree>)>,
    /// By the exact spelling of their keys.
    index: HashMap<String, usize>,
}

impl Tree {
    /// `listed` are the items and rows of prose notes. The headings there are not part of a name.
    pub fn new<'a>(fields: impl Iterator<Item = &'a Field>, listed: &'a [Field]) -> Self {
        let mut root = Self::default();
        let nested = fields.map(|field| (field, field.standing == Standing::Data));
        for (field, has_path) in nested.chain(listed.iter().map(|field| (field, true))) {
            let path = field.path.iter().filter(|_| has_path).chain([&field.key]);
            path.fold(&mut root, |tree, key| tree.child_mut(key)).fields.push(field.clone());
        }
        root
    }

    fn child_mut<'a>(&'a mut self, key: &str) -> &'a mut Self {
        let index = *self.index.entry(Label::new(key).exact).or_insert(self.children.len());
        self.children
            .extend((index == self.children.len()).then(|| (key.to_owned(), Arc::default())));
        Arc::make_mut(&mut self.children[index].1)
    }

    /// Whatever the case and the separators of the key.
    pub fn child(&self, key: &str) -> Option<&Arc<Self>> {
        self.index.get(&Label::new(key).exact).map(|&index| &self.children[index].1)
    }

    /// Its value, unless the sources disagree or may have taken it back.
    pub fn field(&self) -> Option<&Field> {
        let first = self.fields.first()?;
        let agrees = |it: &Field| it.standing < Standing::Amid && is_same(&it.text, &first.text);
        self.fields.iter().all(agrees).then_some(first)
    }

    pub fn is_list(&self) -> bool {
        !self.children.is_empty()
            && self.children.iter().all(|(key, _)| key.parse::<usize>().is_ok())
    }

    /// The lists that are not inside another, each with its key.
    pub fn lists(&self) -> Vec<(&str, &Self)> {
        if self.is_list() {
            return vec![("", self)];
        }
        let of_child = self.children.iter().flat_map(|(key, child)| match child.is_list() {
            true => vec![(key.as_str(), &**child)],
            false => child.lists(),
        });
        of_child.collect()
    }
}
