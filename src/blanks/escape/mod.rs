//! Writes a fill so that its format reads it as text. Only what could be taken for markup at that
//! place is escaped, because the writer has to read the source too.

mod front_matter;
mod markdown;
mod rst;

use super::{Blank, Format, formats, lines};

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

    fn has_bar(&self) -> bool {
        self.before.contains('|') || self.after.contains('|')
    }
}

/// `fill` as it must be typed in place of `blank` to stay text. It reads only the lines near the
/// blank, so it is cheap to call for every blank of a large document.
pub fn escape(text: &str, format: Format, blank: &Blank, fill: &str) -> String {
    let place = Place::of(text, blank);
    let lines = fill.split(['\n', '\r', '\u{2028}', '\u{2029}']).filter(|line| !line.is_empty());
    let separator = if format == Format::Text { lines::ending(text) } else { " " };
    let printable = |line: &str| line.replace('\t', " ").replace(char::is_control, "");
    let fill = lines.map(printable).collect::<Vec<_>>().join(separator);
    // Indentation is markup in most formats.
    let fill =
        if place.starts_line() && format != Format::Text { fill.trim_start() } else { &fill };

    match format {
        _ if in_front_matter(text, format, blank) => {
            front_matter::escape(&place, text.starts_with('+'), fill)
        }
        Format::Html => html(fill),
        Format::Rst => rst::escape(text, blank, &place, fill),
        _ if blank.verbatim => verbatim(format, &place, fill),
        Format::Markdown | Format::Mdx => markdown::escape(text, format, blank, &place, fill),
        Format::AsciiDoc => asciidoc(&place, fill),
        Format::Latex => latex(&place, fill),
        // Git would drop the line as a comment.
        Format::Commit if place.before.is_empty() && fill.starts_with('#') => format!(" {fill}"),
        Format::Text | Format::Commit => fill.to_owned(),
    }
}

/// Whether [`escape`] can write `fill` without harm to what is around the blank. If not, leave the
/// blank: a drawn table or an underlined title of reStructuredText has no room for it, or it would
/// end an unquoted value of front matter or a span of code.
pub fn fits(text: &str, format: Format, blank: &Blank, fill: &str) -> bool {
    let place = Place::of(text, blank);
    match format {
        _ if in_front_matter(text, format, blank) => front_matter::fits(&place, fill),
        _ if blank.verbatim && fill.contains('`') && place.before.contains('`') => false,
        Format::Rst => rst::fits(text, blank, &escape(text, format, blank, fill)),
        _ => true,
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

/// Code has no escapes. A URL has its own.
fn verbatim(format: Format, place: &Place, fill: &str) -> String {
    let word = place.before.rsplit(' ').next().unwrap_or("");
    let in_url = word.contains("://") || word.contains("](");
    replace(fill, |c| match c {
        ' ' if in_url => Some("%20"),
        '(' if in_url => Some("%28"),
        ')' if in_url => Some("%29"),
        '"' if in_url || word.ends_with("=\"") && place.before.contains('<') => Some("%22"),
        '|' if format == Format::Markdown && place.before.trim_start().starts_with('|') => {
            Some("\\|")
        }
        _ => None,
    })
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
