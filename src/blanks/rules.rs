//! The kinds of blank, and a project's choice among them.

use std::{collections::HashSet, fmt};

use regex::Regex;
use serde::{Deserialize, Serialize};

/// How a blank is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// `___`, also escaped, full-width or in brackets, or the empty room of a form.
    Underscores,
    /// The paper's `<blank>`.
    Token,
    /// A LaTeX rule or empty underline: `\rule{2cm}{0.4pt}`.
    Rule,
    /// `[Company Name]`
    Bracket,
    /// A variable: `{{name}}`, `${name}`, `%NAME%` or `*|NAME|*`.
    Mustache,
    /// `{a hint}`
    Brace,
    /// `<insert name>`
    Angle,
    /// `TBD`, `XXX`, `??`, or an instruction that stands in for content.
    Marker,
    /// A line for someone to sign on.
    Signature,
    /// A match of one of the project's own patterns.
    Pattern,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_ascii_lowercase())
    }
}

/// Which blanks to look for. By default: every kind, in prose only.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Whether to report labelled placeholders inside code and URLs too.
    pub verbatim: bool,
    /// Whether there are notes to fill the document from, which makes it likelier to be a template.
    pub(crate) has_sources: bool,
    /// Whether the user says that the document is a template, so that every doubtful blank counts.
    pub(crate) is_template: bool,
    off: Vec<Kind>,
    ignored: Vec<String>,
    expected: HashSet<String>,
    pub(super) patterns: Vec<Regex>,
}

/// A pattern that cannot find blanks.
#[derive(Debug, thiserror::Error)]
#[error("`{pattern}` {problem}")]
pub struct PatternError {
    pattern: String,
    problem: String,
}

impl Rules {
    /// Turns a kind on or off.
    pub fn set(&mut self, kind: Kind, on: bool) {
        self.off.retain(|&other| other != kind);
        self.off.extend((!on).then_some(kind));
    }

    /// Makes every match of a regular expression a blank. Its first group, if any, is the label.
    pub fn add_pattern(&mut self, pattern: &str) -> Result<(), PatternError> {
        let error = |problem| PatternError { pattern: pattern.to_owned(), problem };
        let regex = Regex::new(pattern).map_err(|cause| {
            // The lines before the last only draw the pattern again.
            let cause = cause.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            error(format!("is not a regular expression: {cause}"))
        })?;
        if regex.is_match("") {
            return Err(error("matches empty text".to_owned()));
        }
        self.patterns.push(regex);
        Ok(())
    }

    /// Never reports a blank that is typed exactly as `text`.
    pub fn ignore(&mut self, text: &str) {
        self.ignored.push(text.to_owned());
    }

    /// Takes a doubtful label, such as `[Severity]`, for a blank if it is one of `keys`.
    pub fn expect<'a>(&mut self, keys: impl IntoIterator<Item = &'a str>) {
        let names = keys.into_iter().map(letters);
        self.expected.extend(names.filter(|name| name.contains(char::is_alphabetic)));
    }

    pub(super) fn expects(&self, label: Option<&str>) -> bool {
        label.is_some_and(|label| self.expected.contains(&letters(label)))
    }

    pub(super) fn has_keys(&self) -> bool {
        !self.expected.is_empty()
    }

    pub(super) fn is_on(&self, kind: Kind) -> bool {
        !self.off.contains(&kind)
    }

    pub(super) fn ignores(&self, typed: &str) -> bool {
        self.ignored.iter().any(|text| text == typed)
    }
}

/// What is left of a name without its case and separators.
fn letters(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}
