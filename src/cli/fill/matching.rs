//! Matches the columns of a table to the blanks that no header names, once for all the rows.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};

use super::{input::Input, on_demand::OnDemand};
use crate::{
    cancel::Cancel,
    cli::printable,
    facts::{Label, Making, Row, Table, Value},
    fill::{self, Document, Options},
};

/// How many rows the reader is tried on.
const SAMPLES: usize = 3;
/// The least mean confidence of a match.
const LEAST: f64 = 0.5;

/// `given` are the user's own matches, as `LABEL=COLUMN`.
pub fn match_columns(
    models: &OnDemand,
    input: &Input,
    table: &mut Table,
    given: &[String],
    options: &Options,
) -> Result<()> {
    let analyse =
        |row: &Row| input.project.with_row(row).analyse(&input.file, input.document.format());
    let (mut matches, mut refused) = (Vec::new(), Vec::new());
    for pair in given {
        let (label, column) =
            pair.rsplit_once('=').with_context(|| format!("--map {pair:?} is not LABEL=COLUMN"))?;
        let column = (!column.trim().is_empty()).then(|| {
            table.column(column).with_context(|| {
                format!("no column is called {column:?}; there are {}", table.columns.join(", "))
            })
        });
        (if column.is_some() { &mut matches } else { &mut refused })
            .push((label.trim().to_owned(), column.transpose()?.unwrap_or(0)));
    }
    table.rows.iter_mut().for_each(|row| row.match_columns(&matches));
    let document = analyse(&table.rows[0])?;
    let names = document
        .names()
        .into_iter()
        .chain((0..document.blanks().len()).map(|it| document.own_key(it).into()));
    let names = HashSet::<String>::from_iter(names.map(|it| Label::new(&it).loose()));
    let is_in_logic = |label: &str| {
        document.text().split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == label)
    };
    for (label, _) in matches.iter().chain(&refused) {
        let is_used = names.contains(&Label::new(label).loose()) || is_in_logic(label);
        ensure!(is_used, "--map: no blank is called {label:?}; `lacuna values` lists their names");
    }
    let is_refused = |blank: usize| {
        refused.iter().any(|(label, _)| {
            Label::new(label).loose() == Label::new(document.own_key(blank)).loose()
        })
    };
    let is_open = |&blank: &usize| {
        document.linked(blank)[0] == blank && document.keyed(blank).is_none() && !is_refused(blank)
    };
    let open = Vec::from_iter((0..document.blanks().len()).filter(is_open));
    let keyed =
        (0..document.blanks().len()).filter_map(|it| document.keyed(it)).flat_map(|it| it.values);
    let mut taken = HashSet::<usize>::from_iter(
        keyed.filter_map(|value| column_of(table, &table.rows[0], &value)),
    );
    let is_spare = |column: &usize| {
        !taken.contains(column) && table.rows.iter().any(|row| !row.cell(*column).is_empty())
    };
    if !open.is_empty() && (0..table.columns.len()).any(|it| is_spare(&it)) {
        let mut scores = Vec::from_iter(votes(models, table, &open, &analyse, options)?);
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut done = HashSet::new();
        for ((blank, column), _) in scores.into_iter().filter(|(_, score)| *score >= LEAST) {
            if !taken.contains(&column) && done.insert(blank) {
                taken.insert(column);
                matches.push((document.own_key(blank).to_owned(), column));
            }
        }
    }
    for (label, column) in &matches {
        eprintln!("{}", printable(&format!("matched: {label} = {}", table.columns[*column])));
    }
    if matches.len() > given.len() - refused.len() {
        eprintln!("note: correct a match with --map LABEL=COLUMN");
    }
    table.rows.iter_mut().for_each(|row| row.match_columns(&matches));
    Ok(())
}

/// The column that a value is all of, but for a sign or a unit.
fn column_of(table: &Table, row: &Row, value: &Value) -> Option<usize> {
    let is_of = |&column: &usize| {
        let cell = row.field(column);
        let is_most = cell.text.contains(&value.text)
            && cell.text.split(' ').count() <= 2 * value.text.split(' ').count() + 1;
        cell.source == value.source
            && is_most
            && (cell.line() == value.excerpt
                || cell.text == value.text && !value.excerpt.is_empty())
    };
    let all = Vec::from_iter((0..table.columns.len()).filter(is_of));
    all.iter()
        .copied()
        .find(|&column| row.field(column).line() == value.excerpt)
        .or(all.first().copied())
}

/// For each blank and column, the reader's mean confidence in the fullest rows.
fn votes(
    models: &OnDemand,
    table: &Table,
    open: &[usize],
    analyse: &dyn Fn(&Row) -> Result<Document>,
    options: &Options,
) -> Result<BTreeMap<(usize, usize), f64>> {
    let mut rows = Vec::from_iter(table.rows.iter().take(100));
    rows.sort_by_key(|row| (0..table.columns.len()).filter(|&it| row.cell(it).is_empty()).count());
    rows.truncate(SAMPLES);
    let mut votes = BTreeMap::new();
    for row in &rows {
        let document = analyse(&row.unmatched())?;
        let mut best = BTreeMap::new();
        for (blank, value) in fill::values(models, &document, open, options, &Cancel::default())? {
            // A first name or an option rests on the one cell that it is made from.
            let cell = match (&value.making, &value.inputs[..]) {
                (Making::Copied, _) => &value,
                (Making::Derived(_) | Making::Chosen, [only]) => only,
                _ => continue,
            };
            let column = column_of(table, row, cell);
            column
                .into_iter()
                .for_each(|column| _ = best.entry((blank, column)).or_insert(value.confidence));
        }
        best.into_iter().for_each(|(pair, confidence)| {
            *votes.entry(pair).or_default() += confidence / rows.len() as f64
        });
    }
    Ok(votes)
}
