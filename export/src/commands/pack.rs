//! `lacuna-export pack`

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use indicatif::DecimalBytes;
use lacuna::runtime::Settings;
use lacuna_onnx::{Architecture, Archive, Checkpoint, Digest, Manifest, Precision};

use super::Trained;
use crate::convert::Conversion;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of a training run, a checkpoint, or a bundle's folder
    model: PathBuf,
    /// Write only the trained weights; each machine then downloads the encoder
    #[arg(long)]
    adapter: bool,
    /// The file to write [default: NAME.zip, or NAME.safetensors with --adapter]
    #[arg(long, short)]
    output: Option<PathBuf>,
    /// The archive's graphs: any of int8 (for CPUs), fp16 (for GPUs) and fp32 [default: int8]
    #[arg(long, value_delimiter = ',', conflicts_with = "adapter")]
    precision: Vec<Precision>,
    /// A Markdown model card to use in place of the generated one
    #[arg(long)]
    card: Option<PathBuf>,
}

pub fn run(args: Args, settings: Settings) -> Result<()> {
    let output = match args.model.join(Manifest::FILE).exists() {
        true => pack_bundle(&args)?,
        false => pack_checkpoint(&args, settings)?,
    };
    let Digest { bytes, sha256 } = Digest::of_file(&output)?;
    eprintln!("Wrote {}. To name it by a URL, end that with #sha256={sha256}", DecimalBytes(bytes));
    println!("{}", output.display());
    Ok(())
}

fn pack_bundle(args: &Args) -> Result<PathBuf> {
    ensure!(
        !args.adapter && args.precision.is_empty() && args.card.is_none(),
        "{} is a bundle, which is packed as it is; --adapter, --precision and --card need a checkpoint",
        args.model.display()
    );
    let output = output(args, &Manifest::read(&args.model)?.name)?;
    Archive::write(&args.model, &output)?;
    note_phrases(&fs::read_to_string(args.model.join(Manifest::PHRASES)).unwrap_or_default());
    Ok(output)
}

fn pack_checkpoint(args: &Args, settings: Settings) -> Result<PathBuf> {
    let trained = Trained::find(&args.model, args.card.as_deref())?;
    let checkpoint = Checkpoint::read(&trained.checkpoint)?;
    let output = output(args, &checkpoint.header.name)?;
    let in_place = output.canonicalize().ok() == trained.checkpoint.canonicalize().ok();
    ensure!(!in_place, "the output is the checkpoint itself; choose another with --output");
    note_phrases(&checkpoint.phrases()?);
    if args.adapter {
        if let Architecture::Adapter(spec) = &checkpoint.header.architecture
            && Path::new(&spec.encoder.name).is_dir()
        {
            let folder = &spec.encoder.name;
            eprintln!("warning: the adapter works only where its encoder is at {folder}");
        }
        let card = trained.card.unwrap_or_else(|| checkpoint.header.card());
        checkpoint.write_slim_with_card(&output, &card)?;
        return Ok(output);
    }
    let mut precisions = Precision::ALL.to_vec();
    precisions.retain(|precision| args.precision.contains(precision));
    if precisions.is_empty() {
        precisions.push(Precision::Int8);
    }
    let bundle = output.with_added_extension("packing");
    let (checkpoint, card) = (&trained.checkpoint, trained.card.as_deref());
    Conversion { checkpoint, output: &bundle, precisions: &precisions, card, settings }.run()?;
    let written = Archive::write(&bundle, &output);
    fs::remove_dir_all(bundle).ok();
    written.map(|()| output)
}

fn note_phrases(phrases: &str) {
    if let count @ 1.. = phrases.lines().count() {
        eprintln!("note: whoever has this model can read its {count} phrases of the training text");
    }
}

/// Where to write, which must be free or hold what an earlier `pack` wrote.
fn output(args: &Args, name: &str) -> Result<PathBuf> {
    let name = name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-");
    let file = format!("{name}.{}", if args.adapter { "safetensors" } else { "zip" });
    let output = match &args.output {
        Some(folder)
            if folder.is_dir() || folder.to_string_lossy().ends_with(std::path::is_separator) =>
        {
            folder.join(file)
        }
        given => given.clone().unwrap_or_else(|| file.into()),
    };
    let is_packed = || -> Result<bool> {
        Ok(match args.adapter {
            true => Checkpoint::card_in(&fs::read(&output)?).is_some(),
            false => Archive::open(&output, u64::MAX).is_ok(),
        })
    };
    let shown = output.display();
    ensure!(
        !output.exists() || is_packed().with_context(|| format!("cannot read {shown}"))?,
        "{shown} holds something other than a packed model of this kind; choose another --output"
    );
    Ok(output)
}
