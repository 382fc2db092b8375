//! Fills in a URL or an attribute.

use std::sync::LazyLock;

use regex::Regex;

use crate::blanks::syntax::{Spot, Syntax, tags::escape};

/// In a URL, what would end it or start another part of it is percent-encoded.
pub fn spell(syntax: &Syntax, spot: &Spot, fill: &str) -> Option<String> {
    static ATTRIBUTE: LazyLock<Regex> = pattern!(r#"<[^>]*?([\w-]+)\s*=\s*(?:"([^"]*)|'([^']*))$"#);
    let attribute = ATTRIBUTE.captures(spot.before);
    let name = attribute.as_ref().map(|found| found[1].to_ascii_lowercase());
    let is_url =
        name.as_ref().is_none_or(|name| ["href", "src", "action"].contains(&name.as_str()));
    let word = spot.before.rsplit([' ', '"', '\'', '(']).next().unwrap_or("");
    let is_script =
        word.is_empty() && fill.trim_start().to_ascii_lowercase().starts_with("javascript:");
    if is_script || name.as_ref().is_some_and(|name| name.starts_with("on")) {
        return None;
    }
    let is_query = word.contains('?') && word.ends_with('=');
    let encode = |c: char| match c {
        ' ' | '"' | '<' | '>' | '`' | '\\' | '|' | '{' | '}' if is_url => {
            format!("%{:02X}", c as u8)
        }
        '(' | ')' | '[' | ']' if attribute.is_none() => format!("%{:02X}", c as u8),
        '&' | '#' | '+' | '%' if is_url && is_query => format!("%{:02X}", c as u8),
        c => c.to_string(),
    };
    let encoded: String = fill.chars().map(encode).collect();
    match attribute {
        Some(_) => Some(escape(&encoded).replace('\'', "&#39;")),
        None if spot.blank.verbatim => (syntax.escape)(spot, &encoded),
        None => Some(encoded),
    }
}
