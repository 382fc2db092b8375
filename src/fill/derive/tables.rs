//! What a table's own layout says a cell is: a line's amount, a tax, or the total of its column.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::{
    blanks::{self, Row},
    facts::Value,
    fill::{Document, columns::Columns, repeat::Repeat},
    reader::Citation,
    values::Operation,
};

// Each is matched against the whole name of a row, since `Paid search` and `Total station` are items.
static TOTAL: LazyLock<Regex> = pattern!(
    r"^(?:(?:grand|invoice|order|estimated|net) )?(?:total|sum)(?: (?:due|amount|cost|price|payable|to pay|fees?|charges?|expenses|claimed|budget|hours|days|quantity|(?:in|ex)cl\w* \w+|[a-z]{3}))*$|^(?:amount|balance) (?:due|payable)$"
);
static SUBTOTAL: LazyLock<Regex> =
    pattern!(r"\bsub ?total\b|^total (?:excl\w*|ex|before) |^net(?: total| amount)?$");
/// A row that only tells what the others hold.
static INCLUDED: LazyLock<Regex> =
    pattern!(r"^(?:of which|includ|incl\b)|^(?:vat|tax|gst)\b.*\bincl");
static DEDUCTION: LazyLock<Regex> = pattern!(
    r"^less\b|^discount\b(?: on .*| applied)?$| discount$|^(?:(?:amount|deposit|payments?|already) )*(?:paid|received)(?: to date)?$|^(?:(?:service |account )?credit|credit note|rebate|refund|coupon|voucher|trade in|down payment|(?:cash )?advance)$|\bwithh(?:eld|olding)\b"
);
static SURCHARGE: LazyLock<Regex> = pattern!(
    r"^(?:plus )?(?:(?:sales|state|local) )?(?:vat|tax|gst|hst|pst|tip|gratuity|service|shipping|delivery|postage|freight|handling|contingency)\b"
);
static TAX: LazyLock<Regex> = pattern!(r"\b(?:vat|tax|gst|hst|pst)\b");
static PERCENTAGE: LazyLock<Regex> = pattern!(r"\d+(?:[.,]\d+)? ?%");
/// Under a table, so many lines such as `Total: ___` belong to it.
const MAX_FOOTERS: usize = 5;

pub enum Operand {
    Known(Value),
    Blank(usize),
    /// A percentage: that of this blank, or else of a key with this name.
    Rate(Option<usize>, String),
    Result(Formula),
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
    let line = |row: &Row| {
        let cell = table.cell(row, column)?.clone();
        Some(Line { name: row.cells[0].start..cell.start, cell })
    };
    // A row of one cell is a heading.
    let rows = table.rows[1..].iter().filter(|row| row.cells.len() > 1);
    let mut lines = rows.map(line).collect::<Option<Vec<_>>>()?;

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
        let name = if is_bare {
            &text[line.cell.clone()]
        } else {
            name.split('(').next().unwrap_or_default()
        };
        let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        Vec::from_iter(words).join(" ").to_lowercase()
    };
    let operands = |cell: &Range<usize>| operands(document, repeats, cell);
    let is_sum = |name: &str| TOTAL.is_match(name) || SUBTOTAL.is_match(name);
    let is_included = |line: &Line| {
        INCLUDED.is_match(&text[line.name.clone()].trim_matches([' ', '*', '|']).to_lowercase())
    };
    let own_name = Some(name(own)).filter(|_| !is_included(own))?;
    let above = Vec::from_iter(above.iter().filter(|it| !is_included(it)));
    // What the lines above come to. After a sum, each must say whether it adds or takes off.
    let sum = |stops_at_sum: bool| {
        let (mut all, mut is_summed, mut is_plain) = (Vec::new(), false, true);
        for (line, name) in above.iter().rev().map(|line| (*line, name(line))) {
            if is_sum(&name) && stops_at_sum {
                break;
            } else if is_sum(&name) || !is_summed {
                let own = operands(&line.cell)?;
                is_plain &= own.is_empty()
                    || is_sum(&name)
                    || DEDUCTION.is_match(&name)
                    || SURCHARGE.is_match(&name);
                all.extend(own.into_iter().rev().map(|it| (it, DEDUCTION.is_match(&name))));
            }
            is_summed |= is_sum(&name);
            if TOTAL.is_match(&name) {
                break;
            }
        }
        all.reverse();
        (is_plain || !is_summed).then_some(all)
    };
    if is_sum(&own_name) && table.adds_up(column) && table.rows[0].cells.len() > 1 {
        // A net sum may be before tax or after it, and a deposit may be paid or still to pay.
        let is_unclear = |name: String| match SUBTOTAL.is_match(&own_name) {
            true => !own_name.contains("sub") && TAX.is_match(&name),
            false => name == "deposit" && (own_name.contains("due") || own_name.contains("pay")),
        };
        let all = sum(SUBTOTAL.is_match(&own_name))
            .filter(|_| !above.iter().map(|it| name(it)).any(is_unclear))?;
        // A form of keys and values has a `Total` too, but no column of amounts.
        let is_column = table.amount() == Some(column)
            || table.rows[0].cells.len() > 2
            || all.len() > 1
                && !["", "value", "details"].contains(&&*table.header(column).to_lowercase());
        return (is_column && !all.is_empty())
            .then_some(Formula { operation: Operation::Sum, operands: all });
    }
    // A tax or a discount is a share of the subtotal, less any discount between the two.
    let last = above
        .iter()
        .map(|it| name(it))
        .rfind(|name| !DEDUCTION.is_match(name) || !name.contains("discount"));
    let is_share = SURCHARGE.is_match(&own_name)
        || own_name.contains("discount") && DEDUCTION.is_match(&own_name);
    let (operation, factors) = match last.filter(|name| is_share && SUBTOTAL.is_match(name)) {
        Some(_) => {
            let typed = PERCENTAGE
                .find(&text[own.name.clone()])
                .map(|it| Operand::Known(known(text, it.as_str(), own.name.start)));
            let rate = Operand::Rate(document.blanks_in(&own.name).next(), own_name.clone());

            let mut base = sum(false)?;
            let base = if base.len() == 1 {
                base.pop()?.0
            } else {
                Operand::Result(Formula { operation: Operation::Sum, operands: base })
            };
            (Operation::Product, [typed.unwrap_or(rate), base])
        }
        None => {
            let equation = table.equation().filter(|it| in_row == Some(it.result))?;
            let [first, second] =
                equation.operands.map(|it| operands(table.cell(table.row(), it)?)?.pop());
            (equation.operation, [first?, second?])
        }
    };
    Some(Formula { operation, operands: factors.map(|it| (it, false)).into() })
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
