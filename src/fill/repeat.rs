//! Repeats a row or a list item that is a pattern, once for each record of a list in the notes.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use rust_stemmers::{Algorithm, Stemmer};

use super::{
    Document,
    columns::{Columns, Equation},
    expansion::Expansion,
    working::{AMBIGUOUS, calculated},
};
use crate::{
    blanks::{self, Format},
    edit::{Edit, Stretch},
    facts::{Label, Tree, Value, words},
    values::{Setting, Unit},
};

static NUMBER: LazyLock<Regex> = pattern!(r"^[ \t|]*(\d+)(?:[.)] |\.? *\|)");

/// What bills call their columns, in the loose spelling of labels.
const SYNONYMS: [&[&str]; 4] = [
    &["amount", "total", "line total"],
    &["qty", "quantity", "units", "count"],
    &["rate", "price", "price unit", "cost unit"],
    &["item", "description", "product", "service", "name"],
];

pub struct Repeat {
    /// The pattern's line, and the like ones after it.
    pub range: Range<usize>,
    line: Range<usize>,
    pub blanks: Range<usize>,
    /// For each record, the value of each of those blanks.
    pub records: Vec<Vec<Option<Value>>>,
}

/// In order.
pub fn find(document: &Document) -> Vec<Repeat> {
    let trees = document.trees();
    let lists = Vec::from_iter(trees.iter().flat_map(|tree| tree.lists()));
    if lists.is_empty() {
        return Vec::new();
    }
    let (text, outline) = (document.text(), document.outline());
    let rows = outline.rows.iter().filter_map(|row| Some(row.cells.first()?.start));
    let mut lines = Vec::from_iter(
        rows.chain(outline.items.iter().map(|it| it.start))
            .map(|at| with_inner_lines(text, blanks::whole_line(text, at))),
    );
    lines.sort_by_key(|line| line.start);
    lines.dedup();
    // `[Name 1]` and `[Name 2]` are one pattern.
    let shape = |line: &Range<usize>| {
        text[line.clone()].replace(|c: char| c.is_numeric() || c.is_whitespace(), "")
    };
    let repeat = |like: &[Range<usize>]| {
        let (line, range) = (like[0].clone(), like[0].start..like[like.len() - 1].end);
        let blanks = document.blanks_in(&line);
        let records = records(document, &line, &blanks, &lists)?;
        Some(Repeat { range, line, blanks, records })
    };
    lines.chunk_by(|a, b| a.end == b.start && shape(a) == shape(b)).filter_map(repeat).collect()
}

/// A line with those that are indented under it.
fn with_inner_lines(text: &str, mut line: Range<usize>) -> Range<usize> {
    let indent = |at: usize| text[at..].len() - text[at..].trim_start_matches([' ', '\t']).len();
    while indent(line.end) > indent(line.start)
        && !text[blanks::whole_line(text, line.end)].trim().is_empty()
    {
        line.end = blanks::whole_line(text, line.end).end;
    }
    line
}

fn stems(name: &str) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let all = words(name)
        .into_iter()
        .filter(|it| !["list", "the", "of", "name", "names", "all", "each"].contains(&&**it));
    all.filter(|it| !it.starts_with(char::is_numeric))
        .map(|it| stemmer.stem(&it).into_owned())
        .collect()
}

