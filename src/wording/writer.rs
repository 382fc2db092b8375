//! Writes wording into prose with gaps.
//!
//! Gaps are written from left to right, each with the earlier fills in its context so that they
//! agree, and a few rival sets of fills stay in the running.

use std::{
    collections::HashMap,
    ops::Range,
    rc::Rc,
    sync::{Arc, Mutex, OnceLock},
};

use anyhow::Result;
use lacuna_onnx::Architecture;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{
    Cloze, Demand, Effort, Slot, Surroundings,
    constraint::{Lexicon, Seam, Shape, Wording},
    search::{Memory, Search, Task},
    window::Tokens,
};
use crate::{
    blm::{Canvas, Hypothesis, Token},
    cancel::Cancel,
    fetch::Progress,
    runtime::{Model, Settings},
};

/// The most tokens in a fill, for vocabularies of words or their pieces, and of characters.
const LIMITS: [usize; 2] = [16, 64];
/// The most tokens of sentences from elsewhere.
const MOST_PREFACE: usize = 128;
/// The most tokens that a pretrained encoder reads at low effort.
const LOW_WINDOW: usize = 32;

/// For a word, the tokens that the encoder names as its opposite, with their probabilities.
pub(super) type Opposites = HashMap<String, Vec<(Token, f32)>>;

/// The fill of one gap.
#[derive(Clone, Debug)]
pub struct Written {
    pub text: String,
    /// Given the earlier fills.
    pub probability: f64,
    /// The likeliest fills of its gap after the same earlier ones, best first.
    pub rivals: Rc<[(String, f64)]>,
    /// Where a document has it between the same words.
    pub precedent: Option<String>,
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

pub struct Writer {
    pub model: Arc<Model>,
    lexicon: Lexicon,
    limit: usize,
    always_spaced: bool,
    memory: Memory,
    pub(super) opposites: Mutex<Opposites>,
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
        Ok(Self {
            model,
            lexicon,
            limit,
            always_spaced,
            memory: Mutex::default(),
            opposites: Mutex::default(),
            shapes,
        })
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
        Ok(self
            .write(&cloze, &Surroundings::default(), top, search, cancel)?
            .into_iter()
            .filter_map(complete)
            .collect())
    }

    /// A token's text, or nothing if it is never written.
    pub fn spell(&self, token: Token) -> &str {
        self.lexicon.spell(token)
    }

    /// Up to `top` candidates, best first, and always at least one.
    pub fn write(
        &self,
        cloze: &Cloze,
        surroundings: &Surroundings,
        top: usize,
        search: Search,
        cancel: &Cancel,
    ) -> Result<Vec<Candidate>> {
        // A case is timed, so it is never answered from memory.
        let memory = (!surroundings.shelves.is_empty()).then_some(&self.memory);
        // Only a pretrained encoder has seen more than a paragraph, and every token takes time.
        let architecture = &self.model.manifest.architecture;
        let (window, reads_on) = match (architecture, search) {
            (Architecture::Adapter(spec), Search::Beam(Effort::Low)) => {
                (spec.window.min(LOW_WINDOW), false)
            }
            _ => (architecture.window(), matches!(architecture, Architecture::Adapter(_))),
        };
        let beside = [&surroundings.before, &surroundings.after]
            .map(|it| if reads_on { &it[..] } else { "" });
        let tokens = Tokens::new(cloze, beside, window, &self.model)?;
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
            let alike = if reads_on { surroundings.alike(cloze, gap) } else { Vec::new() };
            let preface = String::from_iter(alike.iter().rev().flat_map(|it| [it, "\n\n"]));
            let mut preface = self.model.vocabulary.encode(&preface)?;
            preface.drain(..preface.len().saturating_sub(MOST_PREFACE));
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
                let canvases =
                    [1, 2].map(|masks| tokens.canvas(gaps.clone(), masks, &preface, written));
                let wording = self.wording(cloze, gaps.clone(), earlier);

                let previous =
                    gap.checked_sub(1).and_then(|last| earlier.fills.get(last)?.as_ref());
                let previous = previous.map(|fill| fill.text.as_str());
                let lookup =
                    surroundings.look_up(self.model.phrasebook.as_ref(), cloze, gap, previous);
                let lookup = Some(lookup).filter(|it| gaps.len() == 1 && !it.0.is_empty());
                let (model, limit, has_preface) = (&*self.model, self.limit, !preface.is_empty());
                let task = Task { model, canvases, wording, lookup, has_preface, memory, limit };
                let found = task.search(keep, search, &mut rng, cancel)?;
                let rivals = |gap: usize| {
                    found.rivals().map(|(fill, it)| (self.render(&fill.canvas, gap), it)).collect()
                };

                let rivals: Vec<_> = (0..gaps.len()).map(rivals).collect();
                let cite = |fill: &str| surroundings.precedent(task.lookup.as_ref()?, fill);
                let extend = |fill| self.extend(earlier, &task.canvases[0], fill, &rivals, &cite);

                next.extend(found.fills.iter().take(keep).map(extend));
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

    fn render(&self, canvas: &Canvas, gap: usize) -> String {
        self.lexicon.render(&canvas.gaps()[gap]).trim_start().to_owned()
    }

    fn extend(
        &self,
        earlier: &Candidate,
        start: &Canvas,
        hypothesis: &Hypothesis,
        rivals: &[Rc<[(String, f64)]>],
        cite: &dyn Fn(&str) -> Option<String>,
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
            let text = self.render(&canvas, gap);
            candidate.fills.push(Some(Rc::new(Written {
                precedent: cite(&text),
                text,
                probability,
                rivals: rivals[gap].clone(),
                tokens: canvas.words(gap).collect(),
            })));
        }
        candidate.log_probability += hypothesis.log_probability;
        candidate
    }
}
