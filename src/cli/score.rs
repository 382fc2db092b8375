//! `lacuna score`: a text's likelihood and pseudo-likelihood, in nats.

use std::{num::NonZeroU32, process::ExitCode};

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::{ModelArgs, print, printable, text_args::TextArgs};
use crate::{
    blanks::{self, Format},
    blm,
    fetch::{Progress, Terminal},
    runtime::Ability,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: TextArgs,
    /// How many random orders to estimate from, for a model that was trained on all orders
    #[arg(long, short = 'm', default_value = "10")]
    orders: NonZeroU32,
    /// The seed of the orders
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArgs,
}

/// What the model does not support is `None`.
#[derive(Default, Serialize)]
struct Scores {
    log_likelihood: f64,
    /// For each word between spaces, however many tokens it is.
    perplexity: f64,
    /// False if the likelihood is an estimate.
    exact: bool,
    pseudo_log_likelihood: Option<f64>,
    pseudo_log_likelihood_per_word: Option<f64>,
    words: Vec<Word>,
}

#[derive(Serialize)]
struct Word {
    text: String,
    pseudo_log_likelihood: Option<f64>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (file, config) = args.input.read()?;
    let text = match args.input.format() {
        Format::Text => file.text().to_owned(),
        format => {
            let passages = blanks::passages(file.text(), format, &[]).into_iter();
            passages.map(|passage| passage.parts.concat() + "\n").collect()
        }
    };
    ensure!(!text.trim().is_empty(), "{} has no words to score", file.name());
    let writer = args.model.load(&args.model.settings(&config))?;
    let (model, pieces) = (&*writer.model, writer.pieces(&text)?);
    model.require(Ability::Fill)?;
    let (mut rng, progress) = (ChaCha8Rng::seed_from_u64(args.seed), Terminal::default());
    let (order, orders) = (model.manifest.order, args.orders.get() as usize);
    let mut scores = Scores { exact: true, ..Scores::default() };
    for (done, piece) in (1..).zip(&pieces) {
        let (value, exact) =
            blm::log_likelihood(&mut *model.network(), order, &piece.tokens, orders, &mut rng)?;
        scores.log_likelihood += value;
        scores.exact &= exact;
        let (texts, spans): (Vec<_>, Vec<_>) = piece.words.iter().cloned().unzip();
        let pseudo = || blm::pseudo_log_likelihoods(model, &piece.tokens, &spans);
        let mut pseudo = model.can(Ability::Mask).then(pseudo).transpose()?.into_iter().flatten();
        scores.words.extend(
            texts.into_iter().map(|text| Word { text, pseudo_log_likelihood: pseudo.next() }),
        );
        if pieces.len() >= 10 {
            progress.report("Scoring", done, pieces.len() as u64);
        }
    }
    let words = scores.words.len() as f64;
    scores.perplexity = (-scores.log_likelihood / words).exp();
    scores.pseudo_log_likelihood = scores.words.iter().map(|it| it.pseudo_log_likelihood).sum();
    scores.pseudo_log_likelihood_per_word = scores.pseudo_log_likelihood.map(|total| total / words);
    let output =
        if args.json { serde_json::to_string(&scores)? + "\n" } else { scores.table(orders) };
    print(output.as_bytes()).map(|()| ExitCode::SUCCESS)
}

impl Scores {
    fn table(&self, orders: usize) -> String {
        let how = if self.exact { "exact".to_owned() } else { format!("from {orders} orders") };
        let mut table = format!(
            "log-likelihood         {:.2} ({how})\nperplexity             {:.1} a word, over {} words\n",
            self.log_likelihood,
            self.perplexity,
            self.words.len()
        );
        if let Some((total, each)) =
            self.pseudo_log_likelihood.zip(self.pseudo_log_likelihood_per_word)
        {
            table += &format!("pseudo-log-likelihood  {total:.2}, or {each:.2} a word\n");
        }
        for Word { text, pseudo_log_likelihood } in &self.words {
            table.extend(
                pseudo_log_likelihood.map(|it| format!("{it:>8.2}  {}\n", printable(text))),
            );
        }
        table
    }
}
