//! Runs of underscores: plain, escaped or full-width.

use std::ops::Range;

use memchr::memmem;

use super::surroundings::Lines;
use super::{is_word, unlabelled};
use crate::blanks::markup::Markup;
use crate::blanks::{Blank, Kind, lines};

/// The shortest runs. A full-width underscore is two wide, and nothing else is written with two.
const SEEDS: [&str; 3] = ["___", "_\\_\\_", "＿＿"];
const UNITS: [&str; 3] = ["_", "\\_", "＿"];

pub(super) fn find(markup: &Markup, blanks: &mut Vec<Blank>) {
    let text = markup.text;
    let seeds = SEEDS.iter().flat_map(|seed| memmem::find_iter(text.as_bytes(), seed));
    let mut seeds: Vec<usize> = seeds.collect();
    seeds.sort();
    let mut lines = Lines::default();
    let mut done = 0;
    for seed in seeds {
        if seed < done {
            continue;
        }
        let (run, count) = run_at(markup, seed, done);
        done = run.end.max(seed + 1);
        if count < 3 || is_identifier(markup, &run, count) {
            continue;
        }
        if let Some(closer) = emphasis_closer(markup, &run) {
            done = closer;
        } else if let Some(kind) = lines.kind(markup, &run) {
            blanks.push(unlabelled(bracketed(markup, run), kind));
        }
    }
    blanks.extend(years(markup).map(|run| unlabelled(run, Kind::Underscores)));
}

/// The last two digits of a year, in `20__`.
fn years(markup: &Markup) -> impl Iterator<Item = Range<usize>> {
    let joins = |c| is_word(c) || c == '_';
    let is_year = move |&at: &usize| {
        markup.is_prose(at + 2)
            && markup.is_prose(at + 3)
            && !markup.text[..at].ends_with(joins)
            && !markup.text[at + 4..].starts_with(joins)
    };
    memmem::find_iter(markup.text.as_bytes(), "20__").filter(is_year).map(|at| at + 2..at + 4)
}

/// The underscores in the prose at `seed`, and how many they are.
fn run_at(markup: &Markup, seed: usize, done: usize) -> (Range<usize>, usize) {
    let text = markup.text;
    // Emphasis may have taken the first underscores, as in `_____ is bold__`.
    let is_taken = |at: &usize| text[*at..].starts_with('_') && !markup.is_prose(*at);
    let mut start = seed;
    while is_taken(&start) {
        start += 1;
    }
    let (mut end, mut count) = (start, 0);
    while let Some(unit) = UNITS.iter().find(|unit| text[end..].starts_with(**unit)) {
        if !markup.is_prose(end + unit.len() - 1) {
            break;
        }
        (end, count) = (end + unit.len(), count + if *unit == "＿" { 2 } else { 1 });
    }
    let is_escaped = start > done
        && text[..start].ends_with('\\')
        && (text[start..end].contains('\\') || !markup.is_prose(start - 1));
    (start - usize::from(is_escaped)..end, count)
}

/// `snake___case` and `___private_name` are names; `pre___`, `___ing` and `Name_____Date` are not.
fn is_identifier(markup: &Markup, run: &Range<usize>, count: usize) -> bool {
    let joins = |c: &char| is_word(*c) || *c == '_';
    let before: String =
        markup.text[..run.start].chars().rev().take(40).take_while(joins).collect();
    let after: String = markup.text[run.end..].chars().take(40).take_while(joins).collect();
    let has_lone_underscore =
        |side: &str| side.trim_matches('_').contains('_') && !side.contains("___");
    // Also in `file___.txt` and `path/___/file`.
    let touches = |side: &mut dyn Iterator<Item = char>| match side.next() {
        Some('.' | '/' | '@') => side.next().is_some_and(|c| c.is_ascii_lowercase()),
        near => near.is_some_and(is_word),
    };
    let touches_both = touches(&mut markup.text[..run.start].chars().rev())
        && touches(&mut markup.text[run.end..].chars());
    touches_both && count == 3 || has_lone_underscore(&before) || has_lone_underscore(&after)
}

/// The end of `___emphasis___` in a format whose scanner does not know it.
fn emphasis_closer(markup: &Markup, run: &Range<usize>) -> Option<usize> {
    let text = markup.text;
    let opens = run.len() == 3
        && !markup.conventions.is_markdown
        && text[run.end..].starts_with(is_word)
        && !text[..run.start].ends_with(is_word);
    let rest = &text[run.end..opens.then(|| lines::around(text, run).end)?];
    let (inside, after) = rest.split_once("___")?;
    let closes = inside.ends_with(|c| is_word(c) || c == '!')
        && !after.starts_with(|c| is_word(c) || c == '_');
    closes.then_some(run.end + inside.len() + 3)
}

/// Brackets that hold nothing but the run are part of the blank.
fn bracketed(markup: &Markup, run: Range<usize>) -> Range<usize> {
    let text = markup.text;
    let (before, after) = (&text[..run.start], &text[run.end..]);
    let before = before.strip_suffix(' ').unwrap_or(before);
    let after = after.strip_prefix(' ').unwrap_or(after);
    let after = after.strip_prefix('\\').unwrap_or(after);
    let close = text.len() - after.len();
    if before.ends_with('[') && after.starts_with(']') && markup.is_prose(before.len() - 1) {
        return super::placeholders::with_escape(markup, before.len() - 1)..close + 1;
    }
    run
}
