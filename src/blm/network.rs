//! All that a decoder knows of a network.

use anyhow::Result;

use super::{Action, Canvas, Example, Token};

#[derive(Clone, Copy, Debug)]
pub struct Proposal {
    pub action: Action,
    pub log_probability: f64,
}

pub trait Network {
    /// For each canvas, its `count` likeliest actions, best first, among those that
    /// `allows(index of the canvas, action)`. Probabilities are not renormalised over that subset.
    fn propose(
        &mut self,
        canvases: &[&Canvas],
        allows: &dyn Fn(usize, Action) -> bool,
        count: usize,
    ) -> Result<Vec<Vec<Proposal>>>;

    /// `log p(action | canvas)` for every action of every example.
    fn score(&mut self, examples: &[Example]) -> Result<Vec<Vec<f64>>> {
        let canvases: Vec<_> = examples.iter().map(|example| &example.canvas).collect();
        let count = examples.iter().map(|example| example.actions.len()).max().unwrap_or(0);
        let proposals = self.propose(
            &canvases,
            &|index, action| examples[index].actions.contains(&action),
            count,
        )?;
        Ok(examples.iter().zip(proposals).map(|(example, found)| example.look_up(&found)).collect())
    }
}

impl Example {
    /// The log-probability of each action, from proposals that include them.
    pub(crate) fn look_up(&self, proposals: &[Proposal]) -> Vec<f64> {
        let find = |action: &Action| proposals.iter().find(|proposal| proposal.action == *action);
        let value = |action| find(action).map_or(f64::NEG_INFINITY, |it| it.log_probability);
        self.actions.iter().map(value).collect()
    }
}

/// The `count` words with the highest log-probabilities among those allowed, best first.
pub(crate) fn best_words(
    log_probabilities: &[f32],
    count: usize,
    allows: impl Fn(Token) -> bool,
) -> Vec<(Token, f32)> {
    let mut best: Vec<(Token, f32)> = Vec::new();
    // Most of the vocabulary falls below this, and is never put to `allows`.
    let mut floor = f32::NEG_INFINITY;
    for (word, &value) in log_probabilities.iter().enumerate() {
        if value > floor && allows(word as Token) {
            best.insert(best.partition_point(|&(_, other)| other >= value), (word as Token, value));
            best.truncate(count);
            if best.len() == count {
                floor = best.last().map_or(f32::INFINITY, |&(_, value)| value);
            }
        }
    }
    best
}

/// Sorts best first and keeps `count`.
pub(crate) fn keep_best(mut proposals: Vec<Proposal>, count: usize) -> Vec<Proposal> {
    proposals.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
    proposals.truncate(count);
    proposals
}

pub(crate) fn log_sum(values: impl IntoIterator<Item = f64> + Clone) -> f64 {
    let most = values.clone().into_iter().fold(f64::NEG_INFINITY, f64::max);
    if most.is_infinite() {
        return most;
    }
    most + values.into_iter().map(|value| (value - most).exp()).sum::<f64>().ln()
}

/// Gives rivals the shares that their `scores` say, of the probability that they have together.
pub(crate) fn share_anew<'a>(log_probabilities: impl Iterator<Item = &'a mut f64>, scores: &[f64]) {
    let all = Vec::from_iter(log_probabilities);
    let shift = log_sum(all.iter().map(|it| **it)) - log_sum(scores.iter().copied());
    all.into_iter().zip(scores).for_each(|(own, score)| *own = score + shift);
}
