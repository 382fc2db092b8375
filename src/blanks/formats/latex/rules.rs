//! The ways that LaTeX draws a blank, and the ends of its groups and math.

use crate::blanks::lines;

/// No drawn blank is typed longer than this.
const MAX_BLANK: usize = 120;

/// The letters after the backslash at `at`.
pub(super) fn command_name(text: &str, at: usize) -> &str {
    let rest = &text[at + 1..];
    &rest[..rest.bytes().take_while(u8::is_ascii_alphabetic).count()]
}

/// The end of the `{group}` or `[options]` at `at`; `at` itself if none opens there.
pub(super) fn group_end(text: &str, at: usize) -> usize {
    let bytes = text.as_bytes();
    let closer = match bytes.get(at) {
        Some(b'{') => b'}',
        Some(b'[') => b']',
        _ => return at,
    };
    let (mut at, mut depth) = (at + 1, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 1,
            _ if byte == closer && depth == 0 => return at + 1,
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            // Options hold no paragraphs, so this bracket was only text.
            b'\n' | b'\r' if closer == b']' && ends_paragraph(text, at) => return at,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

/// The end of math that starts at `at`. As in TeX, it cannot outlast its paragraph.
pub(super) fn math_end(text: &str, mut at: usize, closer: &str) -> usize {
    let bytes = text.as_bytes();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            _ if bytes[at..].starts_with(closer.as_bytes()) => return at + closer.len(),
            b'\\' => at += 1,
            b'\n' | b'\r' if ends_paragraph(text, at) => return at,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

/// Whether an empty line follows the line end at `at`.
pub(super) fn ends_paragraph(text: &str, at: usize) -> bool {
    text[lines::next_start(text, at)..].trim_start_matches([' ', '\t']).starts_with(['\n', '\r'])
}

/// The end of the blank that the command at `at` draws, if it draws one.
pub(super) fn blank_end(text: &str, at: usize) -> Option<usize> {
    let name = command_name(text, at);
    let near = &text[..text.floor_char_boundary(at + MAX_BLANK)];
    let mut end = at + 1 + name.len();
    let mut take = |opener: char| {
        let (start, rest) = (end, near.get(end..)?);
        let stop = rest.starts_with(opener).then(|| group_end(near, start))?;
        let content = near[start + 1..stop].strip_suffix(['}', ']'])?;
        end = stop;
        Some(content.trim())
    };
    let mut may_be_divider = false;
    match name {
        "rule" => {
            take('[');
            let (width, height) = (take('{')?, take('{')?);
            // A strut has no width, and a box or a bar is thick.
            let is_thin = points(height).is_none_or(|height| height > 0.0 && height <= 2.0);
            (is_thin && points(width).is_none_or(|width| width >= 8.0)).then_some(())?;
            may_be_divider = points(width).is_none_or(|width| width > 280.0);
        }
        "underline" | "uline" | "dotuline" | "dashuline" => {
            take('{').filter(|content| is_space(content))?;
        }
        "makebox" => {
            while take('[').is_some() {}
            take('{').filter(|content| ["\\hrulefill", "\\dotfill"].contains(content))?;
        }
        "blank" | "blankline" | "gap" | "fillin" | "fillblank" | "answerline" => {
            while take('[').is_some() {}
            take('{');
        }
        "hrulefill" | "dotfill" => {
            take('{');
            may_be_divider = true;
        }
        "textunderscore" => return underscores_end(text, at),
        _ => return None,
    }
    let line = lines::around(text, &(at..end));
    let (before, after) = (&text[line.start..at], text[end..line.end].trim_start());
    // Dots that lead the eye to a price or a page number.
    let is_leader = name == "dotfill" && !(after.is_empty() || after.starts_with("\\\\"));
    let is_divider = may_be_divider && !has_words(before) && !has_words(after);
    (!is_leader && !is_divider).then_some(end)
}

/// The end of three or more `\textunderscore`s.
fn underscores_end(text: &str, at: usize) -> Option<usize> {
    let (mut rest, mut count) = (&text[at..], 0);
    while let Some(after) = rest.trim_start_matches(' ').strip_prefix("\\textunderscore") {
        (rest, count) = (after.strip_prefix("{}").unwrap_or(after), count + 1);
    }
    (count >= 3).then_some(text.len() - rest.len())
}

/// A length in points, if it is a plain number and unit.
fn points(length: &str) -> Option<f64> {
    let units = [
        ("pt", 1.0),
        ("px", 1.0),
        ("mm", 2.85),
        ("cm", 28.5),
        ("in", 72.3),
        ("em", 10.0),
        ("ex", 4.3),
    ];
    let (number, scale) =
        units.iter().find_map(|(unit, scale)| Some((length.strip_suffix(unit)?, scale)))?;
    Some(number.trim().parse::<f64>().ok()? * scale)
}

fn is_space(content: &str) -> bool {
    let content = content.trim_start_matches('{');
    let spaces = ["\\hspace", "\\phantom", "\\hphantom", "\\hskip", "\\hfill", "\\kern"];
    let rest = content.replace("\\qquad", "").replace("\\quad", "");
    let is_empty_box = content.starts_with("\\makebox") && content.ends_with("{}");
    spaces.iter().any(|space| content.starts_with(space))
        || is_empty_box
        || rest.chars().all(|c| " ~\\,;".contains(c))
}

/// Whether any letters stand outside commands and their arguments.
fn has_words(source: &str) -> bool {
    let mut words = source.split_whitespace();
    words.any(|word| word.starts_with(char::is_alphabetic) || word.contains(':'))
}
