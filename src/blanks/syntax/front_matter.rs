//! YAML or TOML front matter. Each `key: value` line is a block, so it can hold blanks and facts.

use crate::blanks::lines::{self, lines};
use crate::blanks::markup::{BlockKind, Markup, Role};

/// Past this, the opening `---` is taken for a rule.
const MAX_BYTES: usize = 64 << 10;

/// Where the front matter ends, or 0 if there is none.
pub fn end(text: &str) -> usize {
    if !text.starts_with("---") && !text.starts_with("+++") {
        return 0;
    }
    let mut lines = lines(&text[..text.floor_char_boundary(MAX_BYTES)]);
    let fence = lines.next().map_or("", |line| text[line].trim_end());
    let first = lines.clone().map(|line| text[line].trim()).find(|line| !line.is_empty());
    let is_data = |line: &str| line.starts_with(['#', '[']) || line.contains([':', '=']);
    if fence.len() != 3 || !first.is_some_and(is_data) {
        return 0;
    }
    let close = lines.find(|line| [fence, "..."].contains(&text[line.clone()].trim_end()));
    close.map_or(0, |line| line.end)
}

/// The quote that is open at the end of the start of a line.
pub fn open_quote(start_of_line: &str) -> Option<char> {
    let (mut quote, mut previous, mut escaped) = (None, ':', false);
    for c in start_of_line.chars() {
        match quote {
            Some('"') if escaped || c == '\\' => escaped = !escaped,
            Some(open) if c == open => quote = None,
            // A doubled single quote closes and opens again.
            None if "\"'".contains(c) && (":=-[{,".contains(previous) || previous == c) => {
                quote = Some(c);
            }
            _ => {}
        }
        previous = if c == ' ' { previous } else { c };
    }
    quote
}

/// Returns where the body starts.
pub fn scan(markup: &mut Markup) -> usize {
    let text = &markup.text[..end(markup.text)];
    for line in lines(text).skip(1).filter(|line| line.end < text.len()) {
        let typed = &text[line.clone()];
        let comment = match typed.trim_start().chars().next() {
            Some('#') => Some(0),
            // A TOML table's header.
            Some('[') if text.starts_with('+') => continue,
            _ => typed.rfind(" #").filter(|&at| open_quote(&typed[..at]).is_none()),
        };
        let field = line.start..comment.map_or(line.end, |at| line.start + at);
        markup.paint(field.end..line.end, Role::Comment);
        let field = lines::trim(text, field);
        markup.add_block(field.clone(), BlockKind::Field);
        let typed = &text[field.clone()];
        if let Some(open) =
            typed.find(['"', '\'']).filter(|&at| open_quote(&typed[..=at]).is_some())
            && typed.ends_with(&typed[open..=open])
        {
            markup.paint(field.start + open..field.start + open + 1, Role::Syntax);
            markup.paint(field.end - 1..field.end, Role::Syntax);
        }
    }
    text.len()
}
