//! A table as one of its rows sees it, and what its columns are for.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::Document;
use crate::{blanks::Row, values::Operation};

static COUNT: LazyLock<Regex> =
    pattern!(r"(?i)\b(?:qty|quantity|hours|hrs|days|nights|units|count|miles|km)\b");
static PRICE: LazyLock<Regex> = pattern!(r"(?i)\b(?:rate|each|per|unit (?:price|cost))\b");
static AMOUNT: LazyLock<Regex> =
    pattern!(r"(?i)\b(?:amount|(?:sub)?total|cost|sum|price|fee|charge)\b");

pub struct Columns<'a> {
    text: &'a str,
    /// From the header down to the row in question.
    pub rows: &'a [Row],
}

impl<'a> Columns<'a> {
    /// The table up to the row that holds a place.
    pub fn at(document: &'a Document, at: usize) -> Option<Self> {
        Self::before(document, at).filter(|it| it.of(at).is_some())
    }

    /// The table up to the last row that starts before a place.
    pub fn before(document: &'a Document, at: usize) -> Option<Self> {
        let rows = &document.outline().rows;
        let rows = &rows[..rows.partition_point(|row| row.cells[0].start <= at)];
        let table = rows.last()?.table;
        Some(Self {
            text: document.text(),
            rows: &rows[rows.partition_point(|row| row.table < table)..],
        })
    }

    pub fn row(&self) -> &'a Row {
        &self.rows[self.rows.len() - 1]
    }

    /// The column of a place in the row.
    pub fn of(&self, at: usize) -> Option<usize> {
        let holds = |cell: &Range<usize>| cell.start <= at && at <= cell.end;
        (0..self.rows[0].cells.len()).find(|&it| self.cell(self.row(), it).is_some_and(holds))
    }

    /// Of a row with merged cells, only the last is known to be under its header.
    pub fn cell(&self, row: &'a Row, column: usize) -> Option<&'a Range<usize>> {
        let width = self.rows[0].cells.len();
        match row.cells.len() {
            own if own >= width => row.cells.get(column),
            own => row.cells.last().filter(|_| own > 1 && column + 1 == width),
        }
    }

    pub fn header(&self, column: usize) -> &'a str {
        self.rows[0]
            .cells
            .get(column)
            .map_or("", |cell| self.text[cell.clone()].trim_matches([' ', '*', '_']))
    }

    /// The heading or the sentence above the table.
    pub fn lead(&self, document: &Document) -> Option<String> {
        let passages = document.passages();
        let first = passages.partition_point(|it| it.range.end < self.rows[0].cells[0].start);
        Some(passages[first.checked_sub(1)?].parts.concat())
    }

    fn headers(&self) -> Vec<&'a str> {
        (0..self.rows[0].cells.len()).map(|column| self.header(column)).collect()
    }

    pub fn amount(&self) -> Option<usize> {
        amount(&self.headers())
    }

    pub fn equation(&self) -> Option<Equation> {
        Equation::of(&self.headers())
    }

    /// Whether the figures of a column mean anything when they are added up.
    pub fn adds_up(&self, column: usize) -> bool {
        let is_input = |it: Equation| {
            it.operands[1] == column || it.operation != Operation::Product && it.result != column
        };
        !PRICE.is_match(self.header(column)) && !self.equation().is_some_and(is_input)
    }
}

fn all(names: &[&str], pattern: &Regex) -> Vec<usize> {
    (0..names.len()).filter(|&it| pattern.is_match(&names[it].replace('_', " "))).collect()
}

fn amount(names: &[&str]) -> Option<usize> {
    all(names, &AMOUNT).into_iter().rfind(|column| !all(names, &PRICE).contains(column))
}

/// How one value of a line follows from two others, each by its index.
#[derive(Clone, Copy)]
pub struct Equation {
    pub operation: Operation,
    pub operands: [usize; 2],
    pub result: usize,
}

impl Equation {
    /// From what the values of a line are called. None other may bear on the result.
    pub fn of(names: &[&str]) -> Option<Self> {
        Self::of_a_bill(names).or_else(|| Self::of_a_shift(names))
    }

    fn of_a_bill(names: &[&str]) -> Option<Self> {
        static OTHER: LazyLock<Regex> =
            pattern!(r"(?i)disc|tax|vat|gst|%|rooms|people|persons|guests|per \d");
        let result = amount(names).filter(|_| all(names, &OTHER).is_empty())?;
        let price = all(names, &PRICE)
            .pop()
            .or(all(names, &AMOUNT).into_iter().find(|&it| it != result))?;
        let counts = Vec::from_iter(
            all(names, &COUNT).into_iter().filter(|it| ![result, price].contains(it)),
        );
        let [count] = counts[..] else { return None };
        // Hours are not paid at a daily rate.
        let periods = [&["hour", "hr"][..], &["day", "daily"], &["week"], &["month"]];
        let [counted, priced] = [count, price].map(|it| {
            periods
                .iter()
                .position(|all| all.iter().any(|word| names[it].to_lowercase().contains(word)))
        });
        let agree = counted.zip(priced).is_none_or(|(a, b)| a == b);
        agree.then_some(Self { operation: Operation::Product, operands: [count, price], result })
    }

    fn of_a_shift(names: &[&str]) -> Option<Self> {
        static START: LazyLock<Regex> = pattern!(r"(?i)\b(?:start|from|in|began)\b");
        static END: LazyLock<Regex> = pattern!(r"(?i)\b(?:end|finish|to|until|out)\b");
        static LENGTH: LazyLock<Regex> = pattern!(r"(?i)\b(?:hours|hrs|minutes|duration)\b");
        static OTHER: LazyLock<Regex> = pattern!(r"(?i)break|lunch|meal|overtime");
        let found = [&START, &END, &LENGTH, &OTHER].map(|it| all(names, it));
        let [&[start], &[end], &[result], &[]] = found.each_ref().map(Vec::as_slice) else {
            return None;
        };
        Some(Self { operation: Operation::Difference, operands: [end, start], result })
    }
}
