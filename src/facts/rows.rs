//! Reads a table of values as spreadsheets save it: with any common separator, and perhaps with
//! empty rows and a title above the header.

use std::{collections::HashSet, sync::Arc};

use anyhow::{Context, Result, bail, ensure};

use super::{fields::Field, label::Label, read::tidy};
use crate::{files::TextFile, reader::Citation};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is looked for in this many rows that are not empty.
const HEADER_ROWS: usize = 50;

#[derive(Debug)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// The lines of the rows that hold units or totals, and so get no document.
    pub skipped: Vec<usize>,
}

#[derive(Debug)]
pub struct Row {
    pub line: usize,
    pub(super) cells: Vec<Field>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        &self.cells[column].text
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.text.as_str()).filter(|text| !text.is_empty())
    }

    /// Whether it is called a total, and every other cell is the sum of those above it.
    fn is_total_of(&self, above: &[Self]) -> bool {
        let mut cells = self.cells.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty());
        let name = cells.next().map(|(_, cell)| Label::new(&cell.text).exact).unwrap_or_default();
        // A comma is read as grouping, and as a decimal point.
        let adds_up = |column: usize, point: char| {
            let number = |row: &Self| {
                let digits = row
                    .cell(column)
                    .replace(|c: char| !c.is_ascii_digit() && c != point && c != '-', "");
                digits.replace(point, ".").parse::<f64>().ok()
            };
            let sum: f64 = above.iter().filter_map(number).sum();
            number(self).is_some_and(|total| (total - sum).abs() < 0.005 * above.len() as f64)
        };
        let columns: Vec<usize> = cells.map(|(column, _)| column).collect();
        ["total", "totals", "grandtotal", "sum"].contains(&&*name)
            && above.len() > 1
            && !columns.is_empty()
            && columns.into_iter().all(|column| adds_up(column, '.') || adds_up(column, ','))
    }

    /// Whether it has nothing but units in brackets or signs, as `(EUR)` and `%` are.
    fn is_units(&self) -> bool {
        let is_bracketed = |text: &str| text.starts_with(['(', '[']) && text.ends_with([')', ']']);
        let is_unit = |text: &str| {
            is_bracketed(text) && !text.contains(char::is_numeric)
                || !text.contains(char::is_alphanumeric)
        };
        self.texts().all(is_unit)
    }
}

struct Record {
    line: usize,
    cells: Vec<String>,
}

impl Record {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

impl Table {
    /// `wanted` are the names of the template's blanks, which help to find the header.
    pub fn read(file: &TextFile, wanted: &[String]) -> Result<Self> {
        Self::parse(file.name(), &tidy(file.text()), wanted).with_context(|| file.name().to_owned())
    }

    /// The column with this name, whatever its case and separators.
    pub fn column(&self, name: &str) -> Option<usize> {
        let wanted = Label::new(name).exact;
        self.columns.iter().position(|column| Label::new(column).exact == wanted)
    }

    fn parse(name: &str, text: &str, wanted: &[String]) -> Result<Self> {
        let spellings = |name: &String| {
            let label = Label::new(name);
            [label.loose(), label.exact].into_iter().filter(|it| !it.is_empty())
        };
        let wanted: HashSet<String> = wanted.iter().flat_map(spellings).collect();
        let mut best: Option<((usize, bool, usize), u8, usize)> = None;
        let head = &text[..text.floor_char_boundary(1 << 20)];
        for separator in SEPARATORS {
            let head: Vec<Record> = records(&tightened(head, separator).0, separator)
                .take(HEADER_ROWS)
                .collect::<Result<_>>()?;
            for (index, record) in head.iter().enumerate() {
                let known = record
                    .cells
                    .iter()
                    .filter(|cell| spellings(cell).any(|it| wanted.contains(&it)));
                let width = record.cells.len();
                // A title has fewer cells than the rows under it.
                let is_wide = head.get(index + 1).is_some_and(|next| {
                    record.filled() * 2 > next.filled()
                        && next.cells.len() <= width.max(next.filled())
                });
                let known = known.count();
                let rank = (
                    known,
                    is_wide,
                    if known > 0 { record.filled() } else { record.filled().min(2) },
                );
                if best.is_none_or(|(other, ..)| rank > other) {
                    best = Some((rank, separator, index));
                }
            }
        }
        let Some((_, separator, skipped)) = best else { bail!("it is empty") };
        let (text, unclosed) = tightened(text, separator);
        if let Some(line) = unclosed {
            bail!("the quote that opens on line {line} is never closed");
        }

        let mut records = records(&text, separator).skip(skipped);
        let header = records.next().context("it is empty")??;
        let (file, mut rows) = (Some(Arc::<str>::from(name)), Vec::new());
        for record in records {
            let Record { line, mut cells } = record?;
            ensure!(
                cells.iter().skip(header.cells.len()).all(String::is_empty),
                "line {line} has {} values, and the header on line {} has {}; put quotes around a value that holds {:?}",
                cells.len(),
                header.line,
                header.cells.len(),
                char::from(separator)
            );
            cells.resize(header.cells.len(), String::new());
            // Long tables repeat their header on each page.
            if cells != header.cells {
                let cell = |(key, text): (&String, String)| Field {
                    key: key.clone(),
                    text,
                    source: Citation { file: file.clone(), line },
                    ..Field::default()
                };
                rows.push(Row { line, cells: header.cells.iter().zip(cells).map(cell).collect() });
            }
        }
        let totals = rows.split_last().is_some_and(|(last, above)| last.is_total_of(above));
        let totals = totals.then(|| rows.pop()).flatten();
        let units = rows.first().is_some_and(Row::is_units).then(|| rows.remove(0));
        let skipped = units.iter().chain(&totals).map(|row| row.line).collect();
        ensure!(!rows.is_empty(), "it has no rows under the header on line {}", header.line);
        Ok(Self { columns: header.cells, rows, skipped })
    }
}

/// The records that have a value, with their cells trimmed.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Result<Record>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let record = move |record: csv::Result<csv::StringRecord>| {
        let record = record?;
        let (line, byte) =
            record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        // A record's position is that of the empty lines before it.
        let line = line + text[byte..].bytes().take_while(|byte| *byte == b'\n').count();
        Ok(Record { line, cells: record.iter().map(|cell| cell.trim().to_owned()).collect() })
    };
    reader.into_records().map(record).filter(|record| !matches!(record, Ok(it) if it.filled() == 0))
}

/// The text without spaces before an opening quote, which the CSV reader would take for part of
/// the value, and the line of a quote that is never closed, with which it would take all the rest.
fn tightened(text: &str, separator: u8) -> (String, Option<usize>) {
    let (mut result, mut opened, mut closed, mut line) = (String::new(), None, None, 1);
    for c in text.chars() {
        let just_closed = closed.take();
        match (c, opened) {
            ('"', Some(_)) => closed = opened.take(),
            ('"', None) => {
                let before = result.trim_end_matches(' ');
                let starts_cell =
                    before.bytes().last().is_none_or(|it| it == separator || it == b'\n');
                // A doubled quote stands for one.
                opened = if starts_cell { Some(line) } else { just_closed };
                result.truncate(if starts_cell { before.len() } else { result.len() });
            }
            ('\n', _) => line += 1,
            _ => {}
        }
        result.push(c);
    }
    (result, opened)
}
