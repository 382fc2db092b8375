//! What a table's own layout says a cell is: a line's amount, a tax, or the total of its column.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::{
    blanks,
    facts::Value,
    fill::{Document, columns::Columns, repeat::Repeat},
    reader::Citation,
    values::Operation,
};

static TOTAL: LazyLock<Regex> = pattern!(r"(?i)\b(?:total|sum|(?:amount|balance) due)\b");
static SUBTOTAL: LazyLock<Regex> = pattern!(r"(?i)\bsub-? ?total\b");
static DEDUCTION: LazyLock<Regex> =
    pattern!(r"(?i)\b(?:discount|less|paid|credit|rebate|refund)\b");
static SHARE: LazyLock<Regex> =
    pattern!(r"(?i)\b(?:vat|tax|gst|hst|discount|tip|service)\b.*?(\d+(?:[.,]\d+)? ?%)?[^%\d]*$");
/// Under a table, so many lines such as `Total: ___` belong to it.
const MAX_FOOTERS: usize = 5;

pub enum Operand {
    Known(Value),
    Blank(usize),
}

pub struct Formula {
    pub operation: Operation,
    /// Each with whether it is taken off.
    pub operands: Vec<(Operand, bool)>,
}

/// One figure of a column: where it is named, and where it stands.
struct Line {
    name: Range<usize>,
    cell: Range<usize>,
}

pub fn formula(document: &Document, repeats: &[Repeat], blank: usize) -> Option<Formula> {
    let (text, found) = (document.text(), &document.blanks()[blank]);
    let table = Columns::before(document, found.range.start)?;
    let in_row = table.of(found.range.start);
    let column = in_row.or_else(|| table.amount())?;
    let line = |cells: &[Range<usize>]| {
        let cell = cells.get(column)?.clone();
        Some(Line { name: cells[0].start..cell.start, cell })
    };
    let mut lines = Vec::from_iter(table.rows[1..].iter().filter_map(|row| line(&row.cells)));
    if in_row.is_none() {
        lines.extend(footers(text, table.row().cells.last()?.end, &found.range)?);
    }
    let (own, above) =
        lines.split_last().filter(|(own, _)| document.blanks_in(&own.cell).len() == 1)?;
    // A blank may be all that names its row.
    let name = |line: &Line| {
        let is_bare = !text[line.name.clone()].contains(char::is_alphabetic);
        let (mut name, blanks) =
            (text[line.name.clone()].to_owned(), document.blanks_in(&line.name));
        blanks
            .for_each(|it| name = name.replacen(&text[document.blanks()[it].range.clone()], "", 1));
        if is_bare { text[line.cell.clone()].replace('_', " ") } else { name }
    };
    let operands = |cell: &Range<usize>| operands(document, repeats, cell);
    let is_sum = |name: &str| TOTAL.is_match(name) || SUBTOTAL.is_match(name);
    let own_name = name(own);
    if is_sum(&own_name) && table.adds_up(column) && table.rows[0].cells.len() > 1 {
        let (mut all, mut is_summed) = (Vec::new(), false);
        for (line, name) in above.iter().rev().map(|line| (line, name(line))) {
            if is_sum(&name) && SUBTOTAL.is_match(&own_name) {
                break;
            } else if is_sum(&name) || !is_summed {
                let own = operands(&line.cell)?.into_iter().rev();
                all.extend(own.map(|it| (it, DEDUCTION.is_match(&name) && !is_sum(&name))));
            }
            is_summed |= is_sum(&name);
            if is_sum(&name) && !SUBTOTAL.is_match(&name) {
                break;
            }
        }
        all.reverse();
        // A form of keys and values has a `Total` too, but no column of amounts.
        let is_column = table.amount() == Some(column)
            || table.rows[0].cells.len() > 2
            || all.len() > 1
                && !["", "value", "details"].contains(&&*table.header(column).to_lowercase());
        return (is_column && !all.is_empty())
            .then_some(Formula { operation: Operation::Sum, operands: all });
    }
    let factors =
        match (SHARE.captures(&own_name), above.last().filter(|it| SUBTOTAL.is_match(&name(it)))) {
            (Some(share), Some(subtotal)) => {
                let typed =
                    share.get(1).map(|it| Operand::Known(known(text, it.as_str(), own.name.start)));
                let rate = typed.or(document.blanks_in(&own.name).next().map(Operand::Blank))?;
                [rate, operands(&subtotal.cell)?.pop()?]
            }
            _ => {
                let [count, price, _] =
                    table.of_a_bill().filter(|[.., amount]| in_row == Some(*amount))?;
                [
                    operands(table.row().cells.get(count)?)?.pop()?,
                    operands(table.row().cells.get(price)?)?.pop()?,
                ]
            }
        };
    Some(Formula { operation: Operation::Product, operands: factors.map(|it| (it, false)).into() })
}

/// The lines from the end of a table to a blank, if each is a name, a colon and a value.
fn footers(text: &str, table_end: usize, blank: &Range<usize>) -> Option<Vec<Line>> {
    let (start, end) =
        (blanks::whole_line(text, table_end).end, blanks::whole_line(text, blank.start).end);
    let lines = blanks::lines(text.get(start..end)?).map(|it| start + it.start..start + it.end);
    let filled = Vec::from_iter(
        lines.filter(|it| !text[it.clone()].trim().is_empty()).take(MAX_FOOTERS + 1),
    );
    let line = |line: Range<usize>| {
        let colon = line.start + text[line.clone()].find(':')?;
        Some(Line { name: line.start..colon, cell: colon + 1..line.end })
    };
    (filled.len() <= MAX_FOOTERS).then(|| filled.into_iter().map(line).collect())?
}

/// One for a cell, one for each record if its row repeats, and none if it is empty.
fn operands(document: &Document, repeats: &[Repeat], cell: &Range<usize>) -> Option<Vec<Operand>> {
    let (text, blanks) = (document.text(), document.blanks_in(cell));
    let typed = text[cell.clone()].replace(['*', '\\'], "");
    match (blanks.len(), repeats.iter().find(|it| it.range.contains(&cell.start))) {
        (0, None) if !typed.contains(char::is_alphanumeric) => Some(Vec::new()),
        (0, None) => Some(vec![Operand::Known(known(text, typed.trim(), cell.start))]),
        (1, None) => Some(vec![Operand::Blank(blanks.start)]),
        (1, Some(repeat)) if !repeat.blanks.contains(&blanks.start) => Some(Vec::new()),
        (1, Some(repeat)) => {
            let value =
                |record: &Vec<Option<Value>>| record[blanks.start - repeat.blanks.start].clone();
            repeat
                .records
                .iter()
                .map(|it| Some(Operand::Known(in_place(document, blanks.start, value(it)?))))
                .collect()
        }
        _ => None,
    }
}

fn known(text: &str, typed: &str, at: usize) -> Value {
    let source = Citation::at(text[..at].matches('\n').count() + 1);
    Value {
        text: typed.to_owned(),
        source,
        excerpt: typed.to_owned(),
        confidence: 1.0,
        ..Value::default()
    }
}

/// A fitted value with the sign or the unit that the document has beside its blank.
pub fn in_place(document: &Document, blank: usize, value: Value) -> Value {
    let frame = document.frame(blank);
    let unit = frame.unit().map_or("", |unit| unit.name);
    let text = format!(
        "{}{}{}{unit}",
        &frame.before[frame.lead_in().len()..],
        value.text,
        if unit.len() > 1 { " " } else { "" }
    );
    Value { text, ..value }
}
