//! How the Monte Carlo estimate settles as it takes more orders.

use std::{num::NonZeroU32, path::PathBuf};

use anyhow::{Result, ensure};
use lacuna_onnx::Order;
use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::{Row, lines, margin};
use crate::{
    blm,
    fetch::{Progress, Terminal},
    runtime::Ability,
    wording::Writer,
};

#[derive(clap::Args)]
pub struct Args {
    /// Text with one sentence or paragraph on each line
    text: PathBuf,
    /// The most orders to estimate from
    #[arg(long, short = 'm', default_value = "100")]
    orders: NonZeroU32,
    /// Take this many lines at random [default: all]
    #[arg(long)]
    count: Option<NonZeroU32>,
    /// The seed of the lines and the orders
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: &Args, load: impl FnOnce() -> Result<Writer>) -> Result<Vec<Row>> {
    let (mut lines, mut rng) = (lines(&args.text)?, ChaCha8Rng::seed_from_u64(args.seed));
    lines.retain(|line| !line.is_empty());
    lines.shuffle(&mut rng);
    lines.truncate(args.count.map_or(usize::MAX, |count| count.get() as usize));
    let writer = load()?;
    let (model, pieces) = (&*writer.model, writer.pieces(&lines.join("\n"))?);
    model.require(Ability::Fill)?;
    ensure!(
        model.manifest.order == Order::Random,
        "{} was trained on one order, so `lacuna score` gives its perplexity exactly; for all \
         orders use lacuna-en-any-order, or train models/research/ptb.toml",
        writer.name()
    );
    let most = args.orders.get() as usize;
    let steps = (0..9).flat_map(|power| [1, 2, 5].map(|step| step * 10_usize.pow(power)));
    let counts = Vec::from_iter(steps.filter(|&m| m < most).chain([most]));
    // For each piece, its words and its estimate from each count of orders.
    let mut scored = Vec::<(usize, Vec<f64>)>::new();
    let progress = Terminal::default();
    for (done, piece) in (1..).zip(&pieces) {
        let all = blm::trajectories(&mut *model.network(), &piece.tokens, most, &mut rng)?;
        let estimate = |&orders: &usize| blm::estimate(piece.tokens.len(), &all[..orders]);
        scored.push((piece.words.len(), counts.iter().map(estimate).collect()));
        progress.report("Scoring", done, pieces.len() as u64);
    }
    // Published perplexities count the end of each line as a word.
    let words = pieces.iter().map(|piece| piece.words.len()).sum::<usize>() + lines.len();
    let ends = lines.len() as f64;
    let row = |(index, &orders): (usize, &usize)| {
        let perplexity = |pieces: &[&(usize, Vec<f64>)]| {
            let words = pieces.iter().map(|it| it.0).sum::<usize>() as f64 + ends;
            (-pieces.iter().map(|it| it.1[index]).sum::<f64>() / words).exp()
        };
        vec![
            ("orders", orders.into()),
            ("words", words.into()),
            ("perplexity", perplexity(&Vec::from_iter(&scored)).into()),
            ("perplexity_margin", margin(&scored, perplexity).into()),
        ]
    };
    Ok(counts.iter().enumerate().map(row).collect())
}
