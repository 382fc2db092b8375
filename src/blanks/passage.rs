//! Cuts a document into passages: what the model reads in place of markup.

use std::collections::HashMap;
use std::ops::Range;

use super::markup::{Block, BlockKind, Markup};
use super::words::Words;
use super::{Blank, Format, formats, lines};

/// A lead is repeated for every passage under it, so only its last bytes are kept.
const MAX_LEAD: usize = 200;

/// Column headers that say nothing about their cells.
static EMPTY_HEADERS: Words = Words::new("answer detail details entry info response value values");

/// One block of prose, such as a paragraph, a heading or a table cell, without its markup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub range: Range<usize>,
    /// The heading, list lead-in or table header that the block stands under, without its blanks.
    /// A cell's is the first cell of its row and its column's header, with a comma between them.
    pub lead: Option<String>,
    /// The prose before, between and after the blanks: one more part than there are blanks.
    pub parts: Vec<String>,
    /// Indices into the blanks given to [`passages`].
    pub blanks: Vec<usize>,
}

/// Every block of prose, with or without blanks, in order. Each blank is in exactly one passage.
///
/// The blanks need not come from [`find`](super::find), but must be disjoint ranges of `text`.
/// One that spans several blocks joins them.
pub fn passages(text: &str, format: Format, blanks: &[Blank]) -> Vec<Passage> {
    let markup = formats::scan(text, format);
    let mut leads = Leads::default();
    let mut passages = Vec::new();
    for (block, held) in group(&markup, blanks) {
        let mut parts = Vec::with_capacity(held.len() + 1);
        let mut start = block.range.start;
        for range in held.iter().map(|&index| &blanks[index].range) {
            parts.push(markup.prose(start..range.start.max(start)));
            start = range.end.max(start);
        }
        parts.push(markup.prose(start..block.range.end).trim_end().to_owned());
        parts[0] = parts[0].trim_start().to_owned();
        if parts.len() > 1 || !parts[0].is_empty() {
            let lead = leads.next(block.kind, &parts);
            passages.push(Passage { range: block.range, lead, parts, blanks: held });
        }
    }
    passages
}

/// The blocks with the blanks in each. A blank outside every block, as in code, gets its own.
fn group(markup: &Markup, blanks: &[Blank]) -> Vec<(Block, Vec<usize>)> {
    let blocks = markup.blocks.iter().flat_map(|block| split_fields(markup, block));
    let own_block = |blank: &Blank| Block {
        range: blank.range.clone(),
        kind: markup.cell_at(blank.range.start).map_or(BlockKind::Paragraph, BlockKind::Cell),
    };
    let mut pieces: Vec<_> = blocks.map(|block| (block, None)).collect();
    pieces.extend(blanks.iter().enumerate().map(|(index, blank)| (own_block(blank), Some(index))));
    pieces.sort_by_key(|(block, _)| block.range.start);

    let mut groups: Vec<(Block, Vec<usize>)> = Vec::new();
    for (piece, blank) in pieces {
        // An empty blank can sit at the very end of a block.
        let reach = usize::from(piece.range.is_empty());
        match groups.last_mut() {
            Some((block, held)) if piece.range.start < block.range.end + reach => {
                block.range.end = block.range.end.max(piece.range.end);
                block.kind = if blank.is_none() { piece.kind } else { block.kind };
                held.extend(blank);
            }
            _ => groups.push((piece, Vec::from_iter(blank))),
        }
    }
    groups
}

/// The `Name: …` lines of a form follow each other without being one wrapped paragraph.
fn split_fields(markup: &Markup, block: &Block) -> Vec<Block> {
    let start = block.range.start;
    let mut blocks = vec![block.clone()];
    let mut after_field = false;
    for line in lines::lines(&markup.text[block.range.clone()]) {
        let line = start + line.start..start + line.end;
        let head = markup
            .prose(line.start..markup.text.floor_char_boundary(line.end.min(line.start + 60)));
        let key = head
            .split_once(": ")
            .map(|(key, _)| key.trim())
            .filter(|key| key.split(' ').count() <= 4 && !key.contains(['.', ',', '`']));
        let is_capital = head.trim_start().starts_with(char::is_uppercase);
        let is_field = key.is_some() && (is_capital || after_field || line.start == start);
        if line.start > start && (is_field || after_field && is_capital) {
            let last = blocks.len() - 1;
            blocks[last].range = lines::trim(markup.text, blocks[last].range.start..line.start);
            blocks.push(Block { range: line.start..block.range.end, kind: block.kind });
        }
        after_field = is_field && line.len() < 60;
    }
    blocks
}

/// Remembers what the next block stands under.
#[derive(Default)]
struct Leads {
    heading: Option<String>,
    /// The last block that ended in a colon, while its list goes on.
    lead_in: Option<String>,
    table: u32,
    columns: HashMap<u32, String>,
    row: Option<(u32, String)>,
}

impl Leads {
    /// The lead of the next block, which may itself lead those after it.
    fn next(&mut self, kind: BlockKind, parts: &[String]) -> Option<String> {
        let introduces = parts.last().is_some_and(|part| part.ends_with(':'));
        let lead = match kind {
            BlockKind::Field => return None,
            BlockKind::Heading => {
                (self.heading, self.lead_in) = (as_lead(parts), None);
                return None;
            }
            BlockKind::Item => self.lead_in.clone(),
            BlockKind::Paragraph => self.lead_in.take(),
            BlockKind::Cell(cell) => {
                if self.table != cell.table {
                    (self.table, self.columns, self.row) = (cell.table, HashMap::new(), None);
                }
                let row =
                    self.row.as_ref().filter(|(row, _)| *row == cell.row).map(|(_, name)| name);
                let column = self.columns.get(&cell.column);
                let lead = match (row, column) {
                    (Some(row), Some(column)) if !EMPTY_HEADERS.has(&column.to_lowercase()) => {
                        Some(format!("{row}, {column}"))
                    }
                    _ => row.or(column).cloned(),
                };
                if cell.row == 0 {
                    self.columns.extend(as_lead(parts).map(|header| (cell.column, header)));
                }
                if cell.column == 0 {
                    self.row = as_lead(parts).map(|name| (cell.row, name));
                }
                self.lead_in = None;
                return lead.or_else(|| self.heading.clone());
            }
        };
        if introduces {
            self.lead_in = as_lead(parts);
        }
        lead.or_else(|| self.heading.clone())
    }
}

fn as_lead(parts: &[String]) -> Option<String> {
    let words: Vec<&str> = parts.iter().flat_map(|part| part.split_whitespace()).collect();
    let mut length = 0;
    let fits = |word: &&&str| {
        length += word.len() + 1;
        length <= MAX_LEAD
    };
    let lead = words[words.len() - words.iter().rev().take_while(fits).count()..].join(" ");
    lead.contains(char::is_alphanumeric).then_some(lead)
}
