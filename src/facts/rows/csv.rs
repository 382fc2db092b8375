//! The records of a text with separators.

use anyhow::Result;

use super::Record;

pub const SEPARATORS: [u8; 4] = *b",;\t|";

/// The records that have a value, with their cells trimmed.
pub fn records(text: &str, separator: u8) -> impl Iterator<Item = Result<Record>> {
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
pub fn tightened(text: &str, separator: u8) -> (String, Option<usize>) {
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
