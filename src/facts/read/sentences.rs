//! Cuts prose into sentences.

use std::ops::Range;

use crate::{
    blanks::Words,
    facts::lexicon::{HONORIFICS, place},
};

/// Abbreviations that lead up to something, and so never end a sentence.
static LEADING: Words = Words::new(
    "approx apr apt aug ca cf dec e.g est ext feb fig i.e jan no nov nr oct ref sep sept tel vs",
);
static TRAILING: Words = Words::new("ave blvd bros co corp dept esq etc inc jr ltd rd sr");

/// A longer run of text is cut at a space, so that no later step is slow on it.
const MAX_BYTES: usize = 600;

fn last_word(text: &str) -> String {
    text[text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '.').len()..].to_lowercase()
}

/// Whether a full stop after this text would belong to its last word.
pub fn ends_in_abbreviation(text: &str) -> bool {
    let word = last_word(text);
    let is_initials =
        word.split('.').all(|part| part.len() == 1 && part.starts_with(char::is_alphabetic));
    is_initials || TRAILING.has(&word) || HONORIFICS.has(&word) || word == "ph.d"
}

pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    let mut cut = |start: &mut usize, end: usize| {
        let sentence = text[*start..end].trim();
        found.extend((!sentence.is_empty()).then(|| place(text, sentence)));
        *start = end;
    };
    for (at, c) in text.char_indices() {
        let (end, length) = (at + c.len_utf8(), at - start);
        let is_spaced = || text[end..].starts_with(char::is_whitespace);
        let ends = match c {
            '.' => is_spaced() && is_full_stop(&text[start..at], text[end..].trim_start()),
            '!' | '?' => is_spaced(),
            '。' => true,
            _ => length > MAX_BYTES && (c.is_whitespace() || length > 2 * MAX_BYTES),
        };
        if ends {
            cut(&mut start, end);
        }
    }
    cut(&mut start, text.len());
    found
}

fn is_full_stop(before: &str, after: &str) -> bool {
    let word = last_word(before);
    let is_initial = word.len() == 1 && before.ends_with(char::is_uppercase);
    let leads = LEADING.has(&word) || HONORIFICS.has(&word) || is_initial;
    !leads && (!ends_in_abbreviation(before) || after.starts_with(char::is_uppercase))
}
