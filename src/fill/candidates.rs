//! From the reader's values to the candidates for a blank, each with a calibrated confidence.

use super::reading::Reading;
use crate::{facts::Value, values::is_same};

/// No value below this is offered.
pub const LEAST: f64 = 0.036;
/// The reader is too sure both ways. A power of its odds, times a factor, fits how often it is
/// right on the validation cases.
const POWER: f64 = 0.55;
/// The factor for each way to make a value.
pub const COPIED: f64 = 1.2;
pub const CALCULATED: f64 = 1.8;
pub const CHOSEN: f64 = 1.65;
pub const DRAFTED: f64 = 0.38;

/// Best first. `fit` gives what would be written for a value, if it can be.
///
/// `Ada` and `Ada Quill` are one answer with two extents. The likelier extent gets the probability
/// of both, and the other stays as a candidate of its own.
pub fn candidates(reading: &Reading, fit: impl Fn(&Value) -> Option<String>) -> Vec<Value> {
    let mut all: Vec<(String, Value)> = Vec::new();
    for value in &reading.values {
        let written = fit(value).unwrap_or_else(|| value.text.clone());
        match all.iter_mut().find(|(other, _)| is_same(other, &written)) {
            Some((_, same)) => same.confidence += value.confidence,
            None => all.push((written, value.clone())),
        }
    }
    all.sort_by(|a, b| b.1.confidence.total_cmp(&a.1.confidence));
    // Where a calculation is wanted, the reader points at its operands.
    let is_copy = 1.0 - reading.wants_calculation() / 2.0;
    let mut is_counted = vec![false; all.len()];
    let mut candidates = Vec::new();
    for (index, (text, value)) in all.iter().enumerate() {
        let mut confidence = value.confidence;
        if !is_counted[index] {
            for (other, (extent, value)) in all.iter().enumerate().skip(index + 1) {
                if !is_counted[other] && (holds(text, extent) || holds(extent, text)) {
                    (confidence, is_counted[other]) = (confidence + value.confidence, true);
                }
            }
        }
        candidates
            .push(Value { confidence: calibrated(confidence * is_copy, COPIED), ..value.clone() });
    }
    candidates.retain(|value| value.confidence >= LEAST);
    candidates.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    candidates
}

/// The values that share no words of a source, best first. Each has the probability of all that
/// overlap it.
pub fn distinct(reading: &Reading) -> Vec<Value> {
    let overlaps = |a: &Value, b: &Value| {
        let [first, second] =
            [a, b].map(|it| it.excerpt.find(&it.text).map(|at| at..at + it.text.len()));
        let is_near = a.source == b.source && a.excerpt == b.excerpt;
        holds(&a.text, &b.text)
            || holds(&b.text, &a.text)
            || is_near && first.zip(second).is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
    };
    let mut all: Vec<Value> = Vec::new();
    for value in &reading.values {
        match all.iter_mut().find(|other| overlaps(other, value)) {
            Some(other) => other.confidence += value.confidence,
            None => all.push(value.clone()),
        }
    }
    all.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    all
}

pub fn calibrated(probability: f64, factor: f64) -> f64 {
    let probability = probability.min(0.999);
    let odds = factor * (probability / (1.0 - probability)).powf(POWER);
    odds / (1.0 + odds)
}

/// Whether a text has the words of another, in a row.
fn holds(text: &str, part: &str) -> bool {
    let spaced = |text: &str| {
        let words = text.split_whitespace().map(|word| word.trim_end_matches([',', '.']));
        format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
    };
    spaced(text).contains(&spaced(part))
}
