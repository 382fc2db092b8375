//! Completions, ghost text, hints and hovers, from the default model.

use serde_json::{Value, json};

use crate::client::{Client, modern};
use crate::text::{each, list};

const THANKS: &str = "😀 Thank you very $0___ for your help.";
const THANKED: &str = "😀 Thank you very much for your help.";

pub fn hints(client: &mut Client) -> Value {
    let mut params = client.here();
    params["range"] = client.range(0..client.text.len());
    client.request("textDocument/inlayHint", params)
}

pub fn unasked(client: &mut Client, method: &str) -> Value {
    let mut params = client.here();
    params["context"]["triggerKind"] = json!(2);
    client.request(method, params)["items"].take()
}

#[test]
fn completions_are_ranked_and_survive_the_editors_filter() {
    let mut client = Client::with_model(modern(), json!({ "suggestions": 3 }));
    for text in [THANKS, &THANKS.replace("$0___", "_$0__"), &THANKS.replace("$0___", "___$0")] {
        client.open(text);
        let items = client.ask("textDocument/completion")["items"].take();
        assert_eq!(client.after(&items[0]["textEdit"]), THANKED);
        assert_eq!(each(&items, "filterText"), ["___"; 3]);
        assert!(each(&items, "sortText").is_sorted_by(|a, b| a < b));
        assert!(items[0]["detail"].as_str().unwrap().ends_with('%'));
    }
    let hover = client.ask("textDocument/hover")["contents"].take();
    assert_eq!(hover["kind"], "markdown");
    assert!(hover["value"].as_str().unwrap().contains("1. `much` ("), "{hover}");
}

#[test]
fn the_start_of_a_word_narrows_the_fills() {
    let mut client = Client::with_model(modern(), Value::Null);
    for typed in ["ki$0___", "___ki$0"] {
        client.open(&format!("Thank you very {typed} for your help."));
        let items = client.ask("textDocument/completion")["items"].take();
        assert!(!list(&items).is_empty());
        for item in list(&items) {
            let label = item["label"].as_str().unwrap();
            assert!(label.starts_with("ki"), "{label}");
            assert_eq!(
                client.after(&item["textEdit"]),
                format!("Thank you very {label} for your help.")
            );
            assert_eq!(item["filterText"], typed.replace("$0", ""));
        }
    }
}

#[test]
fn previews_are_computed_ahead_and_follow_the_settings() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open(THANKS);
    client.next("workspace/inlayHint/refresh");
    let shown = hints(&mut client);
    assert_eq!(each(&shown, "label"), ["much"]);
    assert_eq!(client.after(&shown[0]["textEdits"]), THANKED);
    let ghost = unasked(&mut client, "textDocument/inlineCompletion");
    assert_eq!((each(&ghost, "insertText"), client.covered(&ghost)), (vec!["much"], vec!["___"]));

    for settings in
        [json!({ "minConfidence": 1 }), json!({ "inlayHints": false, "ghostText": false })]
    {
        client.notify(
            "workspace/didChangeConfiguration",
            json!({ "settings": { "lacuna": settings } }),
        );
        assert_eq!(client.ask("textDocument/inlineCompletion")["items"][0]["insertText"], "much");
        assert_eq!(unasked(&mut client, "textDocument/inlineCompletion"), json!([]));
        assert_eq!(hints(&mut client), json!([]));
    }
}

#[test]
fn an_editor_that_cannot_refresh_gets_its_hints_in_the_first_answer() {
    let mut client = Client::with_model(json!({}), Value::Null);
    client.open(THANKS);
    assert_eq!(each(&hints(&mut client), "label"), ["much"]);
    assert_eq!(client.ask("textDocument/hover")["contents"]["kind"], "plaintext");
    assert!(
        client.inbox.iter().all(|it| it["method"] == "textDocument/publishDiagnostics"),
        "{:?}",
        client.inbox
    );
}

#[test]
fn a_long_fill_shows_progress_and_stops_when_it_is_cancelled_or_outdated() {
    let mut client = Client::with_model(modern(), json!({ "prefetch": 0 }));
    let paragraphs = (0..3000).map(|i| format!("In case {i} we would ___ to hear from you.\n\n"));
    client.open(&paragraphs.collect::<String>());
    let document = json!({ "textDocument": { "uri": client.uri } });
    for (how, code) in [("button", -32800), ("request", -32800), ("edit", -32801)] {
        let id = client.begin("lacuna/fill", document.clone());
        let token = client.take(|it| it["params"]["value"]["title"] == "Filling 3000 blanks")["params"]["token"].take();
        match how {
            "button" => client.notify("window/workDoneProgress/cancel", json!({ "token": token })),
            "request" => client.notify("$/cancelRequest", json!({ "id": id })),
            _ => client.change(json!([{ "text": "" }])),
        }
        assert_eq!(client.response(id)["error"]["code"], code, "{how}");
        // The bar ends only when the decoder has returned.
        client.take(|it| it["params"]["token"] == token && it["params"]["value"]["kind"] == "end");
    }
}

#[test]
fn typing_in_another_paragraph_keeps_the_previews() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open(&format!("Hello\n\n{THANKS}"));
    client.next("workspace/inlayHint/refresh");
    // This editor's hints never wait for the model, so they can only come from the cache.
    client.edit(5..5, " there,");
    assert_eq!(each(&hints(&mut client), "label"), ["much"]);
    let thank = client.text.find("Thank").unwrap();
    client.edit(thank..thank + "Thank you".len(), "It was");
    assert!(!each(&hints(&mut client), "label").contains(&"much"));
}
