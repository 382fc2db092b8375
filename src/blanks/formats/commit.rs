//! Git commit messages: plain text with a subject line, `#` comments and perhaps a diff.

use super::text::Scanner;
use crate::blanks::lines::lines;
use crate::blanks::markup::{BlockKind, Conventions, LoneLine, Markup, Role};
use crate::blanks::syntax::{Spot, Syntax};

pub static SYNTAX: Syntax = Syntax {
    names: &["commit", "gitcommit"],
    language_ids: &["git-commit", "git commit", "scminput"],
    files: &["commit_editmsg", "merge_msg", "squash_msg", "tag_editmsg", ".gitmessage"],
    conventions: Conventions { lone_line: LoneLine::Either, ..Conventions::MARKUP },
    scan,
    escape,
    line_break: |spot| (spot.above().next().is_some()).then(|| spot.ending().to_owned()),
    comment: |spot, words| Some(spot.line_above(&format!("# {words}"))),
};

fn scan(markup: &mut Markup) {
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

fn escape(spot: &Spot, fill: &str) -> Option<String> {
    // Git would drop the line as a comment.
    let is_comment = spot.before.is_empty() && fill.starts_with('#');
    Some(if is_comment { format!(" {fill}") } else { fill.to_owned() })
}
