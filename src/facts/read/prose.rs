//! Finds the fields in rough notes, line by line. It undoes only the Markdown that notes are laid
//! out with, since a full parser would take parts of values for markup.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;

use super::pairs::{pairs, split};
use crate::{
    facts::fields::{Field, Standing},
    reader::Citation,
};

static BULLET: LazyLock<Regex> =
    pattern!(r"^(?:> ?)*(?:(?:[-*+•–]|[0-9]{1,2}[.)])[ \t]+(?:\[[ xX]\] )?)?");
static BOLD: LazyLock<Regex> = pattern!(r"\*\*([^* ][^*]*)\*\*");
/// A value that goes on after a full stop, or that is a sentence.
static TALK: LazyLock<Regex> =
    pattern!(r"[\d\p{Ll}]{2}[.!?] \p{Lu}.*[.!?]$|^\S+(?: \S+){2,}[!?]$|^\S+(?: \S+){8}");

/// A line of this many bytes was probably wrapped.
const WRAPPED: usize = 60;

struct Line {
    number: usize,
    indent: usize,
    is_item: bool,
    text: String,
}

#[derive(Default)]
struct Scanner {
    fields: Vec<Field>,
    listed: Vec<Field>,
    /// The line of the open table's header, which serves as its name.
    table: usize,
    /// The last line that is prose.
    last_prose: usize,
    /// Headings by their level, then keys by their indentation.
    above: Vec<(usize, String)>,
    columns: Option<Vec<String>>,
}

/// The depth of a key that is not indented, which is below every heading.
const KEY_DEPTH: usize = 10;

/// The fields, and the items of lists and the cells of tables under their numbers.
pub fn read(text: &str) -> (Vec<Field>, Vec<Field>) {
    let (lines, mut scanner, mut next) = (unwrapped(text), Scanner::default(), 0);
    while let Some(line) = lines.get(next) {
        next += 1;
        next += scanner.line(line, &lines[next..]);
    }
    scanner.finish()
}

/// The lines that have text, without bullets, and with wrapped ones joined.
fn unwrapped(text: &str) -> Vec<Line> {
    let (mut lines, mut previous): (Vec<Line>, &str) = (Vec::new(), "");
    for (index, typed) in text.lines().enumerate() {
        let trimmed = typed.trim();
        let bullet = BULLET.find(trimmed).map_or("", |found| found.as_str());
        let (text, is_item) = (
            BOLD.replace_all(&trimmed[bullet.len()..], "$1"),
            bullet.contains(|c| !"> ".contains(c)),
        );
        let continues = previous.len() >= WRAPPED
            && !is_item
            && !previous.starts_with(['#', '|'])
            && !previous.ends_with(['.', ':', '!', '?'])
            && !text.starts_with(['#', '|'])
            && text.starts_with(char::is_lowercase)
            && split(&text).is_none();
        previous = if text.contains(char::is_alphanumeric) { trimmed } else { "" };
        match lines.last_mut() {
            _ if previous.is_empty() || trimmed.starts_with("```") => previous = "",
            Some(last) if continues => last.text.extend([" ", &text]),
            _ => {
                let indent = typed.len() - typed.trim_start().len();
                lines.push(Line { number: index + 1, indent, is_item, text: text.into_owned() });
            }
        }
    }
    lines
}

impl Scanner {
    fn finish(mut self) -> (Vec<Field>, Vec<Field>) {
        let mut turns: HashMap<String, (usize, bool)> = HashMap::new();
        for field in &self.fields {
            let (count, talks) = turns.entry(field.key.to_lowercase()).or_default();
            (*count, *talks) = (*count + 1, *talks || TALK.is_match(&field.text));
        }
        let is_mail = ["from", "subject"].iter().all(|key| turns.contains_key(*key));
        let talk = self.fields.iter().rfind(|field| TALK.is_match(&field.text));
        let last_prose = self.last_prose.max(talk.map_or(0, |field| field.source.line));
        for field in &mut self.fields {
            let key = field.key.to_lowercase();
            let is_header =
                is_mail && ["from", "to", "cc", "date", "sent", "subject"].contains(&&*key);
            field.standing = match turns[&key] {
                (2.., true) => Standing::Doubtful,
                _ if is_header => Standing::Doubtful,
                _ if field.source.line <= last_prose => Standing::Amid,
                _ => Standing::Listed,
            };
        }
        (self.fields, self.listed)
    }

