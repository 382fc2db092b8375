//! Searches the prose of a scanned document for each kind of blank.

mod context;
mod fields;
mod forms;
mod instructions;
mod label;
mod markers;
mod mustache;
mod placeholders;
mod signature;
mod slots;
mod surroundings;
mod underscores;
mod variables;

use std::cmp::Reverse;
use std::ops::Range;

pub use mustache::has_filter;

use super::markup::{Markup, Role};
use super::{Blank, Kind, LimitError, MAX_BLANKS, Rules};
use crate::files::Field;

/// The blanks that `rules` ask for, sorted and disjoint.
pub(super) fn find(
    markup: &Markup,
    rules: &Rules,
    fields: &[Field],
) -> Result<Vec<Blank>, LimitError> {
    // The order breaks ties: what the file itself marks wins, then a project's own pattern.
    let (asides, fields): (Vec<_>, Vec<_>) = fields.iter().partition(|it| it.is_aside);
    let mut blanks = Vec::from_iter(fields.iter().map(|it| fields::blank(markup, rules, it)));
    patterns(markup, rules, &mut blanks);
    blanks.extend(markup.rules.iter().map(|rule| unlabelled(rule.clone(), Kind::Rule)));
    underscores::find(markup, &mut blanks);
    slots::find(markup, &mut blanks);
    variables::find(markup, rules, &mut blanks);
    placeholders::find(markup, rules, &mut blanks);
    markers::find(markup, &mut blanks);
    blanks.sort_by_key(|blank| blank.range.start);
    instructions::find(
        markup,
        rules,
        asides.iter().map(|it| it.range.clone()).collect(),
        &mut blanks,
    );
    let is_template = rules.is_template || is_dense(markup, blanks.len());
    markers::find_doubtful(markup, is_template, &mut blanks);
    forms::find(markup, rules, is_template, &mut blanks);
    blanks.sort_by_key(|blank| (blank.range.start, Reverse(blank.range.end)));

    let mut done = 0;
    blanks.retain_mut(|blank| {
        if blank.range.start < done || !rules.is_on(blank.kind) && blank.kind != Kind::Underscores {
            return false;
        }
        if signature::is_signature(markup, blank, done) {
            blank.kind = Kind::Signature;
        }
        done = blank.range.end;
        rules.is_on(blank.kind) && !rules.ignores(&markup.text[blank.range.clone()])
    });
    if blanks.len() > MAX_BLANKS { Err(LimitError::Blanks) } else { Ok(blanks) }
}

/// Whether so many blanks show a document to be a form or a letter that waits to be filled.
fn is_dense(markup: &Markup, count: usize) -> bool {
    count >= 2 && count * 600 >= markup.text.len()
}

fn unlabelled(range: Range<usize>, kind: Kind) -> Blank {
    Blank { range, kind, label: None, verbatim: false }
}

fn patterns(markup: &Markup, rules: &Rules, blanks: &mut Vec<Blank>) {
    for groups in rules.patterns.iter().flat_map(|pattern| pattern.captures_iter(markup.text)) {
        let range = groups.get_match().range();
        let verbatim = markup.role(range.start).is_verbatim();
        // The format may have taken the pattern's delimiters for syntax, as in `__NAME__`.
        let is_prose = range.clone().any(|at| markup.is_prose(at))
            && markup.role(range.start) != Role::Comment;
        if !range.is_empty() && if verbatim { rules.verbatim } else { is_prose } {
            let label = groups.iter().skip(1).flatten().next();
            let label = label.map(|group| group.as_str().trim().to_owned());
            blanks.push(Blank { range, kind: Kind::Pattern, label, verbatim });
        }
    }
}

/// Whether a character joins its neighbours into a word. Chinese, Japanese and Thai put no spaces
/// between words, so touching one of their letters says nothing.
fn is_word(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{E00}'
}
