//! Runs the paper's network: the whole canvas at every step, then the sides of the best words.

use anyhow::Result;
use lacuna_onnx::Specials;
use ort::value::Tensor;

use super::graph::{Graph, integers};
use crate::blm::{Action, Canvas, Network, Place, Proposal, Sides, best_words, keep_best};

pub const INPUTS: [&str; 3] = ["tokens", "padding", "blanks"];
pub const SIDES_INPUTS: [&str; 2] = ["vectors", "words"];

pub struct Paper<'a> {
    pub encoder: &'a Graph,
    pub sides: &'a Graph,
    pub specials: Specials,
}

impl Network for Paper<'_> {
    fn propose(
        &mut self,
        canvases: &[&Canvas],
        allows: &dyn Fn(usize, Action) -> bool,
        count: usize,
    ) -> Result<Vec<Vec<Proposal>>> {
        let flat: Vec<_> = canvases.iter().map(|canvas| canvas.flatten(self.specials)).collect();
        let longest = flat.iter().map(|(tokens, _)| tokens.len()).max().unwrap_or(0);
        let blanks: Vec<(usize, Place)> = canvases
            .iter()
            .enumerate()
            .flat_map(|(index, canvas)| canvas.blanks().map(move |place| (index, place)))
            .collect();
        let mut proposals = vec![Vec::new(); canvases.len()];
        if blanks.is_empty() {
            return Ok(proposals);
        }
        let cells =
            || flat.iter().flat_map(|(tokens, _)| (0..longest).map(|index| tokens.get(index)));
        let indices = blanks.iter().map(|&(index, place)| {
            (index * longest + flat[index].1[place.gap] + place.cell) as i32
        });
        let inputs = [
            integers(
                "tokens",
                &[flat.len(), longest],
                cells().map(|token| token.map_or(0, |&token| token as i32)).collect(),
            )?,
            integers(
                "padding",
                &[flat.len(), longest],
                cells().map(|token| i32::from(token.is_none())).collect(),
            )?,
            integers("blanks", &[blanks.len()], indices.collect())?,
        ];
        let outputs = self.encoder.run(&inputs, &["blank_scores", "words", "vectors"], &[])?;
        let chosen = outputs
            .blank_log_probabilities(canvases.iter().map(|canvas| canvas.blanks().count()))?;

        let mut words = Vec::new();
        for (blank, (&(index, place), row)) in
            blanks.iter().zip(outputs.rows("words", blanks.len())?).enumerate()
        {
            let usable =
                |word| Sides::ALL.iter().any(|&sides| allows(index, Action { place, word, sides }));
            words.extend(
                best_words(row, count, usable)
                    .into_iter()
                    .map(|(word, value)| (blank, word, value)),
            );
        }
        if words.is_empty() {
            return Ok(proposals);
        }
        let vectors = outputs.rows("vectors", blanks.len())?;
        let repeated: Vec<f32> =
            words.iter().flat_map(|&(blank, ..)| vectors[blank]).copied().collect();
        let inputs = [
            (
                "vectors".to_owned(),
                Tensor::from_array(([words.len(), vectors[0].len()], repeated))?.into_dyn(),
            ),
            integers(
                "words",
                &[words.len()],
                words.iter().map(|&(_, word, _)| word as i32).collect(),
            )?,
        ];
        let outputs = self.sides.run(&inputs, &["sides"], &[])?;
        for (&(blank, word, value), row) in words.iter().zip(outputs.rows("sides", words.len())?) {
            let (index, place) = blanks[blank];
            for (sides, side) in Sides::ALL.into_iter().zip(row) {
                let action = Action { place, word, sides };
                if allows(index, action) {
                    proposals[index].push(Proposal {
                        action,
                        log_probability: chosen[blank] + f64::from(value + side),
                    });
                }
            }
        }
        Ok(proposals.into_iter().map(|proposals| keep_best(proposals, count)).collect())
    }
}
