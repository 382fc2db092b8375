//! LaTeX. Commands are hidden and their arguments are prose, except where a list here says not.

mod escape;
mod rules;

use self::rules::group_end;
use crate::blanks::lines;
use crate::blanks::markup::{BlockKind, Conventions, LoneLine, Markup, Role};
use crate::blanks::syntax::Syntax;
use crate::blanks::words::Words;

pub static SYNTAX: Syntax = Syntax {
    names: &["latex", "tex"],
    language_ids: &["plaintex"],
    files: &[".tex", ".latex", ".ltx"],
    conventions: Conventions {
        braces_group: true,
        lone_line: LoneLine::Blank,
        ..Conventions::MARKUP
    },
    scan,
    escape: escape::spell,
    line_break: escape::line_break,
    comment: |spot, words| Some(spot.line_above(&format!("% {words}"))),
};

/// Commands none of whose arguments is prose.
static SILENT: Words = Words::new(
    "addbibresource addcontentsline addtolength autocite autoref bibitem bibliography
     bibliographystyle cite citeauthor citep citet citeyear cline cmidrule color Cref cref
     definecolor documentclass ensuremath eqref footcite footfullcite geometry graphicspath hphantom
     hspace hypersetup include includegraphics index input label lstinputlisting lstset newcounter
     newlength newtheorem pageref pagestyle parencite phantom ref RequirePackage rule setcounter
     setlength textcite thispagestyle tikzset usepackage usetikzlibrary vphantom vspace",
);
static DEFINITIONS: Words = Words::new(
    "DeclareMathOperator DeclareRobustCommand def edef gdef let newcolumntype newcommand
     NewDocumentCommand newenvironment providecommand renewcommand renewenvironment",
);
static HEADINGS: Words =
    Words::new("chapter frametitle paragraph part section subsection subsubsection title");
/// Commands whose argument is a block of its own; the only prose in a preamble.
static FIELDS: Words = Words::new(
    "address author caption closing date email institute name opening signature subtitle title",
);
static MATH: Words = Words::new(
    "align alignat array displaymath eqnarray equation flalign gather math multline split",
);
static CODE: Words = Words::new(
    "alltt BVerbatim filecontents lstlisting minted picture pspicture tikzpicture Verbatim verbatim",
);

fn scan(markup: &mut Markup) {
    let text = markup.text;
    let body = text
        .match_indices("\\begin{document}")
        .map(|(at, _)| at)
        .find(|&at| !text[lines::around(text, &(at..at)).start..at].contains('%'));
    let mut scanner =
        Scanner { markup, text, body: body.unwrap_or(0), depth: 0, block: None, in_table: false };
    let mut at = 0;
    while at < text.len() {
        at = scanner.step(at);
    }
}

struct Scanner<'m, 'a> {
    markup: &'m mut Markup<'a>,
    text: &'a str,
    /// Where the preamble ends.
    body: usize,
    depth: usize,
    /// The depth of braces at which the open heading or field ends.
    block: Option<usize>,
    in_table: bool,
}

