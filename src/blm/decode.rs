//! Decoders: greedy, sampling and beam search. Each applies actions until no blank is left.

use std::collections::HashMap;

use anyhow::Result;
use rand::{
    Rng,
    distr::{Distribution, weighted::WeightedIndex},
};

use super::{Action, Canvas, Network, Proposal, log_sum};
use crate::cancel::Cancel;

/// How many of the likeliest actions a sample is drawn from.
const SAMPLED_ACTIONS: usize = 256;

/// How many fills of one [kind](Constraint::kind) a beam returns.
const VARIANTS: usize = 3;

/// What a caller demands of a fill, beyond what the network likes.
pub trait Constraint {
    fn allows(&self, canvas: &Canvas, action: Action) -> bool;

    /// What a closed canvas says, or `None` to reject it. Canvases that say the same are one fill.
    fn reading(&self, canvas: &Canvas) -> Option<String>;

    /// What variants of one phrase have in common. A beam returns only a few of each kind.
    fn kind(&self, _reading: &str) -> Option<String> {
        None
    }

    /// The log-probability that a beam ranks by and reports, where the caller has a prior of its own.
    fn weigh(&self, hypothesis: &Hypothesis) -> f64 {
        hypothesis.log_probability
    }
}

#[derive(Clone, Debug)]
pub struct Hypothesis {
    pub canvas: Canvas,
    /// Summed over all the trajectories that the search found to this canvas.
    pub log_probability: f64,
    /// The likeliest of them.
    pub trajectory: Vec<Action>,
}

#[derive(Clone, Copy, Debug)]
pub struct Beam {
    /// How many open canvases go on to the next step.
    pub width: usize,
    /// How many actions are tried on each, for every canvas that may go on or be returned.
    pub tries: usize,
    /// How many fills to return.
    pub top: usize,
    /// An open canvas is dropped when it is less than this many times as likely as the last fill
    /// that would be returned. Up to 1, nothing is lost on a left-to-right network.
    pub margin: f64,
    /// Up to this many fills are returned if they turn up. Past `top`, the search goes on only for
    /// those that may have `share` of the best one's probability.
    pub rivals: usize,
    pub share: f64,
    /// Once there are `top` fills, an open canvas needs this many times the best one's probability.
    pub least: f64,
    /// While the best fill is less likely than this, the search is for all the `rivals`.
    pub doubt: f64,
}

pub struct Decoder<'a> {
    pub network: &'a mut dyn Network,
    pub constraint: &'a dyn Constraint,
    /// The most words in one gap. No action may leave more blanks than can be closed within it.
    pub limit: usize,
    pub cancel: &'a Cancel,
}

