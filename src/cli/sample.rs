//! `lacuna sample`: writes texts from a single blank.

use std::process::ExitCode;

use anyhow::Result;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{ModelArgs, print, printable, search_args::above_zero};
use crate::cancel::Cancel;

#[derive(clap::Args)]
pub struct Args {
    /// How many texts to write, one on each line
    #[arg(long, short = 'n', default_value_t = 1)]
    count: u32,
    /// Lower takes the likeliest words, higher takes bolder ones
    #[arg(long, default_value_t = 1.0, value_parser = above_zero)]
    temperature: f64,
    /// The same seed gives the same texts
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let writer = args.model.load(&args.model.here()?)?;
    let mut rng = ChaCha8Rng::seed_from_u64(args.seed);
    for _ in 0..args.count {
        let text = writer.sample(args.temperature, &mut rng, &Cancel::default())?;
        print(format!("{}\n", printable(&text)).as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}
