//! Blanks that are drawn with more than underscores: a date in slots, and a dotted line.

use std::sync::LazyLock;

use regex::Regex;

use super::{is_word, unlabelled};
use crate::blanks::markup::{Markup, Role};
use crate::blanks::{Blank, Kind, lines};

static DATE: LazyLock<Regex> =
    pattern!(r"(?:20)?{0}(?: ?[/.-] ?{0}) ?[/.-] ?(?:19|20)?{0}|{0}:{0}", r"(?:\\?_){2,}");
static DOTS: LazyLock<Regex> = pattern!(r"\.{6,}|…[.…]+…|(?:\. ){6,}\.");

pub(super) fn find(markup: &Markup, blanks: &mut Vec<Blank>) {
    let text = markup.text;
    for slots in DATE.find_iter(text).map(|found| found.range()) {
        // Markdown takes some of the underscores for emphasis.
        let is_prose = slots.clone().any(|at| markup.is_prose(at))
            && slots.clone().all(|at| matches!(markup.role(at), Role::Prose | Role::Syntax));
        let joins = |c: char| is_word(c) || "/\\|".contains(c);
        let is_drawn = text[lines::around(text, &slots)].replace("\\_", "").contains('\\');
        if is_prose
            && !is_drawn
            && !text[..slots.start].ends_with(joins)
            && !text[slots.end..].starts_with(joins)
        {
            blanks.push(unlabelled(slots, Kind::Underscores));
        }
    }
    for dots in
        DOTS.find_iter(text).map(|found| found.range()).filter(|it| markup.is_prose(it.start))
    {
        let line = lines::around(text, &dots);
        let (before, after) = (&text[line.start..dots.start], text[dots.end..line.end].trim());
        let is_field =
            before.trim_end_matches([' ', '*', '\t', '$', '€', '£']).ends_with([':', '：', '|']);
        let is_form = DOTS.is_match(after) || DOTS.is_match(before);
        // Dots also lead to a page number or a result, and trail off after a word.
        let leads = !after.is_empty()
            && !after.starts_with([',', '.', ';', ')', '|'])
            && after.split(' ').count() < 3;
        let is_spaced = before.ends_with([' ', '$', '€', '£']) || dots.len() >= 12;
        let has_words = before.contains(char::is_alphabetic) || after.contains(char::is_alphabetic);
        if has_words
            && (is_field && after.parse::<f64>().is_err() || is_spaced && (is_form || !leads))
        {
            blanks.push(unlabelled(dots, Kind::Underscores));
        }
    }
}
