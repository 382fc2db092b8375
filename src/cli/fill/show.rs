//! The ways in which `lacuna fill` tells what it did.

use std::{collections::HashMap, path::Path};

use serde_json::{Value, json};

use super::input::Input;
use crate::{
    blanks::{Blank, Kind},
    cli::{decimals, finding::findings, printable, text_args::places},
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
    let all = (!remarks.is_empty()).then(|| findings(&input.file, input.document.blanks()));
    for (blank, found) in all.into_iter().flatten().enumerate() {
        if let Some(remark) = remarks.get(&blank) {
            eprintln!(
                "warning: {}",
                printable(&format!("{}: {} {remark}", found.location(), found.name()))
            );
        }
    }
    let tags = Vec::from_iter(outcome.unevaluated.iter().map(|it| Blank {
        range: it.range.clone(),
        kind: Kind::Mustache,
        label: None,
        verbatim: false,
    }));
    for (found, tag) in findings(&input.file, &tags).zip(&outcome.unevaluated) {
        eprintln!(
            "warning: {}",
            printable(&format!(
                "{}: {} stays as typed: {}",
                found.location(),
                found.text,
                tag.reason
            ))
        );
    }
    if let Some(name) = written {
        let filled = outcome.fills().count();
        let all = filled + outcome.left.len();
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

/// `output` is the new file that was written.
pub fn json(input: &Input, outcome: &Outcome, output: Option<&Path>) -> Value {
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
        let candidate = |it: &facts::Value| json!({"text": it.text, "confidence": rounded(it.confidence), "source": it.provenance(), "origin": it.making.name()});
        entry["candidates"] = candidates.map(candidate).collect();
        entry
    };
    let text = input.file.text();
    let mut json = json!({
        "file": input.file.name(),
        "text": edit::apply(text, &outcome.edits(text)),
        "blanks": findings(&input.file, input.document.blanks()).enumerate().map(describe).collect::<Value>(),
        "logic": logic(text, outcome),
    });
    output.into_iter().for_each(|path| json["output"] = path.display().to_string().into());
    json
}

/// The blocks, expressions and patterns that were evaluated or repeated, and those that stay.
fn logic(text: &str, outcome: &Outcome) -> Vec<Value> {
    let mut all = Vec::new();
    for (mut entry, it) in places(text, outcome.expansions.iter().map(|it| &it.range))
        .into_iter()
        .zip(&outcome.expansions)
    {
        let fill = |(_, it): &(Edit, facts::Value)| json!({"text": it.text, "origin": it.making.name(), "source": it.provenance()});
        let read = facts::Value::made(String::new(), facts::Making::Copied, it.inputs.clone());
        (entry["fills"], entry["left"]) = (it.values.iter().map(fill).collect(), Value::Null);
        entry["source"] = json!(Some(read.provenance()).filter(|it| !it.is_empty()));
        all.push(entry);
    }
    for (mut entry, it) in places(text, outcome.unevaluated.iter().map(|it| &it.range))
        .into_iter()
        .zip(&outcome.unevaluated)
    {
        (entry["fills"], entry["left"], entry["source"]) =
            (json!([]), json!(it.reason), Value::Null);
        all.push(entry);
    }
    all.sort_by_key(|entry| (entry["line"].as_u64(), entry["column"].as_u64()));
    all
}

fn suggestion(Suggestion { text, confidence, origin, precedent, .. }: &Suggestion) -> Value {
    let (confidence, source) =
        (rounded((*confidence).into()), origin.value().map(facts::Value::provenance));
    let mut json =
        json!({"text": text, "confidence": confidence, "origin": origin.name(), "source": source});
    precedent.iter().for_each(|place| json["precedent"] = json!(place));
    json
}

fn rounded(confidence: f64) -> f64 {
    (confidence * 1e6).round() / 1e6
}
