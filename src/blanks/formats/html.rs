//! HTML, as a document or inside Markdown.

use std::borrow::Cow;
use std::ops::Range;

use html5gum::{DefaultEmitter, State, Token, Tokenizer};
use pulldown_cmark::{Event, Parser};

use crate::blanks::markup::{BlockKind, Conventions, LoneLine, Markup, Role, tag_name};
use crate::blanks::syntax::{
    Spot, Syntax, front_matter, overlays,
    tags::{self, is_tag},
};
use crate::blanks::words::Words;

pub static SYNTAX: Syntax = Syntax {
    names: &["html"],
    language_ids: &["xhtml"],
    files: &[".html", ".htm", ".xhtml"],
    conventions: Conventions {
        is_html: true,
        has_front_matter: true,
        lone_line: LoneLine::Blank,
        ..Conventions::MARKUP
    },
    scan,
    escape: |_, fill| Some(tags::escape(fill)),
    line_break,
    comment,
};

static BLOCKS: Words = Words::new(
    "address article aside blockquote body button caption dd details div dl dt fieldset figcaption
     figure footer form header hr legend main nav ol option p section summary ul",
);

fn scan(markup: &mut Markup) {
    let body = front_matter::scan(markup);
    Scanner::default().scan(markup, body..markup.text.len());
    overlays::math(markup);
}

fn line_break(spot: &Spot) -> Option<String> {
    (!["<title", "<option"].iter().any(|tag| spot.before.contains(tag))).then(|| "<br>".to_owned())
}

/// In a title, a comment would show as text.
pub(super) fn comment(spot: &Spot, words: &str) -> Option<(usize, String)> {
    (!spot.after.contains("</title>")).then(|| (spot.blank.range.end, format!("<!-- {words} -->")))
}

/// Markdown hands its HTML over in pieces, so the open elements are kept between them.
#[derive(Default)]
pub(super) struct Scanner {
    /// The element whose content is not prose, and that content's role.
    inside: Option<(String, Role)>,
}

impl Scanner {
    /// The role of text at this point.
    pub fn role(&self) -> Role {
        self.inside.as_ref().map_or(Role::Prose, |(_, role)| *role)
    }

    /// A `<code>` that is never closed ends with its paragraph.
    pub fn end_inline(&mut self) {
        self.inside = None;
    }

    pub fn scan(&mut self, markup: &mut Markup, range: Range<usize>) {
        let text = markup.text;
        let emitter = DefaultEmitter::<usize>::new_with_span();
        let mut tokens = Tokenizer::new_with_emitter(&text[range.clone()], emitter);
        let mut done = range.start;
        while let Some(Ok(token)) = tokens.next() {
            let span = match token {
                Token::StartTag(tag) => tag.span,
                Token::EndTag(tag) => tag.span,
                Token::Comment(comment) => comment.span,
                Token::Doctype(doctype) => doctype.span,
                _ => continue,
            };
            let span = range.start + span.start..range.start + span.end;
            let Some(typed) = text.get(span.clone()).filter(|_| span.start >= done) else {
                continue;
            };
            let inside = typed.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
            if typed.starts_with("<!--") {
                self.text(markup, done..span.start);
                markup.paint(span.clone(), Role::Comment);
            } else if inside.is_some_and(|inside| is_tag(markup, inside)) {
                self.text(markup, done..span.start);
                if let Some(state) = self.tag(markup, span.clone()) {
                    tokens.set_state(state);
                }
            } else {
                continue;
            }
            done = span.end;
        }
        self.text(markup, done..range.end);
    }

    /// Returns how to read on, after an element whose content is not HTML.
    fn tag(&mut self, markup: &mut Markup, range: Range<usize>) -> Option<State> {
        let text = markup.text;
        let typed = &text[range.start + 1..range.end];
        let closes = typed.starts_with('/');
        let name = tag_name(&typed[usize::from(closes)..]);
        if let Some(equals) = typed.find('=') {
            markup.paint(range.start + 1 + equals..range.end - 1, Role::Target);
        }
        let lower = name.to_ascii_lowercase();
        let mut enter = |role| {
            if closes {
                self.inside.take_if(|(open, _)| *open == lower);
            } else if self.inside.is_none() && !typed.ends_with("/>") {
                self.inside = Some((lower.clone(), role));
            }
        };
        match lower.as_str() {
            "script" | "style" => {
                enter(Role::Syntax);
                return (!closes && !typed.ends_with("/>")).then_some(State::RawText);
            }
            "code" | "kbd" | "samp" | "tt" | "var" => enter(Role::Code),
            "svg" | "math" | "template" => enter(Role::Syntax),
            "pre" | "textarea" => {
                enter(Role::Literal);
                markup.end();
            }
            "br" if markup.is_open() => markup.add_symbol(range.clone(), " "),
            "tr" | "table" if closes => markup.end_row(),
            "tr" => markup.end_row(),
            "table" => markup.start_table(),
            "td" | "th" | "li" | "title" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if closes => {
                markup.start(BlockKind::Paragraph);
            }
            "td" | "th" => markup.start_cell(),
            "li" => markup.start(BlockKind::Item),
            "title" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => markup.start(BlockKind::Heading),
            other if BLOCKS.has(other) => markup.end(),
            _ => {}
        }
        None
    }

    fn text(&self, markup: &mut Markup, range: Range<usize>) {
        let (text, role) = (markup.text, self.role());
        if !matches!(role, Role::Prose | Role::Code) {
            return markup.paint(range, role);
        }
        let mut done = range.start;
        for offset in memchr::memchr_iter(b'&', &text.as_bytes()[range.clone()]) {
            let at = range.start + offset;
            if let Some((length, meaning)) =
                entity(&text[at..range.end]).filter(|_| role == Role::Prose)
            {
                markup.add(done..at, role);
                done = at + length;
                markup.add_symbol(at..done, meaning);
            }
        }
        markup.add(done..range.end, role);
    }
}

/// The length and meaning of the character reference that `text` starts with.
fn entity(text: &str) -> Option<(usize, Cow<'static, str>)> {
    let name =
        text.bytes().skip(1).take(32).take_while(|b| b.is_ascii_alphanumeric() || *b == b'#');
    let typed = text.get(..name.count() + 2).filter(|typed| typed.ends_with(';'))?;
    let meaning = match typed {
        "&amp;" => "&".into(),
        "&lt;" => "<".into(),
        "&gt;" => ">".into(),
        "&nbsp;" => " ".into(),
        // The Markdown parser has the table of all the others.
        _ => match Parser::new(typed).nth(1)? {
            Event::Text(meaning) if *meaning != *typed => meaning.to_string().into(),
            _ => return None,
        },
    };
    Some((typed.len(), meaning))
}
