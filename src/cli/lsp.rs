//! `lacuna lsp`: the language server.

use std::process::ExitCode;

use anyhow::Result;

use super::ModelArgs;
use crate::server;

#[derive(clap::Args)]
pub struct Args {
    /// Talk over standard input and output, which is the only way
    #[arg(long)]
    stdio: bool,
    /// The editor's process, as some clients pass it; the one in `initialize` is watched
    #[arg(long = "clientProcessId", hide = true)]
    client_process_id: Option<u32>,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // Editors show standard error as the server's log.
    _ = tracing_subscriber::fmt().with_writer(std::io::stderr).with_ansi(false).try_init();
    server::run(Box::new(move |config| args.model.settings(config)))
}
