//! Converts a checkpoint to a bundle, and publishes it only if ONNX Runtime agrees with tch.

mod reader;

use std::path::Path;

use anyhow::{Result, ensure};
use lacuna::{
    blm::{Canvas, Example, Token},
    cancel::Cancel,
    runtime::{self, Settings, Terminal},
};
use lacuna_onnx::{Architecture, Checkpoint, Export, Precision};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tch::{Device, Kind};

use crate::{
    baselines,
    models::{self, Model},
};

const PROSE: &str = "Before you start, make sure that the server can reach the database and that the \
    backup from last night is complete. If either check fails, stop and tell the person on call. \
    Most upgrades take about ten minutes, during which readers will see an older copy of the site. \
    When the new version is running, open a few pages and compare them with what you saw before. ";

/// Lengths in tokens and batch sizes. The longest passes ModernBERT's local attention window.
const SHAPES: [(usize, usize); 4] = [(6, 1), (20, 3), (48, 8), (150, 2)];

pub struct Conversion<'a> {
    pub checkpoint: &'a Path,
    pub output: &'a Path,
    pub precisions: &'a [Precision],
    pub card: Option<&'a str>,
    /// Where ONNX Runtime runs the comparison.
    pub settings: Settings,
}

impl Conversion<'_> {
    pub fn run(&self) -> Result<()> {
        let checkpoint = Checkpoint::read(self.checkpoint)?;
        ensure!(
            !baselines::spells(&checkpoint),
            "this baseline has no graph; run it with `lacuna-export baseline`"
        );
        if checkpoint.is_reader() {
            return self.run_reader(&checkpoint);
        }
        let header = &checkpoint.header;
        let model = models::build(
            &header.architecture,
            header.tokenizer.as_deref(),
            Device::Cpu,
            Kind::Float,
        )?;
        model.parameters().load(&checkpoint)?;
        let batches = probes(&*model, &header.architecture)?;
        let reference = |batch: &Vec<Example>| {
            Vec::<f32>::try_from(tch::no_grad(|| model.log_probabilities(batch, false)))
        };
        let expected = batches.iter().map(reference).collect::<Result<Vec<_>, _>>()?.concat();
        drop(model);

        let encoder = models::encoder_of(&header.architecture)?;
        let export = Export {
            checkpoint: &checkpoint,
            encoder: encoder.as_ref(),
            precisions: self.precisions,
            card: self.card,
        };
        let staged = export.stage(self.output)?;
        for &precision in self.precisions {
            let model = Some(staged.path().to_string_lossy().into_owned());
            let settings = Settings { model, precision: Some(precision), ..self.settings.clone() };
            let model = runtime::Model::load(&settings, &Terminal::default(), &Cancel::default())?;
            let mut found = Vec::new();
            for batch in &batches {
                // Twice, since a second run on the same context takes the cached path.
                let mut network = model.network();
                let mut score = || match header.architecture {
                    Architecture::Classifier(_) => classify(&model, batch),
                    _ => Ok(network.score(batch)?.concat()),
                };
                found.push([score()?, score()?]);
            }
            let errors = |run: usize| {
                found
                    .iter()
                    .flat_map(move |runs| &runs[run])
                    .zip(&expected)
                    .map(|(a, &b)| (a - f64::from(b)).abs())
            };
            check_parity(precision, &errors(0).chain(errors(1)).collect::<Vec<_>>())?;
        }
        staged.publish()
    }
}

fn classify(model: &runtime::Model, batch: &[Example]) -> Result<Vec<f64>> {
    let texts: Vec<&[Token]> = batch.iter().map(|it| &it.canvas.parts()[0][..]).collect();
    let verdicts = model.classify(&texts)?.into_iter().zip(batch);
    Ok(verdicts.map(|(verdict, it)| verdict.styles[it.actions[0].word as usize].into()).collect())
}

/// Batches of canvases of several lengths, part of the way along their trajectories.
fn probes(model: &dyn Model, architecture: &Architecture) -> Result<Vec<Vec<Example>>> {
    let (vocabulary, end) = (model.vocabulary(), model.vocabulary().specials()?.end);
    let mut tokens: Vec<Token> = vocabulary.encode(&PROSE.repeat(3))?;
    if let Architecture::LengthAware(_) = architecture {
        // To a model of another script, English would be one unknown token over and over.
        let letters = vocabulary.size().saturating_sub(end as usize + 3).clamp(1, 24) as Token;
        tokens.iter_mut().zip(0..).for_each(|(token, at)| *token = end + 3 + at * 7 % letters);
    }
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let batch = |(length, size): (usize, usize)| {
        let example = |index: usize| {
            // Neighbours share a context, and pairs differ in length, so that padding is tested.
            let text = &tokens[..(length + index / 2).min(tokens.len())];
            let (before, rest) = text.split_at(text.len() / 2);
            let (fill, after) = rest.split_at(rest.len().min(4 - index / 2 % 2));
            let canvas = Canvas::new(vec![before.to_vec(), after.to_vec()]);
            let step = (index + length) % fill.len();
            let kept: Vec<bool> = (0..fill.len()).map(|at| at > 0 && at == step).collect();
            match architecture {
                Architecture::LengthAware(_) => Example::length_aware(&canvas, fill, &kept),
                Architecture::Insertion(_) => Example::insertion(&canvas, fill, &kept, end),
                Architecture::Classifier(_) => Example::labelled(text.to_vec(), index % 2),
                _ => Example::at_step(&canvas, fill, step, architecture.order(), &mut rng),
            }
        };
        (0..size).map(example).collect()
    };
    Ok(SHAPES.into_iter().map(batch).collect())
}

/// `errors` are differences in `log p(action)`.
fn check_parity(precision: Precision, errors: &[f64]) -> Result<()> {
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    let most = errors.iter().copied().fold(0.0, f64::max);
    let allowed = match precision {
        Precision::Fp32 => 0.001,
        Precision::Fp16 => 0.05,
        Precision::Int8 => 0.5,
    };
    let summary = format!(
        "{precision}: log-probabilities differ from tch's by {mean:.6} on average and {most:.6} at most"
    );
    ensure!(
        mean <= allowed && most <= 10.0 * allowed,
        "{summary}, which is too much; no bundle was written"
    );
    eprintln!("{summary}, over {} lengths and batch sizes", SHAPES.len());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_graph_that_disagrees_is_refused() {
        assert!(
            check_parity(Precision::Fp32, &[0.0, 1e-5]).is_ok()
                && check_parity(Precision::Int8, &[0.1, 0.2]).is_ok()
        );
        for errors in [[0.1, 0.2], [0.0, f64::NAN], [0.0, f64::INFINITY]] {
            assert!(check_parity(Precision::Fp32, &errors).is_err());
        }
    }
}
