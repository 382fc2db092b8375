//! `TBD` and `XXX`.

use std::ops::Range;

use memchr::memmem;

use super::{is_word, unlabelled};
use crate::blanks::markup::Markup;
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
