//! Says what will be downloaded, and asks first where a project's `lacuna.toml` chose it.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use super::printable;
use crate::fetch::{Agreed, Cause, Download, Progress, Terminal};

const HOW_TO_AGREE: &str = "to allow that, run `lacuna model pull` in the folder of lacuna.toml";

#[derive(Default)]
pub struct Consent {
    /// The downloads that the user did not choose.
    ask_about: Vec<Cause>,
    agreed: Agreed,
    terminal: Terminal,
}

impl Consent {
    pub fn asking_about(ask_about: Vec<Cause>) -> Self {
        Self { ask_about, ..Self::default() }
    }

    pub fn obtain(&self, downloads: &[Download]) -> Result<()> {
        self.agreed.obtain(downloads, |new| {
            let unasked = new.iter().filter(|download| self.ask_about.contains(&download.cause));
            let unasked = unasked.map(ToString::to_string).collect::<Vec<_>>().join(" and ");
            let can_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
            ensure!(
                unasked.is_empty() || can_ask,
                "lacuna.toml asks to download {unasked}; {HOW_TO_AGREE}"
            );
            let heading = match unasked.is_empty() {
                true => "Lacuna will download, once:",
                false => "To do as lacuna.toml asks, Lacuna would download:",
            };
            eprintln!("{heading}");
            new.iter().for_each(|download| eprintln!("  - {}", printable(&download.to_string())));
            ensure!(unasked.is_empty() || says_yes()?, "the download was declined");
            Ok(())
        })
    }
}

fn says_yes() -> Result<bool> {
    eprint!("Download? [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

impl Progress for Consent {
    fn report(&self, what: &str, done: u64, total: u64) {
        self.terminal.report(what, done, total);
    }

    fn permit(&self, download: &Download) -> Result<()> {
        self.obtain(std::slice::from_ref(download))
    }
}
