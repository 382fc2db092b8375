//! The model and optimiser that a run begins with: fresh, from other weights, or resumed.

use std::path::Path;

use anyhow::{Result, ensure};
use lacuna_onnx::{Checkpoint, Header};
use tch::Kind;

use super::{Job, adam::Adam};
use crate::{
    baselines,
    data::{Corpus, train_vocabulary},
    models::{self, Learner},
    recipe::Recipe,
};

/// Resumes the checkpoint at `path`, if there is one.
pub fn start(
    recipe: &Recipe,
    corpus: &Corpus,
    path: &Path,
    job: &Job,
) -> Result<(Box<dyn Learner>, Adam, Header)> {
    let resuming = path.exists();
    let earlier = if resuming { Some(path) } else { recipe.training.start_from.as_deref() };
    let earlier = earlier.map(Checkpoint::read).transpose()?;
    let tokenizer = match (&earlier, recipe.vocabulary) {
        (Some(checkpoint), _) => checkpoint.header.tokenizer.clone(),
        (None, Some(vocabulary)) => Some(train_vocabulary(vocabulary, &corpus.paragraphs()?)?),
        (None, None) => None,
    };
    if let Some(checkpoint) = earlier.as_ref().filter(|_| resuming) {
        let same = checkpoint.header.architecture == recipe.model
            && checkpoint.is_reader() == recipe.reader.is_some();
        ensure!(
            same,
            "{} holds another model than the recipe's; change --output or remove it",
            path.display()
        );
    }
    tch::manual_seed(recipe.training.seed as i64);
    let (device, kind) = (job.device, precision(recipe, job)?);
    let model = match recipe.baseline {
        Some(baseline) => {
            baselines::learner(baseline, &recipe.model, tokenizer.as_deref(), device, kind)?
        }
        None => models::learner(recipe, tokenizer.as_deref(), device, kind)?,
    };
    let mut adam = Adam::new(model.parameters()).with_muon(recipe.training.muon.then_some(kind));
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

/// Ranks must round alike to keep the same weights, so bfloat16 needs the hardware on all of them.
fn precision(recipe: &Recipe, job: &Job) -> Result<Kind> {
    let is_fast = recipe.training.bfloat16 && (job.device.is_cuda() || has_bfloat16());
    job.ranks.meet()?;
    let slow_ranks = job.ranks.sum(vec![f32::from(!is_fast)])?[0];
    Ok(if slow_ranks == 0.0 { Kind::BFloat16 } else { Kind::Float })
}

/// Other processors emulate it, at a third of the speed of 32 bits.
fn has_bfloat16() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
