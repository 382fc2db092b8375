//! Restores inscriptions: each run of `?` gets exactly that many characters. A line is one text.

mod parallels;
mod search;
mod spelling;

use std::ops::Range;

use anyhow::{Result, ensure};

pub use self::parallels::Parallels;
use self::{search::Restorer, spelling::Alphabet};
use super::Writer;
use crate::{blanks, cancel::Cancel, edit::Edit, runtime::Ability};

/// What stands for one lost character.
pub const LOST: char = '?';

/// The most lost characters on one line. An editor marks a longer loss as such, and guesses none.
const MOST_LOST: usize = 1000;
const LONGEST_GAP: usize = 200;

/// A run of lost characters.
#[derive(Clone, Debug, PartialEq)]
pub struct Lacuna {
    pub range: Range<usize>,
    /// Readings with their probabilities, best first. None if the model does not know the script.
    pub readings: Vec<(String, f64)>,
}

impl Lacuna {
    pub fn edit(&self, rank: usize) -> Option<Edit> {
        Some(Edit { range: self.range.clone(), text: self.readings.get(rank)?.0.clone() })
    }
}

/// The runs of lost characters in a text.
pub fn lost_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(LOST) {
        match runs.last_mut() {
            Some(last) if last.end == at => last.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

impl Writer {
    /// Up to `top` readings for each run on the lines that touch `within`.
    pub fn restore(
        &self,
        text: &str,
        within: &Range<usize>,
        top: usize,
        parallels: &Parallels,
        cancel: &Cancel,
    ) -> Result<Vec<Lacuna>> {
        let model = &*self.model;
        model.require(Ability::Restore)?;
        let (alphabet, mut all) = (Alphabet::new(model), Vec::new());
        let touches = |line: &Range<usize>| line.start <= within.end && within.start <= line.end;
        for (number, line) in (1..).zip(blanks::lines(text)).filter(|(_, line)| touches(line)) {
            let lengths = Vec::from_iter(lost_runs(&text[line]).iter().map(Range::len));
            ensure!(
                lengths.iter().all(|&it| it <= LONGEST_GAP)
                    && lengths.iter().sum::<usize>() <= MOST_LOST,
                "line {number} is past the limit of {LONGEST_GAP} lost characters in a gap, or {MOST_LOST} on a line; split it"
            );
        }
        let restorer = Restorer {
            model,
            room: model.manifest.architecture.window() - 2,
            can_write: &|token| alphabet.can_write(token),
            usage: parallels.usage(&alphabet, model.manifest.specials.blank),
            cancel,
        };
        for line in blanks::lines(text).filter(touches) {
            let (start, line) = (line.start, &text[line]);
            let runs = lost_runs(line);
            let found = match alphabet.read(line).filter(|_| !runs.is_empty()) {
                Some(mut tokens) => restorer.restore(&mut tokens, top)?,
                None => vec![Vec::new(); runs.len()],
            };
            for (run, found) in runs.into_iter().zip(found) {
                let mut readings: Vec<(String, f64)> = Vec::new();
                for reading in found {
                    let text = alphabet.write(&reading.tokens, line, &run);
                    // In capitals, or without accents, several readings are one.
                    match readings.iter_mut().find(|other| other.0 == text) {
                        Some(same) => same.1 += reading.log_probability.exp(),
                        None => readings.push((text, reading.log_probability.exp())),
                    }
                }
                readings.truncate(top);
                readings.sort_by(|a, b| b.1.total_cmp(&a.1));
                all.push(Lacuna { range: start + run.start..start + run.end, readings });
            }
        }
        Ok(all)
    }
}
