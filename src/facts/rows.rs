//! Reads a table of values as spreadsheets save it: with any common separator, and perhaps with
//! empty rows and a title above the header.

use std::{collections::HashSet, sync::Arc};

use anyhow::{Context, Result, bail, ensure};

use super::{
    label::Label,
    lexicon::{currency, unit},
    read::tidy,
    store::Statement,
};
use crate::files::TextFile;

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
    pub(super) cells: Vec<Statement>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        &self.cells[column].text
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.text.as_str()).filter(|text| !text.is_empty())
    }

    fn is_total(&self) -> bool {
        let mut texts = self.texts();
        let first = Label::new(texts.next().unwrap_or_default()).exact;
        ["total", "totals", "grandtotal", "sum"].contains(&&*first)
            && texts.all(|text| text.contains(char::is_numeric))
    }

    fn is_units(&self) -> bool {
        let bare = self.texts().map(|text| text.trim_matches(['(', ')', '[', ']', '-']));
        bare.into_iter().all(|text| text.is_empty() || unit(text).or(currency(text)).is_some())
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
        for separator in SEPARATORS {
            let head: Vec<Record> =
                records(text, separator).take(HEADER_ROWS).collect::<Result<_>>()?;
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
        check_quotes(text, separator)?;

        let mut records = records(text, separator).skip(skipped);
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
                let cell = |(key, text): (&String, String)| Statement {
                    text,
                    key: Some(key.clone()),
                    file: file.clone(),
                    line,
                    is_note: true,
                    is_data: true,
                    ..Statement::default()
                };
                rows.push(Row { line, cells: header.cells.iter().zip(cells).map(cell).collect() });
            }
        }
        let totals = rows.pop_if(|row| row.is_total());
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

/// The CSV reader would quietly take the rest of the file for one value.
fn check_quotes(text: &str, separator: u8) -> Result<()> {
    let (mut opened, mut closed, mut previous, mut line) = (None, None, b'\n', 1);
    for byte in text.bytes() {
        let just_closed = closed.take();
        match (byte, opened) {
            (b'"', Some(_)) => closed = opened.take(),
            (b'"', None) if previous == separator || previous == b'\n' => opened = Some(line),
            // A doubled quote stands for one.
            (b'"', None) => opened = just_closed,
            (b'\n', _) => line += 1,
            _ => {}
        }
        previous = byte;
    }
    opened.map_or(Ok(()), |line| bail!("the quote that opens on line {line} is never closed"))
}
