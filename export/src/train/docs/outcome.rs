//! What a finished run says: a summary on the terminal, and the model card.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use lacuna_onnx::{Architecture, Checkpoint, Header, Manifest};

use super::{options::folder_name, state::State};
use crate::{
    data::Phrases,
    train::{CHECKPOINT, metrics, plot},
};

const CARD: &str = "card.md";

/// Prints the summary and writes the card. One that is there may hold the user's additions.
pub fn tell(state: &State, output: &Path, rewrite_card: bool) -> Result<()> {
    let best = Checkpoint::read(&output.join(CHECKPOINT))?;
    let (phrases, best) = (phrases(state, &best)?, best.header);
    let first_loss = metrics::read(output)?.find_map(|record| record.validation_loss);
    let mut rows = Vec::new();
    if let Some((before, after)) = state.before.zip(state.after) {
        rows.push(("Top-1 accuracy (%)", [before.top1, after.top1].map(|x| format!("{x:.1}"))));
        rows.push(("Top-5 accuracy (%)", [before.top5, after.top5].map(|x| format!("{x:.1}"))));
    }
    if let Some(losses) = first_loss.zip(best.validation_loss) {
        rows.push(("Validation loss", <[f64; 2]>::from(losses).map(|x| format!("{x:.3}"))));
    }
    let (warning, path) = (warning(state, best.step), output.join(CARD));
    let mut figures = "| | Before | After |\n|---|--:|--:|\n".to_owned();
    eprintln!("\n{:20}{:>8}{:>8}", format!("{} held-out cases", state.cases), "before", "after");
    for (name, [before, after]) in &rows {
        figures += &format!("| {name} | {before} | {after} |\n");
        eprintln!("{name:20}{before:>8}{after:>8}");
    }
    figures.extend(warning.as_ref().map(|warning| format!("\n**Warning:** {warning}.\n")));
    if rewrite_card || !path.exists() {
        fs::write(&path, card(state, &best, phrases.as_deref(), &figures))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    eprintln!(
        "\nKept step {} of {}. The loss is plotted in {}",
        best.step,
        state.steps.unwrap_or(0),
        output.join(plot::FILE).display()
    );
    if let Some(phrases) = phrases {
        eprintln!("{phrases} Read them in {}", output.join(Manifest::PHRASES).display());
    }
    match warning {
        Some(warning) => eprintln!("warning: {warning}; try more documents or more minutes"),
        None => eprintln!("To ship the model: lacuna-export pack {}", output.display()),
    }
    Ok(())
}

/// What a model gives away of its text, in a sentence.
fn phrases(state: &State, best: &Checkpoint) -> Result<Option<String>> {
    let count = best.phrases()?.lines().count();
    let what = match state.choices.phrases {
        _ if best.header.step == 0 => "phrases of the model that it continues from",
        Phrases::All => "paragraphs of the documents",
        _ => "phrases that recur in the documents",
    };
    Ok((count > 0).then(|| format!("The model holds, as text, {count} {what}.")))
}

fn warning(state: &State, best_step: u64) -> Option<String> {
    let base = &state.base;
    if best_step == 0 {
        return Some(format!(
            "training made the model worse on the held-out documents, so these are still the weights of {base}"
        ));
    }
    let (before, after) = state.before.zip(state.after)?;
    (after.top1 < before.top1).then(|| {
        let (before, after) = (before.top1, after.top1);
        format!(
            "the model got worse than {base}: top-1 accuracy fell from {before:.1}% to {after:.1}%"
        )
    })
}

fn card(state: &State, best: &Header, phrases: Option<&str>, figures: &str) -> String {
    let State { name, base, split, batch, cases, .. } = state;
    let encoder = match &best.architecture {
        Architecture::Adapter(spec) => format!("`{}`, frozen", spec.encoder.name),
        _ => "None".to_owned(),
    };
    let licence = state.licence.as_deref().unwrap_or("Not stated");
    let licence = licence.split_whitespace().collect::<Vec<_>>().join(" ");
    let accuracy = match cases {
        0 => "Accuracy was not measured.".to_owned(),
        _ => format!(
            "Accuracy is the exact match on {cases} blanks of one to four words in the held-out documents,\n\
             by `lacuna eval` as int8."
        ),
    };
    format!(
        "# {name}

A Blank Language Model for Lacuna: `{base}`, trained further on the documents in `{folder}`.

| | |
|---|---|
| Licence | {licence} |
| Language | {language} |
| Encoder | {encoder} |
| Continued from | `{base}`, whose own card gives its data and licence |
| Training | Step {step} of {steps}, each of {batch} passages |

## Data

The model was trained on {words} words of prose from {documents} documents, without {duplicates} duplicate
paragraphs. Another {held_out} documents, with {held_out_words} words, were held out. The SHA-256 of the
prose is `{sha256}`.

## Measurements

{accuracy} The validation loss, in nats a token, is on other paragraphs of the
held-out documents, and chose this checkpoint.

{figures}
## Limits

{phrases}The model can repeat phrases of its training text, so share it only with those who may read the
documents. It may fill other kinds of text less well than `{base}` does.
",
        phrases = phrases.map_or(String::new(), |sentence| format!("{sentence}\n")),
        folder = folder_name(&state.folder),
        licence = licence.replace('|', "\\|"),
        language = best.language,
        step = best.step,
        steps = state.steps.unwrap_or(0),
        words = split.training_words,
        documents = split.training_documents,
        duplicates = split.duplicates,
        held_out = split.held_out_documents.len(),
        held_out_words = split.held_out_words,
        sha256 = state.text_sha256,
    )
}