    /// Reads a line, and returns how many of those `below` it took along.
    fn line(&mut self, line: &Line, below: &[Line]) -> usize {
        let text = line.text.as_str();
        if text.starts_with('|') {
            self.above.retain(|(depth, _)| *depth < KEY_DEPTH);
            self.row(line, below.first());
            return 0;
        }
        self.columns = None;
        let title = text.trim_start_matches('#');
        let section = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let heading = (title.len() < text.len() && title.starts_with(' ')).then_some(title.trim());
        let level = (text.len() - title.len()).clamp(1, 6);
        // A list belongs to the key above it even without indentation.
        let depth = heading
            .or(section)
            .map_or(KEY_DEPTH + 2 * line.indent + usize::from(line.is_item), |_| level);
        self.above.retain(|(other, _)| *other < depth);

        let open_key = split(text).filter(|(_, value)| value.is_empty()).map(|(key, _)| key);
        let Some(key) = heading.or(section).or(open_key) else {
            let found = pairs(text);
            if found.is_empty() && text.split(' ').count() > 2 {
                self.last_prose = line.number;
            }
            found.into_iter().for_each(|(key, value)| self.add(line, key, value, None));
            return 0;
        };
        let is_value = |(index, next): &(usize, &Line)| {
            let is_next = next.number == line.number + 1 + index
                || heading.is_some() && below.get(1).is_none_or(|it| it.text.starts_with('#'));
            is_next
                && next.text.split(' ').count() <= 8
                && !next.text.starts_with(['#', '|'])
                && !next.text.ends_with('.')
                && split(&next.text).is_none()
        };
        let values: Vec<&str> =
            below.iter().enumerate().take_while(is_value).map(|(_, it)| it.text.as_str()).collect();
        let is_title =
            heading.is_some() && level == 1 && self.fields.is_empty() && self.last_prose == 0;
        if heading.is_some() {
            pairs(key).into_iter().for_each(|(key, value)| self.add(line, key, value, None));
        }
        // What is indented under an item is part of it.
        let is_in_list = |it: &&Line| {
            below[0].is_item
                && (it.indent > below[0].indent || it.is_item && it.indent == below[0].indent)
        };
        for item in below.iter().take_while(is_in_list).filter(|it| it.indent == below[0].indent) {
            self.list(item, vec![key.to_owned()], item.number.to_string(), &item.text);
        }
        if !values.is_empty() && !is_title {
            self.add(&below[0], key, &values.join(", "), None);
        }
        if !is_title {
            self.above.push((depth, key.to_owned()));
        }
        if is_title { 0 } else { values.len() }
    }

    /// A row of two cells is a key and its value. A wider one has its keys in the header.
    fn row(&mut self, line: &Line, next: Option<&Line>) {
        let typed = line.text.replace("\\|", "\0");
        let cells = typed.trim_matches('|').split('|').map(|cell| cell.trim().replace('\0', "|"));
        let cells: Vec<String> = cells.collect();
        // The rule under a header has no text, so it shows as a jump in the numbers.
        let is_header = self.columns.is_none()
            && next.is_some_and(|it| it.number == line.number + 2 && it.text.starts_with('|'));
        let columns = self.columns.take().unwrap_or_default();
        if let ([key, value], false) = (&cells[..], is_header) {
            self.add(line, key, value, None);
        }
        self.table = if is_header { line.number } else { self.table };
        for (index, (column, cell)) in columns.iter().zip(&cells).enumerate() {
            let heading = self.above.last().map_or("table", |(_, name)| name);
            let is_first = self
                .listed
                .last()
                .is_none_or(|it| it.path[0] != heading || it.source.line >= self.table);
            let name =
                if is_first { heading.to_owned() } else { format!("{heading} {}", self.table) };
            let name = self
                .listed
                .last()
                .filter(|it| it.source.line > self.table)
                .map_or(name, |it| it.path[0].clone());
            if !["total", "totals", "subtotal", "sum"].contains(&&*cells[0].to_lowercase()) {
                self.list(line, vec![name, line.number.to_string()], column.clone(), cell);
            }
            if cells.len() > 2 {
                self.add(line, column, cell, (index > 0).then_some(&cells[0]));
            }
        }
        self.columns = Some(if is_header { cells } else { columns });
    }

    fn list(&mut self, line: &Line, path: Vec<String>, key: String, text: &str) {
        let source = Citation::at(line.number);
        self.listed.push(Field {
            column: None,
            key,
            text: text.to_owned(),
            path,
            source,
            standing: Standing::Listed,
        });
    }

    fn add(&mut self, line: &Line, key: &str, value: &str, row: Option<&str>) {
        let nearest = &self.above[self.above.len().saturating_sub(3)..];
        let above = nearest.iter().map(|(_, name)| &name[..name.floor_char_boundary(80)]);
        self.fields.push(Field {
            column: None,
            key: key.to_owned(),
            text: value.to_owned(),
            path: above.chain(row).map(String::from).collect(),
            source: Citation::at(line.number),
            standing: Standing::Listed,
        });
    }
}
