//! Instructions in italics or in a comment that stand where content should.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::label::{self, Evidence};
use crate::blanks::markup::{BlockKind, Markup};
use crate::blanks::{Blank, Kind, Rules, lines};

const MAX_LENGTH: usize = 1000;

/// `blanks` are in order, and `asides` are those that the file itself marks. Italics also serve for captions and remarks, so the doubtful ones count
/// only where several plainly tell the writer what to do.
pub(super) fn find(
    markup: &Markup,
    rules: &Rules,
    mut asides: Vec<Range<usize>>,
    blanks: &mut Vec<Blank>,
) {
    static EMPHASIS: LazyLock<Regex> = pattern!(
        r"(?mR)^(?:\*[^*\s][^*\n]+\*|_[^_\s][^_\n]+_|/[^/\s][^/\n]+/)$|<i>[^<>]+</i>|<em>[^<>]+</em>"
    );
    asides.extend(markup.asides.iter().cloned());
    if asides.is_empty() && !markup.conventions.is_markdown && !markup.conventions.is_plain {
        let is_emphasis = |it: &Range<usize>| markup.is_prose(it.start + it.len() / 2);
        asides.extend(EMPHASIS.find_iter(markup.text).map(|it| it.range()).filter(is_emphasis));
    }
    let holds_blank = |range: &Range<usize>| {
        let next = blanks.partition_point(|blank| blank.range.start < range.start);
        blanks.get(next).is_some_and(|blank| blank.range.start < range.end)
    };
    let asides = asides.iter().filter(|range| range.len() <= MAX_LENGTH && !holds_blank(range));
    let found = Vec::from_iter(asides.filter_map(|range| Some((range, words(markup, range)?))));
    let instructs =
        |words: &str| label::evidence(words.trim_end_matches('.')) == Some(Evidence::Instruction);
    let sure = found.iter().filter(|(_, words)| instructs(words)).count();
    let asks = found.iter().filter(|(_, words)| words.ends_with('?')).count();
    let takes_all =
        rules.is_template || sure >= 1 && sure + asks >= 2 && 4 * (sure + asks) >= found.len();
    let takes_sure = super::is_dense(markup, sure + blanks.len()) || markup.text.len() < 600;
    let has_others = !blanks.is_empty();
    for (range, words) in found {
        let block = markup.blocks.partition_point(|it| it.range.end <= range.start);
        let is_remark = !has_others
            && markup.blocks.get(block).is_some_and(|it| range.start <= it.range.start)
            && block
                .checked_sub(1)
                .is_some_and(|it| markup.blocks[it].kind == BlockKind::Paragraph);
        if takes_all || takes_sure && instructs(&words) && !is_remark {
            blanks.push(Blank {
                range: range.clone(),
                kind: Kind::Marker,
                label: Some(words),
                verbatim: false,
            });
        }
    }
}

/// The words of an aside, if it is all that its section, paragraph, item or field has.
fn words(markup: &Markup, range: &Range<usize>) -> Option<String> {
    let (text, line) = (markup.text, lines::around(markup.text, range));
    let (before, after) =
        (markup.prose(line.start..range.start), markup.prose(range.end..line.end));
    let is_value = before.trim_end().ends_with(':') && before.len() < 60;
    if !after.trim_matches([' ', '.']).is_empty() || !is_value && !before.trim().is_empty() {
        return None;
    }
    let comment = text[range.clone()].strip_prefix("<!--").and_then(|it| it.strip_suffix("-->"));
    let (words, is_alone) = match comment {
        Some(comment) => {
            let next = markup.blocks.partition_point(|block| block.range.start < range.start);
            let is_heading =
                |index: usize| markup.blocks.get(index).map(|it| it.kind == BlockKind::Heading);
            let end = markup
                .blocks
                .get(next)
                .map_or(text.len(), |block| lines::start(text, block.range.start));
            let is_section = is_heading(next.wrapping_sub(1)) == Some(true)
                && is_heading(next) != Some(false)
                && text.get(range.end..end).is_some_and(|rest| rest.trim().is_empty());
            (
                Vec::from_iter(comment.split_whitespace()).join(" "),
                is_section && !comment.contains("lacuna-ignore"),
            )
        }
        None => {
            let block = markup.block_at(range.start + range.len() / 2)?;
            let is_whole = range.start <= block.range.start && block.range.end <= range.end + 1;
            (
                markup.prose(range.clone()).trim().to_owned(),
                is_whole && block.kind != BlockKind::Heading,
            )
        }
    };
    ((is_alone || is_value) && words.contains(' ')).then_some(words)
}