impl Scanner<'_, '_> {
    /// Reads one token and returns where the next starts.
    fn step(&mut self, at: usize) -> usize {
        let rest = &self.text[at..];
        match rest.as_bytes() {
            // A template engine's statement, which is no comment. Its brace is left for the overlay.
            [b'{', b'%', b' ' | b'-', ..]
                if let Some(end) = rest[..lines::end(rest, 0)].find("%}") =>
            {
                self.markup.paint(at..at + 1, Role::Prose);
                at + end + 2
            }
            [b'%', ..] => {
                let end = lines::end(self.text, at);
                self.markup.paint(at..end, Role::Comment);
                end
            }
            [b'\n' | b'\r', ..] => {
                if rules::ends_paragraph(self.text, at) {
                    self.markup.end();
                }
                lines::next_start(self.text, at)
            }
            [b'{', b'{', ..] if let Some(length) = mustache(self.text, at) => {
                self.add(at, at + length, Role::Prose)
            }
            [b'{', ..] => {
                self.depth += 1;
                at + 1
            }
            [b'}', ..] => {
                self.depth = self.depth.saturating_sub(1);
                if self.block.take_if(|depth| *depth >= self.depth).is_some() {
                    self.markup.start(BlockKind::Paragraph);
                }
                at + 1
            }
            [b'&', ..] if self.in_table => {
                self.markup.start_cell();
                at + 1
            }
            [b'$', b'$', ..] => self.math(at, 2, "$$"),
            [b'$', ..] => self.math(at, 1, "$"),
            [b'\\', b'(', ..] => self.math(at, 2, "\\)"),
            [b'\\', b'[', ..] => self.math(at, 2, "\\]"),
            [b'\\', letter, ..] if letter.is_ascii_alphabetic() => self.command(at),
            [b'\\', b'\\', ..] => {
                if self.in_table {
                    self.markup.end_row();
                    self.markup.start_cell();
                } else {
                    self.symbol(at, 2, " ");
                }
                self.skip_options(at + 2)
            }
            [b'\\', b'&' | b'%' | b'$' | b'#' | b'_' | b'{' | b'}', ..] => {
                self.add(at + 1, at + 2, Role::Prose)
            }
            [b'\\', b' ' | b',' | b';', ..] => self.symbol(at, 2, " "),
            [b'\\', mark, ..] if mark.is_ascii_punctuation() => at + 2,
            [b'\\', ..] => at + 1,
            [b'~', ..] => self.symbol(at, 1, " "),
            [b'`', b'`', ..] | [b'\'', b'\'', ..] => self.symbol(at, 2, "\""),
            [b'`', ..] => self.symbol(at, 1, "'"),
            [b'-', b'-', b'-', ..] => self.symbol(at, 3, "—"),
            [b'-', b'-', ..] => self.symbol(at, 2, "–"),
            [_, more @ ..] => {
                let plain = more.iter().take_while(|byte| !b"%\n\r{}&$\\~`'-".contains(byte));
                self.add(at, at + 1 + plain.count(), Role::Prose)
            }
            [] => at,
        }
    }

    fn reads(&self, at: usize) -> bool {
        at >= self.body || self.block.is_some()
    }

    fn add(&mut self, start: usize, end: usize, role: Role) -> usize {
        if self.reads(start) {
            self.markup.add(start..end, role);
        }
        end
    }

    fn symbol(&mut self, at: usize, length: usize, meaning: &'static str) -> usize {
        if self.reads(at) && (self.markup.is_open() || meaning != " ") {
            self.markup.add_symbol(at..at + length, meaning);
        }
        at + length
    }

    fn math(&mut self, at: usize, opener: usize, closer: &str) -> usize {
        self.add(at, rules::math_end(self.text, at + opener, closer), Role::Opaque)
    }

    /// Skips a star and `[options]`. Words in brackets that no argument follows are a placeholder.
    fn skip_options(&self, at: usize) -> usize {
        let at = at + usize::from(self.text[at..].starts_with('*'));
        let near = &self.text[..self.text.floor_char_boundary(at + 120)];
        let has_argument = || near[group_end(near, at)..].starts_with('{');
        match self.text.as_bytes()[at..] {
            [b'[', first, second, ..]
                if first.is_ascii_uppercase() && second != b']' && !has_argument() =>
            {
                at
            }
            [b'[', ..] => group_end(self.text, at),
            _ => at,
        }
    }

    fn skip_arguments(&self, mut at: usize) -> usize {
        at += usize::from(self.text[at..].starts_with('*'));
        while self.text[at..].starts_with(['{', '[']) {
            at = group_end(self.text, at);
        }
        at
    }

