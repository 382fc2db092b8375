//! Fills in reStructuredText, where the width of a line can be syntax too.

use unicode_width::UnicodeWidthStr;

use super::{MAX_ROWS, Place, csv};
use crate::blanks::formats::rst;
use crate::blanks::{Blank, lines};

pub(super) fn spell(text: &str, blank: &Blank, place: &Place, fill: &str) -> Option<String> {
    let escaped = escape(text, blank, place, fill);
    if fill.contains([',', ';', '"']) && in_csv_table(text, blank) {
        return csv::quote(place, &escaped);
    }
    fits(text, blank, &escaped).then_some(escaped)
}

fn in_csv_table(text: &str, blank: &Blank) -> bool {
    let line = lines::around(text, &blank.range);
    let depth = lines::indent(&text[line.clone()]);
    let mut above = lines::above(text, &line).take(MAX_ROWS).map(|line| &text[line]);
    let is_outer = |line: &&str| !line.trim().is_empty() && lines::indent(line) < depth;
    depth > 0 && above.find(is_outer).is_some_and(|line| line.contains("csv-table::"))
}

fn escape(text: &str, blank: &Blank, place: &Place, fill: &str) -> String {
    let mut result = String::with_capacity(fill.len());
    let starts_block = place.starts_line()
        && (fill.starts_with(['.', ':', '>', '-', '+', '=', '#', '/'])
            || fill.bytes().all(|byte| byte.is_ascii_punctuation())
            || place.starts_item(fill));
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
    if is_in_columns(text, blank, place) {
        let room = text[blank.range.clone()].width().saturating_sub(result.width());
        result.push_str(&" ".repeat(room));
    }
    result
}

fn fits(text: &str, blank: &Blank, escaped: &str) -> bool {
    let place = Place::of(text, blank);
    if is_in_columns(text, blank, &place) {
        return escaped.width() <= text[blank.range.clone()].width();
    }
    let below = lines::below(text, &lines::around(text, &blank.range)).next();
    let underline = below.map(|line| text[line].trim_end()).filter(|line| rst::is_adornment(line));
    let width = place.before.width() + escaped.width() + place.after.trim_end().width();
    underline.is_none_or(|underline| width <= underline.len())
}

/// Whether a column of a drawn table comes after the blank on its line.
fn is_in_columns(text: &str, blank: &Blank, place: &Place) -> bool {
    let above = lines::above(text, &lines::around(text, &blank.range)).take(200);
    let mut above = above.map(|line| text[line].trim()).take_while(|line| !line.is_empty());
    let after = place.after.trim_end();
    (after.ends_with('|') || after.contains("  "))
        && above.any(|line| rst::is_grid_border(line) || rst::is_simple_border(line))
}
