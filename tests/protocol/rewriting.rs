//! Restoration, revision and style transfer in the editor.

use serde_json::{Value, json};

use crate::client::{Client, modern};
use crate::text::each;

#[test]
fn lost_characters_are_restored_in_the_files_that_the_project_names() {
    let mut client = Client::without_model(modern());
    client.write_file("lacuna.toml", "[restore]\npaths = ['*.txt']");
    client.open("μνήμης χ$0??ιν");
    assert_eq!(client.diagnostics(), json!([]));

    client.uri = client.uri.replace("letter.md", "stone.txt");
    client.open("μνήμης χ$0??ιν\r\nἡ βουλὴ καὶ ὁ δ??ος");
    let diagnostics = client.diagnostics();
    assert_eq!(client.covered(&diagnostics), ["??", "??"]);
    let actions = client.ask("textDocument/codeAction");
    assert_eq!(each(&actions, "title").iter().filter(|it| it.starts_with("Restore “")).count(), 5);
    assert_eq!(client.after(&actions[0]["edit"]), client.text.replacen("??", "άρ", 1));
    assert_eq!(client.resolved("Restore all"), "μνήμης χάριν\r\nἡ βουλὴ καὶ ὁ δῆμος");
}

#[test]
fn restoring_draws_on_the_parallels_as_they_are_saved() {
    let mut client = Client::without_model(modern());
    client.write_file("lacuna.toml", "[restore]\npaths = ['*.txt']\nparallels = ['all.txt']");
    client.uri = client.uri.replace("letter.md", "stone.txt");
    for (name, times) in [("πελάγων", 6), ("πελίδην", 7)] {
        client.write_file("all.txt", &format!("{name} ὁ ναύκληρος\n").repeat(times));
        client.open("πελ$0???ν ὁ ναύκληρος");
        let best = client.action("Restore");
        assert_eq!(client.after(&best["edit"]), format!("{name} ὁ ναύκληρος"));
    }
}

#[test]
fn a_selection_is_revised() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open("Thank you $0very banana$0 for your carrot.");
    let revised = client.resolved("Revise");
    assert!(revised.ends_with(" much for your carrot."), "{revised}");
}

#[test]
fn styles_are_offered_once_the_project_asks_for_them() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open("$0I want a really nice place, thanks.$0");
    let titles =
        |client: &mut Client| each(&client.ask("textDocument/codeAction"), "title").join("|");
    assert!(!titles(&mut client).contains("Rewrite"));
    client.write_file("lacuna.toml", "[transfer]");
    assert!(titles(&mut client).contains("Rewrite the selection as conversational"));
    assert_ne!(client.resolved("Rewrite the selection as formal"), client.text);

    client.write_file("lacuna.toml", "[transfer]\nclassifier = './missing'");
    let action = client.action("Rewrite the selection as formal");
    let refusal = client.refusal("codeAction/resolve", action);
    assert!(refusal["message"].as_str().unwrap().contains("missing does not exist"), "{refusal}");
}

#[test]
fn a_selection_is_made_considerate() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open("$0You can simply restart the server.$0 You can simply wait.");
    assert_eq!(
        client.resolved("Make the selection considerate"),
        "You can restart the server. You can simply wait."
    );
}
