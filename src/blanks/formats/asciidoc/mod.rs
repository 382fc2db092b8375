//! The blocks of AsciiDoc.

mod escape;
mod spans;

use std::collections::HashSet;
use std::ops::Range;

use crate::blanks::lines::{self, lines};
use crate::blanks::markup::{BlockKind, Conventions, Markup, Role};
use crate::blanks::syntax::{Syntax, inline};

pub static SYNTAX: Syntax = Syntax {
    names: &["asciidoc", "adoc"],
    language_ids: &["asciidoctor"],
    files: &[".adoc", ".asciidoc"],
    conventions: Conventions::MARKUP,
    scan,
    escape: escape::spell,
    line_break: escape::line_break,
    comment: |spot, words| Some(spot.line_above(&format!("// {words}"))),
};

fn scan(markup: &mut Markup) {
    let text = markup.text;
    let mut scanner = Scanner::default();
    lines(text).for_each(|line| scanner.line(markup, line));
    // An included file may define any attribute.
    let is_defined = |name: &str| scanner.includes || scanner.attributes.contains(name);
    inline::each_block(markup, |markup, block| spans::scan(markup, block, is_defined));
}

#[derive(Default)]
struct Scanner<'a> {
    /// The fence that ends the delimited block, and the role of its content.
    fenced: Option<(&'a str, Role)>,
    /// The role that a style such as `[source]` gives the next block.
    styled: Option<Role>,
    table: Option<Table>,
    attributes: HashSet<&'a str>,
    includes: bool,
}

#[derive(Default)]
struct Table {
    /// How many cells the first line had.
    columns: usize,
    cells: usize,
}

impl<'a> Scanner<'a> {
    fn line(&mut self, markup: &mut Markup<'a>, line: Range<usize>) {
        let typed = markup.text[line.clone()].trim_end();
        let line = line.start..line.start + typed.len();
        let is_fence = |mark| typed.len() >= 4 && typed.bytes().all(|byte| byte == mark);
        if let Some((fence, role)) = self.fenced {
            self.fenced.take_if(|_| typed == fence);
            return markup.paint(line, role);
        } else if typed.starts_with("//") && !is_fence(b'/') {
            return markup.paint(line, Role::Comment);
        }
        let underlines = |last: &Range<usize>| last.len().abs_diff(typed.len()) <= 1;
        if b"=-~^+".iter().any(|&mark| is_fence(mark))
            && markup.is_open()
            && let Some(title) = markup.blocks.last_mut().filter(|last| underlines(&last.range))
        {
            title.kind = BlockKind::Heading;
        } else if is_fence(b'/') {
            self.fenced = Some((typed, Role::Comment));
        } else if is_fence(b'-') || is_fence(b'.') || is_fence(b'+') || typed.starts_with("```") {
            let fence = if typed.starts_with('`') { "```" } else { typed };
            (self.fenced, self.styled) = (Some((fence, Role::Literal)), None);
        } else if typed == "--" {
            self.fenced = self.styled.take().map(|role| (typed, role));
        } else if is_fence(b'_') {
            // A quotation's fence, or if it is long, perhaps a line to sign on.
            markup.paint(line, if typed.len() > 8 { Role::Prose } else { Role::Syntax });
        } else if is_fence(b'=') || is_fence(b'*') || ["", "+", "'''", "<<<"].contains(&typed) {
            self.styled = None;
        } else if typed.starts_with("|===") {
            self.table = self.table.is_none().then(Table::default);
            markup.start_table();
        } else if !self.metadata(markup, line.clone()) {
            return self.content(markup, line);
        }
        markup.start(BlockKind::Paragraph);
    }

    /// Takes a title, an attribute entry, a block's attributes or a block macro.
    fn metadata(&mut self, markup: &mut Markup<'a>, line: Range<usize>) -> bool {
        let typed = &markup.text[line.clone()];
        let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "-_!".contains(c));
        let entry = typed.strip_prefix(':').and_then(|rest| rest.split_once(':'));
        let title = typed.trim_start_matches(['=', '#']);
        if let Some((name, _)) = entry.filter(|(name, _)| is_name(name)) {
            self.attributes.insert(name);
            markup.add_block(line.start + 1..line.end, BlockKind::Field);
        } else if let Some(list) = typed.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            // `[Company Name]` alone on a line is no style that anyone has defined.
            let is_words =
                list.starts_with(char::is_uppercase) && list.contains(char::is_lowercase);
            if is_words && !list.contains('=') || list.contains("___") || list.contains("] ") {
                return false;
            }
            self.styled = match list.split([',', '%', '#', '.']).next() {
                Some("source" | "listing" | "literal" | "stem" | "latexmath") => {
                    Some(Role::Literal)
                }
                Some("comment") => Some(Role::Comment),
                _ => self.styled,
            };
        } else if typed.ends_with(']')
            && let Some((name, target)) = typed.split_once("::")
            && is_name(name)
            && !target.starts_with(' ')
        {
            self.includes |= name == "include";
        } else if title.len() < typed.len() && title.starts_with(' ') {
            markup.add_block(line.end - title.len()..line.end, BlockKind::Heading);
        } else if !markup.is_open() && typed.starts_with('.') && !typed[1..].starts_with(['.', ' '])
        {
            markup.add_block(line.start + 1..line.end, BlockKind::Heading);
        } else {
            return false;
        }
        true
    }

    fn content(&mut self, markup: &mut Markup, line: Range<usize>) {
        let typed = &markup.text[line.clone()];
        if let Some(table) = &mut self.table {
            return table.line(markup, line);
        }
        let marker = list_marker(typed);
        if marker.is_none() && !markup.is_open() && lines::indent(typed) > 0 {
            self.styled.get_or_insert(Role::Literal);
        }
        if let Some(role) = self.styled {
            return markup.paint(line, role);
        }
        let term = typed.find(":: ").or(typed.strip_suffix("::").map(str::len));
        if marker.is_some() || term.is_some() {
            markup.start(BlockKind::Item);
        }
        let end = line.start + typed.strip_suffix(" +").unwrap_or(typed).len();
        markup.add((line.start + marker.unwrap_or(0)).min(end)..end, Role::Prose);
        if let Some(at) = term {
            markup.paint(line.start + at..line.start + at + 1, Role::Syntax);
        }
    }
}

/// Deeper items repeat their marker: `** item`, `... item`.
fn list_marker(line: &str) -> Option<usize> {
    let item = line.trim_start();
    let stars = item.len() - item.trim_start_matches('*').len();
    let skipped = line.len() - item.len() + stars.saturating_sub(1);
    let after_dots = item.trim_start_matches('.');
    if after_dots.len() < item.len() && after_dots.starts_with(' ') {
        return Some(line.len() - after_dots.len());
    }
    inline::list_marker(&line[skipped..]).map(|marker| skipped + marker)
}

impl Table {
    fn line(&mut self, markup: &mut Markup, line: Range<usize>) {
        let text = markup.text;
        let mut start = line.start;
        for (offset, _) in text[line.clone()].match_indices('|') {
            let at = line.start + offset;
            if text[..at].ends_with('\\') {
                continue;
            }
            // What touches the first bar of a line is the cell's style, as in `2+a|`.
            if start > line.start || text[start..at].contains(' ') {
                markup.add(start..at, Role::Prose);
            }
            if self.columns > 0 && self.cells.is_multiple_of(self.columns) {
                markup.end_row();
            }
            markup.start_cell();
            (start, self.cells) = (at + 1, self.cells + 1);
        }
        markup.add(start..line.end, Role::Prose);
        if self.columns == 0 {
            self.columns = self.cells;
        }
    }
}
