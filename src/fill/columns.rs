//! A table as one of its rows sees it, and what its columns are for.

use std::sync::LazyLock;

use regex::Regex;

use super::Document;
use crate::blanks::Row;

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
        self.row().cells.iter().position(|cell| cell.start <= at && at <= cell.end)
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

    fn all(&self, pattern: &Regex) -> Vec<usize> {
        (0..self.rows[0].cells.len())
            .filter(|&column| pattern.is_match(self.header(column)))
            .collect()
    }

    pub fn amount(&self) -> Option<usize> {
        self.all(&AMOUNT).into_iter().rfind(|column| !self.all(&PRICE).contains(column))
    }

    /// The columns of the count, the price of one and the amount. None other may bear on the amount.
    pub fn of_a_bill(&self) -> Option<[usize; 3]> {
        static OTHER: LazyLock<Regex> = pattern!(r"(?i)discount|tax|vat|gst|%");
        let amount = self.amount().filter(|_| self.all(&OTHER).is_empty())?;
        let price =
            self.all(&PRICE).pop().or(self.all(&AMOUNT).into_iter().find(|&it| it != amount))?;
        let counts =
            Vec::from_iter(self.all(&COUNT).into_iter().filter(|it| ![amount, price].contains(it)));
        let [count] = counts[..] else { return None };
        Some([count, price, amount])
    }

    /// Whether the figures of a column mean anything when they are added up.
    pub fn adds_up(&self, column: usize) -> bool {
        !PRICE.is_match(self.header(column))
            && self.of_a_bill().is_none_or(|[_, price, _]| price != column)
    }
}
