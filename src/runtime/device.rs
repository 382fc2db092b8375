//! Where a model runs.

use std::{env, fmt, str::FromStr};

use anyhow::anyhow;
use clap::ValueEnum;
use lacuna_onnx::Precision;
use serde::{Deserialize, Deserializer, de};

use crate::fetch::cache::env_path;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Device {
    /// CUDA if its runtime is installed and works, otherwise the CPU
    #[default]
    Auto,
    Cpu,
    /// An NVIDIA GPU, or an error that says why not
    Cuda,
}

impl Device {
    /// The precisions that it can run, fastest first.
    pub(super) fn precisions(self) -> [Precision; 3] {
        match self {
            Self::Cuda => [Precision::Fp16, Precision::Fp32, Precision::Int8],
            Self::Auto | Self::Cpu => [Precision::Int8, Precision::Fp32, Precision::Fp16],
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
        })
    }
}

impl FromStr for Device {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        ValueEnum::from_str(name, true)
            .map_err(|_| anyhow!("the device must be auto, cpu or cuda, not {name:?}"))
    }
}

impl<'de> Deserialize<'de> for Device {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

pub fn has_nvidia_driver() -> bool {
    // For a bare name, Windows and macOS would also look in the current folder, which may be a
    // cloned repository.
    let name = match (env::consts::OS, env_path("SystemRoot")) {
        ("linux", _) => "libcuda.so.1".into(),
        ("windows", Some(system)) => system.join("System32").join("nvcuda.dll"),
        _ => return false,
    };
    // SAFETY: NVIDIA's driver library does nothing on loading that breaks Rust's invariants.
    unsafe { libloading::Library::new(name) }.is_ok()
}
