//! Lets phrasebooks add to the fills that the network found, and rank them all anew.

use anyhow::Result;

use super::constraint::Wording;
use crate::{
    blm::{Canvas, Constraint, Decoder, Example, Hypothesis, Lookup, Token},
    runtime::Vocabulary,
};

/// How many of the book's fills the network is asked about.
const SUGGESTIONS: usize = 4;

/// Fills come and go best first. The canvas has one gap.
pub fn rerank(
    (lookup, is_shown): (&Lookup<'_>, bool),
    vocabulary: &Vocabulary,
    decoder: &mut Decoder<'_>,
    (canvas, wording): (&Canvas, &Wording<'_>),
    fills: &mut Vec<Hypothesis>,
) -> Result<()> {
    let space = if wording.seams[0].spaced { " " } else { "" };
    let mut readings: Vec<_> = fills.iter().map(|fill| wording.reading(&fill.canvas)).collect();
    let (mut added, mut examples) = (Vec::new(), Vec::new());
    for text in lookup.suggest(SUGGESTIONS) {
        let tokens = vocabulary.encode(&format!("{space}{text}"))?;
        let Some((fill, steps)) = follow(canvas, &tokens, wording) else { continue };
        let reading = wording.reading(&fill.canvas);
        if tokens.len() <= decoder.limit && reading.is_some() && !readings.contains(&reading) {
            readings.push(reading);
            added.push(fill);
            examples.extend(steps);
        }
    }
    if !added.is_empty() {
        let mut scores = decoder.network.score(&examples)?.concat().into_iter();
        for fill in &mut added {
            fill.log_probability = scores.by_ref().take(fill.trajectory.len()).sum();
            fill.log_probability = wording.weigh(fill);
        }
        fills.extend(added.into_iter().filter(|fill| fill.log_probability.is_finite()));
    }
    let text = |fill: &Hypothesis| wording.lexicon.render(&fill.canvas.gaps()[0]);
    let rivals: Vec<_> = fills.iter().map(|fill| (text(fill), fill.log_probability)).collect();
    for (fill, log_probability) in fills.iter_mut().zip(lookup.weigh(&rivals, is_shown)) {
        fill.log_probability = log_probability;
    }
    fills.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
    Ok(())
}

/// Writes tokens from left to right, if the wording allows each. Gives the fill, not yet scored,
/// and its steps.
fn follow(
    canvas: &Canvas,
    tokens: &[Token],
    wording: &Wording<'_>,
) -> Option<(Hypothesis, Vec<Example>)> {
    let steps = (0..tokens.len()).map(|t| Example::left_to_right(canvas, tokens, t));
    let allowed = |step: Example| wording.allows(&step.canvas, step.actions[0]).then_some(step);
    let steps: Vec<Example> = steps.map(allowed).collect::<Option<_>>()?;
    let canvas = steps.last().map(|last| last.canvas.apply(last.actions[0]))?;
    let trajectory = steps.iter().map(|step| step.actions[0]).collect();
    Some((Hypothesis { canvas, log_probability: 0.0, trajectory }, steps))
}
