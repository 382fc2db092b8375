//! Git commit messages: plain text with a subject line, `#` comments and perhaps a diff.

use super::text::Scanner;
use crate::blanks::lines::lines;
use crate::blanks::markup::{BlockKind, Markup, Role};

pub(super) fn scan(markup: &mut Markup) {
    let mut scanner = Scanner::default();
    for line in lines(markup.text) {
        let typed = &markup.text[line.clone()];
        if typed.starts_with("diff --git ") || typed.starts_with('#') && typed.contains("- >8 -") {
            break;
        } else if typed.starts_with('#') {
            markup.paint(line, Role::Comment);
        } else if markup.blocks.is_empty() {
            markup.add_block(line, BlockKind::Heading);
        } else if !markup.is_open() && (typed.starts_with("    ") || typed.starts_with('\t')) {
            markup.paint(line, Role::Literal);
        } else {
            scanner.line(markup, line);
        }
    }
    Scanner::finish(markup);
}
