//! Makes a span of a text a whole value.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Frame, quantity::quantities};

/// How many bytes around a span can belong to it.
const REACH: usize = 200;

/// What is never cut, each with what a span must hold to be meant as that. A firm's name may be
/// read off its address.
static ATOMS: LazyLock<[(Regex, Regex); 5]> = LazyLock::new(|| {
    let atoms = [
        (r"[\w.+'%-]*\w@[\w-]+(?:\.[\w-]+)+", "@"),
        (r#"(?:\b[a-z]+://|\bwww\.)[^\s<>"]*[\w/=#]"#, r"://|www\."),
        (r"(?:\+\d|\(\d{2,4}\))(?:[ .-]?\(?\d+\)?)*\d|\b0\d+(?: \d{2,})+\b", r"^\W*(?:\d\W*){5,}$"),
        (r"\b[A-Z]+[-_/]?\d\w*(?:[-_.]\w*\d\w*)*", "."),
        (r"[\pL\pM]+(?:['’-]\p{Lu}\p{Ll}[\pL\pM]*)*", r"^\pL"),
    ];
    atoms.map(|(atom, sign)| {
        [atom, sign].map(|it| Regex::new(it).expect("the pattern is valid")).into()
    })
});

/// The span without stray punctuation, and with the rest of any number, address or word that it cuts.
pub fn widen(text: &str, span: Range<usize>, frame: &Frame) -> Range<usize> {
    let from = text.floor_char_boundary(span.start.saturating_sub(REACH));
    let near = &text[from..text.floor_char_boundary(span.end + REACH)];
    let mut span = trimmed(near, span.start - from..span.end - from);
    let cuts = |span: &Range<usize>, whole: &Range<usize>| {
        span.start < whole.end && whole.start < span.end
    };
    let join = |span: &Range<usize>, whole: &Range<usize>| {
        span.start.min(whole.start)..span.end.max(whole.end)
    };
    for (atom, sign) in ATOMS.iter() {
        for whole in atom.find_iter(near).map(|found| found.range()) {
            if cuts(&span, &whole) && sign.is_match(&near[span.clone()]) {
                span = join(&span, &whole);
            }
        }
    }
    for quantity in quantities(near) {
        let is_inside = join(&span, &quantity.range) == quantity.range;
        // `between ___ and ___` takes a range apart.
        let is_parted = frame.is_in_range() && near[quantity.figure.clone()].contains(['-', '–']);
        // The `4` of `May 4 days later` is no quantity.
        let is_plain = !near[quantity.figure.clone()].contains([' ', '-', '–']);
        let is_prefix = is_inside && span.end <= quantity.figure.start;
        let is_later_figure = quantity.is_compound && is_inside;
        if !cuts(&span, &quantity.figure) && !is_prefix && !is_later_figure || is_parted {
            continue;
        } else if is_inside || quantity.currency.is_some() {
            span = join(&span, &quantity.range);
        } else if span.start <= quantity.figure.end
            && quantity.range.start <= span.start
            && is_plain
        {
            span = join(&span, &(quantity.range.start..quantity.figure.end));
        } else if is_plain {
            span = join(&span, &quantity.figure);
        }
    }
    from + span.start..from + span.end
}

/// A token may hold the sign after a value, or one of a pair.
fn trimmed(text: &str, mut span: Range<usize>) -> Range<usize> {
    const PAIRS: [(char, char); 6] =
        [('(', ')'), ('[', ']'), ('“', '”'), ('‘', '’'), ('<', '>'), ('«', '»')];
    loop {
        let inside = &text[span.clone()];
        let (Some(first), Some(last)) = (inside.chars().next(), inside.chars().next_back()) else {
            return span;
        };
        let is_odd =
            |c: char| "\"`*".contains(c) && (inside.matches(c).count() % 2 == 1 || first == last);
        let is_lone =
            |own: char, other: char| inside.matches(own).count() > inside.matches(other).count();
        let is_stop = last == '.' && !super::ends_in_abbreviation(&inside[..inside.len() - 1]);
        let closes = PAIRS
            .iter()
            .any(|&(open, close)| last == close && (first == open || is_lone(close, open)));
        let opens =
            PAIRS.iter().any(|&(open, close)| first == open && open != '<' && is_lone(open, close));
        if is_stop || closes || is_odd(last) || last.is_whitespace() || ",;:!?|—".contains(last) {
            span.end -= last.len_utf8();
        } else if opens
            || is_odd(first)
            || first.is_whitespace()
            || ",;:|—~".contains(first)
            || first == '<' && !inside[1..].starts_with(|c: char| !c.is_alphabetic())
        {
            span.start += first.len_utf8();
        } else {
            // What opens inside the value closes just after it.
            let unclosed = PAIRS.iter().find(|&&(open, close)| {
                is_lone(open, close) && text[span.end..].starts_with(close)
            });
            return span.start..span.end + unclosed.map_or(0, |(_, close)| close.len_utf8());
        }
    }
}
