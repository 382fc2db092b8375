//! Reads a table of values from a CSV file, a spreadsheet or a JSON array. It may have empty rows,
//! and a title above the header.

mod csv;

use std::{collections::HashSet, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};

use super::{fields::Field, label::Label, read};
use crate::{
    files::{Sheet, TextFile, read_bytes},
    reader::Citation,
};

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
    /// Its cells again, under the names of the blanks that they have been matched to.
    pub(super) aliases: Option<Vec<Field>>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        &self.cells[column].text
    }

    pub fn field(&self, column: usize) -> &Field {
        &self.cells[column]
    }

    /// The same cells, which the reader may copy anywhere.
    pub fn unmatched(&self) -> Self {
        Self {
            line: self.line,
            cells: self.cells.iter().chain(self.aliases.iter().flatten()).cloned().collect(),
            aliases: None,
        }
    }

    /// Gives columns the keys of their blanks too.
    pub fn match_columns(&mut self, matches: &[(String, usize)]) {
        let alias = |(key, column): &(String, usize)| Field {
            key: key.clone(),
            path: Vec::new(),
            column: Some(self.cells[*column].key.clone()),
            ..self.cells[*column].clone()
        };
        self.aliases = Some(matches.iter().map(alias).collect());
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

pub struct Record {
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
    pub fn read(path: &Path, sheet: Option<&str>, wanted: &[String]) -> Result<Self> {
        let (name, bytes) = read_bytes(path)?;
        if bytes.starts_with(b"PK\x03\x04") {
            return Sheet::read(bytes, sheet)
                .and_then(|it| Self::of_sheet(&name, it, wanted))
                .context(name);
        }
        ensure!(sheet.is_none(), "{name} has no sheets; --sheet is for .xlsx and .ods");
        Self::of_text(&TextFile::from_bytes(&name, bytes)?, wanted)
    }

    pub fn of_text(file: &TextFile, wanted: &[String]) -> Result<Self> {
        let (name, text) = (file.name(), read::tidy(file.text()));
        let is_array =
            text.trim_start().strip_prefix('[').is_some_and(|it| it.trim_start().starts_with('{'));
        let is_json = is_array
            || text.trim_start().starts_with("{\"")
            || name.to_lowercase().ends_with(".json");
        if is_json { Self::of_json(name, &text) } else { Self::of_csv(name, &text, wanted) }
            .context(name.to_owned())
    }

    /// The column with this name, whatever its case and separators.
    pub fn column(&self, name: &str) -> Option<usize> {
        let wanted = Label::new(name).exact;
        self.columns.iter().position(|column| Label::new(column).exact == wanted)
    }

    fn of_json(name: &str, text: &str) -> Result<Self> {
        let (mut records, mut columns) = (Vec::<Vec<Field>>::new(), Vec::<String>::new());
        let (file, mut last) = (Some(Arc::<str>::from(name)), String::new());
        let column = |field: &Field| {
            Vec::from_iter(field.path.iter().chain([&field.key]).cloned()).join(".")
        };
        for mut field in read::json(text).context("it is not one valid JSON array")? {
            let is_in_object = text.trim_start().starts_with('[') && !field.path.is_empty();
            ensure!(is_in_object, "it must be an array of objects, one for each document");
            let index = field.path.remove(0);
            records.extend((std::mem::replace(&mut last, index) != last).then(Vec::new));
            field.source.file = file.clone();
            columns.extend(Some(column(&field)).filter(|it| {
                !columns.contains(it) && !it.contains(char::is_numeric) || records.len() == 1
            }));
            records.last_mut().expect("one was added").push(field);
        }
        ensure!(!records.is_empty(), "it is empty");
        let row = |mut rest: Vec<Field>| {
            let line = rest[0].source.line;
            let mut take = |name: &String| match rest.iter().position(|it| column(it) == *name) {
                Some(index) => rest.remove(index),
                // An item that this record lacks must not lengthen its list.
                None => Field { key: name.clone(), ..Field::default() },
            };
            let mut cells = Vec::from_iter(columns.iter().map(&mut take));
            cells.extend(rest);
            Row { line, cells, aliases: None }
        };
        Ok(Self { rows: records.into_iter().map(row).collect(), columns, skipped: Vec::new() })
    }

    fn of_sheet(name: &str, sheet: Sheet, wanted: &[String]) -> Result<Self> {
        let width = sheet.rows.values().map(Vec::len).max().unwrap_or(0);
        ensure!(
            width * sheet.rows.len() <= Sheet::MAX_CELLS,
            "it has more than the limit of {} cells",
            Sheet::MAX_CELLS
        );
        let record = |(line, mut cells): (usize, Vec<String>)| {
            cells.resize(width, String::new());
            Record { line, cells }
        };
        let mut records = Vec::from_iter(sheet.rows.into_iter().map(record));
        let (_, skipped) = header_rank(&records, wanted)
            .with_context(|| format!("its sheet {:?} is empty", sheet.name))?;
        let place = |column: usize, line: usize| {
            Some(format!("{}!{}{line}", sheet.name, letters(column)).into())
        };
        Self::of_records(name, records.split_off(skipped), place)
    }

    fn of_csv(name: &str, text: &str, wanted: &[String]) -> Result<Self> {
        let (head, mut best) = (&text[..text.floor_char_boundary(1 << 20)], None::<(_, u8, usize)>);
        for separator in csv::SEPARATORS {
            let head: Vec<Record> = csv::records(&csv::tightened(head, separator).0, separator)
                .take(HEADER_ROWS)
                .collect::<Result<_>>()?;
            if let Some((rank, index)) = header_rank(&head, wanted)
                && best.is_none_or(|(other, ..)| rank > other)
            {
                best = Some((rank, separator, index));
            }
        }
        let Some((_, separator, skipped)) = best else { bail!("it is empty") };
        let (text, unclosed) = csv::tightened(text, separator);
        if let Some(line) = unclosed {
            bail!("the quote that opens on line {line} is never closed");
        }
        let records = csv::records(&text, separator).skip(skipped).collect::<Result<Vec<_>>>()?;
        let header = records.first().context("it is empty")?;
        for Record { line, cells } in &records {
            ensure!(
                cells.iter().skip(header.cells.len()).all(String::is_empty),
                "line {line} has {} values, and the header on line {} has {}; put quotes around a value that holds {:?}",
                cells.len(),
                header.line,
                header.cells.len(),
                char::from(separator)
            );
        }
        Self::of_records(name, records, |_, _| None)
    }

    /// The first record is the header. `place` names a cell by its column and line.
    fn of_records(
        name: &str,
        records: Vec<Record>,
        place: impl Fn(usize, usize) -> Option<Arc<str>>,
    ) -> Result<Self> {
        let (file, mut rows, mut records) =
            (Some(Arc::<str>::from(name)), Vec::new(), records.into_iter());
        let header = records.next().context("it is empty")?;
        for Record { line, mut cells } in records {
            cells.resize(header.cells.len(), String::new());
            // Long tables repeat their header on each page.
            if cells != header.cells {
                let cell = |(column, text): (usize, String)| Field {
                    key: header.cells[column].clone(),
                    text,
                    source: Citation { file: file.clone(), line, place: place(column, line) },
                    ..Field::default()
                };
                rows.push(Row {
                    line,
                    cells: cells.into_iter().enumerate().map(cell).collect(),
                    aliases: None,
                });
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

/// The letters of a spreadsheet's column.
fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    format!("{}{last}", (column / 26).checked_sub(1).map(letters).unwrap_or_default())
}

/// How much each of the first records looks like the header, with its index.
fn header_rank(head: &[Record], wanted: &[String]) -> Option<((usize, bool, usize), usize)> {
    let spellings = |name: &String| {
        let label = Label::new(name);
        [label.loose(), label.exact].into_iter().filter(|it| !it.is_empty())
    };
    let wanted: HashSet<String> = wanted.iter().flat_map(spellings).collect();
    let rank = |(index, record): (usize, &Record)| {
        let is_known = |cell: &&String| spellings(cell).any(|it| wanted.contains(&it));
        let known = record.cells.iter().filter(is_known).count();
        // A title has fewer cells than the rows under it.
        let is_wide = head.get(index + 1).is_some_and(|next| {
            record.filled() * 2 > next.filled()
                && next.cells.len() <= record.cells.len().max(next.filled())
        });
        ((known, is_wide, if known > 0 { record.filled() } else { record.filled().min(2) }), index)
    };
    head.iter().take(HEADER_ROWS).enumerate().map(rank).rev().max_by_key(|(rank, _)| *rank)
}
