//! Reads rough notes line by line. It undoes only the Markdown that notes are laid out with, since
//! a full parser would take parts of values for markup.

use std::sync::LazyLock;

use regex::Regex;

use super::{fields, sentences};
use crate::facts::{lexicon::FUNCTION_WORDS, store::Statement};

static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:> ?)*(?:(?:[-*+•–]|[0-9]{1,2}[.)])[ \t]+(?:\[[ xX]\] )?)?")
        .expect("it is valid")
});
static BOLD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\*\*([^* ][^*]*)\*\*").expect("it is valid"));

/// A line of this many bytes was probably wrapped.
const WRAPPED: usize = 60;

struct Line {
    number: usize,
    indent: usize,
    is_item: bool,
    text: String,
}

#[derive(Default)]
struct Reader {
    statements: Vec<Statement>,
    /// Headings by their level, then keys by their indentation.
    above: Vec<(usize, String)>,
    columns: Option<Vec<String>>,
}

/// The depth of a key that is not indented, which is below every heading.
const KEY_DEPTH: usize = 10;

pub fn read(text: &str) -> Vec<Statement> {
    let (lines, mut reader, mut next) = (unwrapped(text), Reader::default(), 0);
    while let Some(line) = lines.get(next) {
        next += 1;
        next += reader.line(line, &lines[next..]);
    }
    reader.statements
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
        let dangles = previous.rsplit(' ').next().is_some_and(|word| FUNCTION_WORDS.has(word));
        let continues = (previous.len() >= WRAPPED || dangles)
            && !is_item
            && !previous.starts_with(['#', '|'])
            && !previous.ends_with(['.', ':', '!', '?'])
            && !text.starts_with(['#', '|'])
            && (dangles || text.starts_with(char::is_lowercase) || !ends_in_field(previous))
            && fields::split(&text).is_none();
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

fn ends_in_field(line: &str) -> bool {
    sentences(line).pop().is_some_and(|last| fields::split(&line[last]).is_some())
}

impl Reader {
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

        let open_key =
            fields::split(text).filter(|(_, value)| value.is_empty()).map(|(key, _)| key);
        let Some(key) = heading.or(section).or(open_key) else {
            let template = self.template(line);
            self.statements.extend(fields::statements(text, &template));
            return 0;
        };
        let is_value = |(index, next): &(usize, &Line)| {
            let is_next = next.number == line.number + 1 + index
                || heading.is_some() && below.get(1).is_none_or(|it| it.text.starts_with('#'));
            is_next
                && next.text.split(' ').count() <= 8
                && !next.text.starts_with(['#', '|'])
                && !next.text.ends_with('.')
                && fields::split(&next.text).is_none()
        };
        let values: Vec<&str> =
            below.iter().enumerate().take_while(is_value).map(|(_, it)| it.text.as_str()).collect();
        let is_title = heading.is_some() && level == 1 && self.statements.is_empty();
        if heading.is_some() {
            let template = self.template(line);
            self.statements.extend(fields::statements(key, &template));
        }
        if !values.is_empty() && !is_title {
            self.add(&below[0], key, &values.join(", "), None);
        }
        if !is_title {
            self.above.push((depth, key.to_owned()));
        }
        // A list's items are statements of their own as well.
        usize::from(values.len() == 1 && !is_title)
    }

    /// A row of two cells is a key and its value. A wider one has its keys in the header.
    fn row(&mut self, line: &Line, next: Option<&Line>) {
        let cells: Vec<&str> = line.text.trim_matches('|').split('|').map(str::trim).collect();
        // The rule under a header has no text, so it shows as a jump in the numbers.
        let is_header = self.columns.is_none()
            && next.is_some_and(|it| it.number == line.number + 2 && it.text.starts_with('|'));
        let columns = self.columns.take().unwrap_or_default();
        if let ([key, value], false) = (&cells[..], is_header) {
            self.add(line, key, value, None);
        }
        for (index, (column, cell)) in columns.iter().zip(&cells).enumerate() {
            if cells.len() > 2 {
                self.add(line, column, cell, (index > 0).then_some(cells[0]));
            }
        }
        self.columns =
            Some(if is_header { cells.into_iter().map(String::from).collect() } else { columns });
    }

    fn add(&mut self, line: &Line, key: &str, value: &str, row: Option<&str>) {
        let mut statement =
            Statement { key: Some(key.into()), text: value.into(), ..self.template(line) };
        statement.path.extend(row.map(String::from));
        self.statements.push(statement);
    }

    fn template(&self, line: &Line) -> Statement {
        let nearest = &self.above[self.above.len().saturating_sub(3)..];
        let path = nearest
            .iter()
            .map(|(_, name)| name[..name.floor_char_boundary(80)].to_owned())
            .collect();
        Statement { path, line: line.number, ..Statement::default() }
    }
}
