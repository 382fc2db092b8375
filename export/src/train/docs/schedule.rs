//! The recipe of a run on documents, and the steps that fit its minutes.

use std::{path::Path, time::Instant};

use anyhow::Result;
use lacuna_onnx::Checkpoint;
use serde_json::json;

use super::state::{START, State, TEXTS};
use crate::{recipe::Recipe, train::trainer::Trainer};

/// More than the default model's share, since each passage's context is then paid for by more gaps.
const GAPS_PER_WORD: f64 = 0.14;
/// One step is timed for each minute, within these bounds, since batches differ in size by a sixth.
const TIMED_STEPS: [u64; 2] = [5, 20];
/// The share of the time that is left after that, validation and checkpoints.
const STEPPING: f64 = 0.9;

/// A small folder would be learnt by heart before the learning rate had fallen.
const MOST_PASSES: usize = 12;
const WORDS_PER_PASSAGE: usize = 25;
const LEAST_CAP: usize = 20;

/// Until the run has its steps, the recipe has one.
pub fn recipe(state: &State, output: &Path, on_cpu: bool) -> Result<Recipe> {
    let start = output.join(START);
    let (header, steps) = (Checkpoint::read(&start)?.header, state.steps.unwrap_or(1));
    let mut recipe: Recipe = serde_json::from_value(json!({
        "name": state.name,
        "language": state.choices.language.as_ref().unwrap_or(&header.language),
        "model": header.architecture,
        "data": {"train": ""},
        "gaps": {"rate": GAPS_PER_WORD},
        "training": {
            "steps": steps,
            "batch": state.batch,
            "learning_rate": state.choices.learning_rate,
            "warmup": (steps / 20).min(60),
            "weight_decay": 0.05,
            "seed": state.choices.seed,
            "bfloat16": on_cpu,
            "checkpoint_every": (steps / 20).clamp(1, 25),
            "validate_every": steps.div_ceil(4).min(250),
            "validation_batches": (steps / 50).clamp(2, 12),
        },
    }))?;
    // Paths need not be Unicode, as JSON must.
    recipe.data.train.0 = vec![output.join(TEXTS[0])];
    recipe.data.validation = Some(output.join(TEXTS[1]));
    recipe.training.start_from = Some(start);
    Ok(recipe)
}

/// Times a few steps without taking them. All ranks get the same answer.
pub fn steps(trainer: &Trainer, recipe: &Recipe, state: &State) -> Result<u64> {
    if let Some(steps) = state.choices.steps {
        return Ok(steps.get().into());
    }
    let rehearse = |step| trainer.differentiate(&trainer.draw(recipe, step)?).map(drop);
    let timed = (state.choices.minutes as u64).clamp(TIMED_STEPS[0], TIMED_STEPS[1]);
    // The first step also pays for its memory.
    rehearse(0)?;
    let (started, ranks) = (Instant::now(), &trainer.job.ranks);
    (1..=timed).try_for_each(rehearse)?;
    let all_ranks = f64::from(ranks.sum(vec![started.elapsed().as_secs_f32()])?[0]);
    let seconds = all_ranks / ranks.size() as f64 / timed as f64;
    let fitting = ((60.0 * state.choices.minutes * STEPPING / seconds) as u64).max(1);
    let enough = MOST_PASSES * state.split.training_words / (WORDS_PER_PASSAGE * state.batch);
    let steps = fitting.min(enough.max(LEAST_CAP) as u64);
    if ranks.is_leader() {
        let why = if steps < fitting {
            format!("are enough for {} words", state.split.training_words)
        } else {
            format!("fit in {} minutes", state.choices.minutes)
        };
        eprintln!("At {seconds:.2} s a step, {steps} steps {why}");
    }
    Ok(steps)
}
