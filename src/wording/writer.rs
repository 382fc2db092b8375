//! Writes wording into prose with gaps.
//!
//! Gaps are written from left to right, each with the earlier fills in its context so that they
//! agree, and a few rival sets of fills stay in the running.

use std::{
    ops::Range,
    rc::Rc,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{
    Cloze, Demand, Slot,
    constraint::{Lexicon, Seam, Shape, Wording},
    fluency, phrasing,
    window::Tokens,
};
use crate::{
    blm::{Beam, Canvas, Decoder, Hypothesis, Lookup, Token, log_sum},
    cancel::Cancel,
    fetch::Progress,
    runtime::{Model, Settings},
};

/// The most tokens in a fill, for vocabularies of words or their pieces, and of characters.
const LIMITS: [usize; 2] = [16, 64];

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Low,
    #[default]
    Normal,
    High,
}

impl Effort {
    fn beam(self, top: usize) -> Beam {
        let (width, margin) = match self {
            Self::Low => (2, 8.0),
            Self::Normal => (5, 3.0),
            Self::High => (12, 1.0),
        };
        let doubt = if self == Self::Low { 0.0 } else { fluency::DOUBT };
        Beam { width, top, margin, doubt, pool: fluency::POOL }
    }

    /// How many sets of earlier fills go on to the next gap.
    fn rivals(self) -> usize {
        match self {
            Self::Low => 1,
            Self::Normal => 3,
            Self::High => 6,
        }
    }
}

/// The fill of one gap.
#[derive(Clone, Debug)]
pub struct Written {
    pub text: String,
    /// Given the earlier fills.
    pub probability: f64,
    /// The likeliest fills of its gap after the same earlier ones, best first.
    pub rivals: Rc<[(String, f64)]>,
    tokens: Vec<Token>,
}

/// One way to fill all the gaps of a cloze.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// One for each gap; `None` where it was held or the model had nothing acceptable.
    pub fills: Vec<Option<Rc<Written>>>,
    pub log_probability: f64,
    /// For each action, the gap that it changed and that gap's text afterwards.
    pub trace: Vec<(usize, Rc<str>)>,
}

/// The gaps that are written together, after one set of earlier fills.
struct Task<'a> {
    /// With one mask for each other gap, and with two.
    canvases: [Canvas; 2],
    wording: Wording<'a>,
    lookup: Option<Lookup<'a>>,
}

pub struct Writer {
    pub model: Arc<Model>,
    lexicon: Lexicon,
    limit: usize,
    always_spaced: bool,
    /// For revising: the tokens that are whole words.
    pub(super) shapes: OnceLock<Vec<Option<Shape>>>,
}

impl Writer {
    /// Loads the model, first downloading what [`crate::runtime::downloads`] lists.
    pub fn load(settings: &Settings, progress: &dyn Progress, cancel: &Cancel) -> Result<Self> {
        let model = Arc::new(Model::load(settings, progress, cancel)?);
        let lexicon = Lexicon::new(&model.vocabulary);
        let limit = LIMITS[usize::from(lexicon.is_by_character())]
            .min(model.manifest.architecture.window() - 2);
        let (always_spaced, shapes) = (lexicon.is_always_spaced(), OnceLock::new());
        Ok(Self { model, lexicon, limit, always_spaced, shapes })
    }

    pub fn name(&self) -> &str {
        &self.model.manifest.name
    }

    /// Ranked sets of fills for the gaps between plain `parts`, with their probabilities. It
    /// writes into every gap, whatever belongs there.
    pub fn guess(
        &self,
        parts: Vec<String>,
        top: usize,
        search: Search,
        cancel: &Cancel,
    ) -> Result<Vec<(Vec<String>, f64)>> {
        let cloze = Cloze {
            lead: None,
            slots: vec![Slot::Write(Demand::default()); parts.len() - 1],
            parts,
        };
        let complete = |candidate: Candidate| {
            let texts: Option<_> =
                candidate.fills.iter().map(|fill| Some(fill.as_ref()?.text.clone())).collect();
            Some((texts?, candidate.log_probability.exp().min(1.0)))
        };
        Ok(self.write(&cloze, top, search, cancel)?.into_iter().filter_map(complete).collect())
    }

