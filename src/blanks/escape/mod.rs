//! Writes a fill so that its format reads it as text. Only what could be taken for markup at that
//! place is escaped, because the writer has to read the source too.

mod csv;
mod front_matter;
mod markdown;
mod rst;

use std::sync::LazyLock;

use regex::Regex;

use super::{Blank, Format, formats, lines};

/// How far above a blank the start of its table is looked for, in lines.
const MAX_ROWS: usize = 10_000;

/// The text on a blank's own line.
struct Place<'a> {
    before: &'a str,
    after: &'a str,
}

impl<'a> Place<'a> {
    fn of(text: &'a str, blank: &Blank) -> Self {
        let line = lines::around(text, &blank.range);
        Self {
            before: &text[line.start..blank.range.start],
            after: &text[blank.range.end..line.end],
        }
    }

    /// Whether only markers come before the blank, so that a fill could start another block.
    fn starts_line(&self) -> bool {
        let before = self.before.trim_start_matches([' ', '\t', '>']);
        before.is_empty() || formats::list_marker(before) == Some(before.len())
    }

    /// Whether a fill reads as the marker of a list, as the initial of `A. Smith` does.
    fn starts_item(&self, fill: &str) -> bool {
        let line = format!("{fill}{} ", self.after);
        let counter = line.split(' ').next().and_then(|word| word.strip_suffix(['.', ')']));
        let is_counter = |counter: &str| {
            counter.len() == 1
                || counter.chars().all(|c| c.is_ascii_digit() || "ivxIVX".contains(c))
        };
        formats::list_marker(&line).is_some()
            || counter.is_some_and(|counter| is_counter(counter.trim_start_matches('(')))
    }

