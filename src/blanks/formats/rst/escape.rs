//! Fills in reStructuredText, where the width of a line can be syntax too.

use unicode_width::UnicodeWidthStr;

use super::borders;
use crate::blanks::lines;
use crate::blanks::syntax::{MAX_ROWS, Spot, csv};

pub fn spell(spot: &Spot, fill: &str) -> Option<String> {
    let escaped = escape(spot, fill);
    if fill.contains([',', ';', '"']) && in_csv_table(spot) {
        return csv::quote(spot, &escaped);
    }
    fits(spot, &escaped).then_some(escaped)
}

/// Only a line block keeps its lines.
pub fn line_break(spot: &Spot) -> Option<String> {
    let in_line_block = spot.before.trim_start() == "| " && !spot.after.contains('|');
    in_line_block.then(|| format!("{}{}", spot.ending(), spot.before))
}

/// A comment cannot stand inside a paragraph, so it goes before it.
pub fn comment(Spot { text, blank, .. }: &Spot, words: &str) -> Option<(usize, String)> {
    let line = lines::start(text, blank.range.start)..lines::end(text, blank.range.end);
    let paragraph =
        lines::above(text, &line).take_while(|line| !text[line.clone()].trim().is_empty());
    let start = lines::start(text, paragraph.last().unwrap_or(line).start);
    let indent = &text[start..start + lines::indent(&text[start..lines::end(text, start)])];
    Some((start, format!("{indent}.. {words}{0}{0}", lines::ending(text))))
}

fn in_csv_table(spot: &Spot) -> bool {
    let depth = lines::indent(spot.before);
    let is_outer = |line: &&str| !line.trim().is_empty() && lines::indent(line) < depth;
    depth > 0
        && spot
            .above()
            .take(MAX_ROWS)
            .find(is_outer)
            .is_some_and(|line| line.contains("csv-table::"))
}

fn escape(spot @ Spot { text, blank, .. }: &Spot, fill: &str) -> String {
    let mut result = String::with_capacity(fill.len());
    let starts_block = spot.starts_line()
        && (fill.starts_with(['.', ':', '>', '-', '+', '=', '#', '/'])
            || fill.bytes().all(|byte| byte.is_ascii_punctuation())
            || spot.starts_item(fill));
    for (at, c) in fill.char_indices() {
        let after = &fill[at + c.len_utf8()..];
        let is_markup = match c {
            _ if at == 0 && starts_block => true,
            '\\' | '*' | '`' | '|' => true,
            '_' => !after.starts_with(char::is_alphanumeric),
            ':' => after.is_empty() && fill.ends_with("::"),
            _ => false,
        };
        result.extend((is_markup && !blank.verbatim).then_some('\\'));
        result.push(c);
    }
    if is_in_columns(spot) {
        let room = text[blank.range.clone()].width().saturating_sub(result.width());
        result.push_str(&" ".repeat(room));
    }
    result
}

fn fits(spot @ Spot { text, blank, .. }: &Spot, escaped: &str) -> bool {
    if is_in_columns(spot) {
        return escaped.width() <= text[blank.range.clone()].width();
    }
    let below = lines::below(text, &lines::around(text, &blank.range)).next();
    let underline =
        below.map(|line| text[line].trim_end()).filter(|line| borders::is_adornment(line));
    let width = spot.before.width() + escaped.width() + spot.after.trim_end().width();
    underline.is_none_or(|underline| width <= underline.len())
}

/// Whether a column of a drawn table comes after the blank on its line.
fn is_in_columns(spot: &Spot) -> bool {
    let mut above = spot.above().take(200).map(str::trim).take_while(|line| !line.is_empty());
    let after = spot.after.trim_end();
    (after.ends_with('|') || after.contains("  "))
        && above.any(|line| borders::is_grid_border(line) || borders::is_simple_border(line))
}
