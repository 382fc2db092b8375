//! Fills in LaTeX.

use crate::blanks::syntax::{Spot, replace};

pub fn spell(spot: &Spot, fill: &str) -> Option<String> {
    Some(match spot.blank.verbatim {
        true if spot.is_target() => fill.replace('%', "\\%").replace('#', "\\#"),
        true => fill.to_owned(),
        false => escape(spot, fill),
    })
}

/// Inside an argument or a table's row, `\\` would mean something else.
pub fn line_break(spot: &Spot) -> Option<String> {
    (spot.before.trim().is_empty() && !spot.after.contains('&'))
        .then(|| format!("\\\\{{}}{}", spot.ending()))
}

fn escape(spot: &Spot, fill: &str) -> String {
    let escaped = replace(fill, |c| match c {
        '&' => Some("\\&"),
        '%' => Some("\\%"),
        '$' => Some("\\$"),
        '#' => Some("\\#"),
        '_' => Some("\\_"),
        '{' => Some("\\{"),
        '}' => Some("\\}"),
        '[' => Some("{[}"),
        ']' => Some("{]}"),
        '~' => Some("\\textasciitilde{}"),
        '^' => Some("\\textasciicircum{}"),
        '\\' => Some("\\textbackslash{}"),
        '<' => Some("\\textless{}"),
        '>' => Some("\\textgreater{}"),
        '|' => Some("\\textbar{}"),
        _ => None,
    });
    // `\noindent` and a fill must not run together into an unknown command.
    let name = spot.before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    if name.ends_with('\\') { format!("{{}}{escaped}") } else { escaped }
}
