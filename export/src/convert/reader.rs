//! Converts a reader. It is checked on the graph of an untrained writer, in each precision.

use anyhow::{Context, Result, bail};
use lacuna::{
    cancel::Cancel,
    reader::{Piece, Scores, Window},
    runtime::{self, Settings, Terminal},
};
use lacuna_onnx::{Architecture, Checkpoint, Export, Precision};
use tch::{Device, Kind};

use super::{Conversion, PROSE, SHAPES, check_parity};
use crate::models::{self, Learner, Reader, to_weights};

impl Conversion<'_> {
    pub(super) fn run_reader(&self, checkpoint: &Checkpoint) -> Result<()> {
        let architecture = &checkpoint.header.architecture;
        let Architecture::Adapter(spec) = architecture else { bail!("a reader is an adapter") };
        let encoder = models::encoder_of(architecture)?.context("an adapter has an encoder")?;
        let reader = Reader::new(spec, &encoder, Device::Cpu, Kind::Float)?;
        reader.parameters().load(checkpoint)?;
        let (mut windows, mut expected) = (Vec::new(), Vec::new());
        for (words, blanks) in SHAPES {
            let notes = PROSE.split(' ').cycle().take(words).collect::<Vec<_>>().join(" ");
            let line = [Piece::Text("Tell ".to_owned()), Piece::Blank("person".to_owned())];
            let window = reader.vocabulary().window(&notes, &vec![line; blanks].concat())?;
            expected.extend(log_probabilities(&window, &reader.scores(&window)?));
            windows.push(window);
        }
        drop(reader);

        let export =
            Export { checkpoint, encoder: None, precisions: &[Precision::Fp32], card: self.card };
        let staged = export.stage(self.output)?;
        let writer = models::build(architecture, None, Device::Cpu, Kind::Float)?;
        let tensors =
            writer.parameters().iter().map(|(name, it)| Ok((name.clone(), to_weights(it)?)));
        let host = Checkpoint {
            header: checkpoint.header.clone(),
            tensors: tensors.collect::<Result<_>>()?,
        };
        drop(writer);
        let export = Export {
            checkpoint: &host,
            encoder: Some(&encoder),
            precisions: self.precisions,
            card: None,
        };
        let host = export.stage(&self.output.with_added_extension("host"))?;
        let (progress, cancel) = (Terminal::default(), Cancel::default());
        for &precision in self.precisions {
            let model = Some(host.path().to_string_lossy().into_owned());
            let settings = Settings { model, precision: Some(precision), ..self.settings.clone() };
            let model = runtime::Model::load(&settings, &progress, &cancel)?;
            let name = staged.path().to_string_lossy();
            let heads = runtime::Heads::load(&name, &settings, &model, &progress, &cancel)?;
            let mut found = Vec::new();
            for window in &windows {
                found.extend(log_probabilities(window, &heads.scores(&model, window)?));
            }
            let errors = found.iter().zip(&expected).map(|(a, b)| (a - b).abs());
            check_parity(precision, &errors.collect::<Vec<_>>())?;
        }
        staged.publish()
    }
}

/// Of every start, every want, and the ends of the spans that open the notes.
fn log_probabilities(window: &Window, scores: &Scores) -> Vec<f64> {
    let of_blank = |blank| {
        let spans = scores.starts(window, blank).into_iter().chain(scores.ends(window, blank, 1));
        spans.map(|(_, value)| value).chain(scores.wants(blank))
    };
    (0..window.masks.len()).flat_map(of_blank).collect()
}
