//! The way out to the editor. A thread of its own writes, so a slow reader blocks nothing.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::Value;
use tower_lsp::lsp_types::{Diagnostic, Url};

use super::dialect::Dialect;
use crate::server::lock;

#[derive(Clone)]
pub struct Output {
    bodies: Sender<Vec<u8>>,
    pub(super) dialect: Arc<Mutex<Dialect>>,
}

#[derive(Serialize)]
struct Notification<P> {
    jsonrpc: &'static str,
    method: &'static str,
    params: P,
}

#[derive(Serialize)]
struct Diagnostics<'a> {
    uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<i32>,
    diagnostics: &'a [Diagnostic],
}

impl Output {
    pub(super) fn new() -> (Self, Receiver<Vec<u8>>) {
        let (bodies, to_write) = channel();
        (Self { bodies, dialect: Arc::default() }, to_write)
    }

    /// False once the editor has stopped reading.
    pub(super) fn send(&self, mut message: Value) -> bool {
        lock(&self.dialect).outgoing(&mut message);
        self.write(&message)
    }

    /// These go out at every keystroke, and tower-lsp would first build a JSON tree of them, which
    /// for a thousand blanks takes longer than finding the blanks.
    pub fn publish_diagnostics(&self, uri: &Url, version: Option<i32>, diagnostics: &[Diagnostic]) {
        let uri = lock(&self.dialect).spelling(uri.as_str());
        let params = Diagnostics { uri, version, diagnostics };
        self.write(&Notification {
            jsonrpc: "2.0",
            method: "textDocument/publishDiagnostics",
            params,
        });
    }

    /// Ends the writer, once it has written what was sent before.
    pub(super) fn close(&self) {
        _ = self.bodies.send(Vec::new());
    }

    fn write(&self, message: &impl Serialize) -> bool {
        serde_json::to_vec(message).is_ok_and(|body| self.bodies.send(body).is_ok())
    }
}

/// Frames and writes the messages, until [`Output::close`].
pub fn write_all(mut output: impl Write, bodies: Receiver<Vec<u8>>) -> io::Result<()> {
    for body in bodies.into_iter().take_while(|body| !body.is_empty()) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        output.write_all(&[header.as_bytes(), &body].concat())?;
        output.flush()?;
    }
    Ok(())
}
