//! Follows the stretches of a changed text through the blocks of a part, which it edits, drops and
//! repeats.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::{
    layout::{Block, Content},
    runs::Runs,
};
use crate::{
    edit::{self, Edit, Stretch},
    files::xml::{Element, Xml},
};

/// What may stand only once in a document.
static UNIQUE: LazyLock<Regex> = pattern!(
    r#"<\w+:(?:bookmarkStart|bookmarkEnd|permStart|permEnd|id|dataBinding)\s[^>]*/>|\s\w+:(?:paraId|textId)="\w*""#
);

/// Adds the edits of the XML for the stretches that lie in a block.
pub fn write(
    runs: &mut Runs,
    block: &Block,
    stretches: &[Stretch],
    edits: &mut Vec<Edit>,
) -> Result<()> {
    let element = runs.xml.at(block.element);
    if matches!(stretches, [only] if only.range == block.view && only.edits.is_empty()) {
        return Ok(());
    }
    let blocks = match &block.content {
        Content::Blocks(blocks) => blocks,
        Content::Paragraph(atoms) => {
            edits.extend(runs.edit(
                element,
                atoms,
                &edit::flatten(runs.text, &block.view, stretches),
            ));
            return Ok(());
        }
    };
    // The next block that has not been written yet.
    let mut next = 0;
    for (index, own) in visits(runs.xml, blocks, stretches) {
        if index >= next {
            drop_blocks(runs, blocks, next..index, edits)?;
            write(runs, &blocks[index], &own, edits)?;
            next = index + 1;
        } else {
            let end = runs.xml.at(blocks[next - 1].element).range().end;
            edits.push(Edit { range: end..end, text: copy(runs, &blocks[index], &own)? });
        }
    }
    drop_blocks(runs, blocks, next..blocks.len(), edits)
}

/// Each time that the stretches pass through a block: its index, and what they have of it.
fn visits(xml: &Xml, blocks: &[Block], stretches: &[Stretch]) -> Vec<(usize, Vec<Stretch>)> {
    let mut visits: Vec<(usize, Vec<Stretch>)> = Vec::new();
    for stretch in stretches {
        let first = blocks.partition_point(|block| block.view.end <= stretch.range.start);
        let reached =
            (first..blocks.len()).take_while(|&it| blocks[it].view.start < stretch.range.end);
        for (index, own) in reached.filter_map(|it| Some((it, stretch.clip(&blocks[it].view)?))) {
            let goes_on = |(last, earlier): &&mut (usize, Vec<Stretch>)| {
                let end = earlier.last().map_or(0, |it| it.range.end);
                *last == index
                    && (end <= own.range.start
                        || repeats_inside(xml, &blocks[index], own.range.start, end))
            };
            match visits.last_mut().filter(goes_on) {
                Some((_, earlier)) => earlier.push(own),
                None => visits.push((index, vec![own])),
            }
        }
    }
    visits
}

/// Whether the text from `start` to `end` can be repeated without repeating the whole block.
fn repeats_inside(xml: &Xml, block: &Block, start: usize, end: usize) -> bool {
    match &block.content {
        Content::Paragraph(_) => end < block.view.end,
        Content::Blocks(cells) if xml.at(block.element).name() == "tr" => {
            cells.iter().any(|cell| cell.view.start <= start && end < cell.view.end)
        }
        Content::Blocks(_) => true,
    }
}

fn drop_blocks(
    runs: &mut Runs,
    blocks: &[Block],
    dropped: std::ops::Range<usize>,
    edits: &mut Vec<Edit>,
) -> Result<()> {
    for (index, block) in dropped.clone().zip(&blocks[dropped]) {
        let element = runs.xml.at(block.element);
        // A row needs its cells, a table a row, any other holder a last paragraph, and a section its end.
        let is_needed = match element.name() {
            "tr" => blocks.len() == 1,
            "p" | "tbl" => index + 1 == blocks.len() || element.all("sectPr").next().is_some(),
            _ => true,
        };
        if is_needed || runs.tracking.is_some() && !runs.is_new {
            write(runs, block, &[], edits)?;
            let tracking = runs.tracking.as_mut().filter(|_| !is_needed && element.name() != "tbl");
            edits.extend(tracking.map(|it| it.mark("del", element)));
        } else {
            edits.push(element.replace(""));
        }
    }
    Ok(())
}

/// The XML of one more copy of a block.
fn copy(runs: &mut Runs, block: &Block, stretches: &[Stretch]) -> Result<String> {
    let (element, mut edits) = (runs.xml.at(block.element), Vec::new());
    let was_new = std::mem::replace(&mut runs.is_new, true);
    write(runs, block, stretches, &mut edits)?;
    runs.is_new = was_new;
    let is_single = |it: &Element| {
        it.name().starts_with("comment")
            || it.name().ends_with("noteReference")
            || it.name() == "sectPr"
    };
    edits.extend(element.descendants().filter(is_single).map(|it| it.replace("")));
    let range = element.range();
    edits.retain(|edit| range.start < edit.range.start && edit.range.end <= range.end);
    let whole = Stretch { range, edits: outermost(edits) };
    let text = UNIQUE.replace_all(&whole.text(&runs.xml.text), "").into_owned();
    let Some(tracking) = runs.tracking.as_mut().filter(|_| !was_new) else { return Ok(text) };
    let xml = Xml::parse(text)?;
    let mark = |it: Element| match it.name() {
        "p" | "tr" => Some(tracking.mark("ins", it)),
        "r" => Some(it.replace(tracking.wrap("ins", it.source()))),
        _ => None,
    };
    let marks = [xml.root()].into_iter().chain(xml.root().descendants()).filter_map(mark).collect();
    Ok(edit::apply(&xml.text, &outermost(marks)))
}

/// In order, and without those inside what another replaces, as in a dropped paragraph's text box.
pub fn outermost(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut done = 0;
    edits.retain(|edit| {
        done <= edit.range.start && {
            done = edit.range.end;
            true
        }
    });
    edits
}
