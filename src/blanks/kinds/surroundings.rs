//! Tells a run of underscores that is a blank from one that is a rule or part of a drawing, by
//! the lines around it.

use std::ops::Range;

use super::signature;
use crate::blanks::markup::{BlockKind, LoneLine, Markup};
use crate::blanks::{Kind, lines};

/// Judges runs in document order.
#[derive(Default)]
pub(super) struct Lines {
    /// The end of the last line that was nothing but room for an answer.
    answer_end: Option<usize>,
}

impl Lines {
    /// The kind of blank that `run` is, if it is one.
    pub fn kind(&mut self, markup: &Markup, run: &Range<usize>) -> Option<Kind> {
        let text = markup.text;
        let line = lines::around(text, run);
        let typed = &text[line.clone()];
        if !text[run.clone()].starts_with('_') {
            // Nobody escapes the strokes of a drawing.
            let signs = is_bare(typed) && signature::is_captioned(markup, &line);
            return Some(if signs { Kind::Signature } else { Kind::Underscores });
        }
        if is_bare(typed) {
            return self.bare_kind(markup, &line);
        }
        let in_cell =
            || markup.block_at(run.start).is_some_and(|b| matches!(b.kind, BlockKind::Cell(_)));
        let is_art = (is_stroke(markup, run, typed) || is_in_drawing(text, &line)) && !in_cell();
        (!is_art && !is_banner(typed)).then_some(Kind::Underscores)
    }

    /// A line of underscores alone is a rule, unless its neighbours ask for something on it.
    fn bare_kind(&mut self, markup: &Markup, line: &Range<usize>) -> Option<Kind> {
        let text = markup.text;
        if signature::is_captioned(markup, line) {
            return Some(Kind::Signature);
        }
        if markup.conventions.lone_line == LoneLine::Blank {
            return Some(Kind::Underscores);
        }
        if markup.conventions.lone_line == LoneLine::Rule || is_in_drawing(text, line) {
            return None;
        }
        let is_filled = |line: &Range<usize>| !text[line.clone()].trim().is_empty();
        let above = lines::above(text, line).take(2).enumerate().find(|(_, line)| is_filled(line));
        let width = text[line.clone()].trim().len();
        let is_blank = match above {
            None => {
                line.start < 3 && !lines::below(text, line).take(3).any(|line| is_filled(&line))
            }
            Some((gap, above)) => {
                let prompt = text[above.clone()].trim();
                let underlines = gap == 0 && width.abs_diff(prompt.chars().count()) <= 2;
                let wraps = gap == 0
                    && width <= 12
                    && prompt.ends_with(char::is_lowercase)
                    && prompt.len() > 40;
                !underlines && (prompt.ends_with([':', '?']) || wraps)
                    || self.answer_end == Some(above.end)
            }
        };
        self.answer_end = is_blank.then_some(line.end).or(self.answer_end);
        is_blank.then_some(Kind::Underscores)
    }
}

fn is_bare(line: &str) -> bool {
    let mut marks = line.trim_start_matches(['>', ' ']).chars();
    let is_escaped = line.trim_start().starts_with("\\_");
    marks.all(|c| c.is_whitespace() || c == '_' || c == '＿' || c == '\\' && is_escaped)
}

fn has_word(line: &str) -> bool {
    let mut letters = 0;
    line.chars().any(|c| {
        letters = if c.is_alphanumeric() { letters + c.len_utf8() } else { 0 };
        letters >= 2
    })
}

/// Whether the run touches a stroke of a drawing. Slashes also part the blanks of a date.
fn is_stroke(markup: &Markup, run: &Range<usize>, line: &str) -> bool {
    let sides = [markup.char_before(run.start), markup.char_at(run.end)];
    sides.into_iter().flatten().any(|c| match c {
        '|' | '\\' | '\u{2500}'..='\u{259F}' => true,
        '/' => line.contains(['\\', '|']) && !line.contains("_/_"),
        _ => false,
    })
}

/// Whether a line without words is drawn, or lies against one that is.
fn is_in_drawing(text: &str, line: &Range<usize>) -> bool {
    let typed = &text[line.clone()];
    if has_word(typed) {
        return false;
    }
    let is_drawn = |line: &str| {
        let strokes = ["_|", "|_", "\\", "/ /", "| |", "(_)", "`-", "-'"];
        !has_word(line) && strokes.iter().any(|stroke| line.contains(stroke))
    };
    // The lid of a box lies over its sides.
    let is_lid_of = |other: &str| {
        !typed.contains('|')
            && other.trim_start().starts_with(['|', '/', '<'])
            && typed.trim_matches([' ', '_', '.', ',']).is_empty()
    };
    let is_row =
        typed.trim_start().starts_with("| ") && !typed.contains(['\\', '/']) && !is_drawn(typed);
    let mut neighbours = lines::above(text, line).take(1).chain(lines::below(text, line).take(1));
    let is_item = crate::blanks::syntax::inline::list_marker(typed).is_some();
    !is_row
        && !is_item
        && (is_drawn(typed)
            || neighbours.any(|other| is_drawn(&text[other.clone()]) || is_lid_of(&text[other])))
}

/// `______ Part Two ______`
fn is_banner(line: &str) -> bool {
    let line = line.trim();
    let title = line.trim_matches('_');
    let left = line.len() - line.trim_start_matches('_').len();
    let right = line.len() - line.trim_end_matches('_').len();
    left.min(right) >= 5
        && left.abs_diff(right) <= 1
        && !title.contains(['_', ':', ','])
        && title
            .split_whitespace()
            .all(|word| word.starts_with(|c: char| c.is_uppercase() || c.is_numeric()))
        && title.contains(char::is_alphabetic)
}
