//! Plain text, with the habits that people bring to it: lists, underlined titles, backticks and
//! fenced code.

use std::ops::Range;

use crate::blanks::lines::{indent, lines};
use crate::blanks::markup::{BlockKind, Conventions, LoneLine, Markup, Role};
use crate::blanks::syntax::{Syntax, inline};

pub static SYNTAX: Syntax = Syntax {
    names: &["text", "txt", "plain", "plaintext"],
    language_ids: &["plain text", "mail"],
    files: &[".txt", ".text", "readme", "license", "licence", "notice"],
    conventions: Conventions { is_plain: true, lone_line: LoneLine::Either, ..Conventions::MARKUP },
    scan,
    escape: |_, fill| Some(fill.to_owned()),
    line_break: |spot| Some(spot.ending().to_owned()),
    comment: |_, _| None,
};

fn scan(markup: &mut Markup) {
    let mut scanner = Scanner::default();
    lines(markup.text).for_each(|line| scanner.line(markup, line));
    Scanner::finish(markup);
}

#[derive(Default)]
pub(super) struct Scanner {
    fenced: bool,
    lines_in_block: usize,
}

impl Scanner {
    pub fn line(&mut self, markup: &mut Markup, line: Range<usize>) {
        let typed = &markup.text[line.clone()];
        let is_fence = typed.trim_start().strip_prefix("```").is_some_and(|s| !s.contains("```"));
        self.fenced ^= is_fence;
        if is_fence || self.fenced {
            markup.paint(line, Role::Literal);
            return markup.start(BlockKind::Paragraph);
        }
        // The `>` of a quoted reply.
        let unquoted = typed.trim_start_matches(|c: char| c == '>' || c.is_whitespace());
        let start = line.end - unquoted.len();
        let trimmed = unquoted.trim_end();
        let is_rule = |mark| trimmed.len() >= 3 && trimmed.chars().all(|c| c == mark);
        if trimmed.is_empty() {
            markup.start(BlockKind::Paragraph);
        } else if ['=', '-', '~', '*', '#'].into_iter().any(is_rule) {
            let underlines = markup.is_open() && self.lines_in_block == 1;
            if let Some(title) = markup.blocks.last_mut().filter(|_| underlines) {
                title.kind = BlockKind::Heading;
            }
            markup.start(BlockKind::Paragraph);
        } else if is_rule('_') {
            // A rule or a line to write on: the search for blanks decides.
            markup.paint(start..line.end, Role::Prose);
        } else {
            let marker = inline::list_marker(unquoted);
            if marker.is_some() {
                markup.start(BlockKind::Item);
            }
            self.lines_in_block = if markup.is_open() { self.lines_in_block + 1 } else { 1 };
            markup.add(start + marker.unwrap_or(indent(unquoted))..line.end, Role::Prose);
        }
    }

    pub fn finish(markup: &mut Markup) {
        inline::each_block(markup, |markup, block| inline::code_spans(markup, block, b'`'));
    }
}
