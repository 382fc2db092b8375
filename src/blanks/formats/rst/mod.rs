//! The blocks of reStructuredText, with Sphinx's directives.

mod borders;
mod escape;
mod spans;

use std::ops::Range;

use self::borders::{is_adornment, is_grid_border, is_simple_border};
use crate::blanks::lines::{self, indent, lines};
use crate::blanks::markup::{BlockKind, Conventions, Markup, Role};
use crate::blanks::syntax::{Syntax, inline};
use crate::blanks::words::Words;

pub static SYNTAX: Syntax = Syntax {
    names: &["rst", "restructuredtext"],
    language_ids: &[],
    files: &[".rst", ".rest"],
    conventions: Conventions { comments_cover_paragraphs: true, ..Conventions::MARKUP },
    scan,
    escape: escape::spell,
    line_break: escape::line_break,
    comment: escape::comment,
};

/// Directives whose content is not prose.
static LITERAL: Words = Words::new(
    "autosummary code code-block console digraph doctest graph graphviz highlight image include
     index ipython jupyter-execute literalinclude math mermaid parsed-literal plot productionlist
     prompt raw sourcecode testcleanup testcode testoutput testsetup toctree uml",
);

/// Directives whose first line is prose.
static SPOKEN: Words = Words::new(
    "admonition attention caution danger error hint important note replace rubric seealso sidebar
     tip topic warning",
);

fn scan(markup: &mut Markup) {
    let text = markup.text;
    let mut scanner = Scanner::default();
    let mut lines = lines(text).peekable();
    while let Some(line) = lines.next() {
        let next = lines.peek().map_or("", |next| text[next.clone()].trim_end());
        if scanner.line(markup, line, next) == Took::Two {
            lines.next();
        }
    }
    inline::each_block(markup, spans::scan);
}

#[derive(PartialEq)]
enum Took {
    One,
    Two,
}

#[derive(Default)]
struct Scanner {
    /// Lines indented by more than this have this role.
    nested: Option<(usize, Role)>,
    /// The indentation of a paragraph that ended in `::`.
    announces_literal: Option<usize>,
    in_doctest: bool,
    in_options: bool,
    in_table: bool,
}

impl Scanner {
    fn line(&mut self, markup: &mut Markup, line: Range<usize>, next: &str) -> Took {
        let depth = indent(&markup.text[line.clone()]);
        let line = lines::trim(markup.text, line);
        let typed = &markup.text[line.clone()];
        if typed.is_empty() {
            (self.in_doctest, self.in_options, self.in_table) = (false, false, false);
            self.nested =
                self.announces_literal.take().map(|at| (at, Role::Literal)).or(self.nested);
            markup.start(BlockKind::Paragraph);
            return Took::One;
        }
        self.announces_literal = None;
        self.nested.take_if(|(outer, _)| depth <= *outer);
        self.in_doctest |=
            self.nested.is_none() && typed.starts_with(">>>") && !is_adornment(typed);
        self.in_options &= typed.starts_with(':');
        if let Some((_, role)) = self.nested {
            markup.paint(line, role);
        } else if self.in_doctest || self.in_options || typed.starts_with("__ ") {
            markup.paint(line, Role::Literal);
        } else if typed == ".." || typed.starts_with(".. ") {
            markup.start(BlockKind::Paragraph);
            self.explicit(markup, line, depth);
        } else if is_grid_border(typed) || is_simple_border(typed) {
            if !std::mem::replace(&mut self.in_table, true) {
                markup.start_table();
            }
        } else if self.in_table {
            row(markup, line);
        } else if is_adornment(typed) {
            // A transition, an overline or a line to sign on: the search for blanks decides.
            markup.paint(line, Role::Prose);
            markup.start(BlockKind::Paragraph);
        } else if !markup.is_open() && is_adornment(next) {
            markup.add_block(line, BlockKind::Heading);
            return Took::Two;
        } else {
            self.paragraph(markup, line, depth);
        }
        Took::One
    }

    fn paragraph(&mut self, markup: &mut Markup, mut line: Range<usize>, mut depth: usize) {
        let typed = &markup.text[line.clone()];
        let is_field = typed.starts_with(':') && typed.contains(": ") && !typed.contains(":`");
        if let Some(marker) = inline::list_marker(typed) {
            markup.start(BlockKind::Item);
            (line.start, depth) = (line.start + marker, depth + marker);
        } else if is_field || typed.starts_with("| ") {
            markup.start(BlockKind::Paragraph);
            line.start += 1;
        }
        if typed.ends_with("::") {
            self.announces_literal = Some(depth);
            line.end -= if typed == "::" || typed.ends_with(" ::") { 2 } else { 1 };
        }
        markup.add(line, Role::Prose);
    }

    /// A line that starts with `..`: a directive, a footnote, a link target or a comment.
    fn explicit(&mut self, markup: &mut Markup, line: Range<usize>, depth: usize) {
        let typed = markup.text[line.start + 2..line.end].trim_start();
        let after_substitution = typed.strip_prefix('|').and_then(|rest| rest.split_once("| "));
        let directive = after_substitution.map_or(typed, |(_, rest)| rest).split_once("::");
        let role = match directive.map(|(name, argument)| (name.trim(), argument)) {
            _ if typed.starts_with('_') => Role::Target,
            Some((name, _)) if LITERAL.has(name) => Role::Literal,
            Some((name, argument)) if !name.contains(' ') => {
                self.in_options = true;
                if SPOKEN.has(name) {
                    markup.add(line.end - argument.len()..line.end, Role::Prose);
                }
                return;
            }
            _ if typed.starts_with('[') => {
                let note = typed.split_once(']').map_or("", |(_, note)| note);
                return markup.add(line.end - note.len()..line.end, Role::Prose);
            }
            _ => Role::Comment,
        };
        markup.paint(line, role);
        self.nested = Some((depth, role));
    }
}

/// One line of a table. Bars part the cells of a grid, and wide gaps those of a simple table.
fn row(markup: &mut Markup, line: Range<usize>) {
    let typed = &markup.text[line.clone()];
    let separator = if typed.starts_with('|') { "|" } else { "  " };
    let mut start = line.start;
    for cell in typed.split(separator) {
        if !cell.is_empty() {
            markup.start_cell();
            markup.add(start..start + cell.len(), Role::Prose);
        }
        start += cell.len() + separator.len();
    }
    markup.end_row();
}
