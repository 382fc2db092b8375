//! What turns up in the prose of many formats without being part of their syntax.

use std::sync::LazyLock;

use memchr::{memchr_iter, memmem};
use regex::Regex;

use crate::blanks::lines::Closer;
use crate::blanks::markup::{Markup, Role};

/// An opener with no closer this near is just text.
const MAX_SPAN: usize = 4096;

/// Hides the logic of Liquid, Jinja, Handlebars, Hugo and ERB templates.
pub fn template_logic(markup: &mut Markup) {
    let text = markup.text;
    let mut spans = [
        ("{% comment %}", "{% endcomment %}", Role::Comment),
        ("{% raw %}", "{% endraw %}", Role::Comment),
        ("{% highlight", "{% endhighlight", Role::Literal),
        ("{{< highlight", "{{< /highlight", Role::Literal),
        ("{%", "%}", Role::Syntax),
        ("{# ", "#}", Role::Comment),
        ("{{!", "}}", Role::Comment),
        ("{{/*", "}}", Role::Comment),
        ("{{#", "}}", Role::Syntax),
        ("{{/", "}}", Role::Syntax),
        ("{{^", "}}", Role::Syntax),
        ("{{>", "}}", Role::Syntax),
        ("{{<", "}}", Role::Syntax),
        ("{{%", "}}", Role::Syntax),
        ("{{else", "}}", Role::Syntax),
        ("<%", "%>", Role::Syntax),
    ]
    .map(|(opener, closer, role)| (opener, Closer::new(closer), role));
    let mut done = 0;
    for at in memchr::memchr2_iter(b'{', b'<', text.as_bytes()) {
        if at < done || !markup.is_prose(at) {
            continue;
        }
        let span = spans.iter_mut().find(|(opener, ..)| text[at..].starts_with(opener));
        if let Some((opener, closer, role)) = span
            && let Some(close) = closer.find(text, at + opener.len())
            && close.end - at <= MAX_SPAN
        {
            markup.paint(at..close.end, *role);
            markup.statements.push(at..close.end);
            done = close.end;
        }
    }
}

/// Marks bare URLs.
pub fn urls(markup: &mut Markup) {
    let text = markup.text;
    for sign in ["://", "www."] {
        let mut done = 0;
        for at in memmem::find_iter(text.as_bytes(), sign) {
            if at < done || !markup.is_prose(at) {
                continue;
            }
            let mut depth = 0;
            done = at;
            for c in text[at..].chars() {
                depth += i32::from("[{<".contains(c)) - i32::from("]}>".contains(c));
                let fits = c.is_alphanumeric() || c.is_ascii_graphic() && !"\"|".contains(c);
                // Markdown may have taken a URL's underscores for emphasis.
                if depth < 0 || !fits || !(markup.is_prose(done) || c == '_' || c == '\\') {
                    break;
                }
                if c != '\\' {
                    markup.paint(done..done + c.len_utf8(), Role::Url);
                }
                done += c.len_utf8();
            }
        }
    }
}

/// Marks the math that MathJax or KaTeX would set, but not the text between two prices.
pub fn math(markup: &mut Markup) {
    static DELIMITED: LazyLock<Regex> = pattern!(r"(?s)\\\(.*?\\\)|\\\[[^\]]*[=^][^\]]*\\\]");
    static FORMULA: LazyLock<Regex> = pattern!(r"[=^{]|\\[a-z]|[^_]_[^_]");
    static PROSE: LazyLock<Regex> =
        pattern!(r"(?:^|\s)\pL{2,}\s(?:[^\\=^]*\W)?\pL{2,}\W|[\[{<]\p{Lu}\pL+ |\{\{|___|</");
    let text = markup.text;
    for found in DELIMITED.find_iter(text).filter(|found| found.len() <= MAX_SPAN) {
        if markup.is_prose(found.start() + 1)
            && FORMULA.is_match(found.as_str())
            && !found.as_str().contains("{{")
        {
            markup.paint(found.range(), Role::Opaque);
        }
    }
    let (mut single, mut double) = (Closer::new("$"), Closer::new("$$"));
    let mut done = 0;
    for at in memchr_iter(b'$', text.as_bytes()) {
        if at < done || !markup.is_prose(at) || text[..at].ends_with('\\') {
            continue;
        }
        let starts_price = |c: char| c.is_alphanumeric() || "_[{<\\＿".contains(c);
        let close = if text[at..].starts_with("$$") {
            double.find(text, at + 2)
        } else {
            single.find(text, at + 1).filter(|close| {
                let math = &text[at + 1..close.start];
                math.trim() == math
                    && !math.contains(['\n', '\r'])
                    && (math.contains(['=', '^'])
                        || math.contains('\\') && !math.contains("\\_")
                        || !PROSE.is_match(math))
            })
        };
        if let Some(close) = close
            && close.end - at <= MAX_SPAN
            && markup.is_prose(close.start)
            && !text[close.end..].starts_with(starts_price)
        {
            markup.paint(at..close.end, Role::Opaque);
            done = close.end;
        }
    }
}
