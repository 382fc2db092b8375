//! `TBD`, `XXX`, `??`, and a link to `TODO`.

use std::{ops::Range, sync::LazyLock};

use memchr::memmem;
use regex::Regex;

use super::{is_word, unlabelled};
use crate::blanks::markup::{Markup, Role};
use crate::blanks::words::Words;
use crate::blanks::{Blank, Kind};

/// What `XXX` is the thirtieth of.
static NUMBERED: Words = Words::new(
    "act annex appendix article book bowl canto chapter olympiad part psalm title volume",
);

pub(super) fn find(markup: &Markup, blanks: &mut Vec<Blank>) {
    let text = markup.text;
    for marker in ["TBD", "XXX"] {
        let mut done = 0;
        for at in memmem::find_iter(text.as_bytes(), marker) {
            if at < done || !markup.is_prose(at) {
                continue;
            }
            let range = if marker == "XXX" { mask_around(text, at, done) } else { at..at + 3 };
            done = range.end;
            if stands_alone(markup, &range) && !is_mentioned(text, &range) {
                blanks.push(unlabelled(range, Kind::Marker));
            }
        }
    }
}

/// Question marks also end a sentence and serve as an operator, so outside a template they count
/// only where a figure or a field's value belongs.
pub(super) fn find_doubtful(markup: &Markup, is_template: bool, blanks: &mut Vec<Blank>) {
    static MARKS: LazyLock<Regex> = pattern!(r"\?{2,}");
    static LINK: LazyLock<Regex> =
        pattern!(r"\[([^\[\]\n]{1,100})\]\(#?((?i:todo|tbd|fixme)|URL|LINK|XXX)\)");
    let text = markup.text;
    for marks in MARKS.find_iter(text).map(|it| it.range()).filter(|it| markup.is_prose(it.start)) {
        let (before, after) = (&text[..marks.start], &text[marks.end..]);
        let is_signed = before.ends_with(['$', '€', '£']) || after.starts_with('%');
        let is_alone = before.ends_with([' ', '(', '|', '\t'])
            && !after.starts_with(|c| is_word(c) || "?=!".contains(c));
        let is_value = before.trim_end_matches([' ', '*']).ends_with([':', '|']);
        let ends = after.starts_with(['.', ',']) || text.len() < 600;
        if is_signed
            || is_alone && !after.starts_with(" operator") && (is_value || is_template || ends)
        {
            blanks.push(unlabelled(marks, Kind::Marker));
        }
    }
    for link in LINK.captures_iter(text) {
        let Some(target) = link.get(2).filter(|it| markup.role(it.start()) == Role::Target) else {
            continue;
        };
        let range = link.get(1).map_or(0, |it| it.end() + 2)..target.end();
        blanks.push(Blank {
            range,
            kind: Kind::Marker,
            label: Some(format!("{} URL", &link[1])),
            verbatim: true,
        });
    }
}

/// A whole mask, such as `XXX-XX-XXXX` or `X,XXX.XX`.
fn mask_around(text: &str, at: usize, done: usize) -> Range<usize> {
    let is_mask = |c: char| "X-,./".contains(c);
    let start = done + text[done..at].trim_end_matches(is_mask).len();
    let end = text.len() - text[at..].trim_start_matches(is_mask).len();
    let mask = &text[start..end];
    start + mask.find('X').unwrap_or(0)..start + mask.rfind('X').map_or(0, |last| last + 1)
}

/// Not a part of a word, a file name or a code such as `CVE-XXXX`.
fn stands_alone(markup: &Markup, range: &Range<usize>) -> bool {
    let joins = |near: Option<char>, mut rest: &mut dyn Iterator<Item = char>| match near {
        Some('-' | '.' | '/') => (&mut rest).nth(1).is_some_and(is_word),
        Some(c) => is_word(c) || c == '_' || c == '=',
        None => false,
    };
    !joins(markup.char_before(range.start), &mut markup.text[..range.start].chars().rev())
        && !joins(markup.char_at(range.end), &mut markup.text[range.end..].chars())
}

/// Quoted as a word, a Roman numeral, or the `XXX:` that starts a programmer's remark.
fn is_mentioned(text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_quoted = after.starts_with(['"', '”'])
        && before
            .strip_suffix(['"', '“'])
            .is_some_and(|rest| !rest.ends_with(": ") && !rest.ends_with("= "));
    let previous = before.strip_suffix(' ').and_then(|rest| {
        rest[rest.ceil_char_boundary(rest.len().saturating_sub(12))..]
            .split_whitespace()
            .next_back()
    });
    let is_numeral = previous.is_some_and(|word| NUMBERED.has(&word.to_lowercase()));
    let is_remark =
        after.starts_with(": ") && !previous.is_some_and(|word| word.ends_with(is_word));
    is_quoted || &text[range.clone()] == "XXX" && (is_numeral || is_remark)
}
