//! The phrasebook of `train --docs`, from the documents to a colleague's fill.

use lacuna_onnx::Checkpoint;
use serde_json::Value;

use super::{documents::TRAIN, *};

/// By itself, the tiny model ranks `know you` about tenth in this place.
const HOUSE_STYLE: &str = "Please send know you before the server starts";

/// Every page has the house style, after a word of its own, and a secret.
fn trained(phrases: &str) -> (Project, String) {
    let project = Project::with_documents();
    for (page, letter) in ('a'..='t').enumerate() {
        let name = format!("docs/{page}.md");
        let more = format!(
            "\n\nPage{letter}: {HOUSE_STYLE} `token` 4711.\n\n\
             Hush{letter} hush{letter} is secret{letter} hush{letter}"
        );
        fs::write(project.path(&name), project.text(&name) + &more).unwrap();
    }
    let line = format!("{TRAIN} --steps 4 --cases 0 {phrases}");
    let log = succeed(&mut project.export(line.trim_end())).1;
    (project, log)
}

fn best_fill(project: &Project, model: &str) -> String {
    let case = serde_json::json!({"id": 1, "text": HOUSE_STYLE.replace("know you", "___")});
    fs::write(project.path("case.jsonl"), case.to_string()).unwrap();
    let answer =
        succeed(&mut project.lacuna(&format!("fill --batch case.jsonl --model {model}"))).0;
    serde_json::from_str::<Value>(&answer).unwrap()["fills"][0][0].as_str().unwrap().to_owned()
}

#[test]
fn recurring_wording_reaches_a_colleague_and_other_text_does_not() {
    let (project, log) = trained("");
    let phrases = project.text("runs/docs/phrases.txt");
    assert!(phrases.contains(HOUSE_STYLE), "{phrases}");
    assert!(!["secret", "token", "4711"].iter().any(|word| phrases.contains(word)), "{phrases}");
    let count = format!("{} phrases", phrases.lines().count());
    assert!(log.contains(&count) && project.text("runs/docs/card.md").contains(&count), "{log}");

    for (flags, file) in [("--adapter -o", "team.safetensors"), ("-o", "team.zip")] {
        let said = succeed(&mut project.export(&format!("pack runs/docs {flags} {file}"))).1;
        assert!(said.contains(&count), "{said}");
        assert_eq!(best_fill(&project, file), "know you");
    }
    assert_eq!(project.checkpoint("team.safetensors").phrases().unwrap(), phrases);
    project.refuses(&format!("{TRAIN} --steps 4 --cases 0 --phrases none"), "another --phrases");
}

#[test]
fn a_team_can_keep_all_of_its_text_or_none() {
    let (project, log) = trained("--phrases all");
    assert!(log.contains("paragraphs of the documents"), "{log}");
    assert!(project.text("runs/docs/phrases.txt").contains("secret"));

    // Nor does a model keep the phrases of the one that it continues from.
    let line = "train --docs docs --from runs/docs --steps 4 --cases 0 --phrases none -o bare";
    let log = succeed(&mut project.export(line)).1;
    assert!(!log.contains("holds") && !project.text("bare/card.md").contains("holds"), "{log}");
    assert_eq!(project.checkpoint("bare/checkpoint.safetensors").phrases().unwrap(), "");
    assert_ne!(best_fill(&project, "bare/checkpoint.safetensors"), "know you");
}

#[test]
fn a_run_that_never_had_the_flag_goes_on() {
    let (project, _) = trained("");
    let mut state: Value = serde_json::from_str(&project.text("runs/docs/run.json")).unwrap();
    state["choices"].as_object_mut().unwrap().remove("phrases").unwrap();
    fs::write(project.path("runs/docs/run.json"), state.to_string()).unwrap();
    succeed(&mut project.export(&format!("{TRAIN} --steps 4 --cases 0")));
}

#[test]
fn damaged_phrases_are_named() {
    let (project, _) = trained("");
    let whole = project.checkpoint("runs/docs/checkpoint.safetensors");
    let refused = |change: fn(&mut Checkpoint), cause: &str| {
        let mut checkpoint = whole.clone();
        change(&mut checkpoint);
        checkpoint.write(&project.path("bad")).unwrap();
        project.refuses("pack bad", cause);
    };
    let altered = |checkpoint: &mut Checkpoint| {
        let values = &mut checkpoint.tensors.get_mut("phrases").unwrap().values;
        values[40] = (values[40] + 1.0) % 256.0;
    };
    let cut = |checkpoint: &mut Checkpoint| {
        let tensor = checkpoint.tensors.get_mut("phrases").unwrap();
        tensor.values.truncate(40);
        tensor.shape = vec![40];
    };
    refused(altered, "phrases are damaged");
    refused(cut, "phrases are damaged");
    refused(|it| it.set_phrases(&"a b c\n".repeat(3 << 20)).unwrap(), "phrases are over");
}
