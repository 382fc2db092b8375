//! Code actions and commands, for editors of every ability.

use serde_json::{Value, json};

use crate::client::{Client, modern};
use crate::text::{each, list};
use crate::wire::lacuna;

const TEXT: &str = "Thank you very $0___ for your help. We look ___ to your reply.\r\n\r\nPlease let us ___ if you agree.\r\n";

fn by_command_line(client: &Client) -> String {
    client.write_file("letter.md", &client.text);
    let output = lacuna("fill").arg(client.folder.path().join("letter.md")).output().unwrap();
    let filled = String::from_utf8(output.stdout).unwrap();
    assert!(filled.starts_with("Thank you very much") && !filled.contains('_'), "{filled}");
    filled
}

fn run(client: &mut Client, command: &Value) -> String {
    client.request("workspace/executeCommand", command.clone());
    let edit = client.next("workspace/applyEdit")["edit"].take();
    client.after(&edit)
}

#[test]
fn a_blank_a_paragraph_a_selection_and_the_document_can_be_filled() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open(TEXT);
    let one = client.action("Fill this blank");
    assert_eq!(client.after(&one["edit"]), client.text.replacen("___", "much", 1));
    assert_eq!(one["isPreferred"], true);
    assert_eq!(client.resolved("Fill all blanks"), by_command_line(&client));
    let paragraph = client.resolved("Fill the 2 blanks in this paragraph");
    assert_eq!(paragraph.find("___"), paragraph.find("___ if you agree"));

    client
        .open(&TEXT.replace("$0", "").replace("We look", "$0We look").replace("agree", "agree$0"));
    let selection = client.resolved("Fill the 2 blanks in the selection");
    assert!(selection.starts_with("Thank you very ___") && selection.matches("___").count() == 1);

    let mut params = client.here();
    params["context"]["only"] = json!(["source.fixAll"]);
    assert_eq!(client.request("textDocument/codeAction", params), json!([]));
}

#[test]
fn an_editor_that_cannot_resolve_gets_every_edit_at_once() {
    let mut client = Client::with_model(json!({}), Value::Null);
    client.open(TEXT);
    assert!(
        list(&client.ask("textDocument/codeAction"))
            .iter()
            .all(|it| it["edit"]["changes"].is_object())
    );
    let all = client.action("Fill all blanks");
    assert_eq!(client.after(&all["edit"]), by_command_line(&client));
}

#[test]
fn an_editor_without_action_literals_gets_commands() {
    let mut client = Client::with_model(json!({ "workspace": { "applyEdit": true } }), Value::Null);
    client.open(TEXT);
    assert!(
        each(&client.ask("textDocument/codeAction"), "command")
            .iter()
            .all(|it| it.starts_with("lacuna."))
    );
    let (one, all, other) =
        (client.action("Fill this"), client.action("Fill all"), client.action("Show other"));
    assert_eq!(run(&mut client, &one), client.text.replacen("___", "much", 1));
    assert!(!run(&mut client, &all).contains('_'));

    client.button = Some(1);
    let second = client.ask("textDocument/completion")["items"][1]["textEdit"].take();
    assert_eq!(run(&mut client, &other), client.after(&second));
}

#[test]
fn a_longer_fill_can_be_asked_for() {
    let mut client = Client::with_model(modern(), json!({ "effort": "low" }));
    client.open("Thank you very $0___ for your help.");
    client.button = Some(0);
    let longer = client.action("Show longer");
    let text = run(&mut client, &longer["command"]);
    assert!(text.split(' ').count() >= 9, "{text}");
}

#[test]
fn an_action_is_refused_once_its_text_has_changed() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open(TEXT);
    let (all, other) = (client.action("Fill all"), client.action("Show other"));
    client.edit(0..0, "Oh. ");
    assert_eq!(client.refusal("codeAction/resolve", all)["code"], -32801);
    assert_eq!(
        client.refusal("workspace/executeCommand", other["command"].clone())["code"],
        -32801
    );
    assert!(!client.has_received("workspace/applyEdit"));
}

#[test]
fn whole_words_of_prose_can_be_reworded() {
    let mut client = Client::with_model(modern(), Value::Null);
    client.open("This is a$0 very good $0idea.");
    let reworded = client.resolved("Reword");
    assert!(reworded.starts_with("This is a ") && reworded.ends_with(" idea."), "{reworded}");
    assert!(reworded != client.text && !reworded.contains("  "), "{reworded}");
    client.open("A $0very **good** old$0 idea.");
    assert!(!client.ask("textDocument/codeAction").to_string().contains("Reword"));
    for text in ["A v$0ery good$0 idea.", "Run `git $0status$0 now`."] {
        client.open(text);
        assert_eq!(client.ask("textDocument/codeAction"), json!([]), "{text}");
    }
}
