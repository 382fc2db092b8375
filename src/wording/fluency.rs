//! Ranks fills where the model has no likely one.
//!
//! After "The main risk is that", every real clause is improbable, and the likeliest fill is a
//! stump such as "the". A stump gives itself away at the seam: with it in place, the encoder does
//! not expect the word that follows. On held-out cases this test lowers exact match where the
//! model is sure and costs nothing where it is not, so it runs only there.

use anyhow::Result;

use super::constraint::Wording;
use crate::{
    blm::{Hypothesis, share_anew},
    runtime::Model,
};

/// The probability under which the best fill is doubted.
pub const DOUBT: f64 = 0.03;

/// The tokens read on each side of the seam after a fill.
const REACH: usize = 4;
const SEAM_WEIGHT: f64 = 1.5;
const WORD_BONUS: f64 = 0.4;
/// A model with nothing to say repeats the sentence: "This project is a project".
const ECHO_PENALTY: f64 = 2.0;

/// Shares the probability of doubted fills anew. Fills come and go best first.
pub fn rerank(model: &Model, wording: &Wording<'_>, fills: &mut [Hypothesis]) -> Result<()> {
    let Some(best) = fills.first().filter(|best| best.log_probability < DOUBT.ln()) else {
        return Ok(());
    };
    let [left, right] = best.canvas.parts() else { return Ok(()) };
    if right.first().is_none_or(|&next| next == model.manifest.specials.blank) {
        return Ok(());
    }
    let seam = |fill: &Hypothesis| {
        let written = Vec::from_iter(left.iter().copied().chain(fill.canvas.words(0)));
        let before = &written[written.len().saturating_sub(REACH)..];
        ([before, &right[..right.len().min(REACH)]].concat(), before.len())
    };
    let Some(seams) = model.masked(&fills.iter().map(seam).collect::<Vec<_>>()).transpose()? else {
        return Ok(());
    };
    let score = |(fill, seam): (&Hypothesis, f64)| {
        let (words, echoes) =
            (wording.words(&fill.canvas) as f64, wording.echoes(&fill.canvas) as f64);
        fill.log_probability + SEAM_WEIGHT * seam + WORD_BONUS * words - ECHO_PENALTY * echoes
    };
    let scores = Vec::from_iter(fills.iter().zip(seams).map(score));
    share_anew(fills.iter_mut().map(|fill| &mut fill.log_probability), &scores);
    fills.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
    Ok(())
}
