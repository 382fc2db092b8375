//! The ways in which `lacuna fill` tells what it did.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Input;
use crate::{
    cli::{check::findings, decimals, printable},
    edit::{self, Edit},
    facts,
    fill::{Fill, Left, Origin, Outcome, Suggestion},
};

/// Traces, guesses, and what was left and why, on standard error. `written` is the file that was saved.
pub fn remarks(input: &Input, outcome: &Outcome, written: Option<&str>) {
    for (step, canvas) in
        outcome.passages.iter().flat_map(|passage| passage.trace.iter().enumerate())
    {
        eprintln!("{step:>3}  {}", printable(canvas));
    }
    let guesses = outcome.fills().filter(|fill| fill.suggestion.origin == Origin::Guess);
    let mut remarks: HashMap<usize, String> = guesses
        .map(|fill| (fill.blank, format!("became the guess \"{}\"", fill.suggestion.text)))
        .collect();
    remarks.extend(
        outcome
            .left
            .iter()
            .map(|left| (left.blank, format!("is left blank: {}", left.explanation()))),
    );
    for (blank, found) in findings(&input.file, input.document.blanks()).enumerate() {
        if let Some(remark) = remarks.get(&blank) {
            eprintln!(
                "warning: {}",
                printable(&format!(
                    "{}:{}:{}: {} {remark}",
                    found.file, found.line, found.column, found.text
                ))
            );
        }
    }
    if let Some(name) = written {
        let (filled, all) = (outcome.fills().count(), input.document.blanks().len());
        eprintln!("{}: filled {filled} of {all}", printable(name));
    }
}

/// Each version of each passage on a line, with a tab and its confidence.
pub fn versions(input: &Input, outcome: &Outcome) -> String {
    let mut blocks = Vec::new();
    for passage in &outcome.passages {
        let mut block = String::new();
        for version in &passage.versions {
            let start = version
                .fills
                .iter()
                .map(|fill| fill.range.start)
                .fold(passage.range.start, usize::min);
            let end =
                version.fills.iter().map(|fill| fill.range.end).fold(passage.range.end, usize::max);
            let inside = |fill: &Fill| Edit {
                range: fill.range.start - start..fill.range.end - start,
                ..fill.edit()
            };
            let text = edit::apply(
                &input.file.text()[start..end],
                &version.fills.iter().map(inside).collect::<Vec<_>>(),
            );
            block += &format!("{}\t{}\n", printable(text.trim()), decimals(version.confidence));
        }
        blocks.push(block);
    }
    blocks.join("\n")
}

pub fn json(input: &Input, outcome: &Outcome) -> Value {
    let mut offers: HashMap<usize, Vec<&Suggestion>> = HashMap::new();
    for fill in outcome
        .passages
        .iter()
        .flat_map(|passage| &passage.versions)
        .flat_map(|version| &version.fills)
    {
        let known = offers.entry(fill.blank).or_default();
        if known.iter().all(|other| other.text != fill.suggestion.text) {
            known.push(&fill.suggestion);
        }
    }
    let left: HashMap<usize, &Left> = outcome.left.iter().map(|it| (it.blank, it)).collect();
    let describe = |(blank, found)| {
        let mut entry = json!(found);
        let fills = offers.get(&blank).filter(|_| !left.contains_key(&blank));
        entry["fills"] = fills.into_iter().flatten().map(|offer| suggestion(offer)).collect();
        entry["left"] = json!(left.get(&blank).map(|left| left.reason.to_string()));
        let candidates = left.get(&blank).into_iter().flat_map(|left| &left.candidates);
        let candidate = |it: &facts::Value| json!({"text": it.text, "confidence": rounded(it.confidence), "source": it.source.to_string()});
        entry["candidates"] = candidates.map(candidate).collect();
        entry
    };
    json!({
        "file": input.file.name(),
        "text": edit::apply(input.file.text(), &outcome.edits()),
        "blanks": findings(&input.file, input.document.blanks()).enumerate().map(describe).collect::<Value>(),
    })
}

fn suggestion(suggestion: &Suggestion) -> Value {
    let (origin, source) = match &suggestion.origin {
        Origin::Written => ("written", None),
        Origin::Copied { source } | Origin::Offered { source, .. } => ("copied", Some(source)),
        Origin::Guess => ("guess", None),
    };
    let confidence = rounded(suggestion.confidence.into());
    json!({"text": suggestion.text, "confidence": confidence, "origin": origin, "source": source})
}

fn rounded(confidence: f64) -> f64 {
    (confidence * 1e6).round() / 1e6
}