    fn command(&mut self, at: usize) -> usize {
        let text = self.text;
        let name = rules::command_name(text, at);
        let end = at + 1 + name.len();
        if let Some(end) = rules::blank_end(text, at).filter(|_| self.reads(at)) {
            self.markup.rules.push(at..end);
            return self.add(at, end, Role::Syntax);
        }
        match name {
            "begin" | "end" if text[end..].starts_with('{') => {
                self.environment(name == "begin", end)
            }
            "item" | "question" | "choice" => {
                self.markup.start(BlockKind::Item);
                if text[end..].starts_with('[') { group_end(text, end) } else { end }
            }
            "par" => {
                self.markup.end();
                end
            }
            "verb" | "lstinline" | "texttt" | "url" | "path" | "href" => self.verbatim(name, end),
            "iffalse" => self.paint_until(at, "\\fi", Role::Comment),
            "textcolor" | "colorbox" | "parbox" | "raisebox" => {
                group_end(text, self.skip_options(end))
            }
            "multicolumn" | "multirow" => group_end(text, group_end(text, end)),
            "ldots" | "dots" => self.symbol(at, end - at, "…"),
            "quad" | "qquad" | "hfill" | "newline" | "and" => self.symbol(at, end - at, " "),
            "LaTeX" | "TeX" => self.add(at + 1, end, Role::Prose),
            _ if SILENT.has(name) => self.skip_arguments(end),
            _ if DEFINITIONS.has(name) => {
                // The name and parameters of `\def\name#1{…}` stand outside any braces.
                let is_head = |byte: &u8| byte.is_ascii_graphic() && !b"{[%".contains(byte);
                self.skip_arguments(end + text[end..].bytes().take_while(is_head).count())
            }
            _ if HEADINGS.has(name) || FIELDS.has(name) => {
                let end = self.skip_options(end);
                if text[end..].starts_with('{') {
                    let is_heading = HEADINGS.has(name);
                    self.markup.start(if is_heading {
                        BlockKind::Heading
                    } else {
                        BlockKind::Paragraph
                    });
                    self.block = Some(self.depth);
                }
                end
            }
            _ => self.skip_options(end),
        }
    }

    /// An argument that is code or a URL, in braces or between two of any mark.
    fn verbatim(&mut self, name: &str, at: usize) -> usize {
        let at = self.skip_options(at);
        let end = match self.text.as_bytes().get(at) {
            Some(b'{') => group_end(self.text, at),
            Some(&mark) if mark.is_ascii_punctuation() && ["verb", "lstinline"].contains(&name) => {
                let rest = &self.text.as_bytes()[at + 1..];
                memchr::memchr2(mark, b'\n', rest).map_or(self.text.len(), |length| at + length + 2)
            }
            _ => return at,
        };
        let content = at + 1..self.text.floor_char_boundary(end - 1).max(at + 1);
        match name {
            "href" => self.markup.paint(content, Role::Target),
            "url" => _ = self.add(content.start, content.end, Role::Url),
            _ => _ = self.add(content.start, content.end, Role::Code),
        }
        end
    }

    /// `at` is the brace before the environment's name.
    fn environment(&mut self, begins: bool, at: usize) -> usize {
        let end = group_end(self.text, at);
        let full_name = self.text[at + 1..end].trim_end_matches('}');
        let name = full_name.trim_end_matches('*');
        let is_table = name.starts_with("tabu") || name == "longtable";
        self.markup.start(BlockKind::Paragraph);
        if !begins {
            self.in_table &= !is_table;
            return if name == "document" { self.text.len() } else { end };
        }
        let role = match name {
            "comment" => Role::Comment,
            _ if MATH.has(name) => Role::Syntax,
            _ if CODE.has(name) => Role::Literal,
            // The recipient's address is the argument.
            "letter" | "frame" | "document" => return self.skip_options(end),
            _ => {
                if is_table {
                    self.in_table = true;
                    self.markup.start_table();
                    self.markup.start_cell();
                }
                return self.skip_arguments(end);
            }
        };
        self.paint_until(end, &format!("\\end{{{full_name}}}"), role)
    }

    fn paint_until(&mut self, at: usize, closer: &str, role: Role) -> usize {
        let length = self.text[at..].find(closer).map(|length| length + closer.len());
        let end = length.map_or(self.text.len(), |length| at + length);
        self.markup.paint(at..end, role);
        end
    }
}

/// The length of a `{{name}}` that is not a command's argument in doubled braces.
fn mustache(text: &str, at: usize) -> Option<usize> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b" _.".contains(byte);
    let length = 2 + text[at + 2..].bytes().take(80).take_while(is_name).count();
    let is_argument = text[..at].ends_with(|c: char| c.is_ascii_alphabetic() || "}]*".contains(c));
    (!is_argument && text[at + length..].starts_with("}}")).then_some(length + 2)
}
