//! The default reader, on notes as people write them.

use serde_json::json;

use super::*;

const TEMPLATE: (&str, &str) =
    ("a.md", "Dear [Client Name],\n\nWe will deliver on [Delivery Date].\n");
const NOTES: (&str, &str) = (
    "n.md",
    "Rang Odile Marchetti about her sofa.\nThe van was booked for 3 May.\nShe is away then, so we moved it to 10 May.\n",
);

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Genres that it was not trained on. The floor is some points under what it reaches.
#[test]
fn it_fills_most_facts_of_unseen_genres_and_few_wrongly() {
    let cases = include_str!("../../models/reader/validation/unseen-02.txt");
    let (folder, mut names, mut answers) = (folder(&[]), Vec::new(), Vec::new());
    for (index, case) in cases.split("@@ notes ").skip(1).take(12).enumerate() {
        let (notes, marked) = case.split_once('\n').unwrap().1.split_once("@@ template\n").unwrap();
        let (mut template, mut own) = (String::new(), Vec::new());
        for (part, piece) in marked.split(['⟦', '⟧']).enumerate() {
            let fields: Vec<&str> = piece.split('¦').collect();
            let place = json!([
                template.split('\n').count(),
                template.rsplit('\n').next().unwrap().chars().count() + 1
            ]);
            own.extend((part % 2 == 1).then(|| (place, fields[1..].to_vec())));
            template += fields[0];
        }
        let project = folder.path().join(index.to_string());
        fs::create_dir(&project).unwrap();
        for (name, text) in
            [("a.md", &*template), ("n.md", notes), ("lacuna.toml", "notes = ['n.md']")]
        {
            fs::write(project.join(name), text).unwrap();
        }
        names.push(format!("{index}/a.md"));
        answers.push(own);
    }
    let (mut facts, mut filled, mut right) = (0.0, 0.0, 0.0);
    for (document, own) in
        fill(&folder, &format!("--json {}", names.join(" "))).documents().iter().zip(answers)
    {
        for (place, accepted) in own.iter().filter(|(_, it)| !["~", "*"].contains(&it[0])) {
            let blanks = document["blanks"].as_array().unwrap();
            let blank = blanks.iter().find(|it| json!([it["line"], it["column"]]) == *place);
            facts += f64::from(!["?", "=", "/", "!"].contains(&accepted[0]));
            if let Some(text) = blank.and_then(|it| it["fills"][0]["text"].as_str()) {
                filled += 1.0;
                right +=
                    f64::from(accepted.iter().any(|it| it.contains(text) || text.contains(it)));
            }
        }
    }
    assert!(
        right / facts >= 0.55 && right / filled >= 0.87,
        "{right} right of {filled} filled and {facts} facts"
    );
}

#[test]
fn a_correction_wins_and_is_cited() {
    let document = &fill(&folder(&[TEMPLATE, NOTES]), "a.md --notes n.md --json").documents()[0];
    assert_eq!(document["text"], "Dear Odile Marchetti,\n\nWe will deliver on 10 May.\n");
    assert_eq!(document["blanks"][1]["fills"][0]["source"], "n.md:3");
}

#[test]
fn under_the_threshold_a_value_is_offered() {
    let folder = folder(&[TEMPLATE, NOTES, ("lacuna.toml", "threshold = 1.0")]);
    let run = fill(&folder, "a.md --notes n.md --json");
    let blank = &run.documents()[0]["blanks"][1];
    assert_eq!((&blank["fills"], &blank["left"]), (&json!([]), &json!("not found in the notes")));
    let best = &blank["candidates"][0];
    assert_eq!((&best["text"], &best["source"]), (&json!("10 May"), &json!("n.md:3")));
    assert!(
        best["confidence"].as_f64().unwrap() > 0.5
            && run.stderr.contains(r#"perhaps "10 May" (n.md:3)"#)
    );
    assert!(fill(&folder, "a.md --notes n.md --threshold 0.5").stdout.contains("on 10 May"));
}

#[test]
fn it_reads_beside_a_bundle_of_format_1() {
    let arguments = format!("a.md --notes n.md --model {}", fixture("v1/bundle"));
    assert!(fill(&folder(&[TEMPLATE, NOTES]), &arguments).stdout.contains("on 10 May"));
}

#[test]
fn a_reader_of_format_1_can_take_its_place() {
    let files = [
        ("a.md", "They have ___ and [Drink], which is ___ good.\n"),
        ("n.md", "They also have ice cream which is really good.\n"),
    ];
    let mut command = Command::new(env!("CARGO_BIN_EXE_lacuna"));
    command.env("LACUNA_READER", fixture("reader-v1/reader.safetensors"));
    let run = run(&mut command, &folder(&files), "a.md --notes n.md");
    assert!(
        run.stdout.starts_with("They have ice cream and [Drink]"),
        "{}{}",
        run.stdout,
        run.stderr
    );
}
