//! `lacuna revise`: redraws words by Gibbs sampling.

use std::{num::NonZeroU16, process::ExitCode};

use anyhow::Result;

use super::{ModelArgs, search_args::above_zero, text_args::RewriteArgs};
use crate::{blm::Gibbs, cancel::Cancel, wording::Revision};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rewrite: RewriteArgs,
    /// How many times each word is redrawn
    #[arg(long, default_value_t = Revision::DEFAULT.gibbs.sweeps as u16)]
    sweeps: u16,
    /// Lower takes the likeliest words, higher takes bolder ones
    #[arg(long, default_value_t = Revision::DEFAULT.gibbs.temperature, value_parser = above_zero)]
    temperature: f64,
    /// How many words are redrawn together; above 1 is faster, but they may clash
    #[arg(long, value_name = "N", default_value = "1")]
    parallel: NonZeroU16,
    /// How many nats likelier another word must be to compete with the writer's; 0 is plain Gibbs
    #[arg(long, value_name = "NATS", default_value_t = Revision::DEFAULT.gibbs.loyalty as u8)]
    loyalty: u8,
    /// The same seed gives the same revision
    #[arg(long, default_value_t = Revision::DEFAULT.seed)]
    seed: u64,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (sweeps, parallel) = (args.sweeps.into(), args.parallel.get().into());
    let gibbs =
        Gibbs { sweeps, temperature: args.temperature, parallel, loyalty: args.loyalty.into() };
    args.rewrite.run(|selection, config| {
        let writer = args.model.load(&args.model.settings(config))?;
        writer.revise(selection, Revision { gibbs, seed: args.seed }, &Cancel::default())
    })
}
