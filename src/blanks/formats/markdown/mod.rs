//! GitHub-flavoured Markdown, as `pulldown-cmark` parses it.

pub(super) mod escape;

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::html;
use crate::blanks::markup::{BlockKind, Conventions, Markup, Role};
use crate::blanks::syntax::{Syntax, front_matter, inline, overlays};

pub static SYNTAX: Syntax = Syntax {
    names: &["markdown", "md"],
    language_ids: &["gfm", "pandoc", "quarto", "rmd"],
    files: &[".md", ".markdown", ".mdown", ".mkd", ".rmd", ".qmd"],
    conventions: Conventions { is_markdown: true, has_front_matter: true, ..Conventions::MARKUP },
    scan,
    escape: |spot, fill| escape::spell(spot, fill, false),
    line_break: escape::line_break,
    comment: html::comment,
};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

fn scan(markup: &mut Markup) {
    scan_as(markup, false);
}

pub(super) fn scan_as(markup: &mut Markup, is_mdx: bool) {
    let body = front_matter::scan(markup);
    let source = with_line_feeds(&markup.text[body..]);
    let shift = |range: Range<usize>| body + range.start..body + range.end;
    let parser = Parser::new_ext(&source, OPTIONS);
    for (_, definition) in parser.reference_definitions().iter() {
        markup.paint(shift(definition.span.clone()), Role::Target);
    }
    let mut scanner = Scanner { is_mdx, ..Scanner::default() };
    for (event, range) in parser.into_offset_iter() {
        scanner.event(markup, event, shift(range));
    }
    overlays::math(markup);
}

/// The parser does not end every kind of line at a lone carriage return.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let is_lone = |at: usize| !text[at + 1..].starts_with('\n');
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(is_lone) {
        return text.into();
    }
    text.char_indices().map(|(at, c)| if c == '\r' && is_lone(at) { '\n' } else { c }).collect()
}

#[derive(Default)]
struct Scanner {
    is_mdx: bool,
    html: html::Scanner,
    /// The depth inside an element that was handled as a whole.
    skipping: usize,
    /// Where the last inline content ended: in a link, the end of its text.
    content_end: usize,
}

impl Scanner {
    fn event(&mut self, markup: &mut Markup, event: Event, range: Range<usize>) {
        if self.skipping > 0 {
            self.skipping += usize::from(matches!(event, Event::Start(_)));
            self.skipping -= usize::from(matches!(event, Event::End(_)));
            self.content_end = range.end;
            return;
        }
        let Some(typed) = markup.text.get(range.clone()) else { return };
        let end = range.end;
        let is_html = matches!(event, Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock));
        if is_html && typed.starts_with("<!--") && typed.trim_end().ends_with("-->") {
            markup.asides.push(range.start..range.start + typed.trim_end().len());
        }
        match event {
            Event::Start(tag) => {
                self.content_end = range.start;
                return self.start(markup, &tag, range);
            }
            Event::End(tag) => self.end(markup, tag, range),
            Event::Text(text) if typed.starts_with('&') && *text != *typed => {
                markup.add_symbol(range, text.to_string());
            }
            Event::Text(_) => markup.add(range, self.html.role()),
            Event::Code(_) => {
                let ticks = typed.len() - typed.trim_start_matches('`').len();
                markup.add(range.clone(), Role::Syntax);
                markup
                    .paint(range.start + ticks..(end - ticks).max(range.start + ticks), Role::Code);
            }
            Event::InlineHtml(_) => self.html.scan(markup, range),
            Event::Rule => {
                // It may be a line to sign on: the search for blanks decides.
                markup.paint(range, Role::Prose);
                markup.end();
            }
            _ => {}
        }
        self.content_end = end;
    }

    fn start(&mut self, markup: &mut Markup, tag: &Tag, range: Range<usize>) {
        match tag {
            Tag::Paragraph | Tag::List(_) | Tag::BlockQuote(_) => markup.end(),
            Tag::Heading { .. } => markup.start(BlockKind::Heading),
            Tag::Item => markup.start(BlockKind::Item),
            Tag::Table(_) => markup.start_table(),
            Tag::TableCell => markup.start_cell_at(range),
            Tag::Emphasis | Tag::Strong => {
                if let Some([opener, _]) = false_emphasis(markup.text, range.clone()) {
                    markup.add(opener, self.html.role());
                } else if *tag == Tag::Emphasis {
                    markup.asides.push(range);
                }
            }
            // MDX has no indented code: this is the content of a component.
            Tag::CodeBlock(CodeBlockKind::Indented) if self.is_mdx => {
                self.raw_block(markup, range);
            }
            Tag::HtmlBlock => self.raw_block(markup, range),
            Tag::CodeBlock(_) => {
                markup.start(BlockKind::Paragraph);
                self.whole(markup, range, Role::Literal);
            }
            Tag::Image { .. } => self.whole(markup, range, Role::Target),
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => {
                markup.add(range.start + 1..range.end - 1, Role::Url);
                self.skipping = 1;
            }
            _ => {}
        }
    }

    fn end(&mut self, markup: &mut Markup, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableCell => {
                markup.start(BlockKind::Paragraph);
                self.html.end_inline();
            }
            TagEnd::Emphasis | TagEnd::Strong => {
                if let Some([_, closer]) = false_emphasis(markup.text, range) {
                    markup.add(closer, self.html.role());
                }
            }
            TagEnd::TableHead | TagEnd::TableRow => markup.end_row(),
            TagEnd::Link if self.content_end < range.end => {
                markup.paint(self.content_end..range.end, Role::Target);
                markup.paint(self.content_end..self.content_end + 1, Role::Syntax);
            }
            _ => {}
        }
    }

    fn whole(&mut self, markup: &mut Markup, range: Range<usize>, role: Role) {
        markup.paint(range, role);
        self.skipping = 1;
    }

    /// Many site generators read Markdown inside HTML, so backticks still mark code there.
    fn raw_block(&mut self, markup: &mut Markup, range: Range<usize>) {
        markup.end();
        self.html.scan(markup, range.clone());
        inline::code_spans(markup, range, b'`');
        markup.end();
        self.skipping = 1;
    }
}

/// CommonMark reads the blanks of `"___" or "___"` as emphasis around `" or "`. Real emphasis
/// starts at a word; where this does not, its two delimiters are returned, to be text again.
fn false_emphasis(text: &str, range: Range<usize>) -> Option<[Range<usize>; 2]> {
    let typed = &text[range.clone()];
    let opener = typed.bytes().take(64).take_while(|&byte| byte == b'_').count();
    let closer = typed.bytes().rev().take(64).take_while(|&byte| byte == b'_').count();
    let inside = typed.get(opener..typed.len() - closer).filter(|_| opener > 0)?;
    let first = inside.chars().take(8).find(|c| !"\"'“‘«([{<*~`$#@!\\".contains(*c));
    let is_real = first.is_some_and(|c| c.is_alphanumeric() || c > '\u{2100}')
        && opener <= 4
        && !inside.ends_with(['$', '€', '£', '#', '(', '[', '/']);
    let is_blank = |delimiter: &Range<usize>| {
        let around = delimiter.start.saturating_sub(2)..(delimiter.end + 2).min(text.len());
        text.as_bytes()[around].windows(3).any(|three| three == b"___" || three == b"__]")
    };
    let delimiters = [range.start..range.start + opener, range.end - closer..range.end];
    (!is_real && delimiters.iter().any(is_blank)).then_some(delimiters)
}
