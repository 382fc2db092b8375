//! Tells HTML and JSX tags from placeholders in angle brackets.

use crate::blanks::markup::{Markup, tag_name};
use crate::blanks::words::Words;

static ELEMENTS: Words = Words::new(
    "a abbr address area article aside audio b base bdi bdo big blockquote body br button canvas
     caption center cite code col colgroup data datalist dd del details dfn dialog div dl dt em
     embed fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html
     i iframe img input ins kbd label legend li link main map mark math menu meta meter nav noscript
     object ol optgroup option output p param picture pre progress q rp rt ruby s samp script
     section select slot small source span strike strong style sub summary sup svg table tbody td
     template textarea tfoot th thead time title tr track tt u ul var video wbr",
);

/// The attributes that take no value.
static FLAGS: Words = Words::new(
    "allowfullscreen async autofocus autoplay border checked compact contenteditable controls
     defer disabled download hidden itemscope loop markdown multiple muted noshade novalidate
     nowrap open readonly required reversed scoped selected setup",
);

/// Whether this is an element, and also something that a template might ask for.
pub fn is_word_too(name: &str) -> bool {
    static WORDS: Words = Words::new(
        "address area article caption code data figure label link map menu object option output section
         source summary time title track",
    );
    WORDS.has(name)
}

/// Whether what stands between `<` and `>` makes a tag, as `a href="x"` does and `a name` does not.
pub fn is_tag(markup: &Markup, inside: &str) -> bool {
    let name = tag_name(inside);
    if name.is_empty() {
        return inside.starts_with(['/', '!', '?']);
    }
    let rest = &inside[name.len()..];
    if rest.contains('=') || rest.ends_with('/') {
        return true;
    }
    let lower = name.to_ascii_lowercase();
    if ELEMENTS.has(&lower) {
        // Letters have <Address> and <Title>; HTML has <address> and <BR>.
        let is_capitalised = name.len() > 3 && name != lower && name[1..] == lower[1..];
        let only_flags = rest.split_whitespace().all(|flag| FLAGS.has(&flag.to_ascii_lowercase()));
        let may_be_word = is_capitalised || !markup.conventions.is_html && is_word_too(inside);
        return only_flags && (!may_be_word || markup.closes_tag(name));
    }
    markup.closes_tag(name)
}

/// The end of the tag that opens at `at`, or else where to search on from.
pub fn tag_end(text: &str, at: usize) -> Result<usize, usize> {
    let bytes = text.as_bytes();
    if !bytes.get(at + 1).is_some_and(|next| next.is_ascii_alphabetic() || b"/!?".contains(next)) {
        return Err(at + 1);
    }
    let (mut at, mut after_equals) = (at + 1, false);
    while let Some(&byte) = bytes.get(at) {
        at = match byte {
            b'>' => return Ok(at + 1),
            b'<' => return Err(at),
            b'"' | b'\'' if after_equals => {
                at + 2 + memchr::memchr(byte, &bytes[at + 1..]).ok_or(at + 1)?
            }
            b'{' if after_equals => braces_end(text, at)?,
            _ => at + 1,
        };
        after_equals = byte == b'=' || after_equals && byte == b' ';
    }
    Err(text.len())
}

/// The end of the braces that open at `at`, or else where to search on from.
pub fn braces_end(text: &str, at: usize) -> Result<usize, usize> {
    let limit = text.floor_char_boundary(at + 8192);
    let mut depth = 0;
    for offset in memchr::memchr2_iter(b'{', b'}', &text.as_bytes()[at..limit]) {
        depth += if text.as_bytes()[at + offset] == b'{' { 1 } else { -1 };
        if depth == 0 {
            return Ok(at + offset + 1);
        }
    }
    Err(limit)
}

/// Text as HTML.
pub fn escape(fill: &str) -> String {
    super::spot::replace(fill, |c| match c {
        '&' => Some("&amp;"),
        '<' => Some("&lt;"),
        '>' => Some("&gt;"),
        '"' => Some("&quot;"),
        _ => None,
    })
}
