//! Fills in YAML and TOML values.

use super::Place;
use crate::blanks::formats::front_matter::open_quote;

pub(super) fn escape(place: &Place, is_toml: bool, fill: &str) -> String {
    let in_double_quotes = || fill.replace('\\', "\\\\").replace('"', "\\\"");
    match open_quote(place.before) {
        Some('"') => in_double_quotes(),
        // A literal string of TOML has no way to hold its own quote.
        Some(_) => fill.replace('\'', if is_toml { "’" } else { "''" }),
        None if is_whole_value(place) && (is_toml || needs_quotes(fill)) => {
            format!("\"{}\"", in_double_quotes())
        }
        None => fill.to_owned(),
    }
}

/// Quotes cannot be put around a part of a value.
pub(super) fn fits(place: &Place, fill: &str) -> bool {
    let harms = if starts_value(place) { needs_quotes(fill) } else { ends_value(fill) };
    !harms || is_whole_value(place) || open_quote(place.before).is_some()
}

fn starts_value(place: &Place) -> bool {
    let before = place.before.trim();
    before.ends_with([':', '=', '[']) || before == "-"
}

fn is_whole_value(place: &Place) -> bool {
    let after = place.after.trim_start();
    starts_value(place) && (after.is_empty() || after.starts_with(['#', ']']))
}

fn ends_value(fill: &str) -> bool {
    fill.contains(": ") || fill.contains(" #") || fill.starts_with('#') || fill.ends_with(':')
}

fn needs_quotes(fill: &str) -> bool {
    let keywords = ["true", "false", "null", "yes", "no", "on", "off"];
    ends_value(fill)
        || fill.starts_with(|c| "-?:,[]{}#&*!|>'\"%@`~".contains(c))
        || keywords.iter().any(|keyword| fill.eq_ignore_ascii_case(keyword))
}
