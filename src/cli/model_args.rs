//! The flags of every command that runs a model, and loading that model in a terminal.

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::Result;
use lacuna_onnx::Precision;

use super::{consent::Consent, printable};
use crate::{
    cancel::Cancel,
    fetch::Cause,
    project::Config,
    runtime::{self, Device, Settings},
    wording::Writer,
};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// A built-in model, a bundle's folder, an archive, a checkpoint, URL#sha256=HEX or hf://OWNER/NAME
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
            device: self.device.or(config.device).unwrap_or_default(),
            threads: self.threads.map(NonZeroUsize::get).or(config.threads),
            runtime: self.runtime.clone(),
            precision: self.precision,
        }
    }

    /// The settings that apply in the current folder.
    pub fn here(&self) -> Result<Settings> {
        Ok(self.settings(&Config::nearest(".".as_ref())?))
    }

    /// The same flags, with another `--model`.
    pub fn with_model(&self, model: Option<String>) -> Self {
        Self { model, ..self.clone() }
    }

    /// Loads what `--model` names, or else `usual`, whatever the project's main model is.
    pub fn load_or(&self, usual: &str, config: &Config) -> Result<Writer> {
        let model = self.model.clone().or_else(|| Some(usual.to_owned()));
        self.load(&Settings { model, ..self.settings(config) })
    }

    pub fn load(&self, settings: &Settings) -> Result<Writer> {
        let writer = Writer::load(settings, &self.consent(settings)?, &Cancel::default())?;
        match &writer.model.fallback {
            Some(cause) => eprintln!("warning: running on the CPU: {}", printable(cause)),
            None if self.device == Some(Device::Auto) && writer.model.device == Device::Cpu => {
                eprintln!(
                    "note: running on the CPU: CUDA needs an NVIDIA driver, and there is none"
                );
            }
            None => {}
        }
        Ok(writer)
    }

    /// Announces what loading will download, and asks about whatever no flag chose.
    pub fn consent(&self, settings: &Settings) -> Result<Consent> {
        settings.check_device()?;
        let model = (settings.model != self.model).then_some(Cause::Model);
        let device = self.device.is_none().then_some(Cause::Device);
        let consent = Consent::asking_about(model.into_iter().chain(device).collect());
        consent.obtain(&runtime::downloads(settings))?;
        Ok(consent)
    }
}
