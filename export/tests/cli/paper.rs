//! The paper's architecture, from text to the language server.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::Stdio,
    thread,
    time::Duration,
};

use lacuna_onnx::{Checkpoint, Manifest};
use serde_json::{Value, json};

use super::*;

/// The completions that the server offers at a column of a one-line document.
fn complete(project: &Project, text: &str, character: u32) -> Value {
    let mut server = project
        .lacuna("lsp --model run/bundle")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut call = |id: Option<u32>, method: &str, params: Value| {
        let mut message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        id.inspect(|id| message["id"] = json!(id));
        write!(input, "Content-Length: {}\r\n\r\n{message}", message.to_string().len()).unwrap();
        while id.is_some() {
            let head =
                output.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let mut body = vec![
                0;
                head.filter_map(|line| line
                    .strip_prefix("Content-Length: ")?
                    .parse::<usize>()
                    .ok())
                    .sum()
            ];
            output.read_exact(&mut body).unwrap();
            let reply: Value = serde_json::from_slice(&body).unwrap();
            if reply["id"] == json!(id) && reply["method"].is_null() {
                return reply["result"].clone();
            }
        }
        Value::Null
    };
    let uri = "untitled:draft";
    call(Some(1), "initialize", json!({"capabilities": {}}));
    call(None, "initialized", json!({}));
    call(
        None,
        "textDocument/didOpen",
        json!({"textDocument": {"uri": uri, "languageId": "plaintext", "version": 1, "text": text}}),
    );
    let position =
        json!({"textDocument": {"uri": uri}, "position": {"line": 0, "character": character}});
    let result = call(Some(2), "textDocument/completion", position);
    drop(input);
    server.wait().unwrap();
    result
}

#[test]
fn a_tiny_model_serves_its_memorised_fill_over_lsp() {
    let project = Project::new(RECIPE);
    let report = project.build("fp32,int8,fp16");
    assert_eq!(report.matches("differ from tch's").count(), 3, "{report}");
    assert_eq!(Manifest::read(&project.path("run/bundle")).unwrap().actions.len(), 4);
    assert_eq!(
        project.fill("They also have ___ which ___."),
        "They also have ice cream which is really good."
    );
    let completions = complete(&project, "They also have ___ which is really good.", 16);
    assert_eq!(completions["items"][0]["textEdit"]["newText"], "ice cream", "{completions}");
}

#[test]
fn character_and_bpe_vocabularies_fill_whole_words() {
    for kind in ["character", "bpe"] {
        let recipe =
            RECIPE.replace("\"word\"", &format!("{kind:?}")).replace("size = 100", "size = 400");
        let project = Project::new(&recipe.replace("steps = 1000", "steps = 60"));
        project.build("fp32");
        let filled = project.fill("Please let us ___ if you have any questions.");
        let fill = filled
            .strip_prefix("Please let us ")
            .unwrap()
            .strip_suffix(" if you have any questions.")
            .unwrap();
        assert!(
            fill.starts_with(char::is_alphabetic) && fill.ends_with(char::is_alphabetic),
            "{kind}: {filled}"
        );
    }
}

#[test]
fn a_killed_run_resumes_to_the_weights_of_an_unbroken_one() {
    let recipe =
        RECIPE.replace("steps = 1000", "steps = 150").replace("dropout = 0.0", "dropout = 0.1");
    let project = Project::new(&recipe.replace("checkpoint_every = 100", "checkpoint_every = 7"));
    let read = |run: &str| Checkpoint::read(&project.path(run).join("checkpoint.safetensors"));
    let (_, log) = succeed(&mut project.export("train recipe.toml -o whole"));
    assert!(log.contains(" left") && log.contains("validation loss"), "{log}");

    let mut victim =
        project.export("train recipe.toml -o broken").stderr(Stdio::null()).spawn().unwrap();
    while read("broken").is_err() {
        assert!(victim.try_wait().unwrap().is_none_or(|status| status.success()));
        thread::sleep(Duration::from_millis(2));
    }
    victim.kill().and_then(|()| victim.wait()).unwrap();
    assert!(succeed(&mut project.export("train recipe.toml -o broken")).1.contains("Resuming"));
    assert!(read("broken").unwrap() == read("whole").unwrap());
}

#[test]
fn a_checkpoint_of_the_first_format_resumes() {
    let project = Project::new(&RECIPE.replace("steps = 1000", "steps = 1002"));
    fs::create_dir(project.path("run")).unwrap();
    fs::write(
        project.path("run/checkpoint.safetensors"),
        include_bytes!("../../../tests/fixtures/v1/checkpoint.safetensors"),
    )
    .unwrap();
    assert!(succeed(&mut project.export("train recipe.toml -o run")).1.contains("after step 1000"));
    succeed(&mut project.export("onnx run"));
    assert_eq!(
        project.fill("Please let ___ any questions."),
        "Please let us know if you have any questions."
    );
}
