//! Fills in AsciiDoc.

use crate::blanks::syntax::{MAX_ROWS, Spot, csv, replace};

pub fn spell(spot: &Spot, fill: &str) -> Option<String> {
    match fill {
        _ if spot.blank.verbatim => Some(fill.to_owned()),
        _ if fill.contains([',', '"']) && in_csv_table(spot) => {
            csv::quote(spot, &escape(spot, fill))
        }
        _ => Some(escape(spot, fill)),
    }
}

pub fn line_break(spot: &Spot) -> Option<String> {
    let is_paragraph = !spot.has_bar() && !spot.before.starts_with(['#', '=', '.', ':']);
    (is_paragraph && !in_csv_table(spot)).then(|| format!(" +{}", spot.ending()))
}

fn in_csv_table(spot: &Spot) -> bool {
    let mut above = spot
        .above()
        .take(MAX_ROWS)
        .map(str::trim_end)
        .skip_while(|line| line.get(1..) != Some("==="));
    match (above.next(), above.next()) {
        // A closing fence has a row above it.
        (Some(",==="), before) => {
            before.is_none_or(|line| line.is_empty() || line.starts_with(['[', '.', '=']))
        }
        (Some("|==="), Some(attributes)) => {
            attributes.starts_with('[') && attributes.contains("csv")
        }
        _ => false,
    }
}

/// A backslash escapes only what would have been markup, and shows otherwise, so a fill with any
/// markup in it is passed through whole.
fn escape(spot: &Spot, fill: &str) -> String {
    let is_inside_word = |at: usize| {
        fill[..at].ends_with(char::is_alphanumeric)
            && fill[at + 1..].starts_with(char::is_alphanumeric)
    };
    let has_markup =
        fill.match_indices(['*', '_', '#', '`', '+']).any(|(at, _)| !is_inside_word(at))
            || fill.contains(['^', '~', '{', '[', ']'])
            || ["<<", "((", "::", ";;", "&#"].iter().any(|mark| fill.contains(mark));
    let starts_block = spot.starts_line()
        && (fill.starts_with(|c: char| c.is_ascii_punctuation() && !"$(\"".contains(c))
            || spot.starts_item(fill));
    let result = if has_markup {
        let passed = replace(fill, |c| match c {
            ']' => Some("\\]"),
            '\\' => Some("]{backslash}pass:c["),
            _ => None,
        });
        // These make a list of terms before any inline markup is read.
        let passed =
            passed.replace("::", "]{two-colons}pass:c[").replace(";;", "]{two-semicolons}pass:c[");
        format!("pass:c[{passed}]").replace("pass:c[]", "")
    } else if starts_block {
        format!("{{empty}}{fill}")
    } else {
        fill.to_owned()
    };
    if spot.has_bar() { result.replace('|', "\\|") } else { result }
}
