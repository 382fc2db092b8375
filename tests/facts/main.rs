//! `lacuna fill` with notes and tables, run as a user runs it, with the default model.

mod reader;
mod tutorial;

use std::{fs, path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn documents(&self) -> Vec<Value> {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn fill(folder: &TempDir, arguments: &str) -> Run {
    run(&mut Command::new(env!("CARGO_BIN_EXE_lacuna")), folder, arguments)
}

fn run(command: &mut Command, folder: &TempDir, arguments: &str) -> Run {
    command.args(["fill", "--threads", "1"]).args(arguments.split(' ')).current_dir(folder);
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}

#[test]
fn the_worked_example_of_the_docs_is_true() {
    let docs = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/facts.md"));
    let docs = docs.unwrap().replace('\r', "");
    let blocks = docs.split("```").skip(1).step_by(2);
    let blocks: Vec<&str> = blocks.map(|block| block.split_once('\n').unwrap().1).collect();
    let folder = folder(&[("notes.md", blocks[0]), ("offer.md", blocks[1])]);
    let run = fill(&folder, "offer.md --notes notes.md");
    let shown = format!("$ lacuna fill offer.md --notes notes.md\n{}{}", run.stderr, run.stdout);
    assert_eq!((run.status, shown.as_str()), (0, blocks[2]));
}

#[test]
fn facts_are_copied_or_left_and_wording_is_written() {
    let folder = folder(&[
        ("lacuna.toml", "notes = ['a.yaml']\n[blanks]\nverbatim = true\n[values]\nrate = 1.50\n"),
        ("a.yaml", "company: A*B_ [Ltd]\nhost name: db-1\nvenue: Hall\nKunde: Bo\n"),
        ("b.txt", "Venue: Barn\n"),
        ("1.md", "[Company] charges $[Rate] at [Venue].\n\n`ssh <host name> <port number>`\n"),
        ("2.md", "Wir danken Ihnen, [Kunde], und wir sind ___ mit der Lieferung.\n"),
        (
            "3.md",
            "Thank you ___ writing. We look ___ to it, so let us ___.\n\nThe ferry leaves on ___.\n",
        ),
    ]);
    let documents = fill(&folder, "1.md 2.md 3.md --notes b.txt --json").documents();
    let [copied, german, wording] = &documents[..] else { panic!("{documents:?}") };

    let blanks = &copied["blanks"];
    assert_eq!(blanks[0]["fills"][0]["text"], "A*B_ [Ltd]");
    assert_eq!(blanks[1]["fills"][0]["source"], "lacuna.toml:5");
    let conflict = r#"the sources disagree: "Barn" (b.txt:1), "Hall" (a.yaml:3)"#;
    assert_eq!(blanks[2]["left"], conflict);
    let text = copied["text"].as_str().unwrap();
    assert!(text.starts_with("A\\*B"), "{text}");
    assert!(text.ends_with("$1.50 at [Venue].\n\n`ssh db-1 <port number>`\n"), "{text}");

    assert_eq!(german["text"], "Wir danken Ihnen, Bo, und wir sind ___ mit der Lieferung.\n");
    for blank in 0..3 {
        assert_eq!(wording["blanks"][blank]["fills"][0]["origin"], "written", "{wording}");
    }
    assert_eq!(wording["blanks"][3]["left"], "not found in the notes");
}

#[test]
fn the_document_is_a_source_for_its_own_blanks() {
    let text = "Lintwhistle is a log viewer.\n\nTo install ___, unpack the archive.\n";
    let document = &fill(&folder(&[("a.md", text)]), "a.md --json").documents()[0];
    assert_eq!(document["blanks"][0]["fills"][0]["source"], "line 1 of this document");
}

#[test]
fn a_blank_stays_where_the_model_would_talk_around_a_fact_or_replace_an_instruction() {
    let folder = folder(&[
        ("1.md", "The referee was ___. Your application has been ___.\n"),
        ("2.md", "Entry is $___. Bring ___ euros, and let us ___ if you can come.\n"),
        ("3.md", "* {title of option 1}\n* Good, because {argument a}\n"),
        ("4.tex", "Plato is a philosopher.\n\n\\gap{x} is a philosopher.\n"),
    ]);
    let stays = |document: &Value| -> Vec<bool> {
        document["blanks"].as_array().unwrap().iter().map(|it| it["left"].is_string()).collect()
    };
    let documents = fill(&folder, "1.md 2.md 3.md 4.tex --json").documents();
    let expected = [&[true, true][..], &[true, true, false], &[true, true], &[true]];
    assert_eq!(documents.iter().map(stays).collect::<Vec<_>>(), expected);
}

#[test]
fn a_blank_can_finish_a_word() {
    let run = fill(
        &folder(&[("a.md", "Please do not hesi___ to ask.\n\nThank you for___ help.\n")]),
        "a.md",
    );
    assert_eq!(run.stdout, "Please do not hesitate to ask.\n\nThank you for your help.\n");
}

#[test]
fn keys_alone_load_no_model() {
    let folder =
        folder(&[("a.md", "Dear [Name], pay ${{fee}}.\n"), ("n.md", "Name: Ada\nFee: $5\n")]);
    assert_eq!(fill(&folder, "a.md --notes n.md --model absent").stdout, "Dear Ada, pay $5.\n");
}

#[cfg(unix)]
#[test]
fn every_piped_notes_file_is_read() {
    let folder = folder(&[("a.md", "{{a}} {{b}}\n")]);
    let script = r#""$0" "$@" --notes <(echo 'a: 1') --notes <(echo 'b: 2')"#;
    let mut shell = Command::new("bash");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_lacuna")]);
    assert_eq!(run(&mut shell, &folder, "a.md").stdout, "1 2\n");
}

#[test]
fn two_blanks_of_a_sentence_do_not_take_one_value() {
    let template = ("a.md", "She should do ___ sets of ___ squats.\n");
    let folder = folder(&[template, ("notes.md", "Three sets of squats daily.\n")]);
    let document = &fill(&folder, "a.md --notes notes.md --json").documents()[0];
    let [sets, squats] = [0, 1].map(|blank| &document["blanks"][blank]);
    let best = sets["fills"].get(0).unwrap_or(&sets["candidates"][0]);
    assert_eq!(best["text"], "three", "{document}");
    assert!(squats["left"].is_string(), "{document}");
}

#[test]
fn a_guess_is_marked_and_is_the_same_for_tied_blanks() {
    let folder = folder(&[("a.md", "[Company] sells and [Company] ships.\n\nAsk [Company].\n")]);
    let run = fill(&folder, "a.md --guess --json");
    let blanks = run.documents()[0]["blanks"].as_array().unwrap().clone();
    assert_eq!(blanks.len(), 3);
    for blank in &blanks {
        assert_eq!(blank["fills"][0]["origin"], "guess");
        assert_eq!(blank["fills"][0]["text"], blanks[0]["fills"][0]["text"]);
    }
    assert_eq!(run.stderr.matches("became the guess").count(), 3);
}

#[test]
fn unreadable_notes_are_named_and_nothing_is_written() {
    let folder = folder(&[("a.md", "Dear [Name], ___."), ("bad.json", "{\"name\": ")]);
    for notes in ["bad.json", "missing.md"] {
        let run = fill(&folder, &format!("a.md --write --notes {notes}"));
        assert!(run.status == 2 && run.stderr.contains(notes), "{}", run.stderr);
    }
    assert_eq!(fs::read_to_string(folder.path().join("a.md")).unwrap(), "Dear [Name], ___.");
}

#[test]
fn each_row_gets_a_file_of_its_own_and_none_is_overwritten() {
    let rows = "\u{FEFF}Guests;\r\n\r\nName;Tier\r\n../Ada;{{x}}\r\n;\r\nada;\r\n";
    let folder = folder(&[("card.txt", "To [Name], [Tier]\r\n"), ("rows.csv", rows)]);
    let run = fill(&folder, "card.txt --each rows.csv");
    assert_eq!((run.status, run.stdout.lines().count()), (0, 2), "{}", run.stderr);
    let read = |name| fs::read_to_string(folder.path().join("card-filled").join(name)).unwrap();
    assert_eq!(read("card-ada.txt"), "To ../Ada, {{x}}\r\n");
    assert_eq!(read("card-ada-2.txt"), "To ada, [Tier]\r\n");

    fs::write(folder.path().join("card-filled/card-ada-2.txt"), "edited").unwrap();
    let again = fill(&folder, "card.txt --each rows.csv");
    assert!(again.status == 2 && again.stderr.contains("--force"), "{}", again.stderr);
    assert_eq!(read("card-ada-2.txt"), "edited");
}
