//! What the benchmarks share: their input, their arithmetic and their tables.

use std::{fs::File, io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, Value};

use crate::{blanks, files::TextFile};

/// A benchmark's figures under one condition, by name.
pub type Row = Vec<(&'static str, Value)>;

pub fn json(rows: &[Row]) -> String {
    let object =
        |row: &Row| Map::from_iter(row.iter().map(|(key, it)| (key.to_string(), it.clone())));
    format!("{}\n", Value::from_iter(rows.iter().map(object)))
}

pub fn table(rows: &[Row]) -> String {
    let cell = |value: &Value| match value {
        Value::Number(number) if number.is_f64() => {
            format!("{:.1}", number.as_f64().unwrap_or(0.0))
        }
        Value::String(text) => text.clone(),
        Value::Null => "-".to_owned(),
        other => other.to_string(),
    };
    let line = |row: &Row, heading: bool| {
        let text = |(key, value): &(&str, Value)| {
            let text = if heading { key.to_string() } else { cell(value) };
            format!("{text:>0$}", key.len().max(8) + 2)
        };
        row.iter().map(text).collect::<String>() + "\n"
    };
    let heading = rows.first().map(|row| line(row, true));
    heading.into_iter().chain(rows.iter().map(|row| line(row, false))).collect()
}

/// Every line of a file, with its words one space apart. Empty lines at its end do not count.
pub fn lines(path: &Path) -> Result<Vec<String>> {
    let file = TextFile::read(path)?;
    let text = file.text().trim_end();
    let tidy = |line| Vec::from_iter(str::split_whitespace(&text[line])).join(" ");
    let lines: Vec<String> = blanks::lines(text).map(tidy).collect();
    ensure!(!lines.is_empty(), "{} is empty", file.name());
    Ok(lines)
}

/// The lines of a file that must have one for each of `count` things.
pub fn aligned_lines(path: &Path, count: usize, things: &str) -> Result<Vec<String>> {
    let lines = lines(path)?;
    let (name, found) = (path.display(), lines.len());
    ensure!(found == count, "{name} has {found} lines, and there are {count} {things}");
    Ok(lines)
}

pub fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// Half the width of a figure's 95% interval, from the bootstrap over its `items`.
pub fn margin<T>(items: &[T], figure: impl Fn(&[&T]) -> f64) -> f64 {
    const DRAWS: usize = 100;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let draw = |_| figure(&Vec::from_iter(items.iter().filter_map(|_| items.choose(&mut rng))));
    let figures = Vec::from_iter((0..DRAWS).map(draw));
    let mean = figures.iter().sum::<f64>() / DRAWS as f64;
    1.96 * (figures.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (DRAWS - 1) as f64).sqrt()
}

/// The margin of the percentage of `outcomes` that are true.
pub fn share_margin(outcomes: &[bool]) -> f64 {
    margin(outcomes, |drawn| percent(drawn.iter().filter(|it| ***it).count(), drawn.len()))
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// The result of `work`, and how many milliseconds it took.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = std::time::Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64() * 1e3))
}

/// The file that `--save` names, if any. It is new, so that nothing is overwritten.
pub struct Saved(Option<File>);

impl Saved {
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let create = |path: &Path| {
            File::create_new(path).with_context(|| format!("cannot create {}", path.display()))
        };
        path.map(create).transpose().map(Self)
    }

    /// Saves a line, and hands it back.
    pub fn line(&mut self, line: String) -> Result<String> {
        if let Some(file) = &mut self.0 {
            writeln!(file, "{line}").context("cannot save the outputs")?;
        }
        Ok(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_of_a_share_is_near_the_textbook_one() {
        let margin = share_margin(&Vec::from_iter((0..400).map(|it| it % 2 == 0)));
        assert!((margin - 4.9).abs() < 0.8, "{margin}");
        assert_eq!(share_margin(&[true; 9]), 0.0);
    }
}
