//! A model's accuracy, calibration and latency on a file of cases with answers.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::cases::{self, Answer, Case};
use crate::{
    fetch::{Progress, Terminal},
    wording::{Revision, Search, Writer},
};

const TOP: usize = 5;
const BINS: usize = 10;

/// Accuracies are exact matches for each blank, ignoring case, in percent.
#[derive(Debug, Serialize)]
pub struct Figures {
    cases: usize,
    blanks: usize,
    top1: Option<f64>,
    top5: Option<f64>,
    multiword_top1: Option<f64>,
    multiword_top5: Option<f64>,
    /// The expected calibration error of the best candidate's confidence, over ten equal bins.
    calibration_error: f64,
    reliability: Vec<Bin>,
    ms_p50: f64,
    ms_p95: f64,
}

#[derive(Debug, Serialize)]
struct Bin {
    cases: usize,
    confidence: f64,
    accuracy: f64,
}

/// The cases of a file, each with its answers.
pub fn read(path: &Path) -> Result<Vec<(Case, Vec<String>)>> {
    let mut all = Vec::new();
    for case in cases::read(path)? {
        let case = case?;
        let wrong = || format!("case {} needs `answers`, with one string for each blank", case.id);
        let answers: Vec<String> =
            serde_json::from_value(case.answers.clone()).ok().with_context(wrong)?;
        ensure!(!answers.is_empty() && answers.len() + 1 == case.parts()?.len(), wrong());
        all.push((case, answers));
    }
    ensure!(!all.is_empty(), "{} holds no cases", path.display());
    Ok(all)
}

/// With a `revision`, the best fills are revised first.
pub fn run(
    all: Vec<(Case, Vec<String>)>,
    writer: &Writer,
    search: Search,
    revision: Option<Revision>,
) -> Result<Figures> {
    let (progress, total) = (Terminal::default(), all.len() as u64);
    let mut results = Vec::new();
    for (case, answers) in all {
        let mut answer = case.answer(writer, TOP, search)?;
        if let Some((revision, best)) = revision.zip(answer.fills.first_mut()) {
            let revise = || writer.revise_fills(&case.parts()?, best, revision);
            answer.ms += super::timed(revise)?.1;
        }
        results.push((answers, answer));
        progress.report("Filling the cases", results.len() as u64, total);
    }
    Ok(Figures::of(&results))
}

impl Figures {
    fn of(results: &[(Vec<String>, Answer)]) -> Self {
        let same = |a: &String, b: &String| a.to_lowercase() == b.to_lowercase();
        // For each blank: whether its answer has several words, and the rank of that answer.
        let mut ranks = Vec::new();
        let mut bins = vec![Vec::new(); BINS];
        for (answers, result) in results {
            for (blank, answer) in answers.iter().enumerate() {
                ranks.push((
                    answer.contains(' '),
                    result.fills.iter().position(|fills| same(&fills[blank], answer)),
                ));
            }
            let right = result
                .fills
                .first()
                .is_some_and(|fills| fills.iter().zip(answers).all(|(a, b)| same(a, b)));
            let confidence = result.confidence.first().copied().unwrap_or(0.0);
            bins[((confidence * BINS as f64) as usize).min(BINS - 1)]
                .push((confidence, f64::from(right)));
        }
        let percent = |only_long: bool, top: usize| {
            let hits = ranks.iter().filter(|(long, _)| *long || !only_long);
            mean(hits.map(|(_, rank)| f64::from(rank.is_some_and(|rank| rank < top))))
                .map(|share| (share * 1e3).round() / 10.0)
        };
        let summarise = |bin: &Vec<(f64, f64)>| {
            Some(Bin {
                cases: bin.len(),
                confidence: mean(bin.iter().map(|case| case.0))?,
                accuracy: mean(bin.iter().map(|case| case.1))?,
            })
        };
        let reliability: Vec<Bin> = bins.iter().filter_map(summarise).collect();
        let error: f64 = reliability
            .iter()
            .map(|bin| bin.cases as f64 * (bin.confidence - bin.accuracy).abs())
            .sum();
        let mut times: Vec<f64> = results.iter().map(|(_, result)| result.ms).collect();
        times.sort_by(f64::total_cmp);
        Self {
            cases: results.len(),
            blanks: ranks.len(),
            top1: percent(false, 1),
            top5: percent(false, TOP),
            multiword_top1: percent(true, 1),
            multiword_top5: percent(true, TOP),
            calibration_error: error / results.len() as f64,
            reliability,
            ms_p50: times[times.len() / 2],
            ms_p95: times[times.len() * 95 / 100],
        }
    }

    pub fn table(&self, heading: &str) -> String {
        let pair = |a: Option<f64>, b: Option<f64>| {
            a.zip(b).map_or("none".to_owned(), |(a, b)| format!("{a:.1} / {b:.1}"))
        };
        let mut lines = vec![
            format!("{heading}: {} cases, {} blanks", self.cases, self.blanks),
            format!("top-1 / top-5 (%)      {}", pair(self.top1, self.top5)),
            format!("  multi-word answers   {}", pair(self.multiword_top1, self.multiword_top5)),
            format!("median / p95 (ms)      {}", pair(Some(self.ms_p50), Some(self.ms_p95))),
            format!("calibration error      {:.3}", self.calibration_error),
        ];
        let row = |bin: &Bin| {
            format!(
                "  confidence {:.2}      {:.2} right, of {}",
                bin.confidence, bin.accuracy, bin.cases
            )
        };
        lines.extend(self.reliability.iter().map(row));
        lines.join("\n") + "\n"
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_count_ranks_and_calibration() {
        let result = |answer: &str, fills: &[&str], confidence: f64, ms| {
            let fills = fills.iter().map(|fill| vec![fill.to_string()]).collect();
            (
                vec![answer.to_owned()],
                Answer { id: 0.into(), fills, confidence: vec![confidence], ms },
            )
        };
        let figures = Figures::of(&[
            result("know", &["Know"], 0.9, 1.0),
            result("see it", &["see", "see it"], 0.9, 9.0),
            result("go on", &["stop"], 0.1, 3.0),
            result("the", &[], 0.1, 2.0),
        ]);
        assert_eq!(
            [figures.top1, figures.top5, figures.multiword_top1, figures.multiword_top5],
            [25.0, 50.0, 0.0, 50.0].map(Some)
        );
        assert!((figures.calibration_error - 0.25).abs() < 1e-9);
        assert_eq!((figures.ms_p50, figures.ms_p95), (3.0, 9.0));
    }
}
