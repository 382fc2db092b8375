//! Searches for the fills of the gaps that are written together.

use std::{collections::HashMap, sync::Mutex};

use anyhow::Result;
use rand_chacha::ChaCha8Rng;

use super::{Demand, constraint::Wording, fluency, phrasing};
use crate::{
    blm::{Beam, Canvas, Decoder, Hypothesis, Lookup, log_sum},
    cancel::Cancel,
    runtime::Model,
};

/// How many fills are compared to see whether they disagree, or may be promoted by a phrasebook or a
/// second look.
const RIVALS: usize = 5;
/// A fill is a rival to the best if it has this share of its probability.
pub const RIVAL_SHARE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Search {
    Beam(Effort),
    Greedy,
    Sample { seed: u64, temperature: f64 },
}

impl Default for Search {
    fn default() -> Self {
        Self::Beam(Effort::default())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Low,
    #[default]
    Normal,
    High,
}

impl Effort {
    fn beam(self, top: usize) -> Beam {
        // Low effort tries many actions, so that the first step mostly finds all the fills.
        let (width, tries, margin, least) = match self {
            Self::Low => (2, 6, 8.0, 5.0),
            Self::Normal => (5, 2, 5.0, 0.03),
            Self::High => (12, 2, 1.0, 0.0),
        };
        let doubt = if self == Self::Low { 0.0 } else { fluency::DOUBT };
        let share = RIVAL_SHARE * f64::sqrt(margin);
        Beam { width, tries, top, margin, rivals: RIVALS, share, least, doubt }
    }

    /// How many sets of earlier fills go on to the next gap.
    pub(super) fn rivals(self) -> usize {
        match self {
            Self::Low => 1,
            Self::Normal => 3,
            Self::High => 6,
        }
    }
}

/// The gaps that are written together, after one set of earlier fills.
pub struct Task<'a> {
    pub model: &'a Model,
    /// With one mask for each other gap, and with two.
    pub canvases: [Canvas; 2],
    pub wording: Wording<'a>,
    pub lookup: Option<Lookup<'a>>,
    /// Whether the canvases start with sentences from the phrasebooks.
    pub has_preface: bool,
    pub memory: Option<&'a Memory>,
    /// The most tokens in a fill, after what the user has typed.
    pub limit: usize,
}

/// What the network found on earlier canvases. The rows of a table mostly ask the same.
pub type Memory = Mutex<HashMap<(Canvas, usize, Effort), Vec<Hypothesis>>>;
const REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Found {
    /// Best first.
    pub fills: Vec<Hypothesis>,
    /// As they were before a phrasebook had its say.
    unaided: Vec<Hypothesis>,
}

impl Task<'_> {
    pub fn search(
        &self,
        top: usize,
        search: Search,
        rng: &mut ChaCha8Rng,
        cancel: &Cancel,
    ) -> Result<Found> {
        let (canvas, constraint) = (&self.canvases[0], &self.wording);
        let typed = constraint.seams.iter().map(|seam| seam.demand.prefix.len() / 2).max();
        let limit = self.limit + typed.unwrap_or(0).min(self.limit);
        let mut decoder =
            Decoder { network: &mut *self.model.network(), constraint, limit, cancel };
        let mut fills: Vec<Hypothesis> = Vec::new();
        match search {
            Search::Beam(effort) => return self.beam(&mut decoder, top, effort),
            Search::Greedy => fills.extend(decoder.greedy(canvas)?),
            Search::Sample { temperature, .. } => {
                for _ in 0..top.max(RIVALS) {
                    let sample = decoder.sample(canvas, temperature, rng)?;
                    fills.extend(
                        sample.filter(|new| fills.iter().all(|old| old.canvas != new.canvas)),
                    );
                }
            }
        }
        if fills.is_empty() {
            // A single trajectory can end in a fill that is not acceptable.
            fills = decoder.beam(canvas, Effort::Normal.beam(1))?;
        }
        Ok(Found { fills, ..Found::default() })
    }

    /// The fills by the network alone.
    fn unaided(
        &self,
        decoder: &mut Decoder<'_>,
        top: usize,
        effort: Effort,
    ) -> Result<Vec<Hypothesis>> {
        let (Self { model, canvases: [canvas, roomy], wording, .. }, beam) =
            (self, effort.beam(top));
        let mut fills;
        if canvas == roomy || model.fills_jointly() {
            fills = decoder.beam(canvas, beam)?;
        } else {
            // One mask is how training shows another gap, and is the more accurate. But where little
            // else is known, the encoder takes it for exactly one token, and bends this fill to suit.
            fills = decoder.beam(canvas, Beam { doubt: 0.0, ..beam })?;
            if fills.first().is_none_or(|best| best.log_probability < beam.doubt.ln()) {
                fills = decoder.beam(roomy, beam)?;
            }
        }
        if effort != Effort::Low {
            decoder.cancel.check()?;
            fluency::rerank(model, wording, &mut fills)?;
        }
        Ok(fills)
    }

    fn beam(&self, decoder: &mut Decoder<'_>, top: usize, effort: Effort) -> Result<Found> {
        let Self { model, canvases: [canvas, _], wording, lookup, .. } = self;
        let is_demanding = wording.seams.iter().any(|seam| *seam.demand != Demand::default());
        let top = if is_demanding { top.max(8) } else { top };
        // Whether a space comes before a gap shows in no token.
        let is_plain = !is_demanding && wording.seams.iter().all(|seam| seam.spaced);
        let memory = || self.memory.filter(|_| is_plain)?.lock().ok();
        let key = (canvas.clone(), top, effort);
        let known = memory().and_then(|it| it.get(&key).cloned());
        let mut fills = known.map_or_else(|| self.unaided(decoder, top, effort), Ok)?;
        if let Some(mut memory) = memory() {
            if memory.len() >= REMEMBERED {
                memory.clear();
            }
            memory.insert(key, fills.clone());
        }
        let mut unaided = Vec::new();
        if let Some(lookup) = lookup {
            decoder.cancel.check()?;
            unaided.clone_from(&fills);
            phrasing::rerank(
                (lookup, self.has_preface),
                &model.vocabulary,
                decoder,
                (canvas, wording),
                &mut fills,
            )?;
        }
        // What the user has ruled out leaves its probability to the rest.
        let total = log_sum(fills.iter().map(|fill| fill.log_probability));
        if is_demanding || total > 0.0 {
            fills.iter_mut().for_each(|fill| fill.log_probability -= total);
        }
        Ok(Found { fills, unaided })
    }
}

impl Found {
    /// The fills with the probabilities by which to tell whether they disagree. That another
    /// document says `denied` does not make `approved` any less of a rival.
    pub fn rivals(&self) -> impl Iterator<Item = (&Hypothesis, f64)> {
        let most = self.unaided.first().map_or(0.0, |best| best.log_probability);
        self.fills.iter().enumerate().map(move |(rank, fill)| {
            let before = self.unaided.iter().find(|it| it.canvas == fill.canvas);
            let own = before.map_or(fill.log_probability, |it| it.log_probability);
            (
                fill,
                if rank == 0 {
                    fill.log_probability.min(most)
                } else {
                    own.max(fill.log_probability)
                }
                .exp(),
            )
        })
    }
}
