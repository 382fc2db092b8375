//! The command line: one file per command.

mod check;
mod consent;
mod doctor;
mod eval;
mod fill;
mod finding;
mod lsp;
mod manual;
mod model;
mod model_args;
mod restore;
mod revise;
mod sample;
mod score;
mod search_args;
mod text_args;
mod transfer;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};
use model_args::ModelArgs;

use crate::fetch::{self, Builtin};

/// The exit status for an error.
const FAILURE: u8 = 2;

#[derive(Parser)]
#[command(name = "lacuna", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Fill the blanks of a document
    Fill(Box<fill::Args>),
    /// Print a template's values as YAML, to correct and pass back as --notes
    Values(fill::values::Args),
    /// Report unfilled blanks; exit 0 for none, 1 for some, 2 for an error
    Check(check::Args),
    /// Fill each run of ? in an inscription with exactly that many characters
    Restore(restore::Args),
    /// Redraw the words of a text, each given the others
    Revise(revise::Args),
    /// Rewrite the words that carry a text's style
    Transfer(transfer::Args),
    /// Print how likely a text is to the model
    Score(score::Args),
    /// Write texts from a single blank
    Sample(sample::Args),
    /// Run the language server
    Lsp(lsp::Args),
    /// Fetch, list, check and remove models
    #[command(subcommand)]
    Model(model::Command),
    /// Measure a model on cases with answers, or on a benchmark
    Eval(Box<eval::Args>),
    /// Check the installation; exit 1 if something is missing
    Doctor(doctor::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Man { folder: PathBuf },
}

/// Runs the command that the process was started with. The first of `models` is the default.
pub fn run(models: &'static [Builtin]) -> ExitCode {
    fetch::set_builtin(models);
    let result = match Cli::parse().command {
        Command::Fill(args) => fill::run(&args),
        Command::Values(args) => fill::values::run(&args),
        Command::Check(args) => check::run(args),
        Command::Restore(args) => restore::run(args),
        Command::Revise(args) => revise::run(args),
        Command::Transfer(args) => transfer::run(args),
        Command::Score(args) => score::run(args),
        Command::Sample(args) => sample::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Model(command) => model::run(command),
        Command::Eval(args) => eval::run(*args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { folder } => manual::pages(&folder),
    };
    result.unwrap_or_else(|error| {
        report(&error);
        ExitCode::from(FAILURE)
    })
}

/// Writes to standard output. A reader such as `head` may have seen enough, which is no error.
fn print(bytes: &[u8]) -> anyhow::Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints an error and its causes as one line on standard error.
fn report(error: &anyhow::Error) {
    eprintln!("error: {}", printable(&format!("{error:#}")));
}

/// Text from a document or a file name, made safe to show on one line of a terminal.
fn printable(text: &str) -> String {
    let visible = |c| match c {
        '\n' | '\r' | '\t' => ' ',
        '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        c if char::is_control(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(visible).collect()
}

/// Three decimals, or as many more as it takes to reach the first that is not zero.
fn decimals(confidence: f64) -> String {
    let count = (-confidence.log10()).ceil().clamp(3.0, 12.0) as usize;
    format!("{confidence:.count$}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_small_confidence_is_not_shown_as_zero() {
        assert_eq!([0.97, 0.0012, 0.000_042].map(super::decimals), ["0.970", "0.001", "0.00004"]);
    }
}
