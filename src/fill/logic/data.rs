//! The sources as a template engine sees them. Each value that it reads is noted, with its place.

use regex::Regex;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use minijinja::{
    Value,
    value::{Enumerator, Object, ObjectRepr},
};

use crate::{
    facts::{self, Tree},
    values::Amount,
};

#[derive(Debug, Default)]
pub struct Log {
    /// Each with what the engine was given for it.
    pub read: Vec<(facts::Value, Value)>,
    pub missing: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Data {
    /// A key is taken from the first that has it.
    trees: Vec<Arc<Tree>>,
    /// For a record, its list.
    list: Option<Arc<Tree>>,
    /// Whether amounts are numbers. If not, only whole numbers are, and `1.50` keeps its zero.
    calculates: bool,
    /// Whether the code compares with figures in quotes, so that whole numbers stay text too.
    quotes_figures: bool,
    /// Whether it tests values, and never treats `no` as a word, so that `no` is false.
    tests_flags: bool,
    log: Arc<Mutex<Log>>,
}

impl Data {
    /// `code` is what is to be evaluated.
    pub fn new(trees: Vec<Arc<Tree>>, code: &str) -> Self {
        static QUOTED: LazyLock<Regex> = pattern!(r#"= *["']\d+["']"#);
        static TEST: LazyLock<Regex> = pattern!(r" if |select|reject|where");
        static WORD: LazyLock<Regex> =
            pattern!(r#"["'][Nn]o["']|~|\| *(?:up|low|down|capital|title|append|prepend)"#);
        let tests_flags = TEST.is_match(code) && !WORD.is_match(code);
        let quotes_figures = QUOTED.is_match(code);
        Self {
            trees,
            list: None,
            calculates: super::translate::calculates(code),
            quotes_figures,
            tests_flags,
            log: Arc::default(),
        }
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn scalar(&self, value: facts::Value) -> Value {
        let text = value.text.as_str();
        let is_figure = |amount: &Amount| {
            let words = text.split(' ').count();
            !text.contains(char::is_alphabetic) || words == 2 && amount.unit.is_some()
        };
        let number = self.calculates.then(|| Amount::parse(text)).flatten().filter(is_figure);
        let typed = match (text.parse::<i64>(), number) {
            _ if let Ok(flag) = text.parse::<bool>() => flag.into(),
            _ if self.tests_flags && ["no", "No"].contains(&text) => false.into(),
            (Ok(_), _) if self.quotes_figures => text.into(),
            (Ok(whole), _) if whole.to_string() == text => whole.into(),
            (_, Some(amount)) => f64::try_from(amount.number).map_or(text.into(), Value::from),
            _ => text.into(),
        };
        self.log().read.push((value, typed.clone()));
        typed
    }

    fn of(&self, tree: &Arc<Tree>) -> Option<Value> {
        if !tree.children.is_empty() {
            let list =
                self.trees.first().filter(|it| self.trees.len() == 1 && it.is_list()).cloned();
            return Some(Value::from_object(Self {
                trees: vec![tree.clone()],
                list,
                ..self.clone()
            }));
        }
        let field = tree.field().filter(|field| field.text.is_empty() || !field.is_unknown())?;
        Some(self.scalar(field.value(1.0)))
    }
}

impl Object for Data {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if self.trees.len() == 1 && self.trees[0].is_list() {
            ObjectRepr::Seq
        } else {
            ObjectRepr::Map
        }
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let Some(name) = key.as_str() else {
            return self.of(&self.trees[0].children.get(key.as_usize()?)?.1);
        };
        // The engine looks for its own functions here first.
        if name.starts_with('_') {
            return None;
        }
        let child = match (name, &self.trees[..]) {
            ("first", [list]) if list.is_list() => list.children.first().map(|it| &it.1),
            ("last", [list]) if list.is_list() => list.children.last().map(|it| &it.1),
            _ => self.trees.iter().find_map(|tree| tree.child(name)),
        };
        let mut others = self.list.iter().flat_map(|list| &list.children);
        if child.is_none() && others.any(|(_, record)| record.child(name).is_some()) {
            return Some(Value::from(()));
        }
        let found = child.and_then(|tree| self.of(tree));
        self.log().missing.extend(found.is_none().then(|| name.to_owned()));
        found
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let children = &self.trees[0].children;
        match self.repr() {
            ObjectRepr::Seq => Enumerator::Seq(children.len()),
            _ => Enumerator::Values(children.iter().map(|(key, _)| key.as_str().into()).collect()),
        }
    }
}
