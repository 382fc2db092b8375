//! From a fill to its source, and notes that are not saved.

use serde_json::{Value, json};

use crate::client::{Client, modern};

fn client(notes: &str, document: &str) -> Client {
    let mut client = Client::with_model(modern(), json!({ "notes": ["n.yaml"] }));
    client.write_file("n.yaml", notes);
    client.open(document);
    client
}

fn whole(client: &mut Client, method: &str) -> Value {
    client.request(method, json!({ "textDocument": client.here()["textDocument"] }))
}

#[test]
fn a_blank_and_then_its_fill_lead_to_the_source() {
    let mut client = client("fee:\nclient: Acme\n", "Dear $0{{client}}, pay {{fee}}.\n");
    let states = |client: &mut Client| {
        let items = whole(client, "lacuna/review")["items"].take();
        Vec::from_iter(
            items
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!("{} {} {}", it["state"], it["value"], it["source"])),
        )
    };
    assert_eq!(states(&mut client), [r#""ready" "Acme" "n.yaml:2""#, r#""left" null null"#]);
    let source = client.ask("textDocument/definition");
    assert!(
        source[0]["uri"].as_str().unwrap().ends_with("/n.yaml")
            && source[0]["range"]["start"]["line"] == 1
    );

    whole(&mut client, "lacuna/fill");
    client.edit(5..15, "Acme");
    assert_eq!(states(&mut client)[0], r#""filled" "Acme" "n.yaml:2""#);
    let at = json!({ "textDocument": client.here()["textDocument"], "position": { "line": 0, "character": 6 } });
    assert_eq!(client.request("textDocument/definition", at), source);
}

#[test]
fn unsaved_notes_count_until_they_are_given_up() {
    let mut client = client("client: Acme\n", "Dear $0{{client}},\n");
    let uri = client.ask("textDocument/definition")[0]["uri"].take();
    for (text, value) in [(json!("client: Globex"), "Globex"), (Value::Null, "Acme")] {
        client.notify("lacuna/notes", json!({ "uri": uri, "text": text }));
        assert_eq!(client.ask("textDocument/completion")["items"][0]["label"], value);
    }
}

#[test]
fn selected_words_are_fitted_to_each_copy_of_a_blank() {
    let mut client = client("", "Pay $0{{fee}}, that is ${{fee}}.\n");
    let params = json!({ "textDocument": client.here()["textDocument"], "range": client.range(0..0), "value": "$5" });
    let edits = client.request("lacuna/put", params)["edits"].take();
    assert_eq!([&edits[0]["newText"], &edits[1]["newText"]], ["$5", "5"]);
}

#[test]
fn filling_the_document_evaluates_its_logic() {
    let mut client = client("tags: [a, b]\n", "$0{% for tag in tags %}{{ tag }};{% endfor %}\n");
    let edits = whole(&mut client, "lacuna/fill")["edits"].take();
    let uri = client.here()["textDocument"]["uri"].as_str().unwrap().to_owned();
    assert_eq!(client.after(&json!({ "changes": { uri: edits } })), "a;b;\n");
}
