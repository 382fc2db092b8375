//! A server process and LSP's framing. The benchmark shares this.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::Value;

/// Only a hang takes this long, however busy the machine is.
const HANG: Duration = Duration::from_secs(300);

pub struct Wire {
    pub child: Child,
    messages: Receiver<Result<Vec<u8>, String>>,
}

pub fn lacuna(command: &str) -> Command {
    let mut lacuna = Command::new(env!("CARGO_BIN_EXE_lacuna"));
    lacuna.arg(command);
    lacuna
}

impl Wire {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while stdout.read_line(&mut header).is_ok_and(|read| read > 0) {
                let length = header
                    .strip_prefix("Content-Length: ")
                    .and_then(|it| it.trim().parse::<usize>().ok());
                let body = length.ok_or(format!("stray output: {header:?}")).map(|length| {
                    let mut body = vec![0; length + 2];
                    _ = stdout.read_exact(&mut body);
                    body
                });
                _ = sender.send(body);
                header.clear();
            }
        });
        Self { child, messages }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn frame(&mut self, body: &[u8]) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.frame(message.to_string().as_bytes());
    }

    /// The next message's JSON, or `None` once the server has closed its output.
    pub fn receive(&mut self) -> Option<Vec<u8>> {
        match self.messages.recv_timeout(HANG) {
            Ok(body) => Some(body.unwrap()),
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("the server says nothing"),
        }
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
