//! What works with no model.

use serde_json::{Value, json};

use crate::client::{Client, modern};
use crate::text::{each, list};

const LETTER: &str =
    "We thank [Company] for the ___ of last year.\n\n[Company] pays TBD and we pay TBD.\n";

#[test]
fn blanks_are_symbols_in_the_form_that_the_editor_takes() {
    let mut client = Client::without_model(modern());
    client.open(LETTER);
    let symbols = client.ask("textDocument/documentSymbol");
    assert_eq!(client.covered(&symbols), ["[Company]", "___", "[Company]", "TBD", "TBD"]);
    assert_eq!(each(&symbols, "name")[..2], ["[Company]", "[Company] for the ___ of last"]);

    let mut client = Client::without_model(json!({}));
    client.open(LETTER);
    assert_eq!(client.ask("textDocument/documentSymbol")[0]["location"]["uri"], client.uri);
}

#[test]
fn a_blank_can_be_declared_not_to_be_one() {
    let mut client = Client::without_model(modern());
    client.open("Sign at $0___ please.\n\nIt is ____.\n");
    let action = client.action("This is not a blank");
    let silenced = client.after(&action["edit"]);
    client.open(&silenced);
    let diagnostics = client.diagnostics();
    assert_eq!(client.covered(&diagnostics), ["____"]);
}

#[test]
fn away_from_a_blank_nothing_pops_up() {
    let mut client = Client::without_model(modern());
    client.open("Ordinary typ$0 far from the ___ here.");
    let mut automatic = client.here();
    for method in ["completion", "hover", "documentHighlight", "prepareRename"] {
        assert_eq!(client.ask(&format!("textDocument/{method}")), Value::Null, "{method}");
    }
    automatic["context"]["triggerKind"] = json!(2);
    assert_eq!(
        client.request("textDocument/inlineCompletion", automatic.clone())["items"],
        json!([])
    );
    assert_eq!(client.request("textDocument/codeAction", automatic), json!([]));
}

#[test]
fn the_user_is_told_once_why_fills_are_missing() {
    let mut client = Client::without_model(modern());
    client.open("It is $0___.");
    assert!(client.told("cannot be filled").contains("no-such-model"));
    for _ in 0..3 {
        assert!(list(&client.ask("textDocument/completion")["items"]).is_empty());
        assert!(client.ask("textDocument/hover").to_string().contains("no-such-model"));
        assert!(client.refusal("lacuna/fill", client.here()).to_string().contains("no-such-model"));
        client.edit(6..9, "___");
    }
    assert_eq!(client.action("Load the model")["command"]["command"], "lacuna.load");
    assert!(!client.has_received("window/showMessage"));
}