impl Decoder<'_> {
    /// Takes the likeliest action each time. Gives `None` if the constraint leaves no way on.
    pub fn greedy(&mut self, canvas: &Canvas) -> Result<Option<Hypothesis>> {
        self.walk(canvas, 1, |_| Ok(0))
    }

    pub fn sample(
        &mut self,
        canvas: &Canvas,
        temperature: f64,
        rng: &mut impl Rng,
    ) -> Result<Option<Hypothesis>> {
        self.walk(canvas, SAMPLED_ACTIONS, |proposals| {
            let weigh = |p: &Proposal| {
                ((p.log_probability - proposals[0].log_probability) / temperature).exp()
            };
            Ok(WeightedIndex::new(proposals.iter().map(weigh))?.sample(rng))
        })
    }

    /// Distinct fills, best first.
    pub fn beam(&mut self, canvas: &Canvas, beam: Beam) -> Result<Vec<Hypothesis>> {
        let (mut next, mut closed) = (vec![Hypothesis::start(canvas)], Vec::new());
        let most = beam.top.max(beam.rivals);
        loop {
            // Every step adds one word, so trajectories that meet do so in the same step.
            let mut open = Vec::new();
            for hypothesis in next {
                if !hypothesis.canvas.is_closed() {
                    merge(&mut open, hypothesis.canvas.clone(), hypothesis);
                } else if let Some(reading) = self.constraint.reading(&hypothesis.canvas) {
                    merge(&mut closed, reading, hypothesis);
                }
            }
            let mut fills = self.ranked(&closed);
            let doubted = fills.first().is_some_and(|best| best.log_probability < beam.doubt.ln());
            let top = if doubted { most } else { beam.top };
            fills.truncate(most);
            let floor = |count: usize, factor: f64| {
                let last = fills.get(count.saturating_sub(1));
                last.map_or(f64::NEG_INFINITY, |last| last.log_probability + factor.ln())
            };
            let for_rivals = floor(beam.rivals, beam.margin).max(floor(1, beam.share));
            let least = floor(1, if fills.len() < beam.top { 0.0 } else { beam.least });
            let floor = floor(top, beam.margin).min(for_rivals).max(least);

            let mut open: Vec<Hypothesis> =
                open.into_iter().map(|(_, hypothesis)| hypothesis).collect();
            open.retain(|hypothesis| self.constraint.weigh(hypothesis) > floor);
            open.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
            open.truncate(beam.width);
            if open.is_empty() {
                return Ok(fills);
            }
            let proposals = self.propose(&open, beam.tries * (beam.width + most))?;
            let pairs = open.iter().zip(proposals);
            next = pairs
                .flat_map(|(from, proposals)| proposals.into_iter().map(|p| from.then(p)))
                .collect();
        }
    }

    fn ranked(&self, closed: &[(String, Hypothesis)]) -> Vec<Hypothesis> {
        let mut ranks: Vec<_> =
            closed.iter().map(|it| (self.constraint.weigh(&it.1), it)).collect();
        ranks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut kinds = HashMap::<String, usize>::new();
        let mut is_welcome = |reading: &str| {
            self.constraint.kind(reading).is_none_or(|kind| {
                *kinds.entry(kind).and_modify(|seen| *seen += 1).or_insert(1) <= VARIANTS
            })
        };
        let welcome = ranks.into_iter().filter(|(_, (reading, _))| is_welcome(reading));
        welcome
            .map(|(log_probability, (_, fill))| Hypothesis { log_probability, ..fill.clone() })
            .collect()
    }

    fn walk(
        &mut self,
        canvas: &Canvas,
        count: usize,
        mut pick: impl FnMut(&[Proposal]) -> Result<usize>,
    ) -> Result<Option<Hypothesis>> {
        let mut hypothesis = Hypothesis::start(canvas);
        while !hypothesis.canvas.is_closed() {
            let proposals = self.propose(std::slice::from_ref(&hypothesis), count)?.concat();
            if proposals.is_empty() {
                return Ok(None);
            }
            hypothesis = hypothesis.then(proposals[pick(&proposals)?]);
        }
        Ok(self.constraint.reading(&hypothesis.canvas).map(|_| hypothesis))
    }

    fn propose(&mut self, hypotheses: &[Hypothesis], count: usize) -> Result<Vec<Vec<Proposal>>> {
        self.cancel.check()?;
        let canvases: Vec<_> = hypotheses.iter().map(|hypothesis| &hypothesis.canvas).collect();
        let allows = |index: usize, action: Action| {
            let growth = usize::from(action.sides.left()) + usize::from(action.sides.right());
            canvases[index].gaps()[action.place.gap].len() + growth <= self.limit
                && self.constraint.allows(canvases[index], action)
        };
        self.network.propose(&canvases, &allows, count)
    }
}

impl Hypothesis {
    fn start(canvas: &Canvas) -> Self {
        Self { canvas: canvas.clone(), log_probability: 0.0, trajectory: Vec::new() }
    }

    fn then(&self, proposal: Proposal) -> Self {
        Self {
            canvas: self.canvas.apply(proposal.action),
            log_probability: self.log_probability + proposal.log_probability,
            trajectory: [&self.trajectory[..], &[proposal.action]].concat(),
        }
    }
}

fn merge<K: PartialEq>(pool: &mut Vec<(K, Hypothesis)>, key: K, new: Hypothesis) {
    let Some((_, old)) = pool.iter_mut().find(|(other, _)| *other == key) else {
        return pool.push((key, new));
    };
    let log_probability = log_sum([old.log_probability, new.log_probability]);
    if new.log_probability > old.log_probability {
        *old = new;
    }
    old.log_probability = log_probability;
}
