//! Syntax that the line-based formats share: list markers, backticks and emphasis.

use std::ops::Range;

use crate::blanks::lines::indent;
use crate::blanks::markup::{Markup, Role};

/// The length of a line's indentation, bullet or number, and check box, if it starts a list item.
pub fn list_marker(line: &str) -> Option<usize> {
    let item = line.trim_start();
    let unnumbered = item.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match item.len() - unnumbered.len() {
        0 => item.strip_prefix(['-', '*', '+', '•', '◦', '‣']).or(item.strip_prefix("#."))?,
        1..=3 => unnumbered.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    let text = rest.strip_prefix(char::is_whitespace)?.trim_start();
    let unboxed = ["[ ] ", "[x] ", "[X] "].iter().find_map(|check| text.strip_prefix(check));
    let text = unboxed.unwrap_or(text);
    Some(line.len() - text.len() + indent(text))
}

/// Each run of `mark` in the prose of `range`.
fn runs(markup: &Markup, range: Range<usize>, mark: u8) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr_iter(mark, &markup.text.as_bytes()[range.clone()]) {
        let at = range.start + at;
        match runs.last_mut() {
            _ if !markup.is_prose(at) || markup.text[..at].ends_with('\\') => {}
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// Marks what stands between equal runs of `mark` as code.
pub fn code_spans(markup: &mut Markup, range: Range<usize>, mark: u8) {
    let text = markup.text;
    let mut open: Option<Range<usize>> = None;
    for run in runs(markup, range, mark) {
        match &open {
            // After a space it opens: old text quotes `like this', with no closing backtick.
            Some(opener)
                if opener.len() == run.len()
                    && (run.len() > 1 || !text[..run.start].ends_with(' ')) =>
            {
                markup.paint(opener.start..run.end, Role::Syntax);
                markup.paint(opener.end..run.start, Role::Code);
                open = None;
            }
            Some(opener) if opener.len() > run.len() => {}
            _ => open = Some(run),
        }
    }
}

/// Hides one or two `mark`s on each side of emphasised words.
pub fn emphasis(markup: &mut Markup, range: Range<usize>, mark: u8) {
    let text = markup.text;
    let mut open: [Option<Range<usize>>; 2] = [None, None];
    for run in runs(markup, range, mark).into_iter().filter(|run| run.len() <= 2) {
        let before = text[..run.start].chars().next_back().unwrap_or(' ');
        let after = text[run.end..].chars().next().unwrap_or(' ');
        let open = &mut open[run.len() - 1];
        if let Some(opener) = open.take_if(|_| !before.is_whitespace() && !after.is_alphanumeric())
        {
            markup.paint(opener, Role::Syntax);
            markup.paint(run, Role::Syntax);
        } else if !before.is_alphanumeric() && !after.is_whitespace() {
            *open = Some(run);
        }
    }
}

/// Calls `scan` on the range of each block so far.
pub fn each_block(markup: &mut Markup, mut scan: impl FnMut(&mut Markup, Range<usize>)) {
    for index in 0..markup.blocks.len() {
        scan(markup, markup.blocks[index].range.clone());
    }
}
