//! The flags that choose a decoder.

use clap::ValueEnum;

use crate::{
    blm::Gibbs,
    wording::{Effort, Revision, Search},
};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Decoder {
    Beam,
    Greedy,
    Sample,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// How to search for fills
    #[arg(long, default_value = "beam")]
    decoder: Decoder,
    /// How wide the beam is
    #[arg(long, default_value = "normal")]
    effort: Effort,
    /// The seed of the `sample` decoder
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The temperature of the `sample` decoder
    #[arg(long, default_value_t = 1.0, value_parser = above_zero)]
    temperature: f64,
}

impl SearchArgs {
    pub fn search(&self) -> Search {
        match self.decoder {
            Decoder::Beam => Search::Beam(self.effort),
            Decoder::Greedy => Search::Greedy,
            Decoder::Sample => Search::Sample { seed: self.seed, temperature: self.temperature },
        }
    }

    pub fn revision(&self, sweeps: u16) -> Revision {
        let gibbs = Gibbs {
            sweeps: sweeps.into(),
            temperature: self.temperature,
            parallel: 1,
            loyalty: 0.0,
        };
        Revision { gibbs, seed: self.seed }
    }
}

pub fn above_zero(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("it must be a number above zero")
}
