//! A blank with its place, as commands report it.

use std::ops::Range;

use serde::Serialize;

use crate::blanks::{self, Blank, Kind};
use crate::files::{DocumentFile, Place};

/// How much of a long line is shown on each side of a blank, in bytes.
const SHOWN: usize = 400;

/// A blank as it is reported. Lines and columns count from 1, in characters.
#[derive(Serialize)]
pub struct Finding<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
    pub text: &'a str,
    pub kind: Kind,
    label: Option<&'a str>,
    /// In a Word document, where the lines are only those of its text as Lacuna lays it out.
    #[serde(flatten)]
    pub place: Option<Place>,
    /// What stands before and after the blank on its line.
    #[serde(skip)]
    pub around: (&'a str, &'a str),
}

/// Counts lines and columns in one pass over the file, however many blanks share a line.
pub fn findings<'a>(
    file: &'a DocumentFile,
    blanks: &'a [Blank],
) -> impl Iterator<Item = Finding<'a>> {
    let text = file.text();
    let mut lines = blanks::lines(text);
    let (mut line, mut number) = (lines.next().unwrap_or_default(), 1);
    let (mut counted, mut column) = (0, 1);
    blanks.iter().map(move |blank| {
        let Range { start, end } = blank.range;
        while line.end < start
            && let Some(next) = lines.next()
        {
            (counted, column, number, line) = (next.start, 1, number + 1, next);
        }
        column += text[counted.min(start)..start].chars().count();
        counted = start;
        let from = text.ceil_char_boundary(start.saturating_sub(SHOWN)).max(line.start.min(start));
        let to = text.floor_char_boundary(end + SHOWN).min(line.end).max(end);
        Finding {
            file: file.name(),
            line: number,
            column,
            text: &text[start..end],
            kind: blank.kind,
            label: blank.label.as_deref(),
            place: file.place(start),
            around: (&text[from..start], &text[end..to]),
        }
    })
}

impl Finding<'_> {
    /// `letter.md:3:7`, or `letter.docx, document, paragraph 3 (“Dear [Name],”)`.
    pub fn location(&self) -> String {
        match &self.place {
            Some(Place { part, paragraph, excerpt }) => {
                format!("{}, {part}, paragraph {paragraph} (“{excerpt}”)", self.file)
            }
            None => format!("{}:{}:{}", self.file, self.line, self.column),
        }
    }

    /// The blank as it is typed, or what stands before an empty one.
    pub fn name(&self) -> String {
        let prompt = self.around.0.split('|').rfind(|it| !it.trim().is_empty()).unwrap_or_default();
        if self.text.is_empty() && prompt.is_empty() {
            "an empty cell".to_owned()
        } else if self.text.is_empty() {
            format!("the room after “{}”", prompt.trim())
        } else {
            self.text.to_owned()
        }
    }
}
