//! The parts of a document that can be repeated, added up or evaluated.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    Blank, Format, Kind, formats,
    markup::{BlockKind, Role, Row},
};

static EXPRESSION: LazyLock<Regex> =
    pattern!(r#"\{\{\{?(?:[^{}]|\{:?[,.\d<>^_]*[a-z%]?\}[^{}]){1,400}\}\}\}?"#);
static IN_WORD: LazyLock<Regex> = pattern!(r"\{\{[^{}\n]{1,1000}\}\}|\{[$\w.][^{}\n]{0,200}\}");

/// Each list is in order.
#[derive(Debug, Default)]
pub struct Outline {
    pub rows: Vec<Row>,
    /// The text of each list item.
    pub items: Vec<Range<usize>>,
    /// The statements of template engines.
    pub statements: Vec<Range<usize>>,
    /// Their expressions, whether or not they are blanks.
    pub expressions: Vec<Blank>,
}

impl Outline {
    pub fn new(text: &str, format: Format) -> Self {
        let mut markup = formats::scan(text, format);
        let pattern = if markup.conventions.is_word { &IN_WORD } else { &EXPRESSION };
        let expression = |found: regex::Match| {
            // Braces are syntax in LaTeX, so there the name inside tells.
            let inside = found.end() - found.as_str().trim_start_matches(['{', ' ']).len();
            let role =
                markup.role(if markup.conventions.braces_group { inside } else { found.start() });
            let is_read = matches!(role, Role::Prose | Role::Url | Role::Target);
            let (range, verbatim) = (found.range(), role.is_verbatim());
            is_read.then_some(Blank { range, kind: Kind::Mustache, label: None, verbatim })
        };
        let expressions = pattern.find_iter(text).filter_map(expression).collect();
        let items = markup.blocks.iter().filter(|block| block.kind == BlockKind::Item);
        let items = items.map(|block| block.range.clone()).collect();
        markup.statements.sort_by_key(|statement| statement.start);
        Self { rows: markup.rows, items, statements: markup.statements, expressions }
    }
}
