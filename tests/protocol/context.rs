//! Wording that follows the other documents of a project, as they change.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::client::{Client, modern};

const SAID: &str = "Before each release, please walk round the staging servers with a torch.\n";

/// Files are read in the background, so a change shows a moment later.
fn wait_for(client: &mut Client, part: &str) {
    let start = Instant::now();
    loop {
        let hover = client.ask("textDocument/hover")["contents"]["value"].to_string();
        if hover.contains(part) {
            return;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "no {part} in {hover}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_hover_cites_a_file_on_disk_and_then_the_editors_text_of_it() {
    let mut client = Client::with_model(modern(), json!({}));
    client.write_file("lacuna.toml", "");
    client.write_file("old.md", SAID);
    client.open("Before each release, please _$0__ the staging servers with the duty officer.");
    wait_for(&mut client, "as in `old.md:1`");

    client.write_file("old.md", &format!("# Releases\n\n{SAID}"));
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    wait_for(&mut client, "as in `old.md:3`");

    let (uri, text) =
        (client.uri.replace("letter", "old"), SAID.replace("walk round", "look over"));
    let unsaved = json!({ "uri": uri, "languageId": "markdown", "version": 1, "text": text });
    client.notify("textDocument/didOpen", json!({ "textDocument": unsaved }));
    wait_for(&mut client, "1. `look over`");
}
