//! How fills are worded for the user, the same in every feature.

use super::document::Document;
use super::settings::Settings;
use crate::fill::{Origin, Suggestion};

/// Whether a fill may be shown without being asked for.
pub fn is_sure(fill: &Suggestion, settings: &Settings) -> bool {
    fill.origin.is_founded() && fill.confidence >= settings.min_confidence
}

/// A fill's confidence, its source, or that it is a guess.
pub fn detail(fill: &Suggestion) -> String {
    match &fill.origin {
        Origin::Written => match &fill.precedent {
            Some(place) => format!("{}, as in {}", percent(fill.confidence), one_line(place)),
            None => percent(fill.confidence),
        },
        Origin::Found(value) => format!("from {}", one_line(&value.provenance())),
        Origin::Offered(value) if value.inputs.is_empty() => {
            format!(
                "perhaps, from {}: {}",
                one_line(&value.provenance()),
                around(&value.excerpt, &fill.text)
            )
        }
        Origin::Offered(value) => format!("perhaps, from {}", one_line(&value.provenance())),
        Origin::Guess => format!("guess, {}", percent(fill.confidence)),
    }
}

/// The part of a source's line that shows a value, short enough for a menu.
pub fn around(excerpt: &str, value: &str) -> String {
    let start = excerpt.floor_char_boundary(excerpt.find(value).unwrap_or(0).saturating_sub(30));
    match excerpt[start..].split_once(' ').filter(|_| start > 0) {
        Some((_, rest)) => brief(&format!("…{rest}")),
        None => brief(excerpt),
    }
}

/// A fill and its detail, for a menu.
pub fn titled(fill: &Suggestion) -> String {
    format!("“{}” ({})", brief(&fill.text), detail(fill))
}

/// A blank as typed. One without a label is known by the words beside it.
pub fn name(document: &Document, blank: usize) -> String {
    const AROUND: usize = 24;
    let (text, found) = (document.text(), &document.blanks()[blank]);
    if found.label.is_some() {
        return brief(document.blank_text(blank));
    }
    let before =
        &text[text.ceil_char_boundary(found.range.start.saturating_sub(AROUND))..found.range.start];
    let after = &text[found.range.end..text.floor_char_boundary(found.range.end + AROUND / 2)];
    // A word that the window cuts in two is dropped.
    let cut = |c: char| !c.is_whitespace();
    let before = if found.range.start > AROUND { before.trim_start_matches(cut) } else { before };
    let after = if found.range.end + after.len() < text.len() {
        after.trim_end_matches(cut)
    } else {
        after
    };
    let before = before.rsplit(['\r', '\n']).next().unwrap_or_default();
    let after = after.split(['\r', '\n']).next().unwrap_or_default();
    let typed = if found.range.is_empty() { " ___ " } else { document.blank_text(blank) };
    brief(&[before, typed, after].concat())
}

pub fn percent(confidence: f32) -> String {
    if confidence < 0.005 { "under 1%".into() } else { format!("{:.0}%", confidence * 100.0) }
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Short enough for a menu.
pub fn brief(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let text = one_line(text);
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// A Markdown code span, in which nothing of `text` is read as a link, an image or HTML.
pub fn code_span(text: &str) -> String {
    let text = one_line(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub fn blanks(count: usize) -> String {
    format!("{count} blank{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Parser};

    use super::*;

    #[test]
    fn a_code_span_holds_any_text() {
        for text in ["![x](y)", "`a` <b>", "``", "a`` ` b"] {
            let markdown = format!("- {}", code_span(text));
            let inline: Vec<_> = Parser::new(&markdown)
                .filter(|event| !matches!(event, Event::Start(_) | Event::End(_)))
                .collect();
            assert_eq!(inline, [Event::Code(text.into())]);
        }
    }
}
