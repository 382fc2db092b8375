//! Starting, stopping, and surviving bad input.

use serde_json::{Value, json};

use crate::client::{Client, modern};
use crate::wire::{Wire, lacuna};

/// The exit status. Standard input stays open, and all output up to the end must be framed.
fn ends(wire: &mut Wire) -> Option<i32> {
    while wire.receive().is_some() {}
    wire.child.wait().unwrap().code()
}

#[test]
fn exit_ends_the_process_and_says_whether_shutdown_came_first() {
    for (shutdown, code) in [(true, 0), (false, 1)] {
        let mut client = Client::without_model(modern());
        client.open("It is ___.");
        if shutdown {
            assert_eq!(client.request("shutdown", Value::Null), Value::Null);
            assert_eq!(client.refusal("textDocument/hover", client.here())["code"], -32600);
        }
        client.notify("exit", Value::Null);
        assert_eq!(ends(&mut client.wire), Some(code));
    }
}

#[test]
fn the_end_of_the_input_ends_the_process() {
    let mut client = Client::without_model(modern());
    client.open("It is ___.");
    client.wire.child.stdin.take();
    assert_eq!(ends(&mut client.wire), Some(1));
}

#[cfg(unix)]
#[test]
fn the_process_does_not_outlive_its_editor() {
    let editor = Wire::start(&mut lacuna("lsp"));
    let params = json!({ "processId": editor.child.id(), "capabilities": {} });
    let mut client = Client::start(lacuna("lsp").arg("--stdio"), params);
    drop(editor);
    assert_eq!(ends(&mut client.wire), Some(1));
}

#[test]
fn a_request_before_initialize_is_refused() {
    let mut wire = Wire::start(&mut lacuna("lsp"));
    wire.send(json!({ "id": "a", "method": "lacuna/blanks", "params": {} }));
    let response: Value = serde_json::from_slice(&wire.receive().unwrap()).unwrap();
    assert_eq!((&response["id"], &response["error"]["code"]), (&json!("a"), &json!(-32002)));
}

#[test]
fn malformed_messages_get_errors_and_the_server_goes_on() {
    let mut client = Client::without_model(json!({}));
    let error =
        |client: &mut Client| client.take(|it| it.get("error").is_some())["error"]["code"].clone();
    for (body, code) in [
        (&b"{not json"[..], -32700),
        (b"", -32700),
        (b"[]", -32600),
        (br#"{"id":9,"method":3}"#, -32600),
    ] {
        client.wire.frame(body);
        assert_eq!(error(&mut client), code);
    }
    client.wire.write(b"Content-Length: many\r\n\r\n{}");
    assert_eq!(error(&mut client), -32700);
    client.wire.send(json!({ "id": 12345, "result": "an answer to nothing" }));
    client.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    assert_eq!(client.refusal("textDocument/hover", json!({}))["code"], -32602);
    assert_eq!(client.refusal("no/such", json!({}))["code"], -32601);
    assert_eq!(client.refusal("$/noSuch", json!({}))["code"], -32601);
    for command in ["lacuna.fill", "no.such"] {
        assert_eq!(
            client.refusal("workspace/executeCommand", json!({ "command": command }))["code"],
            -32602
        );
    }
    client.open("It is ___.");
    let diagnostics = client.diagnostics();
    assert_eq!(client.covered(&diagnostics), ["___"]);
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_library_prints_goes_to_the_log() {
    let client = Client::without_model(json!({}));
    let target = |fd| std::fs::read_link(format!("/proc/{}/fd/{fd}", client.wire.child.id()));
    assert_eq!(target(1).unwrap(), target(2).unwrap());
}

/// Counts wake-ups and processor time, not seconds, so a busy machine changes nothing.
#[cfg(target_os = "linux")]
#[test]
fn an_idle_server_comes_to_rest_with_the_model_loaded() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open("Thank you very $0___.");
    assert_ne!(client.ask("textDocument/completion")["items"], json!([]));
    let activity = || -> Vec<String> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", client.wire.child.id())).unwrap();
        threads
            .flatten()
            .flat_map(|it| std::fs::read_to_string(it.path().join("schedstat")))
            .collect()
    };
    let at_rest = (0..60).any(|_| {
        let before = activity();
        std::thread::sleep(std::time::Duration::from_secs(1));
        before == activity()
    });
    assert!(at_rest);
}
