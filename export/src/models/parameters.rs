//! A model's trained tensors, by the names that they have in a checkpoint.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use lacuna_onnx::{Checkpoint, Weights};
use tch::{Device, Kind, Tensor};

pub struct Parameters {
    pub device: Device,
    tensors: BTreeMap<String, Tensor>,
}

impl Parameters {
    pub fn new(device: Device) -> Self {
        Self { device, tensors: BTreeMap::new() }
    }

    /// Draws on the CPU, so that a seed gives the same start on every device.
    pub fn normal(&mut self, name: &str, shape: &[usize], deviation: f64) {
        self.add(name, Tensor::randn(dimensions(shape), (Kind::Float, Device::Cpu)) * deviation);
    }

    pub fn constant(&mut self, name: &str, shape: &[usize], value: f64) {
        self.add(name, Tensor::full(dimensions(shape), value, (Kind::Float, Device::Cpu)));
    }

    /// Adds `name.weight` and `name.bias`.
    pub fn linear(&mut self, name: &str, inputs: usize, outputs: usize) {
        self.normal(
            &format!("{name}.weight"),
            &[outputs, inputs],
            (3.0 * inputs as f64).powf(-0.5),
        );
        self.constant(&format!("{name}.bias"), &[outputs], 0.0);
    }

    fn add(&mut self, name: &str, tensor: Tensor) {
        self.tensors.insert(name.to_owned(), tensor.to(self.device).set_requires_grad(true));
    }

    pub fn get(&self, name: &str) -> Option<&Tensor> {
        self.tensors.get(name)
    }

    pub fn apply_linear(&self, name: &str, input: &Tensor) -> Tensor {
        input.linear(&self.tensors[&format!("{name}.weight")], self.get(&format!("{name}.bias")))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Tensor)> {
        self.tensors.iter()
    }

    pub fn load(&self, checkpoint: &Checkpoint) -> Result<()> {
        let fresh = self.load_matching(checkpoint);
        ensure!(
            fresh.is_empty(),
            "the checkpoint lacks, or has another shape for, {}",
            fresh.join(", ")
        );
        Ok(())
    }

    /// Copies the tensors that fit, and returns the names of the others.
    pub fn load_matching(&self, checkpoint: &Checkpoint) -> Vec<&str> {
        let mut fresh = Vec::new();
        for (name, tensor) in &self.tensors {
            match checkpoint
                .tensors
                .get(name)
                .filter(|weights| dimensions(&weights.shape) == tensor.size())
            {
                Some(weights) => tch::no_grad(|| tensor.shallow_clone().copy_(&to_tensor(weights))),
                None => fresh.push(name.as_str()),
            }
        }
        fresh
    }
}

impl std::ops::Index<&str> for Parameters {
    type Output = Tensor;

    fn index(&self, name: &str) -> &Tensor {
        &self.tensors[name]
    }
}

fn dimensions(shape: &[usize]) -> Vec<i64> {
    shape.iter().map(|&size| size as i64).collect()
}

pub fn to_tensor(weights: &Weights) -> Tensor {
    Tensor::from_slice(&weights.values).reshape(dimensions(&weights.shape))
}

pub fn to_weights(tensor: &Tensor) -> Result<Weights> {
    let shape = tensor.size().iter().map(|&size| size as usize).collect();
    Ok(Weights { shape, values: Vec::try_from(tensor.detach().to(Device::Cpu).flatten(0, -1))? })
}