    /// A token's text, or nothing if it is never written.
    pub fn spell(&self, token: Token) -> &str {
        self.lexicon.spell(token)
    }

    /// Up to `top` candidates, best first, and always at least one.
    pub fn write(
        &self,
        cloze: &Cloze,
        top: usize,
        search: Search,
        cancel: &Cancel,
    ) -> Result<Vec<Candidate>> {
        let tokens = Tokens::new(cloze, &self.model)?;
        let last_open = cloze.slots.iter().rposition(|slot| *slot != Slot::Hold);
        let rivals = if let Search::Beam(effort) = search { effort.rivals() } else { top };
        let mut rng = ChaCha8Rng::seed_from_u64(if let Search::Sample { seed, .. } = search {
            seed
        } else {
            0
        });
        let (mut candidates, mut gap) = (vec![Candidate::default()], 0);
        while gap < cloze.slots.len() {
            if cloze.slots[gap] == Slot::Hold {
                candidates.iter_mut().for_each(|candidate| candidate.fills.push(None));
                gap += 1;
                continue;
            }
            let gaps = tokens.group(&cloze.slots, gap);
            let keep = if Some(gaps.end - 1) == last_open { top } else { rivals }.max(1);
            let mut next: Vec<Candidate> = Vec::new();
            for earlier in &candidates {
                // More fills can only make a candidate less likely.
                if next
                    .get(keep - 1)
                    .is_some_and(|last| last.log_probability >= earlier.log_probability)
                {
                    break;
                }
                let written = |gap: usize| Some(&earlier.fills.get(gap)?.as_ref()?.tokens[..]);
                let canvases = [1, 2].map(|masks| tokens.canvas(gaps.clone(), masks, written));
                let wording = self.wording(cloze, gaps.clone(), earlier);
                let book = self.model.phrasebook.as_ref().filter(|_| gaps.len() == 1);
                let previous =
                    gap.checked_sub(1).and_then(|last| earlier.fills.get(last)?.as_ref());
                let previous = previous.map(|fill| fill.text.as_str());
                let lookup = book.map(|book| phrasing::look_up(book, cloze, gap, previous));
                let task = Task { canvases, wording, lookup };
                let found = self.decode(&task, keep, search, &mut rng, cancel)?;
                let rivals = |gap: usize| {
                    let text = |fill: &Hypothesis| self.render(&fill.canvas, gap);
                    found.iter().map(|fill| (text(fill), fill.log_probability.exp())).collect()
                };
                let rivals: Vec<_> = (0..gaps.len()).map(rivals).collect();
                let extend = |fill| self.extend(earlier, &task.canvases[0], fill, &rivals);
                next.extend(found.iter().map(extend));
                next.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
            }
            if next.is_empty() {
                candidates.iter_mut().for_each(|candidate| candidate.fills.resize(gaps.end, None));
            } else {
                candidates = next;
            }
            candidates.truncate(keep);
            gap = gaps.end;
        }
        Ok(candidates)
    }

