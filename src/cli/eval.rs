//! `lacuna eval`: measures a model on cases with answers, or on one of the paper's benchmarks.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;

use super::{ModelArgs, print, printable, search_args::SearchArgs, transfer::StyleArgs};
use crate::{
    eval::{self, fills, infill, perplexity, probe, restore, transfer},
    project::Config,
};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Args {
    #[command(subcommand)]
    benchmark: Option<Benchmark>,
    /// JSON lines of {"id", "text", "answers": [one string for each blank]}
    #[arg(required = true)]
    cases: Option<PathBuf>,
    /// Revise the best fills with this many Gibbs sweeps, at --temperature
    #[arg(long, value_name = "SWEEPS")]
    revise: Option<u16>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    model: ModelArgs,
}

/// A benchmark's own flags, and those of its models.
#[derive(clap::Args)]
#[group(skip)]
struct With<Own: clap::Args, Models: clap::Args = ModelArgs> {
    #[command(flatten)]
    own: Own,
    #[command(flatten)]
    models: Models,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    /// BLEU, fluency and invalid outputs when parts of tokenised documents are masked
    Infill(With<infill::Args>),
    /// Character error when parts of inscriptions are lost
    Restore(With<restore::Args>),
    /// Accuracy and BLEU of style transfer
    Transfer(With<transfer::Args, StyleArgs>),
    /// Perplexity against the number of orders that it is estimated from
    Perplexity(With<perplexity::Args>),
    /// Accuracy of a linear classifier on a model's sentence vectors
    Probe(With<probe::Args>),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let config = Config::nearest(".".as_ref())?;
    let load = |model: &ModelArgs| model.load(&model.settings(&config));
    let rows = match &args.benchmark {
        None => {
            let cases =
                fills::read(args.cases.as_deref().expect("clap requires cases or a benchmark"))?;
            let (writer, revision) =
                (load(&args.model)?, args.revise.map(|it| args.search.revision(it)));
            let figures = fills::run(cases, &writer, args.search.search(), revision)?;
            let heading = format!(
                "{} ({}) on {}",
                printable(writer.name()),
                writer.model.precision,
                writer.model.device
            );
            let output = if args.json {
                serde_json::to_string(&figures)? + "\n"
            } else {
                figures.table(&heading)
            };
            return print(output.as_bytes()).map(|()| ExitCode::SUCCESS);
        }
        Some(Benchmark::Infill(With { own, models })) => infill::run(own, || load(models))?,
        Some(Benchmark::Perplexity(With { own, models })) => perplexity::run(own, || load(models))?,
        Some(Benchmark::Probe(With { own, models })) => probe::run(own, || load(models))?,
        Some(Benchmark::Restore(With { own, models })) => {
            restore::run(own, || models.load_or(&config.restore.model, &config))?
        }
        Some(Benchmark::Transfer(With { own, models })) => {
            let judge = || models.model.with_model(Some(own.judge.clone())).load_or("", &config);
            transfer::run(own, &models.to, judge, || models.load(&config))?
        }
    };
    let output = if args.json { eval::json(&rows) } else { eval::table(&rows) };
    print(output.as_bytes()).map(|()| ExitCode::SUCCESS)
}
