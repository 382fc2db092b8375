//! Carries messages between the editor and tower-lsp. Its own transport stops at the first
//! malformed message, outlives `exit`, dies of a panic, and lets handlers start out of order.

mod dialect;
mod framing;
mod output;
mod process;
mod session;

use std::io;
use std::process::ExitCode;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use tower_lsp::Client;

pub use self::output::Output;
use super::{Server, methods};

/// How long cancelled work gets to clean up, and a slow editor to read the last answers.
const GRACE: Duration = Duration::from_secs(1);

pub fn serve_stdio(server: impl FnOnce(Client, Output) -> Server) -> anyhow::Result<ExitCode> {
    let stdout = process::take_stdout()?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .on_thread_start(process::give_way)
        .build()?;

    let (to_session, incoming) = tokio::sync::mpsc::channel(256);
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(frame)) = framing::read(&mut stdin) {
            if to_session.blocking_send(frame).is_err() {
                break;
            }
        }
    });
    let (output, bodies) = Output::new();
    let (written, all_written) = mpsc::channel();
    thread::spawn(move || written.send(output::write_all(stdout, bodies)));

    let (service, socket) = methods::service(|client| server(client, output.clone()));
    // Editors kill a server that lingers after `exit`, and freeing a model takes a while.
    std::mem::forget(service.inner().clone());
    let clean = runtime.block_on(session::run(service, socket, incoming, output.clone()));
    output.close();
    runtime.shutdown_timeout(GRACE);
    _ = all_written.recv_timeout(GRACE);
    Ok(process::end(u8::from(!clean)))
}
