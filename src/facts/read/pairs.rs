//! Finds the `key: value` pairs in a line of prose. A value runs to the next key or the line's end.

use crate::values::ends_in_abbreviation;

/// Whether the text before a colon could name a field.
pub fn is_key(text: &str) -> bool {
    text.len() <= 80
        && text.contains(char::is_alphabetic)
        && !text.contains([';', '!', '\u{FFFC}'])
        && text.split(' ').count() <= 7
}

/// The key at the start of a text, and the rest.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let head = &text[..text.floor_char_boundary(90)];
    let is_colon = |&(at, _): &(usize, &str)| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let is_time = before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
        !is_time && !after.starts_with(['/', '\\', ':'])
    };
    let colon = head.match_indices(':').find(is_colon);
    let others = ["：", "=", "\t", " - ", " – ", " — ", " -> ", " → "].into_iter();
    let mut marks =
        colon.into_iter().chain(others.filter_map(|mark| head.match_indices(mark).next()));
    let (at, mark) = marks.find(|&(at, mark)| {
        let key = text[..at].trim();
        // A dash is as often a pause.
        is_key(key)
            && !key.contains("://")
            && !key.contains(". ")
            && (!mark.starts_with(' ') || key.split(' ').count() <= 3)
    })?;
    Some((text[..at].trim(), text[at + mark.len()..].trim()))
}

/// The pairs of a line, of which the first may follow a sentence.
pub fn pairs(text: &str) -> Vec<(&str, &str)> {
    let after_sentence = || split(&text[text[..text.find(": ")?].rfind(". ")? + 2..]);
    let (mut found, mut pair) = (Vec::new(), split(text).or_else(after_sentence));
    while let Some((key, rest)) = pair {
        let (value, next) =
            next_pair(rest).map_or((rest, None), |(value, next)| (value, Some(next)));
        let is_stop = |bare: &&str| {
            !ends_in_abbreviation(bare) && !bare.contains(". ") && !bare.ends_with('.')
        };
        found.push((key, unquoted(value.strip_suffix('.').filter(is_stop).unwrap_or(value))));
        pair = next;
    }
    found
}

/// Cuts `Ada; Phone: 555` into a value and the pair after it.
fn next_pair(text: &str) -> Option<(&str, (&str, &str))> {
    let colon = text.find(": ").filter(|_| !text.starts_with(['"', '\'', '“']))?;
    let is_mark = |&(at, mark): &(usize, &str)| {
        let is_spaced = text[at + 1..].starts_with(' ');
        mark == "|"
            || mark == ";"
            || is_spaced && (mark == "," || !ends_in_abbreviation(&text[..at]))
    };
    let (at, _) = text[..colon].rmatch_indices([';', ',', '|', '.']).find(is_mark)?;
    let pair = split(&text[at + 1..]).filter(|(key, _)| key.split(' ').count() <= 3)?;
    Some((text[..at].trim(), pair))
}

fn unquoted(value: &str) -> &str {
    let inside = |(open, close)| {
        let inside: &str = value.strip_prefix(open)?.strip_suffix(close)?;
        (!inside.contains(close)).then_some(inside)
    };
    [('"', '"'), ('\'', '\''), ('“', '”'), ('`', '`')].into_iter().find_map(inside).unwrap_or(value)
}
