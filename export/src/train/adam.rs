//! AdamW with gradient clipping. tch's optimisers hide their moments, which an exact resume needs.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use lacuna_onnx::{Checkpoint, Weights};
use tch::{Kind, Tensor};

use super::muon;
use crate::models::{Parameters, to_tensor, to_weights};

const DECAYS: [f64; 2] = [0.9, 0.99];
const EPSILON: f64 = 1e-8;
const LONGEST_GRADIENT: f64 = 1.0;

struct Slot {
    name: String,
    parameter: Tensor,
    moments: [Tensor; 2],
    /// The precision in which Muon moves this parameter, if it does.
    muon: Option<Kind>,
}

pub struct Adam(Vec<Slot>);

impl Adam {
    pub fn new(parameters: &Parameters) -> Self {
        let slot = |(name, tensor): (&String, &Tensor)| Slot {
            name: name.clone(),
            parameter: tensor.shallow_clone(),
            moments: [tensor.zeros_like(), tensor.zeros_like()],
            muon: None,
        };
        Self(parameters.iter().map(slot).collect())
    }

    /// With a precision to work in, hands the matrices that suit Muon over to it.
    pub fn with_muon(mut self, kind: Option<Kind>) -> Self {
        for slot in &mut self.0 {
            slot.muon = kind.filter(|_| muon::suits(&slot.name, &slot.parameter));
        }
        self
    }

    /// Applies the gradients, which are in the order of the parameters. `step` counts from 1.
    pub fn update(
        &mut self,
        gradients: &[Option<Tensor>],
        step: u64,
        rate: f64,
        weight_decay: f64,
    ) -> Result<()> {
        let _guard = tch::no_grad_guard();
        let norms: Vec<_> = gradients.iter().flatten().map(Tensor::norm).collect();
        let norm = Tensor::stack(&norms, 0).norm().double_value(&[]);
        ensure!(norm.is_finite(), "training diverged at step {step}; lower `learning_rate`");
        let scale = (LONGEST_GRADIENT / norm).min(1.0);
        let [first_bias, second_bias] = DECAYS.map(|decay| 1.0 - decay.powf(step as f64));
        for (slot, gradient) in self.0.iter_mut().zip(gradients) {
            let Some(gradient) = gradient else { continue };
            let Slot { parameter, moments: [first, second], muon, .. } = slot;
            let gradient = gradient * scale;
            if parameter.dim() > 1 {
                *parameter *= 1.0 - rate * weight_decay;
            }
            if let Some(kind) = *muon {
                let _ = first.f_lerp_(&gradient, 1.0 - muon::MOMENTUM)?;
                *parameter -= muon::step(&gradient.lerp(first, muon::MOMENTUM), kind) * rate;
                continue;
            }
            let _ = first.f_lerp_(&gradient, 1.0 - DECAYS[0])?;
            let _ = second.f_lerp_(&gradient.square(), 1.0 - DECAYS[1])?;
            *parameter -=
                &*first * (rate / first_bias) / ((&*second / second_bias).sqrt() + EPSILON);
        }
        Ok(())
    }

    /// The parameters and their moments.
    pub fn save(&self) -> Result<BTreeMap<String, Weights>> {
        let mut tensors = BTreeMap::new();
        for Slot { name, parameter, moments, .. } in &self.0 {
            tensors.insert(name.clone(), to_weights(parameter)?);
            for (index, moment) in moments.iter().enumerate() {
                tensors.insert(moment_name(index, name), to_weights(moment)?);
            }
        }
        Ok(tensors)
    }

    pub fn load_moments(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        for Slot { name, moments, .. } in &mut self.0 {
            for (index, moment) in moments.iter_mut().enumerate() {
                let saved = checkpoint.tensor(&moment_name(index, name));
                moment.f_copy_(&to_tensor(
                    saved.context("a slim checkpoint cannot resume; use `start_from`")?,
                ))?;
            }
        }
        Ok(())
    }
}

fn moment_name(index: usize, parameter: &str) -> String {
    format!("{}{}.{parameter}", Checkpoint::OPTIMISER, index + 1)
}
