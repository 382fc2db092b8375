//! Case files: JSON Lines of plain passages whose blanks are always guessed, with timing.

use std::{
    io::{self, BufRead},
    path::Path,
    sync::LazyLock,
    time::Instant,
};

use anyhow::{Context, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    blanks::{self, Format, Rules},
    cancel::Cancel,
    files::TextFile,
    wording::{Search, Writer},
};

#[derive(Deserialize)]
pub struct Case {
    #[serde(default)]
    pub id: Value,
    text: String,
    /// Read only by `eval`, which checks it.
    #[serde(default)]
    pub answers: Value,
}

#[derive(Serialize)]
pub struct Answer {
    pub id: Value,
    /// For each candidate, one string for each blank.
    pub fills: Vec<Vec<String>>,
    pub confidence: Vec<f64>,
    pub ms: f64,
}

/// The cases of a file, or of standard input as they arrive. An error names its line.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Result<Case>>> {
    let lines: Box<dyn Iterator<Item = io::Result<String>>> = if path == Path::new("-") {
        Box::new(io::stdin().lock().lines())
    } else {
        let file = TextFile::read(path)?;
        let lines: Vec<_> =
            blanks::lines(file.text()).map(|line| Ok(file.text()[line].to_owned())).collect();
        Box::new(lines.into_iter())
    };
    let name = path.display().to_string();
    let filled = lines
        .enumerate()
        .filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    Ok(filled.map(move |(index, line)| {
        let parse = || anyhow::Ok(serde_json::from_str(line?.trim_start_matches('\u{feff}'))?);
        parse().with_context(|| {
            format!(
                "line {} of {name} is not a case like {{\"id\": 1, \"text\": \"a ___\"}}",
                index + 1
            )
        })
    }))
}

impl Case {
    /// The text around the blanks. Where a case marks its blanks plainly, nothing else counts as
    /// one, so that fills line up with its answers.
    pub fn parts(&self) -> Result<Vec<String>> {
        static PLAIN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("_{3,}|<blank>").expect("the pattern is valid"));
        let mut ranges: Vec<_> = PLAIN.find_iter(&self.text).map(|found| found.range()).collect();
        if ranges.is_empty() {
            ranges.extend(
                blanks::find(&self.text, Format::Text, &Rules::default())?
                    .into_iter()
                    .map(|blank| blank.range),
            );
        }
        let starts = std::iter::once(0).chain(ranges.iter().map(|range| range.end));
        let ends = ranges.iter().map(|range| range.start).chain([self.text.len()]);
        Ok(starts.zip(ends).map(|(start, end)| self.text[start..end].to_owned()).collect())
    }

    pub fn answer(&self, writer: &Writer, top: usize, search: Search) -> Result<Answer> {
        let start = Instant::now();
        let guesses =
            self.parts().and_then(|parts| writer.guess(parts, top, search, &Cancel::default()));
        let (fills, confidence) =
            guesses.with_context(|| format!("case {}", self.id))?.into_iter().unzip();
        Ok(Answer {
            id: self.id.clone(),
            fills,
            confidence,
            ms: (start.elapsed().as_secs_f64() * 1e5).round() / 100.0,
        })
    }
}
