//! Values from notes, and what is left without them.

use serde_json::{Value, json};

use crate::client::{Client, modern};
use crate::fills::{hints, unasked};
use crate::text::{each, list};

const CONTRACT: &str =
    "We hire $0[Company] from [Start Date].\n\nThank you very ___ for choosing [Company].\n";

fn rename(client: &mut Client, value: &str) -> String {
    let mut params = client.here();
    params["newName"] = json!(value);
    let edit = client.request("textDocument/rename", params);
    client.after(&edit)
}

#[test]
fn a_value_is_copied_from_the_notes_and_its_source_is_shown() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.write_file("lacuna.toml", "notes = ['notes.txt']\n");
    client.write_file("notes.txt", "company: Acme Ltd\n");
    client.open(CONTRACT);
    let hover = client.ask("textDocument/hover").to_string();
    assert!(hover.contains("`Acme Ltd` (copied from") && hover.contains("notes.txt"), "{hover}");
    let everywhere = client.action("Fill all [Company]");
    assert_eq!(client.after(&everywhere["edit"]), client.text.replace("[Company]", "Acme Ltd"));

    client.write_file("notes.txt", "company: Globex\n");
    assert_eq!(client.ask("textDocument/completion")["items"][0]["label"], "Globex");
}

#[test]
fn a_value_under_the_threshold_is_offered_with_its_line_and_never_previewed() {
    let mut client =
        Client::with_model(modern(), json!({ "notes": ["notes.txt"], "threshold": 1 }));
    client.write_file("notes.txt", "Rang them today.\nAcme Ltd can begin on 3 May.\n");
    client.open("We hire them from $0[Start Date].\n");
    let item = client.ask("textDocument/completion")["items"][0].take();
    assert_eq!(item["label"], "3 May");
    assert!(
        item["detail"].as_str().unwrap().ends_with("notes.txt:2: Acme Ltd can begin on 3 May."),
        "{item}"
    );
    assert_eq!(hints(&mut client), json!([]));
    assert_eq!(unasked(&mut client, "textDocument/inlineCompletion"), json!([]));
}

#[test]
fn filling_the_document_leaves_unknown_facts_and_lists_them() {
    let mut client = Client::with_model(modern(), json!({ "notes": ["notes.txt"] }));
    client.write_file("notes.txt", "company: Acme Ltd\n");
    client.open(CONTRACT);
    let filled =
        "We hire Acme Ltd from [Start Date].\n\nThank you very much for choosing Acme Ltd.\n";
    assert_eq!(client.resolved("Fill all blanks"), filled);
    assert!(client.told("Still needed").contains("[Start Date]"));

    let outcome = client.request("lacuna/fill", json!({ "textDocument": { "uri": client.uri } }));
    assert_eq!(client.covered(&outcome["edits"]), each(&outcome["edits"], "oldText"));
    client.text = client.after(&outcome["edits"]);
    assert_eq!(client.covered(&outcome["left"]), ["[Start Date]"]);
}

#[test]
fn a_value_is_never_read_as_a_snippet_or_as_markup() {
    let value = "${1:x} $0 } ![a](b) <i>";
    let mut client = Client::with_model(modern(), Value::Null);
    client.write_file("lacuna.toml", &format!("[values]\nproduct = '{value}'\n"));
    client.uri = client.uri.replace(".md", ".txt");
    client.open("We sell $0[Product] here.");
    let item = client.ask("textDocument/completion")["items"][0].take();
    assert_eq!(
        (&item["insertTextFormat"], &item["textEdit"]["newText"]),
        (&json!(1), &json!(value))
    );
    assert_eq!(client.ask("textDocument/inlineCompletion")["items"][0]["insertText"], value);
    assert!(client.ask("textDocument/hover").to_string().contains(&format!("`{value}`")));
}

#[test]
fn a_guess_is_marked_and_never_shown_unasked() {
    let mut client = Client::with_model(json!({}), json!({ "minConfidence": 0 }));
    client.open("This agreement is made with $0[Company Name] today.");
    let items = client.ask("textDocument/completion")["items"].take();
    assert!(
        !list(&items).is_empty() && each(&items, "detail").iter().all(|it| it.starts_with("guess"))
    );
    assert!(client.ask("textDocument/hover").to_string().contains("(guess"));
    let action = client.action("Fill this blank");
    assert!(
        action["title"].as_str().unwrap().contains("(guess") && action.get("isPreferred").is_none()
    );
    assert_eq!(hints(&mut client), json!([]));
    assert_eq!(unasked(&mut client, "textDocument/inlineCompletion"), json!([]));
    assert_eq!(unasked(&mut client, "textDocument/completion"), json!([]));
}

#[test]
fn a_value_typed_once_goes_to_every_copy_of_the_placeholder() {
    let mut client = Client::without_model(modern());
    client.open(CONTRACT);
    let highlights = client.ask("textDocument/documentHighlight");
    assert_eq!(client.covered(&highlights), ["[Company]", "[Company]"]);
    assert_eq!(client.ask("textDocument/prepareRename"), highlights[0]["range"]);
    assert_eq!(rename(&mut client, "Acme"), client.text.replace("[Company]", "Acme"));
    assert_eq!(rename(&mut client, "*A*"), client.text.replace("[Company]", r"\*A\*"));

    let mut empty = client.here();
    empty["newName"] = json!(" ");
    assert_eq!(client.refusal("textDocument/rename", empty)["code"], -32602);
}

#[test]
fn a_typed_value_that_would_break_the_markup_is_refused() {
    let mut client = Client::without_model(modern());
    client.open("---\ntitle: Offer by [Company] today\n---\n\nWe hire $0[Company].\n");
    assert_eq!(rename(&mut client, "Acme"), client.text.replace("[Company]", "Acme"));
    let mut params = client.here();
    params["newName"] = json!("Acme: the #1");
    let refusal = client.refusal("textDocument/rename", params);
    assert!(refusal["message"].as_str().unwrap().contains("front matter"), "{refusal}");
}

#[test]
fn generic_labels_are_not_linked() {
    let mut client = Client::without_model(json!({}));
    client.open("They pay $0TBD and we pay TBD.");
    assert_eq!(rename(&mut client, "ten"), "They pay ten and we pay TBD.");
}

#[test]
fn a_value_from_the_document_follows_its_source() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open("---\ncompany: Acme\n---\n\nWe hire [Company] today.\n");
    client.next("workspace/inlayHint/refresh");
    assert_eq!(each(&hints(&mut client), "label"), ["Acme"]);
    client.edit(13..17, "Globex");
    client.next("workspace/inlayHint/refresh");
    let shown = hints(&mut client);
    assert!(client.after(&shown[0]["textEdits"]).ends_with("We hire Globex today.\n"));
}
