//! Writes a list as items in the document's own markup.

use std::sync::LazyLock;

use regex::Regex;

use super::escape;
use crate::blanks::{Blank, Format, syntax::Spot};

static MARKER: LazyLock<Regex> =
    pattern!(r"^[\s>]*(?:[-*+•.]+ (?:\[ \] )?|(\d+)[.)] |#\. |\\item |<li>)\s*$");

/// Whether a blank is all of its line but the marks of a list item.
pub fn is_item(text: &str, blank: &Blank) -> bool {
    let spot = Spot::of(text, blank);
    MARKER.is_match(spot.before) && ["", "</li>"].contains(&spot.after.trim())
}

/// What to type in place of a blank that is an item, or alone on its line. `None` anywhere else.
pub fn as_items(text: &str, format: Format, blank: &Blank, items: &[&str]) -> Option<String> {
    let spot = Spot::of(text, blank);
    let bullet = match format {
        _ if is_item(text, blank) => "",
        _ if !spot.before.trim().is_empty() || !spot.after.trim().is_empty() => return None,
        Format::Html | Format::Latex => return None,
        Format::Word => "• ",
        Format::AsciiDoc => "* ",
        _ => "- ",
    };
    let number = MARKER.captures(spot.before).and_then(|it| it.get(1)).map(|it| it.as_str());
    let item = |(index, item): (usize, &&str)| {
        let next = number.and_then(|it| Some((it, it.parse::<usize>().ok()?.checked_add(index)?)));
        let marker = next.map_or(spot.before.to_owned(), |(old, new)| {
            spot.before.replacen(old, &new.to_string(), 1)
        });
        let lead = if index == 0 {
            String::new()
        } else {
            format!("{}{}{marker}", spot.after, spot.ending())
        };
        format!("{lead}{bullet}{}", escape(text, format, blank, item))
    };
    Some(items.iter().enumerate().map(item).collect())
}