    /// Whether the blank is in a URL, a link's destination or an attribute.
    fn is_target(&self) -> bool {
        static OPEN: LazyLock<Regex> = pattern!(r#"(?:://|www\.|\]\(|\]: |link:|\\(?:href|url)\{)[^\s)]*$|=\s*(?:"[^"]*|'[^']*)$"#);
        OPEN.find(self.before).is_some_and(|found| !found.as_str().starts_with('=') || self.before.contains('<'))
    }

    fn has_bar(&self) -> bool {
        self.before.contains('|') || self.after.contains('|')
    }
}

/// `fill` as it must be typed in place of `blank` to stay text. It reads only the lines near the
/// blank, so it is cheap to call for every blank of a large document.
pub fn escape(text: &str, format: Format, blank: &Blank, fill: &str) -> String {
    spell(text, format, blank, fill).unwrap_or_else(|| one_line(&printable(fill)))
}

/// Whether [`escape`] can write `fill` without harm to what is around the blank. If not, leave the
/// blank: a drawn table or an underlined title of reStructuredText has no room for it, or it would
/// end an unquoted value of front matter, a cell or a span of code.
pub fn fits(text: &str, format: Format, blank: &Blank, fill: &str) -> bool {
    fill.is_empty() || spell(text, format, blank, fill).is_some()
}

fn spell(text: &str, format: Format, blank: &Blank, fill: &str) -> Option<String> {
    let (place, fill) = (Place::of(text, blank), printable(fill));
    // Indentation is markup in most formats.
    let fill = if place.starts_line() && format != Format::Text { fill.trim_start() } else { &fill };
    if in_front_matter(text, format, blank) {
        return front_matter::spell(text, blank, fill);
    } else if blank.verbatim && fill.contains('`') && place.before.contains('`') {
        return None;
    } else if format != Format::Text && place.is_target() && (blank.verbatim || place.before.ends_with("](")) {
        return target(format, &place, &one_line(fill));
    }
    let line_break = line_break(text, format, blank, &place);
    let Some(line_break) = line_break.filter(|_| fill.contains('\n')) else {
        return spell_line(text, format, blank, &place, &one_line(fill));
    };
    let last = fill.matches('\n').count();
    let spell = |(index, line): (usize, &str)| {
        let before = if index == 0 || !line_break.ends_with(['\n', '\r']) { place.before } else { "" };
        let place = Place { before, after: if index == last || place.has_bar() { place.after } else { "" } };
        spell_line(text, format, blank, &place, if index > 0 && format != Format::Text { line.trim_start() } else { line })
    };
    Some(fill.split('\n').enumerate().map(spell).collect::<Option<Vec<_>>>()?.join(&line_break))
}

fn spell_line(text: &str, format: Format, blank: &Blank, place: &Place, fill: &str) -> Option<String> {
    Some(match format {
        Format::Html => html(fill),
        Format::Rst => rst::spell(text, blank, place, fill)?,
        _ if blank.verbatim => code(format, place, fill),
        Format::Markdown | Format::Mdx => markdown::escape(text, format, blank, place, fill),
        Format::AsciiDoc if fill.contains([',', '"']) && in_asciidoc_csv(text, blank) => {
            csv::quote(place, &asciidoc(place, fill))?
        }
        Format::AsciiDoc => asciidoc(place, fill),
        Format::Latex => latex(place, fill),
        // Git would drop the line as a comment.
        Format::Commit if place.before.is_empty() && fill.starts_with('#') => format!(" {fill}"),
        Format::Text | Format::Commit => fill.to_owned(),
    })
}

/// What starts a new line inside the blank's block, where the format has a way.
fn line_break(text: &str, format: Format, blank: &Blank, place: &Place) -> Option<String> {
    let (ending, before) = (lines::ending(text), place.before.trim_start());
    let is_plain = !place.has_bar() && !before.starts_with(['#', '=', '.', ':']);
    match format {
        Format::Text => Some(ending.to_owned()),
        _ if blank.verbatim => None,
        Format::Commit => (lines::start(text, blank.range.start) > 0).then(|| ending.to_owned()),
        Format::Html => (!["<title", "<option"].iter().any(|tag| before.contains(tag))).then(|| "<br>".to_owned()),
        Format::Markdown | Format::Mdx if is_plain && !markdown::may_be_html(text, blank) => Some(format!("\\{ending}")),
        Format::Markdown | Format::Mdx => Some("<br/>".to_owned()),
        Format::AsciiDoc => (is_plain && !in_asciidoc_csv(text, blank)).then(|| format!(" +{ending}")),
        Format::Latex => (before.is_empty() && !place.after.contains('&')).then(|| format!("\\\\{{}}{ending}")),
        Format::Rst => (before == "| " && !place.after.contains('|')).then(|| format!("{ending}{}", place.before)),
    }
}

/// With plain line ends, and without empty lines or control characters.
fn printable(fill: &str) -> String {
    let lines = fill.split(['\n', '\r', '\u{2028}', '\u{2029}']).filter(|line| !line.is_empty());
    let printable = |line: &str| line.replace('\t', " ").replace(char::is_control, "");
    lines.map(printable).collect::<Vec<_>>().join("\n")
}

/// Lines that end in a word are kept apart by commas, as those of an address must be.
fn one_line(fill: &str) -> String {
    let join = |done: String, line: &str| match done.trim_end() {
        done if done.ends_with([',', '.', ';', ':', '!', '?']) => format!("{done} {}", line.trim_start()),
        done => format!("{done}, {}", line.trim_start()),
    };
    let mut lines = fill.split('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, join)
}

fn in_asciidoc_csv(text: &str, blank: &Blank) -> bool {
    let above = lines::above(text, &lines::around(text, &blank.range)).take(MAX_ROWS);
    let mut above = above.map(|line| text[line].trim_end()).skip_while(|line| line.get(1..) != Some("==="));
    match (above.next(), above.next()) {
        // A closing fence has a row above it.
        (Some(",==="), before) => before.is_none_or(|line| line.is_empty() || line.starts_with(['[', '.', '='])),
        (Some("|==="), Some(attributes)) => attributes.starts_with('[') && attributes.contains("csv"),
        _ => false,
    }
}

fn in_front_matter(text: &str, format: Format, blank: &Blank) -> bool {
    matches!(format, Format::Markdown | Format::Mdx | Format::Html)
        && blank.range.start < formats::front_matter::end(text)
}

/// Replaces each character for which `escaped` has another spelling.
fn replace(fill: &str, escaped: impl Fn(char) -> Option<&'static str>) -> String {
    let mut result = String::with_capacity(fill.len());
    for c in fill.chars() {
        match escaped(c) {
            Some(spelling) => result.push_str(spelling),
            None => result.push(c),
        }
    }
    result
}

fn html(fill: &str) -> String {
    replace(fill, |c| match c {
        '&' => Some("&amp;"),
        '<' => Some("&lt;"),
        '>' => Some("&gt;"),
        '"' => Some("&quot;"),
        _ => None,
    })
}

/// In a URL, what would end it or start another part of it is percent-encoded.
fn target(format: Format, place: &Place, fill: &str) -> Option<String> {
    static ATTRIBUTE: LazyLock<Regex> = pattern!(r#"<[^>]*?([\w-]+)\s*=\s*(?:"([^"]*)|'([^']*))$"#);
    let attribute = ATTRIBUTE.captures(place.before);
    let name = attribute.as_ref().map(|found| found[1].to_ascii_lowercase());
    let is_url = name.as_ref().is_none_or(|name| ["href", "src", "action"].contains(&name.as_str()));
    let word = place.before.rsplit([' ', '"', '\'', '(']).next().unwrap_or("");
    let is_script = word.is_empty() && fill.trim_start().to_ascii_lowercase().starts_with("javascript:");
    if is_script || name.as_ref().is_some_and(|name| name.starts_with("on")) {
        return None;
    }
    let is_query = word.contains('?') && word.ends_with('=');
    let encode = |c: char| match c {
        ' ' | '"' | '<' | '>' | '`' | '\\' | '|' | '{' | '}' if is_url => format!("%{:02X}", c as u8),
        '(' | ')' | '[' | ']' if attribute.is_none() => format!("%{:02X}", c as u8),
        '&' | '#' | '+' | '%' if is_url && is_query => format!("%{:02X}", c as u8),
        c => c.to_string(),
    };
    let encoded: String = fill.chars().map(encode).collect();
    Some(match format {
        _ if attribute.is_some() => html(&encoded).replace('\'', "&#39;"),
        Format::Html => html(&encoded),
        Format::Latex => encoded.replace('%', "\\%").replace('#', "\\#"),
        _ => encoded,
    })
}

/// Code has no escapes, but a table's bar is read first.
fn code(format: Format, place: &Place, fill: &str) -> String {
    let in_table = format == Format::Markdown && place.before.trim_start().starts_with('|');
    if in_table { fill.replace('|', "\\|") } else { fill.to_owned() }
}

/// A backslash escapes only what would have been markup, and shows otherwise, so a fill with any
/// markup in it is passed through whole.
fn asciidoc(place: &Place, fill: &str) -> String {
    let is_inside_word = |at: usize| {
        fill[..at].ends_with(char::is_alphanumeric)
            && fill[at + 1..].starts_with(char::is_alphanumeric)
    };
    let has_markup =
        fill.match_indices(['*', '_', '#', '`', '+']).any(|(at, _)| !is_inside_word(at))
            || fill.contains(['^', '~', '{', '[', ']'])
            || ["<<", "((", "::", ";;", "&#"].iter().any(|mark| fill.contains(mark));
    let starts_block = place.starts_line()
        && (fill.starts_with(|c: char| c.is_ascii_punctuation() && !"$(\"".contains(c))
            || place.starts_item(fill));
    let result = if has_markup {
        let passed = replace(fill, |c| match c {
            ']' => Some("\\]"),
            '\\' => Some("]{backslash}pass:c["),
            _ => None,
        });
        // These make a list of terms before any inline markup is read.
        let passed =
            passed.replace("::", "]{two-colons}pass:c[").replace(";;", "]{two-semicolons}pass:c[");
        format!("pass:c[{passed}]").replace("pass:c[]", "")
    } else if starts_block {
        format!("{{empty}}{fill}")
    } else {
        fill.to_owned()
    };
    if place.has_bar() { result.replace('|', "\\|") } else { result }
}

fn latex(place: &Place, fill: &str) -> String {
    let escaped = replace(fill, |c| match c {
        '&' => Some("\\&"),
        '%' => Some("\\%"),
        '$' => Some("\\$"),
        '#' => Some("\\#"),
        '_' => Some("\\_"),
        '{' => Some("\\{"),
        '}' => Some("\\}"),
        '[' => Some("{[}"),
        ']' => Some("{]}"),
        '~' => Some("\\textasciitilde{}"),
        '^' => Some("\\textasciicircum{}"),
        '\\' => Some("\\textbackslash{}"),
        '<' => Some("\\textless{}"),
        '>' => Some("\\textgreater{}"),
        '|' => Some("\\textbar{}"),
        _ => None,
    });
    // `\noindent` and a fill must not run together into an unknown command.
    let name = place.before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    if name.ends_with('\\') { format!("{{}}{escaped}") } else { escaped }
}
