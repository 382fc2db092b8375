//! The processes that train one model together. Each has all the weights and a share of every
//! batch, and they add up their gradients. Without a launcher there is one.

#[cfg(feature = "mpi")]
mod mpi;

use std::{env, time::Duration};

use anyhow::Result;
use tch::{Device, Tensor};

use crate::models::Gradients;

/// Where Open MPI, MPICH and Slurm say how many ranks there are.
const SIZE: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];
const LOCAL_RANK: [&str; 3] = ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"];

/// What an engine for several ranks provides. Every rank makes the same calls in the same order.
trait Link {
    fn rank(&self) -> usize;

    fn size(&self) -> usize;

    /// Fails if a rank takes too long to join in.
    fn sum(&self, values: Vec<f32>) -> Result<Vec<f32>>;

    /// Waits for all ranks, however long they take.
    fn meet(&self) -> Result<()>;

    /// Leaves in good order. A rank that fails just exits, so that the launcher ends the job.
    fn leave(&self) -> Result<()>;
}

pub struct Ranks(Option<Box<dyn Link>>);

impl Ranks {
    /// Joins the other ranks, if a launcher started any. One that keeps the others waiting for
    /// `patience` counts as lost.
    pub fn join(patience: Duration) -> Result<Self> {
        let size = from_launcher(SIZE).filter(|&size| size > 1);
        size.map(|size| connect(size, patience)).transpose().map(Self)
    }

    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.rank())
    }

    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(1, |link| link.size())
    }

    /// The rank among those on this machine.
    pub fn local_rank(&self) -> usize {
        self.0.as_ref().and_then(|_| from_launcher(LOCAL_RANK)).unwrap_or(0)
    }

    pub fn is_leader(&self) -> bool {
        self.rank() == 0
    }

    pub fn meet(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |link| link.meet())
    }

    /// Later calls do nothing.
    pub fn leave(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |link| link.leave())
    }

    pub fn sum(&self, values: Vec<f32>) -> Result<Vec<f32>> {
        match &self.0 {
            Some(link) => link.sum(values),
            None => Ok(values),
        }
    }

    /// Whether all ranks have the same hash.
    pub fn agree(&self, sha256: &str) -> Result<bool> {
        self.meet()?;
        let length = sha256.len();
        let mut table = vec![0.0; length * self.size()];
        let own = table[length * self.rank()..].iter_mut();
        own.zip(sha256.bytes()).for_each(|(cell, byte)| *cell = byte.into());
        let table = self.sum(table)?;
        Ok(table.chunks(length).all(|row| row == &table[..length]))
    }

    /// Adds up all ranks' losses and gradients, in one message.
    pub fn sum_gradients(
        &self,
        loss: f64,
        gradients: Gradients,
        parameters: &[&Tensor],
    ) -> Result<(f64, Gradients)> {
        let Some(link) = &self.0 else { return Ok((loss, gradients)) };
        let mut values = vec![loss as f32];
        values.extend(gradients.iter().map(|gradient| f32::from(gradient.is_some())));
        for (gradient, parameter) in gradients.iter().zip(parameters) {
            let start = values.len();
            values.resize(start + parameter.numel(), 0.0);
            if let Some(gradient) = gradient {
                let gradient = gradient.to(Device::Cpu).contiguous();
                gradient.f_copy_data(&mut values[start..], parameter.numel())?;
            }
        }
        let values = link.sum(values)?;
        let (holders, mut rest) = values[1..].split_at(parameters.len());
        let summed = |(parameter, &holders): (&&Tensor, &f32)| {
            let own = rest.split_off(..parameter.numel()).filter(|_| holders > 0.0)?;
            Some(Tensor::from_slice(own).view_as(parameter).to(parameter.device()))
        };
        Ok((values[0].into(), parameters.iter().zip(holders).map(summed).collect()))
    }
}

fn from_launcher(names: [&str; 3]) -> Option<usize> {
    names.iter().find_map(|name| env::var(name).ok()?.parse().ok())
}

#[cfg(feature = "mpi")]
fn connect(size: usize, patience: Duration) -> Result<Box<dyn Link>> {
    Ok(Box::new(mpi::World::join(size, patience)?))
}

#[cfg(not(feature = "mpi"))]
fn connect(size: usize, _: Duration) -> Result<Box<dyn Link>> {
    anyhow::bail!(
        "a launcher started {size} ranks, but this trainer was built without MPI; install it with `export/install --mpi`"
    )
}