/// The records of the one list that fits the line best.
fn records(
    document: &Document,
    line: &Range<usize>,
    blanks: &Range<usize>,
    lists: &[(&str, &Tree)],
) -> Option<Vec<Vec<Option<Value>>>> {
    let text = document.text();
    let first = document.blanks().get(blanks.start).filter(|_| !blanks.is_empty())?;
    if document.blanks()[blanks.end - 1].range.end > line.end || text[line.clone()].contains("{%") {
        return None;
    }
    let table = Columns::at(document, first.range.start);
    let column = |blank: usize| table.as_ref()?.of(document.blanks()[blank].range.start);
    // A cell of words, as in `| Manager | [Name] |`, makes the row a particular one.
    let is_words = |cell: &Range<usize>| {
        document.blanks_in(cell).is_empty() && text[cell.clone()].contains(char::is_alphabetic)
    };
    if table.as_ref().is_some_and(|it| it.row().cells.iter().any(is_words)) {
        return None;
    }
    let names = |blank: usize| {
        let label = document.blanks()[blank]
            .label
            .as_deref()
            .map(|it| it.trim_end_matches(|c: char| c.is_numeric() || " _#".contains(c)));
        let header = column(blank).zip(table.as_ref()).map(|(column, table)| table.header(column));
        Vec::from_iter(label.into_iter().chain(header).map(String::from))
    };
    let names = Vec::from_iter(blanks.clone().map(names));
    let lead = table
        .as_ref()
        .map_or(document.passage_of(blanks.start).lead.clone(), |it| it.lead(document));
    let about = Vec::from_iter(names.iter().flatten().chain(&lead).flat_map(|it| stems(it)));
    let taken = Vec::from_iter(names.iter().flatten().map(|it| Label::new(it).loose()));
    let fit = |&(key, list): &(&str, &Tree)| {
        let value = |record: &Tree, names: &[String]| {
            let spellings = Vec::from_iter(names.iter().map(|it| Label::new(it).loose()));
            let is_same = |own: &str| {
                [own.to_owned(), format!("{} {own}", key.trim_end_matches('s'))]
                    .iter()
                    .any(|it| spellings.contains(&Label::new(it).loose()))
            };
            // A key in other words, which no other blank of the line has the name of.
            let is_alike = |own: &str| {
                let own = Label::new(own).loose();
                let is_among = |all: &&[&str]| {
                    all.contains(&&*own) && spellings.iter().any(|it| all.contains(&&**it))
                };
                SYNONYMS.iter().any(is_among) && !taken.contains(&own)
            };
            let find =
                |fits: &dyn Fn(&str) -> bool| record.children.iter().find(|(own, _)| fits(own));
            let child = find(&is_same).or_else(|| find(&is_alike)).map(|(_, it)| &**it);
            let field = if record.children.is_empty() { record.field() } else { child?.field() };
            field.filter(|it| !it.is_unknown()).map(|it| it.value(1.0))
        };
        let records = Vec::from_iter(
            list.children
                .iter()
                .map(|(_, record)| Vec::from_iter(names.iter().map(|it| value(record, it)))),
        );
        let matched =
            (0..names.len()).filter(|&index| records.iter().any(|it| it[index].is_some())).count();
        let is_named = !stems(key).is_empty() && stems(key).iter().all(|it| about.contains(it));
        let passage = document.passage_of(blanks.start);
        let is_alone = names.len() == 1 && !passage.parts.concat().contains(char::is_alphabetic);
        let is_plain = list.children[0].1.children.is_empty();
        let fits = if is_plain || names.len() == 1 {
            is_alone && is_named && matched == 1
        } else {
            matched >= 2 && 2 * matched >= names.len()
        };
        // A record may have a discount or a break that the line does not show.
        let mut keys =
            list.children.iter().flat_map(|(_, it)| &it.children).flat_map(|it| words(&it.0));
        let is_reduced = keys.any(|it| ["discount", "break", "lunch"].contains(&&*it));
        fits.then_some(((matched, is_named), (records, is_reduced)))
    };
    let mut fitting = Vec::from_iter(lists.iter().filter_map(fit));
    fitting.sort_by_key(|(rank, _)| *rank);
    let ((_, is_named), (mut records, is_reduced)) =
        fitting.pop().filter(|best| fitting.last().is_none_or(|next| next.0 < best.0))?;
    let has_own_key = |names: &Vec<String>| {
        names.iter().any(|name| {
            document
                .trees()
                .iter()
                .any(|it| it.child(name).is_some_and(|it| it.children.is_empty()))
        })
    };
    if !is_named && names.iter().all(has_own_key) {
        return None;
    }
    let at = |wanted: usize| blanks.clone().position(|it| column(it) == Some(wanted));
    let equation = match &table {
        Some(table) => table.equation().and_then(|it| {
            let [first, second] = it.operands.map(at);
            Some(Equation { operands: [first?, second?], result: at(it.result)?, ..it })
        }),
        None => {
            Equation::of(&Vec::from_iter(names.iter().map(|it| it.first().map_or("", |it| it))))
        }
    };
    if let Some(Equation { operation, operands, result }) = equation.filter(|_| !is_reduced) {
        let named = names[result].iter().flat_map(|it| words(it)).find_map(|it| Unit::of(&it));
        let setting =
            Setting { unit: named.filter(|it| it.kind == "time").map(|it| it.name), today: None };
        for record in records.iter_mut().filter(|it| it[result].is_none()) {
            let inputs: Option<Vec<Value>> =
                operands.iter().map(|&it| record[it].clone()).collect();
            let mut worked = inputs.map_or(Vec::new(), |it| calculated(operation, &it, setting));
            record[result] =
                worked.pop().filter(|it| worked.is_empty() && it.confidence > AMBIGUOUS);
        }
    }

    for (index, blank) in blanks.clone().enumerate() {
        records.iter_mut().for_each(|it| {
            it[index] = it[index].take().and_then(|it| document.fit(blank, &it).ok())
        });
    }
    Some(records)
}

impl Repeat {
    pub fn expansion(&self, document: &Document) -> Expansion {
        let (text, mut values) = (document.text(), Vec::new());
        let (typed, line) = (&text[self.line.clone()], &self.line);
        let number = NUMBER
            .captures(typed)
            .and_then(|it| it.get(1))
            .filter(|_| document.format() != Format::Word || typed.starts_with('|'));
        let copy = |(index, record): (usize, &Vec<Option<Value>>)| {
            let renumber = |it: regex::Match| {
                let text = (it.as_str().parse::<usize>().ok()?.checked_add(index)?).to_string();
                (index > 0)
                    .then_some(Edit { range: line.start + it.start()..line.start + it.end(), text })
            };
            let mut edits = Vec::from_iter(number.and_then(renumber));
            for (blank, value) in self.blanks.clone().zip(record) {
                let range = document.blanks()[blank].range.clone();
                // What one record lacks must not be filled from another.
                let is_shared =
                    self.records.iter().all(|it| it[blank - self.blanks.start].is_none());
                let kept = (!is_shared).then(|| text[range.clone()].to_owned());
                let Some(text) =
                    value.as_ref().map(|it| document.replacement(blank, &it.text)).or(kept)
                else {
                    continue;
                };
                values.extend(
                    value.clone().map(|it| (Edit { range: range.clone(), text: text.clone() }, it)),
                );
                edits.push(Edit { range, text });
            }
            let needs_ending = index + 1 < self.records.len() || line.end < self.range.end;
            if needs_ending && !typed.ends_with(['\n', '\r']) {
                edits.push(Edit {
                    range: line.end..line.end,
                    text: blanks::line_ending(text).into(),
                });
            }
            Stretch { range: line.clone(), edits }
        };
        let stretches = self.records.iter().enumerate().map(copy).collect();
        Expansion { range: self.range.clone(), stretches, values, inputs: Vec::new() }
    }

    /// The blanks that some records have a value for, and others lack.
    pub fn incomplete(&self) -> impl Iterator<Item = usize> {
        let count = |blank: usize| {
            self.records.iter().filter(|it| it[blank - self.blanks.start].is_some()).count()
        };
        self.blanks.clone().filter(move |&blank| (1..self.records.len()).contains(&count(blank)))
    }
}
