//! `lacuna model`: fetches, lists and checks models.

use std::{fs, path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use indicatif::DecimalBytes;
use lacuna_onnx::Manifest;

use super::{ModelArgs, model_args::announce_downloads, print, printable};
use crate::{
    cancel::Cancel,
    runtime::{self, Settings, Source, Terminal},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download and build all that a model needs, so that it then works offline
    Pull(Which),
    /// List the built-in models and the bundles in the cache
    List,
    /// Print a bundle's manifest
    Info(Which),
    /// Check every file of a bundle against its checksum
    Verify(Which),
}

#[derive(clap::Args)]
pub struct Which {
    /// The model, as for --model
    #[arg(conflicts_with = "model")]
    name: Option<String>,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(command: Command) -> Result<ExitCode> {
    let output = match command {
        Command::Pull(which) => {
            let settings = which.settings()?;
            announce_downloads(&settings);
            format!(
                "{}\n",
                runtime::pull(&settings, &Terminal::default(), &Cancel::default())?.display()
            )
        }
        Command::List => list()?,
        Command::Info(which) => {
            serde_json::to_string_pretty(&Manifest::read(&which.bundle()?)?)? + "\n"
        }
        Command::Verify(which) => {
            let folder = which.bundle()?;
            let manifest = Manifest::read(&folder)?;
            manifest.files.keys().try_for_each(|file| manifest.verify(&folder, file))?;
            format!("{}: all {} files are intact\n", folder.display(), manifest.files.len())
        }
    };
    print(output.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

impl Which {
    fn settings(&self) -> Result<Settings> {
        let settings = self.model.here()?;
        Ok(Settings { model: self.name.clone().or(settings.model), ..settings })
    }

    fn bundle(&self) -> Result<PathBuf> {
        let settings = self.settings()?;
        let folder = Source::find(settings.model.as_deref())?
            .folder(settings.precisions(settings.device)[0])?;
        ensure!(folder.exists(), "the model's bundle is not built yet; run `lacuna model pull`");
        Ok(folder)
    }
}

fn list() -> Result<String> {
    let mut lines: Vec<String> =
        runtime::builtin().iter().map(|model| format!("{}\tbuilt in\n", model.name)).collect();
    let mut folders: Vec<_> = fs::read_dir(runtime::bundles_folder()?)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    folders.sort();
    for folder in folders {
        if let Ok(manifest) = Manifest::read(&folder) {
            let size = DecimalBytes(manifest.files.values().map(|file| file.bytes).sum());
            let precisions: Vec<_> =
                manifest.precisions.iter().map(|precision| precision.name()).collect();
            lines.push(format!(
                "{}\t{}\t{size}\t{}\n",
                printable(&manifest.name),
                precisions.join(","),
                folder.display()
            ));
        }
    }
    Ok(lines.concat())
}
