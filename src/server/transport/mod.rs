//! Carries messages between the editor and tower-lsp. Its own transport stops at the first
//! malformed message, outlives `exit`, dies of a panic, and lets handlers start out of order.

mod dialect;
mod framing;
mod process;
mod session;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tower_lsp::Client;

use super::{Server, methods};

/// How long cancelled work gets to clean up, and a slow editor to read the last answers.
const GRACE: Duration = Duration::from_secs(1);

pub fn serve_stdio(server: impl FnOnce(Client) -> Server) -> anyhow::Result<ExitCode> {
    let stdout = process::take_stdout()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;

    let (to_session, incoming) = tokio::sync::mpsc::channel(256);
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(frame)) = framing::read(&mut stdin) {
            if to_session.blocking_send(frame).is_err() {
                break;
            }
        }
    });
    let (outgoing, from_session) = mpsc::channel();
    let (written, all_written) = mpsc::channel();
    thread::spawn(move || written.send(write_all(stdout, &from_session)));

    let (service, socket) = methods::service(server);
    let clean = runtime.block_on(session::run(service, socket, incoming, outgoing));
    runtime.shutdown_timeout(GRACE);
    _ = all_written.recv_timeout(GRACE);
    Ok(process::end(u8::from(!clean)))
}

fn write_all(output: impl Write, messages: &mpsc::Receiver<Value>) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    for message in messages {
        let body = serde_json::to_vec(&message)?;
        write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
        output.write_all(&body)?;
        output.flush()?;
    }
    Ok(())
}
