//! The empty room of a form: a cell under a header, and what follows `Date:`. Such a blank has no text.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    label::{self, Evidence},
    unlabelled,
};
use crate::blanks::markup::{BlockKind, Markup, Role, Row};
use crate::blanks::{Blank, Kind, Rules, lines};

/// A line that is nothing but a name and a colon, perhaps in bold or as a list item.
static PROMPT: LazyLock<Regex> = pattern!(
    r"(?mR)^[ \t]*(?:[-*+] )?[*_]{0,2}(\pL[\pL\pN .'’/()#&-]{0,40}?)[*_]{0,2}[:：][*_]{0,2}( ?)[ \t]*$"
);
static FIELD: LazyLock<Regex> = pattern!(r"^[ \t]*(?:[-*+] )?[*_]{0,2}\pL[^:：]{0,40}[:：]");

pub(super) fn find(markup: &Markup, rules: &Rules, is_template: bool, blanks: &mut Vec<Blank>) {
    let room = |at: usize| unlabelled(at..at, Kind::Underscores);
    let tables = markup.rows.chunk_by(|a, b| a.table == b.table);
    blanks.extend(tables.flat_map(|rows| cells(markup, rules, is_template, rows)).map(room));
    blanks.extend(prompts(markup, rules, is_template).into_iter().map(room));
}

/// The cells of columns that are empty all the way down. Unless the document is a template anyway,
/// no column but the first may have anything in it.
fn cells(markup: &Markup, rules: &Rules, is_template: bool, rows: &[Row]) -> Vec<usize> {
    let text = markup.text;
    let typed =
        |row: &Row, column: usize| row.cells.get(column).map_or("", |it| text[it.clone()].trim());
    let is_named = |name: &str| name.contains(char::is_alphabetic) && !name.contains(['{', '[']);
    let width = rows[0].cells.len();
    // Word has no mark for a header, and a table of keys needs none.
    let is_keys = width == 2 && (typed(&rows[0], 1).is_empty() || !markup.conventions.is_markdown);
    let body = &rows[usize::from(!is_keys || !typed(&rows[0], 1).is_empty())..];
    let is_open = |column: usize| body.iter().all(|row| typed(row, column).is_empty());
    let is_form = width > 1 && (is_template || (1..width).all(is_open));
    let mut found = Vec::new();
    for (index, row) in body.iter().enumerate() {
        let (name, is_record) = (typed(row, 0), is_open(0));
        for (column, cell) in row.cells.iter().enumerate().filter(|it| typed(row, it.0).is_empty())
        {
            let header = if is_keys && !is_record { name } else { typed(&rows[0], column) };
            let left = column.checked_sub(1).map_or("", |left| typed(row, left));
            let is_asked = left.trim_end_matches(['*', '_']).ends_with([':', '：'])
                && left.len() < 60
                || column == 1 && width == 2 && (rules.expects(Some(name)) || rules.is_template);
            let is_row = if is_record { index == 0 } else { is_named(name) && name.len() < 80 };
            // A parser makes up the cells that a short row lacks.
            let is_apart =
                column.checked_sub(1).is_none_or(|left| row.cells[left].end < cell.start);
            let is_drawn = text[cell.end..].starts_with(['|', ' ']) && is_apart;
            if is_drawn && (is_asked || is_form && is_open(column) && is_named(header) && is_row) {
                found.push(cell.start + usize::from(!cell.is_empty()));
            }
        }
    }
    found
}

/// A prompt asks for something if nothing follows that it could introduce.
fn prompts(markup: &Markup, rules: &Rules, is_template: bool) -> Vec<usize> {
    let text = markup.text;
    let mut found = Vec::new();
    for prompt in PROMPT.captures_iter(text) {
        let (line, name) = (prompt.get_match().range(), &prompt[1]);
        let start = prompt.get(1).map_or(0, |it| it.start());
        let is_text = markup
            .block_at(start)
            .is_some_and(|it| matches!(it.kind, BlockKind::Paragraph | BlockKind::Item));
        let is_filled = |line: &Range<usize>| !text[line.clone()].trim().is_empty();
        let next = lines::below(text, &line).take(4).find(is_filled);
        let lead = |line: &Range<usize>| {
            text[line.clone()].bytes().take_while(|it| b" \t-+".contains(it)).count()
        };
        let is_last = next.as_ref().is_none_or(|next| {
            let is_heading =
                markup.block_at(next.end - 1).is_some_and(|it| it.kind == BlockKind::Heading);
            let is_prose = next.clone().any(|at| markup.role(at) == Role::Prose);
            is_heading
                || is_prose && FIELD.is_match(&text[next.clone()]) && lead(next) <= lead(&line)
        });
        let is_wrapped = lines::above(text, &line).next().is_some_and(|above| {
            is_filled(&above)
                && !FIELD.is_match(&text[above])
                && !markup.conventions.is_word
                && name.starts_with(char::is_lowercase)
        });
        let follows_one = found.last().is_some_and(|&(at, ..): &(usize, _, _)| {
            text[at..line.start].trim().is_empty() && text[at..line.start].len() < 4
        });
        let is_apart = lines::below(text, &line).next().is_none_or(|it| !is_filled(&it));
        if is_text
            && (is_last || follows_one && is_apart)
            && !is_wrapped
            && name.split(' ').count() <= 4
        {
            let is_field = label::evidence(name) == Some(Evidence::Field);
            found.push((
                prompt.get(2).map_or(line.end, |it| it.end()),
                is_field,
                rules.expects(Some(name)),
            ));
        }
    }
    let fields = found.iter().filter(|(_, is_field, _)| *is_field).count();
    let is_form = rules.is_template
        || (fields > 0 || found.len() > 2) && super::is_dense(markup, found.len());
    let counts = |&(_, is_field, has_key): &(usize, bool, bool)| {
        is_form || has_key || is_field && (is_template || text.len() < 1000)
    };
    found.into_iter().filter(counts).map(|(at, ..)| at).collect()
}
