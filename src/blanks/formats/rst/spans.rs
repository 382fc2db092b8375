//! The inline markup of reStructuredText.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::blanks::markup::{Markup, Role};
use crate::blanks::syntax::inline;

static SPAN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
          \\[[:punct:]\ ]                             # an escape
        | ``(?:[^`]|`[^`])+``                         # a literal
        | (?::[a-z][a-z:+._-]{0,40}:)?`[^`]+`_{0,2}   # a role or a link
        | \[[A-Za-z0-9\#*._-]+\]_                     # a footnote or a citation
        | \|[A-Za-z][A-Za-z0-9\ _-]{0,40}\|           # a substitution";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) fn scan(markup: &mut Markup, block: Range<usize>) {
    for found in SPAN.find_iter(&markup.text[block.clone()]) {
        let (typed, start) = (found.as_str(), block.start + found.start());
        let span = start..start + typed.len();
        match typed.as_bytes()[0] {
            b'\\' if typed == "\\ " => markup.paint(span, Role::Syntax),
            b'\\' => markup.paint(start..start + 1, Role::Syntax),
            b'[' => markup.paint(span, Role::Syntax),
            b'|' => markup.paint(span, Role::Opaque),
            _ => backticks(markup, span),
        }
    }
    inline::emphasis(markup, block, b'*');
}

fn backticks(markup: &mut Markup, span: Range<usize>) {
    let typed = &markup.text[span.clone()];
    let (role, rest) = typed.split_at(typed.find('`').unwrap_or(0));
    let content = rest.trim_start_matches('`');
    let start = span.end - content.len();
    let content = content.trim_end_matches('_').trim_end_matches('`');
    let end = start + content.len();
    markup.paint(span, Role::Syntax);
    let is_link = typed.ends_with('_') || [":ref:", ":doc:", ":term:"].contains(&role);
    if is_link {
        let target = content.rfind('<').filter(|_| content.ends_with('>'));
        let label = target.map_or(content, |at| content[..at].trim_end());
        markup.paint(start..start + label.len(), Role::Prose);
        markup.paint(target.map_or(end, |at| start + at + 1)..end, Role::Target);
    } else {
        markup.paint(start..end, if role == ":math:" { Role::Opaque } else { Role::Code });
    }
}
