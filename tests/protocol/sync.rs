//! The server's copy of the text, and the diagnostics on it.

use serde_json::{Value, json};

use crate::client::{Client, modern};
use crate::text::{each, list};

fn at(line: u32, character: u32) -> Value {
    let position = json!({ "line": line, "character": character });
    json!({ "start": position, "end": position })
}

#[track_caller]
fn check(client: &mut Client, blanks: &[&str]) {
    let diagnostics = client.diagnostics();
    assert_eq!(client.covered(&diagnostics), blanks, "in {:?}", client.text);
}

#[test]
fn positions_hold_in_every_encoding_and_line_ending() {
    for encoding in ["utf-8", "utf-16", "utf-32"] {
        let mut client =
            Client::without_model(json!({ "general": { "positionEncodings": [encoding] } }));
        assert_eq!(client.server["capabilities"]["positionEncoding"], encoding);
        client.uri = client.uri.replace(".md", ".txt");
        for end in ["\n", "\r\n", "\r"] {
            client.open(&format!("A 👩‍🔬 has ___ now.{end}{end}Cafe\u{301}\u{2028} at 5 µm is ____"));
            check(&mut client, &["___", "____"]);
            let micro = client.text.find('µ').unwrap();
            client.edit(micro..micro + 'µ'.len_utf8(), &format!("😀 or _____ of{end}😀"));
            check(&mut client, &["___", "_____", "____"]);
        }
    }
}

#[test]
fn a_position_past_the_end_means_the_end() {
    let mut client = Client::without_model(json!({}));
    client.open("One is\r\ntwo is");
    client.change(json!([
        { "range": at(0, 999), "text": " ___ here." },
        { "range": at(u32::MAX, u32::MAX), "text": " ____" },
    ]));
    client.text = "One is ___ here.\r\ntwo is ____".into();
    check(&mut client, &["___", "____"]);
}

#[test]
fn a_burst_of_changes_applies_in_order_though_versions_skip() {
    let mut client = Client::without_model(json!({}));
    client.open("Start.");
    let blanks: Vec<String> = (0..300).map(|i| "_".repeat(3 + i % 5)).collect();
    for blank in &blanks {
        client.version += 7;
        client.change(
            json!([{ "range": at(0, client.text.len() as u32), "text": format!(" a {blank} b") }]),
        );
        client.text += &format!(" a {blank} b");
    }
    let starts: Vec<_> = list(&client.diagnostics())
        .iter()
        .map(|it| it["range"]["start"]["character"].clone())
        .collect();
    assert_eq!(
        starts,
        client.text.match_indices(" _").map(|(at, _)| json!(at + 1)).collect::<Vec<_>>()
    );
}

#[test]
fn a_change_may_replace_the_whole_text() {
    let mut client = Client::without_model(json!({}));
    client.open("It is ___.");
    client.text = "Now é ____ and ___.".into();
    client.change(json!([{ "text": client.text }]));
    check(&mut client, &["____", "___"]);
    client.edit(0..client.text.len(), "");
    check(&mut client, &[]);
}

#[test]
fn half_a_surrogate_pair_does_not_lose_the_edit() {
    let mut client = Client::without_model(json!({}));
    client.open("");
    let params = json!({ "textDocument": { "uri": client.uri, "version": 2 }, "contentChanges": [{ "text": "HALF is ___." }] });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params });
    client.wire.frame(message.to_string().replace("HALF", r"\ud83d").as_bytes());
    (client.text, client.version) = ("? is ___.".into(), 2);
    check(&mut client, &["___"]);
}

#[test]
fn any_editable_document_is_served_under_the_editors_own_spelling() {
    let mut client = Client::without_model(json!({}));
    for uri in
        ["untitled:Untitled-1", "file://", "file:///no/such/é b.md", "file:///c%3A/x/../a.md"]
    {
        client.uri = uri.into();
        client.open("It is $0___.");
        check(&mut client, &["___"]);
        let mut params = client.here();
        params["newName"] = json!("so");
        let edit = client.request("textDocument/rename", params);
        assert_eq!(client.after(&edit), "It is so.");
    }
}

#[test]
fn a_read_only_view_gets_no_diagnostics() {
    let mut client = Client::without_model(json!({}));
    let file = std::mem::replace(&mut client.uri, "git:/letter.md?ref=HEAD".into());
    client.open("It is ___.");
    assert_eq!(client.ask("textDocument/documentSymbol"), Value::Null);
    client.uri = file;
    client.open("Dear [Company Name],");
    assert_eq!(each(&client.diagnostics(), "message"), ["Unfilled blank: Company Name"]);
    assert!(!client.has_received("textDocument/publishDiagnostics"));
}

#[test]
fn a_closed_document_is_cleared_and_requests_on_it_are_empty() {
    let mut client = Client::without_model(modern());
    client.open("It is $0___.");
    check(&mut client, &["___"]);
    client.notify("textDocument/didClose", client.here());
    client.take(|message| message["params"]["diagnostics"] == json!([]));
    client.change(json!([{ "text": "It is ___." }]));
    for method in [
        "completion",
        "hover",
        "codeAction",
        "inlayHint",
        "documentSymbol",
        "documentHighlight",
        "prepareRename",
    ] {
        assert_eq!(client.ask(&format!("textDocument/{method}")), Value::Null, "{method}");
    }
    assert_eq!(client.ask("textDocument/inlineCompletion")["items"], json!([]));
    let error = client.refusal("lacuna/fill", client.here());
    assert!(error["message"].as_str().unwrap().contains("is not open"));
}

#[test]
fn a_form_keeps_its_other_fields_while_it_is_filled_in() {
    let mut client = Client::without_model(modern());
    client.open("| Item | Answer |\n|---|---|\n| Venue |  |\n| Locker |  |\n");
    assert_eq!(list(&client.diagnostics()).len(), 2);
    let first = client.text.find("|  |").unwrap() + 2;
    client.edit(first..first, "Hall");
    let left = client.diagnostics();
    assert_eq!((list(&left).len(), &left[0]["range"]["start"]["line"]), (1, &json!(3)));
}
