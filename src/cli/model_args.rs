//! The flags of every command that runs a model, and loading that model in a terminal.

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::Result;
use lacuna_onnx::Precision;

use super::printable;
use crate::{
    cancel::Cancel,
    config::Config,
    fill::Filler,
    runtime::{self, Device, Settings, Terminal},
};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// A bundle's folder, a checkpoint, or a built-in model's name
    #[arg(long)]
    pub model: Option<String>,
    /// Where to run the model [default: auto]
    #[arg(long)]
    device: Option<Device>,
    /// CPU threads [default: one for each core, up to 8]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// int8, fp16 or fp32 [default: int8 on a CPU, fp16 on CUDA]
    #[arg(long)]
    precision: Option<Precision>,
    /// ONNX Runtime's shared library, or its folder [env: LACUNA_ONNXRUNTIME]
    #[arg(long, value_name = "PATH")]
    runtime: Option<PathBuf>,
}

impl ModelArgs {
    /// The flags, then the project's settings, then the defaults.
    pub fn settings(&self, config: &Config) -> Settings {
        Settings {
            model: self.model.clone().or_else(|| config.model.clone()),
            device: self
                .device
                .or_else(|| config.device.as_deref()?.parse().ok())
                .unwrap_or_default(),
            threads: self.threads.map(NonZeroUsize::get).or(config.threads),
            runtime: self.runtime.clone(),
            precision: self.precision,
        }
    }

    /// The settings that apply in the current folder.
    pub fn here(&self) -> Result<Settings> {
        Ok(self.settings(&Config::nearest(".".as_ref())?))
    }

    pub fn load(&self, settings: &Settings) -> Result<Filler> {
        settings.check_device()?;
        announce_downloads(settings);
        let filler = Filler::load(settings, &Terminal::default(), &Cancel::default())?;
        match &filler.model().fallback {
            Some(cause) => eprintln!("warning: running on the CPU: {}", printable(cause)),
            None if self.device == Some(Device::Auto) && filler.device() == Device::Cpu => {
                eprintln!(
                    "note: running on the CPU: CUDA needs an NVIDIA driver, and there is none"
                );
            }
            None => {}
        }
        Ok(filler)
    }
}

pub fn announce_downloads(settings: &Settings) {
    let downloads = runtime::downloads(settings);
    if !downloads.is_empty() {
        eprintln!("Lacuna will download, once:");
        downloads.iter().for_each(|download| eprintln!("  - {}", printable(&download.to_string())));
    }
}
