//! The command line: one file per command.

mod check;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    /// Report unfilled blanks; exit 0 for none, 1 for some, 2 for an error
    Check(check::Args),
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Check(args) => check::run(args),
    };
    result.unwrap_or_else(|error| {
        report(&error);
        ExitCode::from(FAILURE)
    })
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
