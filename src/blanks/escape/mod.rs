//! Writes a fill so that its format reads it as text. Only what could be taken for markup at that
//! place is escaped, because the writer has to read the source too.

mod front_matter;
pub mod items;
mod target;

use super::blank::Blank;
use super::formats::Format;
use super::syntax::{self, Spot};

/// `fill` as it must be typed in place of `blank` to stay text. It reads only the lines near the
/// blank, so it is cheap to call for every blank of a large document.
pub fn escape(text: &str, format: Format, blank: &Blank, fill: &str) -> String {
    let spelled = spell(text, format, blank, fill).unwrap_or_else(|| one_line(&printable(fill)));
    // The blank of `Date:` starts at the colon.
    let touches = blank.range.is_empty() && text[..blank.range.start].ends_with([':', '*', '_']);
    if touches && !spelled.is_empty() { format!(" {spelled}") } else { spelled }
}

/// Whether [`escape`] can write `fill` without harm to what is around the blank. If not, leave the
/// blank: a drawn table or an underlined title of reStructuredText has no room for it, or it would
/// end an unquoted value of front matter, a cell or a span of code.
pub fn fits(text: &str, format: Format, blank: &Blank, fill: &str) -> bool {
    fill.is_empty() || spell(text, format, blank, fill).is_some()
}

fn spell(text: &str, format: Format, blank: &Blank, fill: &str) -> Option<String> {
    let (spot, fill, syntax) = (Spot::of(text, blank), printable(fill), format.syntax());
    // Indentation is markup in most formats.
    let is_plain = syntax.conventions.is_plain;
    let fill = if spot.starts_line() && !is_plain { fill.trim_start() } else { &fill };
    if syntax.conventions.has_front_matter && blank.range.start < syntax::front_matter::end(text) {
        let on_one_line = || front_matter::spell(text, blank, &one_line(fill));
        return front_matter::spell(text, blank, fill).or_else(on_one_line);
    } else if blank.verbatim && fill.contains('`') && spot.before.contains('`') {
        return None;
    } else if format == Format::Typst && blank.verbatim && spot.before.contains('"') {
        return (syntax.escape)(&spot, &one_line(fill));
    } else if !is_plain && (blank.verbatim || spot.before.ends_with("](")) && spot.is_target() {
        return target::spell(syntax, &spot, &one_line(fill));
    }
    let may_break = fill.contains('\n') && (is_plain || !blank.verbatim);
    let Some(line_break) = may_break.then(|| (syntax.line_break)(&spot)).flatten() else {
        return (syntax.escape)(&spot, &one_line(fill));
    };
    let last = fill.matches('\n').count();
    let spell = |(index, line): (usize, &str)| {
        let before = if index > 0 && line_break.contains(['\n', '\r']) { "" } else { spot.before };
        let after = if index == last || spot.has_bar() { spot.after } else { "" };
        let line = if index > 0 && !is_plain { line.trim_start() } else { line };
        (syntax.escape)(&Spot { before, after, ..spot }, line)
    };
    Some(fill.split('\n').enumerate().map(spell).collect::<Option<Vec<_>>>()?.join(&line_break))
}

/// With plain line ends, and without empty lines or control characters.
fn printable(fill: &str) -> String {
    let lines =
        fill.split(['\n', '\r', '\u{B}', '\u{2028}', '\u{2029}']).filter(|line| !line.is_empty());
    let printable = |line: &str| line.replace('\t', " ").replace(char::is_control, "");
    lines.map(printable).collect::<Vec<_>>().join("\n")
}

/// Lines that end in a word are kept apart by commas, as those of an address must be.
fn one_line(fill: &str) -> String {
    let join = |done: String, line: &str| match done.trim_end() {
        done if done.ends_with([',', '.', ';', ':', '!', '?']) => {
            format!("{done} {}", line.trim_start())
        }
        done => format!("{done}, {}", line.trim_start()),
    };
    let mut lines = fill.split('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, join)
}
