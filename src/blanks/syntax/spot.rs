//! A blank in its line, as a format's escaping sees it.

use std::sync::LazyLock;

use regex::Regex;

use super::inline::list_marker;
use crate::blanks::{blank::Blank, lines};

/// How far above a blank the start of its table is looked for, in lines.
pub const MAX_ROWS: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub text: &'a str,
    pub blank: &'a Blank,
    /// The text on the blank's own line.
    pub before: &'a str,
    pub after: &'a str,
}

impl<'a> Spot<'a> {
    pub fn of(text: &'a str, blank: &'a Blank) -> Self {
        let line = lines::around(text, &blank.range);
        let (before, after) =
            (&text[line.start..blank.range.start], &text[blank.range.end..line.end]);
        Self { text, blank, before, after }
    }

    /// The line end that the document uses.
    pub fn ending(&self) -> &'a str {
        lines::ending(self.text)
    }

    /// The lines above the blank's, nearest first.
    pub fn above(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let text = self.text;
        lines::above(text, &lines::around(text, &self.blank.range)).map(move |line| &text[line])
    }

    /// Where and what to insert for a new line above the blank's.
    pub fn line_above(&self, line: &str) -> (usize, String) {
        (lines::start(self.text, self.blank.range.start), format!("{line}{}", self.ending()))
    }

    /// Whether only markers come before the blank, so that a fill could start another block.
    pub fn starts_line(&self) -> bool {
        let before = self.before.trim_start_matches([' ', '\t', '>']);
        before.is_empty() || list_marker(before) == Some(before.len())
    }

    /// Whether a fill reads as the marker of a list, as the initial of `A. Smith` does.
    pub fn starts_item(&self, fill: &str) -> bool {
        let line = format!("{fill}{} ", self.after);
        let counter = line.split(' ').next().and_then(|word| word.strip_suffix(['.', ')']));
        let is_counter = |counter: &str| {
            counter.len() == 1
                || counter.chars().all(|c| c.is_ascii_digit() || "ivxIVX".contains(c))
        };
        list_marker(&line).is_some()
            || counter.is_some_and(|counter| is_counter(counter.trim_start_matches('(')))
    }

    /// Whether the blank is in a URL, a link's destination or an attribute.
    pub fn is_target(&self) -> bool {
        static OPEN: LazyLock<Regex> = pattern!(
            r#"(?:://|www\.|\[\[|\]\(|\]: |link:|\\(?:href|url)\{)[^\s)]*$|=\s*(?:"[^"]*|'[^']*)$"#
        );
        OPEN.find(self.before)
            .is_some_and(|found| !found.as_str().starts_with('=') || self.before.contains('<'))
    }

    pub fn has_bar(&self) -> bool {
        self.before.contains('|') || self.after.contains('|')
    }
}

/// Replaces each character for which `escaped` has another spelling.
pub fn replace(fill: &str, escaped: impl Fn(char) -> Option<&'static str>) -> String {
    let mut result = String::with_capacity(fill.len());
    for c in fill.chars() {
        match escaped(c) {
            Some(spelling) => result.push_str(spelling),
            None => result.push(c),
        }
    }
    result
}
