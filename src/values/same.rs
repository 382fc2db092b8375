//! Whether two values mean the same. In doubt they do not, and the user is shown both.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::quantity::{Part, quantities};

static PLAIN_NUMBER: LazyLock<Regex> = pattern!(r"^[1-9]\d{0,2}(?:[, ]\d{3})+(?:\.\d+)?$");
static TOKEN: LazyLock<Regex> = pattern!(r"[\pL\pM]+|\d+(?:[.,/:]\d+)*|[^\w\s.,;'’\x22“”-]|-$");
static MONTH: LazyLock<Regex> = pattern!("^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)");

/// True if they differ only in case, spacing and the spelling of a number or unit, or as `May 4`
/// does from `4 May`.
pub fn is_same(one: &str, other: &str) -> bool {
    one == other || meaning(one) == meaning(other)
}

fn meaning(text: &str) -> Vec<String> {
    let text: String = text.nfc().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
    let words =
        |text: &str| Vec::from_iter(TOKEN.find_iter(text).map(|it| it.as_str().to_lowercase()));
    let (mut parts, mut done) = (Vec::new(), 0);
    for quantity in quantities(&text) {
        let first = quantity.currency.as_ref().map_or(quantity.figure.start, |it| it.range.start);
        let suffix = &quantity.suffix;
        let unsigned = quantity.currency.as_ref().map_or(first, |it| it.range.end);
        let sign =
            [&text[quantity.range.start..first], &text[unsigned..quantity.figure.start]].concat();
        let mut figure = text[quantity.figure.clone()].to_lowercase();
        if PLAIN_NUMBER.is_match(&figure) {
            figure.retain(|c| c != ',' && c != ' ');
        }
        let figure = figure.strip_suffix(".00").filter(|_| quantity.has_unit()).unwrap_or(&figure);
        let name = |part: &Option<Part>| part.as_ref().map_or("", |it| it.unit.name);
        let [currency, scale, unit] = [&quantity.currency, &suffix.scale, &suffix.unit].map(name);
        let (sign, qualifier) = (sign.trim().replace(['−', '–'], "-"), suffix.qualifier.as_deref());
        parts.extend(words(text.get(done..quantity.range.start).unwrap_or_default()));
        parts.push(format!(
            "#{sign}{figure} {scale} {}{currency}{unit}",
            qualifier.unwrap_or_default()
        ));
        done = suffix
            .unit
            .as_ref()
            .or(suffix.scale.as_ref())
            .map_or(quantity.figure.end, |it| it.range.end);
    }
    parts.extend(words(&text[done..]));
    if parts.len() <= 5 && parts.iter().filter(|part| MONTH.is_match(part)).count() == 1 {
        parts.retain(|part| !["st", "nd", "rd", "th", "of"].contains(&part.as_str()));
        // Numbers keep their order.
        parts.sort_by_key(|part| part.starts_with('#'));
    }
    parts
}
