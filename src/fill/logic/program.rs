//! Runs Jinja for what it would write: which pieces of the template, in which order, with which
//! values. The template's own text never passes through the engine.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use minijinja::{ErrorKind, Value, context};
use regex::Regex;

use super::{
    data::Data,
    engine,
    translate::{LASTING, SCOPE, calculates, is_path},
};
use crate::{
    facts::{self, Making, Tree},
    values::Amount,
};

/// Repeating text or a list, raising to a power, and padding have no bound.
static UNBOUNDED: LazyLock<Regex> = pattern!(
    r#"["'\]] *\)* *\*|\* *\(* *["'\[]|\*\*|\* *\d{5}|%[-+ #0]*\d{4}|\.\d{3,}[fes]|\{[^{}]*:[^{}]*(?:\d{4}|\{)"#
);

#[derive(Clone, Default)]
pub struct Program {
    code: String,
    /// The code without its pieces.
    statements: String,
    /// The statements and expressions alone.
    logic: String,
    /// For each piece, its expression as it is typed, if it is one.
    pieces: Vec<Option<String>>,
}

pub struct Run {
    /// Pieces by their number. An expression without a value lacks it in the sources.
    pub pieces: Vec<(usize, Option<facts::Value>)>,
    pub read: Vec<facts::Value>,
    /// The first name that no source has.
    pub missing: Option<String>,
}

impl Program {
    pub fn statement(&mut self, jinja: &str) {
        self.code += &format!("{{% {jinja} %}}");
        self.statements += &format!("{{% {jinja} %}}");
        self.logic += &format!("{jinja};");
    }

    /// A program that starts with the variables as this one leaves them.
    pub fn sequel(&self) -> Self {
        Self { code: self.statements.clone(), pieces: Vec::new(), ..self.clone() }
    }

    /// Adds a piece: text, or an expression as it is typed and as Jinja.
    pub fn piece(&mut self, expression: Option<(&str, &str)>) {
        let jinja = expression.map_or("none", |(_, jinja)| jinja);
        self.code += &format!("{{{{ _piece({}, {jinja}) }}}}", self.pieces.len());
        self.logic += &format!("{jinja};");
        self.pieces.push(expression.map(|(typed, _)| typed.to_owned()));
    }

    /// Whether it goes on without a value.
    pub fn allows_missing(&self) -> bool {
        self.logic.contains("defined") || self.logic.contains("default")
    }

    /// `given` is a value for the name `_given`. The error is a reason for the user.
    pub fn run(&self, trees: &[Arc<Tree>], given: Option<&facts::Value>) -> Result<Run, String> {
        if UNBOUNDED.is_match(&self.logic) {
            return Err("it could make text of any size".into());
        }
        let (data, mut engine) = (Data::new(trees.to_vec(), &self.logic), engine::new());
        let trace = Arc::new(Mutex::new(Vec::new()));
        let (written, seen) = (trace.clone(), data.clone());
        engine.add_function("_piece", move |piece: usize, value: minijinja::value::Rest<Value>| {
            let value = value.first().cloned().unwrap_or_default();
            let text = engine::printed(&value);
            written.lock().unwrap_or_else(PoisonError::into_inner).push((
                piece,
                value,
                text,
                seen.log().read.len(),
            ));
            ""
        });
        let root = Value::from_object(data.clone());
        engine.add_global(SCOPE, vec![root.clone()]);
        engine.add_global("_given", given.map(|it| data.scalar(it.clone())).unwrap_or_default());
        let result = engine.render_str(
            &format!("{{% set {LASTING} = _namespace() %}}{}", self.code),
            context! { ..root },
        );
        let log = std::mem::take(&mut *data.log());
        if let Err(error) = result {
            return Err(match (error.kind(), log.missing.last()) {
                (ErrorKind::OutOfFuel, _) => "it takes too many steps".into(),
                (ErrorKind::UndefinedError | ErrorKind::InvalidOperation, Some(name)) => {
                    format!("no source has a value for `{name}`")
                }
                (kind, _) => {
                    error.detail().map_or(kind.to_string(), |detail| format!("{kind}: {detail}"))
                }
            });
        }
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (piece, result, text, read) in
            trace.lock().unwrap_or_else(PoisonError::into_inner).drain(..)
        {
            let Some(typed) = &self.pieces[piece] else {
                pieces.push((piece, None));
                continue;
            };
            // A value that is only named comes out as its source has it.
            let same = log.read[..read].iter().rev().take(1000).find(|(_, given)| *given == result);
            let is_named = is_path(typed) || ["this", "."].contains(&&**typed);
            let inputs =
                Vec::from_iter(log.read[done..read].iter().map(|(value, _)| value.clone()));
            let units = inputs
                .iter()
                .filter_map(|it| Amount::parse(&it.text)?.unit.filter(|it| it.is_money()));
            if calculates(typed) && Vec::from_iter(units).array_windows().any(|[a, b]| a != b) {
                return Err(format!("`{typed}` mixes currencies"));
            }
            let value = match same.filter(|_| {
                is_named
                    && !typed.contains("loop.")
                    && !typed.ends_with(".size")
                    && !typed.ends_with(".length")
            }) {
                Some((value, _)) => Some(value.clone()).filter(|it| !it.text.is_empty()),
                None if !typed.contains(" if ")
                    && inputs.iter().any(|it| it.text.is_empty())
                    && text.as_deref() == Some("") =>
                {
                    None
                }
                None => text
                    .map(|text| facts::Value::made(text, Making::Evaluated(typed.clone()), inputs)),
            };
            pieces.push((piece, value));
            done = read;
        }
        let read = log.read.into_iter().map(|(value, _)| value).collect();
        Ok(Run { pieces, read, missing: log.missing.into_iter().next() })
    }
}
