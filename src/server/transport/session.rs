//! The message loop.

use std::panic::AssertUnwindSafe;

use futures::future::BoxFuture;
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::Receiver;
use tokio::task::JoinSet;
use tower::Service;
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::dialect::Dialect;
use super::framing::Frame;
use super::{Output, process};
use crate::server::lock;

/// Serves until `exit`, the end of the input or of the editor. True if `shutdown` came first.
pub async fn run<S: LanguageServer>(
    mut service: LspService<S>,
    socket: ClientSocket,
    mut incoming: Receiver<Frame>,
    output: Output,
) -> bool {
    let (mut to_editor, mut answers) = socket.split();
    let mut handlers = JoinSet::new();
    let mut editor_gone = process::editor_gone(None).boxed();
    let mut shut_down = false;
    loop {
        // What a handler sent to the editor goes out before its response.
        let message = tokio::select! {
            biased;
            Some(request) = to_editor.next() => Some(request_to_json(request)),
            Some(done) = handlers.join_next() => done.ok().flatten(),
            () = &mut editor_gone => break,
            frame = incoming.recv() => match frame.map(|frame| classify(frame, &mut lock(&output.dialect))) {
                None => break,
                Some(Incoming::Malformed(reply)) => Some(reply),
                Some(Incoming::Answer(answer)) => answers.send(answer).await.ok().and(None),
                Some(Incoming::Request(request)) => {
                    match request.method() {
                        "exit" => break,
                        "shutdown" => shut_down = true,
                        "initialize" => {
                            let editor = request.params().and_then(|all| all["processId"].as_u64());
                            editor_gone = process::editor_gone(editor).boxed();
                        }
                        _ => {}
                    }
                    // A handler runs up to its first wait before the next message is read. So
                    // edits apply in order, and a request sees the text that it was made for.
                    let mut handler = handle(&mut service, request);
                    (&mut handler).now_or_never().unwrap_or_else(|| {
                        handlers.spawn(handler);
                        None
                    })
                }
            },
        };
        if message.is_some_and(|message| !output.send(message)) {
            break;
        }
    }
    shut_down
}

enum Incoming {
    Request(Request),
    Answer(Response),
    /// The error to reply with.
    Malformed(Value),
}

fn classify(frame: Frame, dialect: &mut Dialect) -> Incoming {
    let mut message = match frame {
        Ok(message) => message,
        Err(why) => return Incoming::Malformed(error(Id::Null, ErrorCode::ParseError, why)),
    };
    dialect.incoming(&mut message);
    let id = Id::deserialize(&message["id"]).unwrap_or_default();
    let (parsed, id) = if message.get("method").is_some() {
        (serde_json::from_value(message).map(Incoming::Request), id)
    } else {
        // The id of an answer is ours, and would be mistaken for one of the editor's.
        (serde_json::from_value(message).map(Incoming::Answer), Id::Null)
    };
    parsed.unwrap_or_else(|why| {
        let why = format!("the message is not JSON-RPC 2.0: {why}");
        Incoming::Malformed(error(id, ErrorCode::InvalidRequest, why))
    })
}

/// The response to a request, whatever becomes of its handler. A notification has none.
fn handle<S: LanguageServer>(
    service: &mut LspService<S>,
    request: Request,
) -> BoxFuture<'static, Option<Value>> {
    let (id, method) = (request.id().cloned(), request.method().to_owned());
    let handler = AssertUnwindSafe(service.call(request)).catch_unwind();
    Box::pin(async move {
        let result = handler.await;
        let id = id?;
        Some(match result {
            Ok(Ok(Some(response))) => match response.into_parts().1 {
                Ok(result) => envelope([("id", json!(id)), ("result", result)]),
                Err(error) => envelope([("id", json!(id)), ("error", json!(error))]),
            },
            Ok(_) => error(id, ErrorCode::MethodNotFound, format!("{method} is not a request")),
            Err(_) => {
                let why = format!("{method} hit a bug in Lacuna; the server's log says where");
                error(id, ErrorCode::InternalError, why)
            }
        })
    })
}

fn request_to_json(request: Request) -> Value {
    let (method, id, params) = request.into_parts();
    // JSON-RPC forbids null parameters, and strict clients refuse them.
    let params = params.filter(|params| !params.is_null()).map(|params| ("params", params));
    let id = id.map(|id| ("id", json!(id)));
    envelope([Some(("method", json!(method))), id, params].into_iter().flatten())
}

fn error(id: Id, code: ErrorCode, message: String) -> Value {
    tracing::warn!("{message}");
    let error = Error { code, message: message.into(), data: None };
    envelope([("id", json!(id)), ("error", json!(error))])
}

/// Moves the fields into a message: `json!` would copy a thousand diagnostics.
fn envelope(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    [("jsonrpc", json!("2.0"))].into_iter().chain(fields).collect()
}

#[cfg(test)]
mod tests {
    use tower_lsp::jsonrpc::Result;
    use tower_lsp::lsp_types::{InitializeParams, InitializeResult};

    use super::*;

    struct Fragile;

    #[tower_lsp::async_trait]
    impl LanguageServer for Fragile {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    impl Fragile {
        async fn panic(&self) -> Result<()> {
            panic!("a bug")
        }
    }

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        let (service, socket) =
            LspService::build(|_| Fragile).custom_method("panic", Fragile::panic).finish();
        let (to_server, incoming) = tokio::sync::mpsc::channel(3);
        for message in [
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "panic"}),
            json!({"jsonrpc": "2.0", "id": 3, "method": "shutdown"}),
        ] {
            to_server.try_send(Ok(message)).unwrap();
        }
        drop(to_server);
        let (output, replies) = Output::new();
        assert!(run(service, socket, incoming, output).await);
        let replies = replies.iter().map(|body| serde_json::from_slice::<Value>(&body).unwrap());
        let codes: Vec<_> = replies.map(|reply| reply["error"]["code"].as_i64()).collect();
        assert_eq!(codes, [None, Some(-32603), None]);
    }
}
