//! The training loop. Each step's randomness comes from the seed and the step's number alone, so a
//! run that is killed and resumed reaches the same weights as an unbroken one.

mod adam;
mod report;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use lacuna_onnx::{Architecture, Checkpoint, Header};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tch::{Device, Kind};

use self::{adam::Adam, report::Report};
use crate::{
    data::{Corpus, train_vocabulary},
    models::{self, Batch, Model},
    recipe::{Recipe, Training},
};

pub const CHECKPOINT: &str = "checkpoint.safetensors";

/// Trains in the folder `output`, resuming what is there, and returns the checkpoint's path.
pub fn train(recipe: &Recipe, output: &Path, device: Device) -> Result<PathBuf> {
    let training = &recipe.training;
    let (corpus, held_out) =
        Corpus::load(&recipe.data, matches!(recipe.model, Architecture::Adapter(_)))?;
    let _lock = claim(output)?;
    let path = output.join(CHECKPOINT);
    let (model, mut adam, mut header) = start(recipe, &corpus, &path, device)?;
    let mut report = Report::new(&output.join("metrics.jsonl"), header.step, training.steps)?;
    for step in header.step + 1..=training.steps {
        let mut rng = ChaCha8Rng::seed_from_u64(training.seed);
        rng.set_stream(step);
        tch::manual_seed(rng.random());
        let batch = draw(&*model, recipe, &corpus, &mut rng)?;
        let loss = model.loss(&batch, true) / batch.tokens as f64;
        loss.backward();
        adam.update(step, learning_rate(training, step), training.weight_decay)?;
        report.step(step, loss.double_value(&[]), batch.tokens)?;

        let due = |every: u64| step % every == 0 || step == training.steps;
        if due(training.validate_every) {
            let loss = validate(&*model, recipe, &held_out)?;
            header.validation_loss = Some(loss);
            report.validation(step, loss)?;
        }
        if due(training.checkpoint_every) {
            header.step = step;
            Checkpoint { header: header.clone(), tensors: adam.save()? }.write(&path)?;
        }
    }
    Ok(path)
}

/// Keeps a second run out of the folder.
fn claim(output: &Path) -> Result<File> {
    let lock = fs::create_dir_all(output).and_then(|()| File::create(output.join("lock")));
    let lock = lock.with_context(|| format!("cannot write to {}", output.display()))?;
    ensure!(
        lock.try_lock().is_ok(),
        "another run is training in {}; stop it or change --output",
        output.display()
    );
    Ok(lock)
}

fn start(
    recipe: &Recipe,
    corpus: &Corpus,
    path: &Path,
    device: Device,
) -> Result<(Box<dyn Model>, Adam, Header)> {
    let resuming = path.exists();
    let earlier = if resuming { Some(path) } else { recipe.training.start_from.as_deref() };
    let earlier = earlier.map(Checkpoint::read).transpose()?;
    let tokenizer = match (&earlier, recipe.vocabulary) {
        (Some(checkpoint), _) => checkpoint.header.tokenizer.clone(),
        (None, Some(vocabulary)) => Some(train_vocabulary(vocabulary, corpus.paragraphs())?),
        (None, None) => None,
    };
    if let Some(checkpoint) = earlier.as_ref().filter(|_| resuming) {
        let same = checkpoint.header.architecture == recipe.model;
        ensure!(
            same,
            "{} holds another model than the recipe's; change --output or remove it",
            path.display()
        );
    }
    tch::manual_seed(recipe.training.seed as i64);
    let frozen = if recipe.training.bfloat16 { Kind::BFloat16 } else { Kind::Float };
    let model = models::build(&recipe.model, tokenizer.as_deref(), device, frozen)?;
    let mut adam = Adam::new(model.parameters());
    let mut header = Header {
        name: recipe.name.clone(),
        language: recipe.language.clone(),
        architecture: recipe.model.clone(),
        specials: model.vocabulary().specials()?,
        tokenizer,
        step: 0,
        validation_loss: None,
    };
    match earlier {
        Some(checkpoint) if resuming => {
            model.parameters().load(&checkpoint)?;
            adam.load_moments(&checkpoint)?;
            header = checkpoint.header;
            eprintln!("Resuming {} after step {}", path.display(), header.step);
        }
        Some(checkpoint) => {
            let fresh = model.parameters().load_matching(&checkpoint);
            ensure!(
                fresh.len() < model.parameters().iter().count(),
                "no tensor of `start_from` fits this model"
            );
            if !fresh.is_empty() {
                eprintln!("Not in `start_from`, so starting afresh: {}", fresh.join(", "));
            }
        }
        None => {}
    }
    Ok((model, adam, header))
}

fn draw(
    model: &dyn Model,
    recipe: &Recipe,
    corpus: &Corpus,
    rng: &mut ChaCha8Rng,
) -> Result<Batch> {
    let mut batch = Batch::default();
    for drawn in 1..=recipe.training.batch + 1000 {
        model.sample(corpus.draw(rng), &recipe.gaps, rng, &mut batch)?;
        if drawn >= recipe.training.batch && batch.tokens > 0 {
            return Ok(batch);
        }
    }
    bail!("the corpus has no words that can be blanked within the model's `window`")
}

/// The loss on the same held-out examples every time, whatever the seed.
fn validate(model: &dyn Model, recipe: &Recipe, corpus: &Corpus) -> Result<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let (mut loss, mut tokens) = (0.0, 0);
    for _ in 0..recipe.training.validation_batches {
        let batch = draw(model, recipe, corpus, &mut rng)?;
        loss += tch::no_grad(|| model.loss(&batch, false)).double_value(&[]);
        tokens += batch.tokens;
    }
    Ok(loss / tokens as f64)
}

fn learning_rate(training: &Training, step: u64) -> f64 {
    let rise = step as f64 / training.warmup.max(1) as f64;
    let fall = (training.steps + 1 - step) as f64
        / training.steps.saturating_sub(training.warmup).max(1) as f64;
    training.learning_rate * rise.min(fall).min(1.0)
}
