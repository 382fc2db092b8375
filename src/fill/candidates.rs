//! From the reader's values to the candidates for a blank, each with a calibrated confidence.

use super::reading::Reading;
use crate::{facts::Value, values::is_same};

/// No value below this is offered.
const LEAST: f64 = 0.002;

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
        candidates.push(Value { confidence: confidence.min(1.0), ..value.clone() });
    }
    candidates.retain(|value| value.confidence >= LEAST);
    candidates.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    candidates
}

/// Whether a text has the words of another, in a row.
fn holds(text: &str, part: &str) -> bool {
    let spaced = |text: &str| {
        let words = text.split_whitespace().map(|word| word.trim_end_matches([',', '.']));
        format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
    };
    spaced(text).contains(&spaced(part))
}
