//! `lacuna-export`: trains Blank Language Models and converts them to ONNX bundles.

mod data;
mod models;
mod recipe;
mod train;

use std::{num::NonZeroU16, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};
use tch::Device;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// CPU threads [default: all cores]
    #[arg(long, global = true)]
    threads: Option<NonZeroU16>,
}

#[derive(Subcommand)]
enum Command {
    /// Train the model of a TOML recipe, or resume training it
    Train {
        recipe: PathBuf,
        /// The folder for the checkpoint and metrics [default: runs/NAME]
        #[arg(long, short)]
        output: Option<PathBuf>,
    },
}

fn main() -> ExitCode {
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
    if let Some(threads) = cli.threads {
        tch::set_num_threads(threads.get().into());
    }
    match cli.command {
        Command::Train { recipe, output } => {
            let recipe = recipe::Recipe::read(&recipe)?;
            let output = output.unwrap_or_else(|| PathBuf::from("runs").join(&recipe.name));
            println!("{}", train::train(&recipe, &output, Device::Cpu)?.display());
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
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
    }
}
