//! A BLM on a pretrained encoder. It picks a blank, then its sides, then the word, so that the
//! encoder's own word head answers the question that it was trained on.

use anyhow::{Result, ensure};
use lacuna::{
    blm::{Canvas, Example, Packing, log_factorial},
    runtime::Vocabulary,
};
use lacuna_onnx::{AdapterSpec, Encoder, Order, Specials};
use rand_chacha::ChaCha8Rng;
use tch::{Device, Kind, Tensor};

use super::{
    Batch, Model, Parameters, among_blanks, chosen_blanks, indices,
    modernbert::{ModernBert, Passage},
    pick,
};
use crate::{
    data::{Blanked, blank_passage},
    recipe::Gaps,
};

pub struct Adapter {
    encoder: ModernBert,
    parameters: Parameters,
    vocabulary: Vocabulary,
    specials: Specials,
    order: Order,
    window: usize,
}

impl Adapter {
    pub fn new(spec: &AdapterSpec, files: &Encoder, device: Device, frozen: Kind) -> Result<Self> {
        let layers = files.config.num_hidden_layers;
        ensure!(
            spec.first_layer < layers,
            "`first_layer` is {}, but the encoder has {layers}",
            spec.first_layer
        );
        let encoder = ModernBert::new(files, device, frozen)?;
        let mut parameters = Parameters::new(device);
        encoder.add_adapters(&mut parameters, spec.rank, spec.first_layer..layers);
        encoder.add_adapter(&mut parameters, spec.rank, "head.dense");
        let sides = spec.order.actions().len();
        parameters.linear(
            "sides.hidden",
            spec.order.readings() * files.config.hidden_size,
            spec.head_width,
        );
        // One output for each of the sides, and the blank's score last.
        parameters.linear("sides.output", spec.head_width, sides + 1);
        let vocabulary = Vocabulary::read(&files.tokenizer)?;
        let specials = vocabulary.specials()?;
        Ok(Self {
            encoder,
            parameters,
            vocabulary,
            specials,
            order: spec.order,
            window: spec.window,
        })
    }

    /// Groups neighbouring examples that share a context. Also gives each blank's readings, as
    /// indices into the packed tokens of all passages.
    fn pack(&self, examples: &[Example]) -> (Vec<Passage>, Vec<Vec<usize>>) {
        let mut passages: Vec<Passage> = Vec::new();
        for example in examples {
            let (context, mask) = example.canvas.context(self.specials);
            if passages.last().is_none_or(|passage| passage.context != context) {
                passages.push(Passage { context, packing: Packing::default() });
            }
            let passage = passages.last_mut().expect("one was just added");
            passage.packing.add(&example.canvas, mask, self.order, self.specials);
        }
        let (mut readings, mut offset) = (Vec::new(), 0);
        for Passage { packing, .. } in &passages {
            readings.extend(
                packing
                    .readings
                    .iter()
                    .map(|tokens| tokens.iter().map(|token| token + offset).collect()),
            );
            offset += packing.tokens.len();
        }
        (passages, readings)
    }
}

impl Model for Adapter {
    fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn sample(
        &self,
        paragraph: &str,
        gaps: &Gaps,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()> {
        let Blanked { parts, fills } = blank_passage(paragraph, gaps, rng);
        let canvas = Canvas::new(
            parts.iter().map(|part| self.vocabulary.encode(part)).collect::<Result<_>>()?,
        );
        if canvas.flatten(self.specials).0.len() > self.window {
            return Ok(());
        }
        for (gap, fill) in fills.iter().enumerate() {
            let fill = self.vocabulary.encode(fill)?;
            batch.examples.extend(Example::stratified(
                &canvas.with_focus(gap..gap + 1),
                &fill,
                self.order,
                rng,
            ));
            batch.tokens += fill.len();
            if self.order == Order::Random {
                batch.log_orders += log_factorial(fill.len());
            }
        }
        Ok(())
    }

    fn log_probabilities(&self, examples: &[Example], _train: bool) -> Tensor {
        let device = self.parameters.device;
        let (passages, readings) = self.pack(examples);
        let vectors = self.encoder.read_gaps(&passages, &self.parameters); // [T, D]

        let features = indices(readings.concat(), device);
        let features = vectors.index_select(0, &features).view([readings.len() as i64, -1]); // [B, F * D]
        let hidden = self.parameters.apply_linear("sides.hidden", &features).gelu("none");
        let outputs = self.parameters.apply_linear("sides.output", &hidden); // [B, S + 1]
        let sides = outputs.slice(1, 0, -1, 1).log_softmax(-1, None);
        let blanks = among_blanks(&outputs.select(1, -1), examples);

        let (actions, chosen) = chosen_blanks(examples);
        let answering = actions
            .iter()
            .zip(&chosen)
            .map(|(action, &blank)| readings[blank][action.sides as usize]);
        let words = self
            .encoder
            .words(&vectors.index_select(0, &indices(answering, device)), &self.parameters);
        let chosen = indices(chosen, device);
        let written = indices(actions.iter().map(|action| action.word as usize), device);
        blanks.index_select(0, &chosen)
            + pick(
                &sides,
                &chosen,
                &indices(actions.iter().map(|action| action.sides as usize), device),
            )
            + words.gather(1, &written.unsqueeze(1), false).squeeze_dim(1)
    }
}

#[cfg(test)]
mod tests {
    use lacuna::blm::{Action, Place, Sides};
    use lacuna_onnx::Architecture;

    use super::*;
    use crate::{models::encoder_of, recipe::Recipe};

    /// The expected values are those of Hugging Face's `transformers`, in 32 bits.
    #[test]
    fn untrained_adapters_reproduce_the_encoder_at_its_mask() {
        let recipe =
            Recipe::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../models/lacuna-en.toml").as_ref())
                .unwrap();
        let Architecture::Adapter(spec) = &recipe.model else { panic!() };
        let model = Adapter::new(
            spec,
            &encoder_of(&recipe.model).unwrap().unwrap(),
            Device::Cpu,
            Kind::Float,
        )
        .unwrap();
        let encode = |text: &str| model.vocabulary.encode(text).unwrap();
        let filler = "The committee met on Tuesday and talked about the budget for a long time. ";
        // The second text has 190 tokens, which is past the local attention window.
        for (repeats, expected) in
            [(0, [-2.679, -2.9005, -2.9352]), (6, [-2.6938, -4.9075, -3.6288])]
        {
            let around = filler.repeat(repeats);
            let parts = [format!("{around}They also have ice cream which"), format!(". {around}")];
            let canvas = Canvas::new(parts.map(|part| encode(part.trim_end())).to_vec());
            let action = |word| Action {
                place: Place { gap: 0, cell: 0 },
                word: encode(word)[0],
                sides: Sides::Neither,
            };
            let example = Example {
                canvas,
                actions: [" works", " is", " sells"].map(action).to_vec(),
                weight: 1.0,
            };
            let found = Vec::<f32>::try_from(model.log_probabilities(&[example], false)).unwrap();
            // The untrained choice of sides shifts all three alike.
            let shifts = [0, 1, 2].map(|word| found[word] - expected[word]);
            assert!(shifts.iter().all(|shift| (shift - shifts[0]).abs() < 1e-3), "{found:?}");
        }
    }
}
