//! Comments that say "this is not a blank": reading them, and writing one.

use std::ops::Range;

use super::markup::{Markup, Role};
use super::syntax::{Spot, front_matter};
use super::{Blank, Format, lines};

const DIRECTIVE: &str = "lacuna-ignore";

/// Drops the blanks that a comment silences.
pub(super) fn apply(markup: &Markup, blanks: &mut Vec<Blank>) {
    let mut silenced = silenced(markup);
    silenced.sort_by_key(|range| range.start);
    let mut silenced = silenced.into_iter().peekable();
    blanks.retain(|blank| {
        while silenced.next_if(|range| range.end <= blank.range.start).is_some() {}
        silenced.peek().is_none_or(|range| blank.range.end <= range.start)
    });
}

fn silenced(markup: &Markup) -> Vec<Range<usize>> {
    let text = markup.text;
    let mut ranges = Vec::new();
    let (mut region, mut done) = (None, 0);
    for at in memchr::memmem::find_iter(text.as_bytes(), DIRECTIVE) {
        // Plain text has no comments, so there the word counts wherever it is not quoted as code.
        let is_plain = markup.conventions.is_plain && markup.is_prose(at);
        if markup.role(at) != Role::Comment && !is_plain {
            continue;
        }
        let rest = &text[at + DIRECTIVE.len()..];
        if rest.starts_with("-file") {
            ranges.push(0..text.len());
        } else if rest.starts_with("-start") {
            region.get_or_insert(at);
        } else if rest.starts_with("-end") {
            ranges.extend(region.take().map(|start| start..at));
        } else if at >= done {
            let line = lines::start(text, at)..lines::end(text, at);
            done = line.end;
            let is_alone = markup.prose(line.clone()).trim_matches([' ', '#']).len()
                <= if is_plain { DIRECTIVE.len() } else { 0 };
            let end = if is_alone { next_end(markup, line.end) } else { line.end };
            ranges.push(line.start..end);
        }
    }
    ranges.extend(region.map(|start| start..text.len()));
    ranges
}

/// The end of the next line with text, or of its paragraph.
fn next_end(markup: &Markup, from: usize) -> usize {
    let rest = markup.text[from..].trim_start();
    let is_text = |line: &Range<usize>| {
        let line = rest[line.clone()].trim();
        !line.is_empty() && !line.contains(DIRECTIVE)
    };
    let count = if markup.conventions.comments_cover_paragraphs { usize::MAX } else { 1 };
    let last = lines::lines(rest).take(count).take_while(is_text).last();
    markup.text.len() - rest.len() + last.map_or(0, |line| line.end)
}

/// Where to insert which comment so that `blank`, and the others on its line, are no longer
/// reported. `None` where a comment would show as text: in plain text, code and URLs.
pub fn silence(text: &str, format: Format, blank: &Blank) -> Option<(usize, String)> {
    let (syntax, start) = (format.syntax(), lines::start(text, blank.range.start));
    if blank.verbatim {
        None
    } else if syntax.conventions.has_front_matter && start < front_matter::end(text) {
        // An indented line may be part of a block of text, which has no comments.
        let end = lines::end(text, blank.range.end);
        (lines::indent(&text[start..end]) == 0).then(|| (end, format!(" # {DIRECTIVE}")))
    } else {
        (syntax.comment)(&Spot::of(text, blank), DIRECTIVE)
    }
}