    fn wording<'a>(
        &'a self,
        cloze: &'a Cloze,
        gaps: Range<usize>,
        earlier: &Candidate,
    ) -> Wording<'a> {
        let seam = |gap: usize| {
            let Slot::Write(demand) = &cloze.slots[gap] else { return None };
            let previous = gap.checked_sub(1).and_then(|gap| earlier.fills.get(gap)?.as_ref());
            let earlier_fill = previous.map_or("", |fill| &fill.text).split_whitespace();
            let before = earlier_fill.chain(cloze.parts[gap].split_whitespace()).rev().take(2);
            let after = cloze.parts[gap + 1].split_whitespace().take(2);
            // Punctuation stays on the side of the gap, where it separates two equal words.
            let is_mark = |c: char| !c.is_alphanumeric();
            let mut before: Vec<_> =
                before.map(|word| word.trim_start_matches(is_mark).to_lowercase()).collect();
            before.reverse();
            let after = after.map(|word| word.trim_end_matches(is_mark).to_lowercase()).collect();
            Some(Seam { demand, spaced: self.always_spaced || cloze.is_spaced(gap), before, after })
        };
        Wording { lexicon: &self.lexicon, seams: gaps.filter_map(seam).collect() }
    }

    fn decode(
        &self,
        Task { canvases: [canvas, roomy], wording, lookup }: &Task<'_>,
        top: usize,
        search: Search,
        rng: &mut ChaCha8Rng,
        cancel: &Cancel,
    ) -> Result<Vec<Hypothesis>> {
        let demands = || wording.seams.iter().map(|seam| seam.demand);
        let limit = self.limit
            + demands().map(|demand| demand.prefix.len() / 2).max().unwrap_or(0).min(self.limit);
        let mut decoder =
            Decoder { network: &mut *self.model.network(), constraint: wording, limit, cancel };
        let mut found: Vec<Hypothesis> = Vec::new();
        match search {
            Search::Beam(effort) => {
                let demanding = demands().any(|demand| *demand != Demand::default());
                let top = if lookup.is_some() { top.max(phrasing::RIVALS) } else { top };
                let beam = effort.beam(if demanding { top.max(8) } else { top });
                if canvas == roomy || self.model.fills_jointly() {
                    found = decoder.beam(canvas, beam)?;
                } else {
                    // One mask is how training shows another gap, and is the more accurate. But
                    // where little else is known, the encoder takes it for exactly one token, and
                    // bends this fill to suit.
                    found = decoder.beam(canvas, Beam { doubt: 0.0, ..beam })?;
                    if found.first().is_none_or(|best| best.log_probability < beam.doubt.ln()) {
                        found = decoder.beam(roomy, beam)?;
                    }
                }
                if effort != Effort::Low {
                    cancel.check()?;
                    fluency::rerank(&self.model, wording, &mut found)?;
                }
                if let Some(lookup) = lookup {
                    cancel.check()?;
                    let vocabulary = &self.model.vocabulary;
                    phrasing::rerank(
                        lookup,
                        vocabulary,
                        &mut decoder,
                        (canvas, wording),
                        &mut found,
                    )?;
                }
                // What the user has ruled out leaves its probability to the rest.
                let total = log_sum(found.iter().map(|fill| fill.log_probability));
                if demanding || total > 0.0 {
                    found.iter_mut().for_each(|fill| fill.log_probability -= total);
                }
            }
            Search::Greedy => found.extend(decoder.greedy(canvas)?),
            Search::Sample { temperature, .. } => {
                for _ in 0..top {
                    let sample = decoder.sample(canvas, temperature, rng)?;
                    found.extend(
                        sample.filter(|new| found.iter().all(|old| old.canvas != new.canvas)),
                    );
                }
            }
        }
        if found.is_empty() && !matches!(search, Search::Beam(_)) {
            // A single trajectory can end in a fill that is not acceptable.
            found = decoder.beam(canvas, Effort::Normal.beam(1))?;
        }
        Ok(found)
    }

    fn render(&self, canvas: &Canvas, gap: usize) -> String {
        self.lexicon.render(&canvas.gaps()[gap]).trim_start().to_owned()
    }

    fn extend(
        &self,
        earlier: &Candidate,
        start: &Canvas,
        hypothesis: &Hypothesis,
        rivals: &[Rc<[(String, f64)]>],
    ) -> Candidate {
        let (mut candidate, mut canvas) = (earlier.clone(), start.clone());
        for &action in &hypothesis.trajectory {
            canvas = canvas.apply(action);
            candidate.trace.push((
                earlier.fills.len() + action.place.gap,
                self.render(&canvas, action.place.gap).into(),
            ));
        }
        for gap in canvas.focus() {
            let probability = hypothesis.log_probability.exp().min(1.0);
            candidate.fills.push(Some(Rc::new(Written {
                text: self.render(&canvas, gap),
                probability,
                rivals: rivals[gap].clone(),
                tokens: canvas.words(gap).collect(),
            })));
        }
        candidate.log_probability += hypothesis.log_probability;
        candidate
    }
}
