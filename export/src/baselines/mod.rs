//! The systems that the paper compares with. They share the trainer and the BLM's encoder, and the
//! product knows nothing of them.

mod bert_lm;
mod masked;
mod pythia;
mod speller;

use std::{io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use lacuna::runtime::Vocabulary;
use lacuna_onnx::{Architecture, Checkpoint};
use tch::{Device, Kind};

use self::{bert_lm::BertLm, masked::Masked, pythia::Pythia, speller::Speller};
use crate::{
    models::{Learner, Transformer},
    recipe::Baseline,
};

fn encoder(
    architecture: &Architecture,
    tokenizer: Option<&str>,
    device: Device,
    kind: Kind,
) -> Result<Transformer> {
    let spec = architecture.transformer().context("a baseline is trained from scratch")?;
    let vocabulary = Vocabulary::parse(tokenizer.context("the checkpoint has no tokenizer")?)?;
    Transformer::new(architecture, spec, vocabulary, device, kind)
}

/// With fresh parameters.
pub fn learner(
    baseline: Baseline,
    architecture: &Architecture,
    tokenizer: Option<&str>,
    device: Device,
    kind: Kind,
) -> Result<Box<dyn Learner>> {
    let encoder = encoder(architecture, tokenizer, device, kind)?;
    Ok(match baseline {
        Baseline::BertLm => Box::new(BertLm(Speller::new(encoder))),
        Baseline::Pythia => Box::new(Pythia(Speller::new(encoder))),
        Baseline::Masked => Box::new(Masked::new(encoder)),
    })
}

/// Whether a checkpoint is of BERT+LM or Pythia, which have no graph.
pub fn spells(checkpoint: &Checkpoint) -> bool {
    checkpoint.tensors.contains_key(speller::TELLTALE)
}

/// Writes each line of `texts` with its blanks filled.
pub fn fill(path: &Path, texts: &Path, output: &mut impl Write) -> Result<()> {
    let checkpoint = Checkpoint::read(path)?;
    ensure!(spells(&checkpoint), "{} is neither BERT+LM nor Pythia", path.display());
    let (architecture, tokenizer) = (&checkpoint.header.architecture, &checkpoint.header.tokenizer);
    let speller =
        Speller::new(encoder(architecture, tokenizer.as_deref(), Device::Cpu, Kind::Float)?);
    speller.encoder.parameters.load(&checkpoint)?;
    let fill = match architecture {
        Architecture::LengthAware(_) => pythia::restore,
        _ => bert_lm::fill,
    };
    for line in lacuna::read_text(texts)?.lines() {
        writeln!(output, "{}", tch::no_grad(|| fill(&speller, line))?)?;
    }
    Ok(())
}
