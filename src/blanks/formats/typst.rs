//! Typst, as `typst-syntax` parses it.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use typst_syntax::{LinkedNode, SyntaxKind};

use crate::blanks::markup::{BlockKind, Conventions, LoneLine, Markup, Role};
use crate::blanks::syntax::{Spot, Syntax, replace};

pub static SYNTAX: Syntax = Syntax {
    names: &["typst", "typ"],
    language_ids: &[],
    files: &[".typ"],
    conventions: Conventions { lone_line: LoneLine::Blank, ..Conventions::MARKUP },
    scan,
    escape,
    line_break: |spot| Some(if spot.before.starts_with('=') { ", " } else { " \\ " }.to_owned()),
    comment: |spot, words| Some(spot.line_above(&format!("// {words}"))),
};

/// Blanks that the parser would take for emphasis or a label.
static MISREAD: LazyLock<Regex> = pattern!(r"_{3,}|<\pL[\pL ]* [\pL ]*>");
static RULE: LazyLock<Regex> = pattern!(
    r"^(?:box\(.*(?:\bline\(|\brepeat\b|stroke: *\(bottom:)[^\[]*(?:\[[\\_. ]*\]\)?)?|underline[(\[] *#?(?:h|box)\([^\[]*\]?)$"
);

fn scan(markup: &mut Markup) {
    let source = MISREAD.replace_all(markup.text, |found: &Captures| ".".repeat(found[0].len()));
    visit(markup, &LinkedNode::new(&typst_syntax::parse(&source)));
}

fn visit(markup: &mut Markup, node: &LinkedNode) {
    use SyntaxKind as Is;
    let (range, in_markup) = (node.range(), node.parent_kind() == Some(Is::Markup));
    match node.kind() {
        Is::Text | Is::SmartQuote | Is::Shorthand => markup.add(range, Role::Prose),
        Is::Space | Is::Error if in_markup => markup.add(range, Role::Prose),
        Is::Escape if range.len() == 2 => {
            markup.add(range.clone(), Role::Syntax);
            markup.paint(range.start + 1..range.end, Role::Prose);
        }
        Is::Parbreak | Is::Linebreak => markup.end(),
        Is::LineComment | Is::BlockComment => markup.paint(range, Role::Comment),
        Is::Raw if markup.text[range.clone()].contains('\n') => markup.paint(range, Role::Literal),
        Is::Raw => {
            markup.add(range.clone(), Role::Syntax);
            markup.paint(range.start + 1..range.end - 1, Role::Code);
        }
        Is::Link => markup.add(range, Role::Url),
        Is::Equation | Is::Ref => markup.add(range, Role::Opaque),
        Is::Str => markup.paint(range, Role::Target),
        Is::FuncCall
            if in_markup && range.len() < 200 && RULE.is_match(&markup.text[range.clone()]) =>
        {
            markup.add(range.start - 1..range.end, Role::Syntax);
            markup.rules.push(range.start - 1..range.end);
        }
        kind => {
            // An argument in brackets stands alone, and a body after a call goes on with the text.
            let is_argument = kind == Is::ContentBlock && node.next_sibling().is_some();
            let block = match kind {
                Is::Heading => Some(BlockKind::Heading),
                Is::ListItem | Is::EnumItem | Is::TermItem => Some(BlockKind::Item),
                _ => is_argument.then_some(BlockKind::Paragraph),
            };
            block.inspect(|&block| markup.start(block));
            markup.asides.extend((kind == Is::Emph).then_some(range));
            node.children().for_each(|child| visit(markup, &child));
            block.inspect(|_| markup.start(BlockKind::Paragraph));
        }
    }
}

fn escape(spot: &Spot, fill: &str) -> Option<String> {
    static SHORTHAND: LazyLock<Regex> = pattern!(r"/[/*]|-[-?]|\.\.\.|(?:^|\s)-\d");
    if spot.blank.verbatim {
        let in_string = spot.before.matches('"').count() % 2 == 1;
        return Some(if in_string {
            fill.replace('\\', r"\\").replace('"', "\\\"")
        } else {
            fill.to_owned()
        });
    }
    let escaped = replace(fill, |c| {
        let all = [r"\\", r"\#", r"\$", r"\*", r"\_", r"\`", r"\<", r"\@", r"\[", r"\]", r"\~"];
        all.into_iter().find(|it| it.ends_with(c))
    });
    let mark =
        |found: &Captures| found[0].replace('/', r"\/").replace('-', r"\-").replace('.', r"\.");
    let mut escaped = SHORTHAND.replace_all(&escaped, mark).into_owned();
    let digits = escaped.len() - escaped.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let marks: &[char] = if digits > 0 { &['.'] } else { &['=', '-', '+', '/'] };
    let starts_block = spot.starts_line() || spot.before.ends_with('[');
    let is_spaced =
        escaped.get(digits + 1..).is_some_and(|it| it.is_empty() || it.starts_with([' ', '=']));
    if spot.before.trim_start().starts_with("/ ") && !spot.before.contains(':') {
        escaped = escaped.replace(':', r"\:");
    }
    if spot.after.starts_with(['*', '/']) && escaped.ends_with('/') && !escaped.ends_with(r"\/") {
        escaped.insert(escaped.len() - 1, '\\');
    }
    // It would go on with code just before the blank, or start a comment with the sign there.
    let follows_code = spot.before.rsplit(' ').next().is_some_and(|it| it.contains('#'))
        || spot.before.ends_with([')', ']']);
    let joins = follows_code && escaped.starts_with(['(', '.'])
        || spot.before.ends_with(['*', '/']) && escaped.starts_with('/');
    if starts_block && is_spaced && escaped[digits..].starts_with(marks) {
        escaped.insert(digits, '\\');
    } else if joins {
        escaped.insert(0, '\\');
    }
    Some(escaped)
}
