//! Remembers the fills that were handed to the editor, so that one still has its source once its
//! blank is gone. The editor does not say which it wrote, so they are looked for in the text.

use std::ops::Range;

use dashmap::DashMap;
use memchr::memmem;
use tower_lsp::lsp_types::{self as lsp, Location, Url};

use super::document::Document;
use crate::blanks;
use crate::edit::Edit;
use crate::facts::Value;
use crate::fill::Origin;

/// For each document.
const REMEMBERED: usize = 500;

#[derive(Default)]
pub struct Trail(DashMap<Url, Vec<Handed>>);

#[derive(Clone)]
pub struct Handed {
    /// The blank that it was for, as that was typed.
    pub blank: String,
    pub origin: Origin,
    text: String,
    at: lsp::Position,
    /// How often the document had the text then.
    count: usize,
}

fn occurrences<'a>(document: &'a Document, text: &'a str) -> impl Iterator<Item = Range<usize>> {
    let whole = document.text();
    let joins = |near: Option<char>, own: Option<char>| {
        near.zip(own).is_some_and(|(a, b)| a.is_alphabetic() && b.is_alphabetic())
    };
    let found = memmem::find_iter(whole.as_bytes(), text).map(|at| at..at + text.len());
    found.filter(move |it| {
        !joins(whole[..it.start].chars().next_back(), text.chars().next())
            && !joins(whole[it.end..].chars().next(), text.chars().next_back())
    })
}

impl Trail {
    pub fn add(&self, document: &Document, fills: impl Iterator<Item = (Edit, Origin)>) {
        let mut all = self.0.entry(document.uri.clone()).or_default();
        for (Edit { range, text }, origin) in
            fills.filter(|it| !it.0.text.trim().is_empty()).take(REMEMBERED)
        {
            let (text, at) = (text.trim().to_owned(), document.lines.position(range.start));
            let (blank, count) =
                (document.text()[range].to_owned(), occurrences(document, &text).count());
            all.retain(|it| it.text != text || it.at != at);
            all.push(Handed { blank, origin, text, at, count });
        }
        let excess = all.len().saturating_sub(REMEMBERED);
        all.drain(..excess);
    }

    pub fn forget(&self, uri: &Url) {
        self.0.remove(uri);
    }

    /// Those that the document has gained since, each at the place nearest to its blank. In order.
    pub fn written(&self, document: &Document) -> Vec<(Range<usize>, Handed)> {
        let mut found = Vec::new();
        for handed in self.0.get(&document.uri).iter().flat_map(|all| all.iter().rev()) {
            let all = Vec::from_iter(occurrences(document, &handed.text).take(handed.count + 1000));
            let distance = |range: &Range<usize>| {
                let at = document.lines.position(range.start);
                (at.line.abs_diff(handed.at.line), at.character.abs_diff(handed.at.character))
            };
            let nearest =
                all.iter().min_by_key(|it| distance(it)).filter(|_| all.len() > handed.count);
            found.extend(nearest.map(|range| (distance(range), range.clone(), handed.clone())));
        }
        found.sort_by_key(|(distance, range, _)| {
            (range.start, std::cmp::Reverse(range.end), *distance)
        });
        found.dedup_by(|later, earlier| later.1.start < earlier.1.end);
        found.into_iter().map(|(_, range, handed)| (range, handed)).collect()
    }
}

/// The lines that a value rests on. A file that has no lines of its own is given from its start.
pub fn locations(document: &Document, value: &Value) -> Vec<Location> {
    let locate = |citation: &crate::reader::Citation| {
        let line = if citation.place.is_some() { 0 } else { citation.line.saturating_sub(1) };
        let uri = match &citation.file {
            Some(file) => {
                let known =
                    document.project.sources.files.iter().find(|(name, _)| **name == **file);
                let beside = document.project.folder.clone().unwrap_or_default().join(&**file);
                let path = known.map_or(&beside, |(_, path)| path);
                Url::from_file_path(std::path::absolute(path).ok()?).ok()?
            }
            None => blanks::lines(document.text()).nth(line).map(|_| document.uri.clone())?,
        };
        let at = lsp::Position::new(u32::try_from(line).ok()?, 0);
        Some(Location::new(uri, lsp::Range::new(at, at)))
    };
    value.citations().into_iter().filter_map(locate).collect()
}
