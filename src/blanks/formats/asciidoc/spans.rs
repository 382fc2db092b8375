//! The inline markup of AsciiDoc.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::blanks::markup::{Markup, Role};
use crate::blanks::syntax::inline;
use crate::blanks::words::Words;

static SPAN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
          \\[[:punct:]]                                  # an escape
        | (?: link|xref|mailto|https?|footnote|image|icon|kbd|btn|menu|pass|stem|latexmath
            | asciimath|anchor|indexterm2?):[^\s\[]*(?:\[[^\]]*\]?)?
        | <<[^<>]+>> | \[\[[^\[\]]+\]\]                  # a cross reference or an anchor
        | \[[.\#a-z][A-Za-z0-9.\#_-]*\][\#*`]            # the role of what follows
        | \{[A-Za-z0-9_][A-Za-z0-9_:-]*\}[^\s\[]{0,300}\[[^\]\n]{0,300}\]   # a link from an attribute
        | \{[A-Za-z0-9_][A-Za-z0-9_:-]*\}                # an attribute
        | \+\+\+[^+]+\+\+\+ | \+[^\s+][^+\n]{0,200}\+    # passed through";
    Regex::new(pattern).expect("the pattern is valid")
});

static BUILT_IN: Words = Words::new(
    "amp apos asterisk author authorinitials backslash backtick blank brvbar caret cpp deg docdate
     docdatetime docdir docfile docname doctime doctitle docyear email empty endsb firstname gt
     imagesdir lastname ldquo localdate localdatetime localtime localyear lsquo lt nbsp plus quot
     rdquo revdate revnumber revremark rsquo sp startsb tilde two-colons two-semicolons vbar wj zwsp",
);

pub(super) fn scan(markup: &mut Markup, block: Range<usize>, is_defined: impl Fn(&str) -> bool) {
    let text = markup.text;
    inline::code_spans(markup, block.clone(), b'`');
    for found in SPAN.find_iter(&text[block.clone()]) {
        let (typed, start) = (found.as_str(), block.start + found.start());
        let span = start..start + typed.len();
        if !markup.is_prose(start) {
            continue;
        }
        match typed.as_bytes()[0] {
            b'\\' => markup.paint(start..start + 1, Role::Syntax),
            b'[' if !typed.ends_with(']') => markup.paint(start..span.end - 1, Role::Syntax),
            b'[' | b'<' => markup.paint(span, Role::Syntax),
            b'+' if text[..start].ends_with(|c: char| c.is_alphanumeric() || c == '+') => {}
            b'+' if typed.ends_with(" +") => {}
            b'+' => {
                let marks = if typed.starts_with("+++") { 3 } else { 1 };
                markup.paint(span.clone(), Role::Syntax);
                markup.paint(start + marks..span.end - marks, Role::Opaque);
            }
            b'{' if text[..start].ends_with('{') => {}
            b'{' if typed.ends_with(']') => {
                let open = start + typed.find('[').unwrap_or(0);
                markup.paint(span.clone(), Role::Syntax);
                markup.paint(open + 1..span.end - 1, Role::Prose);
            }
            b'{' => {
                // Hyphenated names are the habit of sites that define them in a playbook.
                let name = &typed[1..typed.len() - 1];
                let is_attribute =
                    is_defined(name) || BUILT_IN.has(name) || name.contains(['-', ':']);
                if is_attribute {
                    markup.paint(span, Role::Opaque);
                }
            }
            _ if typed.ends_with(']') && typed.contains('[') => inline_macro(markup, span),
            // An unfinished macro matches too, or each one would search the rest of the block.
            _ => {}
        }
    }
    for mark in *b"*_#" {
        inline::emphasis(markup, block.clone(), mark);
    }
}

/// `name:target[content]`
fn inline_macro(markup: &mut Markup, span: Range<usize>) {
    let typed = &markup.text[span.clone()];
    let open = span.start + typed.find('[').unwrap_or(0);
    let role = match typed.split(':').next().unwrap_or("") {
        "link" | "xref" | "mailto" | "http" | "https" | "footnote" => Role::Prose,
        "image" | "icon" | "anchor" | "indexterm" => Role::Syntax,
        _ => Role::Opaque,
    };
    markup.paint(span.clone(), Role::Syntax);
    markup.paint(span.start..open, Role::Target);
    markup.paint(open + 1..span.end - 1, role);
}
