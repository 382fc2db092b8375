//! `lacuna-export`: trains Blank Language Models and converts them to ONNX bundles.

mod baselines;
mod cases;
mod commands;
mod convert;
mod data;
mod models;
mod recipe;
mod train;

use std::{io, num::NonZeroU16, path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};
use lacuna::runtime::{Device, Settings, disable_telemetry};
use lacuna_onnx::{Checkpoint, Precision};

use crate::commands::Trained;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Where to train, or to compare an export with tch
    #[arg(long, global = true, default_value = "auto")]
    device: Device,
    /// CPU threads [default: one for each core]
    #[arg(long, global = true)]
    threads: Option<NonZeroU16>,
}

#[derive(Subcommand)]
enum Command {
    /// Train the model of a TOML recipe or on --docs, or resume training; prints the checkpoint's path
    Train(commands::train::Args),
    /// Convert a checkpoint to a bundle, and check it against tch; prints the bundle's path
    Onnx {
        /// A checkpoint, or the folder of a training run
        checkpoint: PathBuf,
        /// The bundle's folder [default: `bundle` beside the checkpoint]
        #[arg(long, short)]
        output: Option<PathBuf>,
        /// The graphs to write: any of fp32, int8 (for CPUs) and fp16 (for GPUs)
        #[arg(long, value_delimiter = ',', default_value = "fp32,int8")]
        precision: Vec<Precision>,
        /// A Markdown model card to use in place of the generated one
        #[arg(long)]
        card: Option<PathBuf>,
    },
    /// Make one file to ship: a self-contained archive, or a small adapter; prints its path
    Pack(commands::pack::Args),
    /// Copy a checkpoint in half precision and without the optimiser's state, for shipping
    Slim { checkpoint: PathBuf, output: PathBuf },
    /// Print what the BERT+LM or Pythia baseline makes of texts that `lacuna eval` saved
    Baseline { checkpoint: PathBuf, texts: PathBuf },
    /// Print cases for `lacuna eval`, cut from a held-out corpus
    Cases {
        corpus: PathBuf,
        #[arg(long, default_value_t = 1000)]
        count: usize,
        /// Blanks in each case
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=5))]
        blanks: u8,
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
}

fn main() -> ExitCode {
    // SAFETY: no other thread has started.
    unsafe { disable_telemetry() };
    keep_freed_memory();
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    let threads = cli.threads.map(NonZeroU16::get);
    if let Some(threads) = threads {
        tch::set_num_threads(threads.into());
    }
    let settings =
        Settings { device: cli.device, threads: threads.map(usize::from), ..Settings::default() };
    match cli.command {
        Command::Train(args) => commands::train::run(args, &settings)?,
        Command::Onnx { checkpoint, output, precision: mut precisions, card } => {
            let Trained { checkpoint, card } = Trained::find(&checkpoint, card.as_deref())?;
            let output = output.unwrap_or_else(|| checkpoint.with_file_name("bundle"));
            precisions.dedup();
            convert::Conversion {
                checkpoint: &checkpoint,
                output: &output,
                precisions: &precisions,
                card: card.as_deref(),
                settings,
            }
            .run()?;
            println!("{}", output.display());
        }
        Command::Pack(args) => commands::pack::run(args, settings)?,
        Command::Slim { checkpoint, output } => {
            let checkpoint = Trained::find(&checkpoint, None)?.checkpoint;
            let slim = Checkpoint::read(&checkpoint)?;
            let in_place = output.canonicalize().ok() == checkpoint.canonicalize().ok();
            ensure!(!in_place, "the output is the checkpoint itself, which could then not resume");
            slim.write_slim(&output)?;
        }
        Command::Baseline { checkpoint, texts } => baselines::fill(
            &Trained::find(&checkpoint, None)?.checkpoint,
            &texts,
            &mut io::stdout().lock(),
        )?,
        Command::Cases { corpus, count, blanks, seed } => {
            cases::write(&corpus, count, blanks.into(), seed, &mut io::stdout().lock())?
        }
    }
    Ok(())
}

/// glibc hands large tensors back to the kernel when they are freed, and every step would then
/// pay to have the same pages zeroed again.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these calls only set the allocator's thresholds.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
    }
}
