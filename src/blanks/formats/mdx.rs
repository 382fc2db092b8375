//! MDX: Markdown with imports, components and `{expressions}`.

use super::markdown;
use crate::blanks::lines::lines;
use crate::blanks::markup::{Conventions, Markup, Role};
use crate::blanks::syntax::{Syntax, front_matter, tags};

pub static SYNTAX: Syntax = Syntax {
    names: &["mdx"],
    language_ids: &["markdown.mdx"],
    files: &[".mdx"],
    conventions: Conventions { is_markdown: true, has_front_matter: true, ..Conventions::MARKUP },
    scan,
    escape: |spot, fill| markdown::escape::spell(spot, fill, true),
    line_break: markdown::escape::line_break,
    comment: |spot, words| Some((spot.blank.range.end, format!("{{/* {words} */}}"))),
};

fn scan(markup: &mut Markup) {
    markdown::scan_as(markup, true);
    hide_modules(markup);
    let text = markup.text;
    let body = front_matter::end(text);
    let mut done = body;
    for at in memchr::memchr2_iter(b'<', b'{', text.as_bytes()) {
        if at < done || !markup.is_prose(at) {
            continue;
        }
        let is_component = text[at..].starts_with('<');
        let end = if is_component { tags::tag_end(text, at) } else { tags::braces_end(text, at) };
        let (Ok(stop) | Err(stop)) = end;
        done = stop;
        let Ok(end) = end else { continue };
        let inside = &text[at + 1..end - 1];
        if inside.starts_with("/*") {
            markup.paint(at..end, Role::Comment);
        } else if if is_component { tags::is_tag(markup, inside) } else { is_expression(inside) } {
            markup.paint(at..end, Role::Syntax);
        }
    }
}

/// An `import` or `export` runs to the next empty line.
fn hide_modules(markup: &mut Markup) {
    let (mut hiding, mut after_empty) = (false, true);
    for line in lines(markup.text) {
        let typed = &markup.text[line.clone()];
        let is_module = typed.starts_with("import ") || typed.starts_with("export ");
        hiding |= after_empty && is_module && markup.is_prose(line.start);
        after_empty = typed.trim().is_empty() || typed == "---";
        hiding &= !after_empty;
        if hiding {
            markup.paint(line, Role::Syntax);
        }
    }
}

/// `{a hint}` is not JavaScript, and nobody means `{{name}}` as an object.
fn is_expression(inside: &str) -> bool {
    let mut words = inside.split_whitespace();
    let mut is_word = || words.next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    !(inside.starts_with('{') || is_word() && is_word())
}
