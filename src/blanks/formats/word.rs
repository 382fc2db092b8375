//! The text of a Word document, as `files` lays it out. It has no name, since no text file is in it.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::blanks::lines::lines;
use crate::blanks::markup::{BlockKind, Conventions, LoneLine, Markup, Role};
use crate::blanks::syntax::Syntax;

pub static SYNTAX: Syntax = Syntax {
    names: &[],
    language_ids: &[],
    files: &[],
    conventions: Conventions {
        is_plain: true,
        is_word: true,
        lone_line: LoneLine::Either,
        ..Conventions::MARKUP
    },
    scan,
    escape: |_, fill| Some(fill.to_owned()),
    line_break: |_| Some("\n".to_owned()),
    comment: |_, _| None,
};

/// The sections of docxtemplater, and the commands of docx-templates.
static STATEMENT: LazyLock<Regex> =
    pattern!(r"\{(?:[#^/][\w.]*|(?:IF|FOR|END-IF|END-FOR)\b[^{}\n]*)\}");
/// A bar inside a placeholder is no border.
static BORDER: LazyLock<Regex> = pattern!(r"\[[^\[\]¶]*\]|\{[^{}¶]*\}| \|(?: |$)");

fn scan(markup: &mut Markup) {
    let (text, mut in_table) = (markup.text, false);
    for line in lines(text) {
        let typed = &text[line.clone()];
        let is_row = typed.starts_with("| ") && typed.ends_with(" |");
        if is_row && !in_table {
            markup.start_table();
        }
        in_table = is_row;
        match typed.get(..2) {
            _ if is_row => row(markup, line),
            Some("# ") => markup.add_block(line.start + 2..line.end, BlockKind::Heading),
            Some("- ") => markup.add_block(line.start + 2..line.end, BlockKind::Item),
            _ => markup.add_block(line, BlockKind::Paragraph),
        }
    }
    for found in STATEMENT.find_iter(text).filter(|it| !text[..it.start()].ends_with('{')) {
        markup.paint(found.range(), Role::Syntax);
        markup.statements.push(found.range());
    }
}

fn row(markup: &mut Markup, line: Range<usize>) {
    let (text, first) = (markup.text, line.start + 2);
    let mut start = first;
    for border in BORDER.find_iter(&text[first..line.end]).filter(|it| it.as_str().starts_with(' '))
    {
        let cell = start..first + border.start();
        markup.start_cell_at(cell.clone());
        for paragraph in text[cell].split(" ¶ ") {
            markup.add(start..start + paragraph.len(), Role::Prose);
            markup.end();
            start += paragraph.len() + " ¶ ".len();
        }
        start = first + border.end();
    }
    markup.end_row();
}
