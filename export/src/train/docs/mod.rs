//! `train --docs`: from a folder of documents to a measured model, with no recipe. Each stage
//! records its result, so the same command goes on from wherever a run was killed.

mod measure;
mod options;
mod outcome;
mod prepare;
mod schedule;
mod state;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use lacuna_onnx::{Checkpoint, Manifest};
pub use options::Options;
pub(super) use state::is_run;
use state::{LAST, START, State, TEXTS};
use tch::Device;

use super::{
    CHECKPOINT, Job, run,
    trainer::{Trainer, corpora},
};

/// Returns the path of the best checkpoint. Without `threads`, a run resumes with those that it
/// started with, since the last digits of its sums depend on them.
pub fn train(
    folder: &Path,
    options: &Options,
    job: &Job,
    threads: Option<usize>,
) -> Result<PathBuf> {
    let (output, best) = (&job.output, job.output.join(CHECKPOINT));
    if !job.ranks.is_leader() {
        job.ranks.meet()?;
        let mut state = State::read(output)?.with_context(|| {
            format!(
                "rank {} cannot see {}; use a shared folder",
                job.ranks.rank(),
                output.display()
            )
        })?;
        restore_threads(&state, threads);
        return take_steps(&mut state, job).map(|()| best);
    }

    let (mut state, _lock) = prepare::prepare(folder, options, job)?;
    restore_threads(&state, threads);
    if state.before.is_none() && state.cases > 0 {
        eprintln!("Measuring {} on {} held-out cases", state.base, state.cases);
        state.before = Some(measure::accuracy(&Checkpoint::read(&output.join(START))?, output)?);
        state.write(output)?;
    }
    job.ranks.meet()?;
    take_steps(&mut state, job)?;
    job.ranks.leave()?;
    if !state.finished {
        let checkpoint = add_phrases(&state, output)?;
        state.after = if state.cases > 0 && checkpoint.header.step > 0 {
            eprintln!("Measuring {} on the same cases", state.name);
            Some(measure::accuracy(&checkpoint, output)?)
        } else {
            state.before
        };
    }
    let new_licence = options.licence.is_some() && options.licence != state.licence;
    let rewrite_card = new_licence || !state.finished;
    state.licence = options.licence.clone().or(state.licence);
    outcome::tell(&state, output, rewrite_card)?;
    state.finished = true;
    state.write(output)?;
    Ok(best)
}

/// Gives the best checkpoint its phrasebook, and leaves a copy to read. If training did no good,
/// the model stays as it started.
fn add_phrases(state: &State, output: &Path) -> Result<Checkpoint> {
    let (best, copy) = (output.join(CHECKPOINT), output.join(Manifest::PHRASES));
    let mut checkpoint = Checkpoint::read(&best)?;
    let phrases = match checkpoint.header.step {
        0 => Checkpoint::read(&output.join(START))?.phrases()?,
        _ => state.choices.phrases.of_file(&output.join(TEXTS[0]))?,
    };
    checkpoint.set_phrases(&phrases)?;
    checkpoint.write(&best)?;
    fs::write(&copy, phrases).with_context(|| format!("cannot write {}", copy.display()))?;
    Ok(checkpoint)
}

fn restore_threads(state: &State, threads: Option<usize>) {
    if threads.is_none() {
        tch::set_num_threads(state.threads);
    }
}

fn take_steps(state: &mut State, job: &Job) -> Result<()> {
    if state.finished {
        return Ok(());
    }
    let output = &job.output;
    let recipe = |state: &State| schedule::recipe(state, output, job.device == Device::Cpu);
    let first = recipe(state)?;
    let mut trainer = Trainer::open(&first, corpora(&first)?, &output.join(LAST), job)?;
    if state.steps.is_none() {
        state.steps = Some(schedule::steps(&trainer, &first, state)?);
        if job.ranks.is_leader() {
            state.write(output)?;
        }
    }
    run(&mut trainer, &recipe(state)?, Some(&output.join(CHECKPOINT)))
}
