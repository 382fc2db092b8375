//! `lacuna model`: fetches, lists, checks and removes models.

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use indicatif::DecimalBytes;
use lacuna_onnx::{Checkpoint, Header, Manifest};

use super::{ModelArgs, consent::Consent, print, printable};
use crate::fetch;
use crate::{
    cancel::Cancel,
    fetch::{
        Source, Terminal,
        inventory::{self, Entry},
    },
    project::Config,
    runtime::{self, Settings},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download and build all that a model needs, so that it then works offline
    Pull(Which),
    /// List the built-in models, and the bundles and downloads in the cache
    List,
    /// Print a bundle's manifest
    Info {
        /// Print the model card instead
        #[arg(long)]
        card: bool,
        #[command(flatten)]
        which: Which,
    },
    /// Check every file of a bundle or an archive against its checksum
    Verify(Which),
    /// Delete bundles and downloads from the cache, and nothing outside it
    Remove(Unwanted),
}

#[derive(clap::Args)]
pub struct Which {
    /// The model, as for --model
    #[arg(conflicts_with = "model")]
    name: Option<String>,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Unwanted {
    /// Models as for --model, or names or paths that `lacuna model list` prints
    models: Vec<String>,
    /// All but what the built-in models and this folder's model use now
    #[arg(long)]
    old: bool,
    /// Every bundle and download
    #[arg(long)]
    all: bool,
}

pub fn run(command: Command) -> Result<ExitCode> {
    let output = match command {
        Command::Pull(which) => {
            // The command is itself the user's consent.
            let (settings, consent) = (which.settings()?, Consent::default());
            let config = Config::nearest(".".as_ref())?;
            let is_named = which.name.is_some() || which.model.model.is_some();
            let others = config.other_models().filter(|_| !is_named).cloned().map(Some);
            let mut folders = String::new();
            for model in std::iter::once(settings.model.clone()).chain(others) {
                let settings = Settings { model, ..settings.clone() };
                consent.obtain(&runtime::downloads(&settings))?;
                let folder = runtime::pull(&settings, &consent, &Cancel::default())?;
                folders += &format!("{}\n", folder.display());
            }
            folders
        }
        Command::List => list()?,
        Command::Info { card: true, which } => {
            card(&which)?.lines().map(|line| printable(line) + "\n").collect()
        }
        Command::Info { card: false, which } => {
            serde_json::to_string_pretty(&which.shipped()?.1)? + "\n"
        }
        Command::Verify(which) => {
            let (path, manifest) = which.shipped()?;
            Source::at(&path)?.verify_as_shipped()?;
            format!("{}: all {} files are intact\n", path.display(), manifest.files.len())
        }
        Command::Remove(unwanted) => remove(&unwanted)?,
    };
    print(output.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

impl Which {
    fn settings(&self) -> Result<Settings> {
        let settings = self.model.here()?;
        Ok(Settings { model: self.name.clone().or(settings.model), ..settings })
    }

    /// The model, or its copy in the cache.
    fn source(&self) -> Result<Source> {
        match Source::find(self.settings()?.model.as_deref())? {
            Source::Remote(remote) => remote.source(),
            source => Ok(source),
        }
    }

    /// The model's archive or else its bundle's folder, and the manifest in it.
    fn shipped(&self) -> Result<(PathBuf, Manifest)> {
        let (source, settings) = (self.source()?, self.settings()?);
        if let Source::Archive(archive) = source {
            return Ok((archive.path, archive.manifest));
        }
        let folder = source.folder(settings.precisions(settings.device)[0])?;
        if !folder.exists() {
            source.verify_as_shipped()?;
        }
        ensure!(folder.exists(), "the model's bundle is not built yet; run `lacuna model pull`");
        let manifest = Manifest::read(&folder)?;
        Ok((folder, manifest))
    }
}

fn card(which: &Which) -> Result<String> {
    match which.source()? {
        Source::Checkpoint { card: Some(card), .. } => Ok(card.to_owned()),
        Source::Checkpoint { name, bytes, .. } => {
            let header = Header::parse(&bytes)
                .with_context(|| format!("cannot read the checkpoint {name}"))?;
            Ok(Checkpoint::card_in(&bytes).unwrap_or_else(|| header.card()))
        }
        Source::Archive(archive) => archive.open()?.card(),
        _ => {
            let (folder, manifest) = which.shipped()?;
            manifest.verify(&folder, Manifest::CARD)?;
            Ok(String::from_utf8_lossy(&fs::read(folder.join(Manifest::CARD))?).into_owned())
        }
    }
}

fn list() -> Result<String> {
    let builtin = fetch::builtin().iter().map(|model| format!("{}\tbuilt in\n", model.name));
    Ok(builtin.chain(inventory::entries()?.iter().map(describe)).collect())
}

fn describe(entry: &Entry) -> String {
    let kind = match Manifest::read(&entry.path) {
        _ if entry.is_download() => "download".to_owned(),
        Ok(manifest) => {
            manifest.precisions.iter().map(|it| it.name()).collect::<Vec<_>>().join(",")
        }
        Err(_) => "-".to_owned(),
    };
    let name = entry.name().map_or("(unfinished or damaged)".to_owned(), |name| printable(&name));
    format!("{name}\t{kind}\t{}\t{}\n", DecimalBytes(entry.bytes()), entry.path.display())
}

fn remove(unwanted: &Unwanted) -> Result<String> {
    let mut entries = inventory::entries()?;
    if unwanted.old {
        let builtin = fetch::builtin().iter().map(|model| Some(model.name.to_owned()));
        let config = Config::nearest(".".as_ref())?;
        let own = config.other_models().chain(&config.model).cloned().map(Some);
        for model in builtin.chain(own) {
            let source = Source::find(model.as_deref())?;
            entries.retain(|entry| !entry.is_used_by(&source));
        }
    } else if !unwanted.all {
        let mut named = Vec::new();
        for model in &unwanted.models {
            let (path, source) = (Path::new(model).canonicalize().ok(), Source::find(Some(model)));
            let found = entries.iter().filter(|entry| {
                source.as_ref().is_ok_and(|source| entry.belongs_to(source))
                    || entry.path == Path::new(model)
                    || path.is_some() && entry.path.canonicalize().ok() == path
                    || entry.name().as_ref() == Some(model)
            });
            let before = named.len();
            named.extend(found.map(|entry| entry.path.clone()));
            ensure!(
                named.len() > before,
                "the cache holds nothing of {model}; see `lacuna model list`"
            );
        }
        entries.retain(|entry| named.contains(&entry.path));
    }
    let mut freed = 0;
    for entry in &entries {
        let line = describe(entry);
        freed += entry.bytes();
        entry.remove(&Terminal::default(), &Cancel::default())?;
        print(line.as_bytes())?;
    }
    Ok(format!("Removed {}\n", DecimalBytes(freed)))
}
