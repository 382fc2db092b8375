//! Fills in Markdown and MDX.

use std::sync::LazyLock;

use regex::Regex;

use crate::blanks::syntax::Spot;

static MARKED_URL: LazyLock<Regex> =
    pattern!(r"^https?://[^<>]*(?:[*`\[\]\\$]|~[^<>]*~|\W_|&\w+;)[^<>]*$");

pub fn spell(spot: &Spot, fill: &str, is_mdx: bool) -> Option<String> {
    // Code has no escapes, but a table's bar is read first.
    let in_table = !is_mdx && spot.before.trim_start().starts_with('|');
    Some(match spot.blank.verbatim {
        true if in_table => fill.replace('|', "\\|"),
        true => fill.to_owned(),
        false => escape(spot, fill, is_mdx),
    })
}

pub fn line_break(spot: &Spot) -> Option<String> {
    let is_paragraph =
        !spot.has_bar() && !spot.before.trim_start().starts_with('#') && !may_be_html(spot);
    Some(if is_paragraph { format!("\\{}", spot.ending()) } else { "<br/>".to_owned() })
}

fn escape(spot: &Spot, fill: &str, is_mdx: bool) -> String {
    // Backslashes do nothing in a block of HTML. Character references work everywhere.
    let in_html = may_be_html(spot);
    let block_marker = spot.starts_line().then(|| block_marker(fill, spot.after)).flatten();
    let mut result = String::with_capacity(fill.len());
    let mut start = 0;
    for word in fill.split_inclusive(' ') {
        // GitHub would take a backslash for part of a URL. In angle brackets, one is read as it is.
        let address = word.trim_end_matches([' ', '.', ',']);
        let is_url = ["http://", "https://", "www."]
            .iter()
            .any(|it| word.trim_start_matches('(').starts_with(it));
        if !is_mdx && !in_html && is_url && MARKED_URL.is_match(address) {
            let address =
                if spot.has_bar() { address.replace('|', "\\|") } else { address.to_owned() };
            result.extend([
                "<",
                &address,
                ">",
                &word[word.trim_end_matches([' ', '.', ',']).len()..],
            ]);
            start += word.len();
            continue;
        }
        for (offset, c) in word.char_indices() {
            let at = start + offset;
            let (before, after) = (&fill[..at], &fill[at + c.len_utf8()..]);
            let previous = before.chars().next_back().or(spot.before.chars().next_back());
            let next = after.chars().next().or(spot.after.chars().next());
            let is_word = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
            let is_markup = match c {
                _ if block_marker == Some(at) => true,
                '*' | '`' | '[' | ']' => true,
                '_' | '~' if is_url => false,
                '~' => true,
                '_' => !(is_word(previous) && is_word(next)),
                '\\' => !is_word(next),
                '|' => spot.has_bar(),
                '<' => is_mdx || next != Some(' '),
                '{' | '}' => is_mdx,
                '&' => names_entity(after.chars().chain(spot.after.chars())),
                '$' => !next.is_some_and(|c| c.is_ascii_digit()),
                '!' => after.is_empty() && next == Some('['),
                '(' | ':' => before.is_empty() && previous == Some(']'),
                '#' => previous == Some(' ') && after.trim_matches(['#', ' ']).is_empty(),
                _ => false,
            };
            match c {
                _ if !is_markup => result.push(c),
                // A table would read even an escaped backslash as the escape of its bar.
                '\\' if next == Some('|') => result.push_str("&#92;"),
                '<' if in_html => result.push_str("&lt;"),
                '&' if in_html => result.push_str("&amp;"),
                _ if in_html => result.push_str(&format!("&#{};", u32::from(c))),
                _ => result.extend(['\\', c]),
            }
        }
        start += word.len();
    }
    result
}

/// The character of a fill that would start a heading, quotation, list or rule.
fn block_marker(fill: &str, after: &str) -> Option<usize> {
    let rest = fill.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_spaced = |rest: &str| rest.chars().chain(after.chars()).next().is_none_or(|c| c == ' ');
    if rest.len() < fill.len() {
        return rest
            .strip_prefix(['.', ')'])
            .filter(|rest| is_spaced(rest))
            .map(|_| fill.len() - rest.len());
    }
    let unmarked = fill.trim_start_matches(['#', '-', '+', '=']);
    (fill.starts_with('>') || unmarked.len() < fill.len() && is_spaced(unmarked)).then_some(0)
}

fn names_entity(mut after: impl Iterator<Item = char>) -> bool {
    after.by_ref().take(34).find(|c| !c.is_ascii_alphanumeric() && *c != '#') == Some(';')
}

/// Whether a line of the blank's paragraph, up to its own, starts with a tag.
fn may_be_html(spot: &Spot) -> bool {
    let mut above = spot.above().take(40).map(str::trim_start).take_while(|line| !line.is_empty());
    Spot::of(spot.text, spot.blank).before.trim_start().starts_with('<')
        || above.any(|line| line.starts_with('<'))
}
