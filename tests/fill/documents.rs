//! Inputs and outputs, with the tiny model.

use serde_json::json;

use super::*;

#[test]
fn text_without_blanks_comes_back_unchanged_and_needs_no_model() {
    let bytes = b"caf\xe9 snake_case\r\nno final newline";
    let outcome =
        run(&mut Folder::new().with("a.md", bytes).lacuna(&["fill", "a.md", "--model", "missing"]));
    assert_eq!((outcome.status, &outcome.bytes[..], &outcome.stderr[..]), (0, &bytes[..], ""));
}

#[test]
fn every_decoder_and_precision_gives_the_memorised_fill() {
    let choices: [&[&str]; 6] = [
        &[],
        &["--decoder", "greedy"],
        &["--decoder", "sample", "--temperature", "0.2"],
        &["--precision", "fp32"],
        &["--effort", "low"],
        &["--effort", "high"],
    ];
    for choice in choices {
        assert_eq!(
            Folder::new().tiny(&[&["--text", KNOWN], choice].concat()).text().trim_end(),
            MEMORISED,
            "{choice:?}"
        );
    }
}

#[test]
fn a_seed_repeats_its_sample() {
    let sample = |seed| {
        Folder::new().tiny(&[
            "--text",
            KNOWN,
            "--decoder",
            "sample",
            "--temperature",
            "9",
            "--guess",
            "--seed",
            seed,
        ])
    };
    assert_eq!(sample("1").text(), sample("1").text());
    assert_ne!(sample("1").text(), sample("2").text());
}

#[test]
fn the_trace_adds_one_word_a_step() {
    let outcome = Folder::new().tiny(&["--text", KNOWN, "--trace"]);
    let steps: Vec<_> = outcome.stderr.lines().map(|line| &line[5..]).collect();
    assert_eq!((steps[0], steps[steps.len() - 1]), (KNOWN, MEMORISED));
    let words: Vec<_> = steps
        .iter()
        .map(|step| step.split(' ').filter(|word| !word.contains("___")).count())
        .collect();
    assert_eq!(words, [4, 5, 6, 7, 8, 9]);
}

#[test]
fn a_blank_that_touches_its_neighbours_gets_spaces() {
    assert_eq!(
        Folder::new().tiny(&["--text", "They also have____which ___."]).text().trim_end(),
        MEMORISED
    );
}

#[test]
fn write_keeps_the_encoding_and_goes_on_past_a_bad_file() {
    let utf16 = |text: &str| {
        format!("\u{feff}# Café\r\n\r\n{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let folder = Folder::new().with("a.md", b"%PDF-1.7\n\0").with("b.md", utf16(KNOWN));
    let outcome = folder.tiny(&["a.md", "b.md", "--write"]);
    outcome.fails(&["a.md", "PDF"]);
    assert!(outcome.bytes.is_empty() && outcome.stderr.contains("b.md: filled 2 of 2"));
    assert_eq!(fs::read(folder.path("b.md")).unwrap(), utf16(MEMORISED));
}

#[test]
fn diff_json_and_top_change_no_file() {
    let folder = Folder::new().with("a.txt", format!("{KNOWN}\n"));
    assert!(
        folder.tiny(&["a.txt", "--diff"]).text().ends_with(&format!("-{KNOWN}\n+{MEMORISED}\n"))
    );

    let json = &folder.tiny(&["a.txt", "--json"]).json()[0];
    assert_eq!(json["text"], format!("{MEMORISED}\n"));
    let blank = &json["blanks"][1];
    assert_eq!(
        [&blank["column"], &blank["fills"][0]["text"], &blank["left"]],
        [&json!(26), &json!("is really good"), &Value::Null]
    );

    let top = folder.tiny(&["a.txt", "--top", "3"]);
    assert!(
        top.text().starts_with(&format!("{MEMORISED}\t0.")) && top.text().lines().count() == 3,
        "{top:?}"
    );
    assert_eq!(fs::read_to_string(folder.path("a.txt")).unwrap(), format!("{KNOWN}\n"));
}

#[test]
fn standard_input_is_filled() {
    let folder = Folder::new().with("in", KNOWN);
    let mut command = folder.lacuna(&["fill", "-", "--model", &fixture("bundle")]);
    assert_eq!(run(command.stdin(fs::File::open(folder.path("in")).unwrap())).text(), MEMORISED);
}

#[test]
fn a_batch_goes_on_past_a_bad_line() {
    let cases = format!(
        "\u{feff}{}\r\n\r\nnot json\r\n{}",
        json!({"id": 7, "text": KNOWN, "x": 1}),
        json!({"id": "b", "text": "None."})
    );
    let outcome = Folder::new().with("cases", cases).tiny(&["--batch", "cases"]);
    outcome.fails(&["line 3 of cases"]);
    let results: Vec<_> =
        outcome.json().iter().map(|result| json!([result["id"], result["fills"]])).collect();
    assert_eq!(results, [json!([7, [["ice cream", "is really good"]]]), json!(["b", [[]]])]);
}

#[test]
fn eval_scores_each_blank() {
    let eval = |answers: Value| {
        let folder = Folder::new()
            .with("cases", json!({"id": 1, "text": KNOWN, "answers": answers}).to_string());
        run(&mut folder.lacuna(&["eval", "cases", "--json", "--model", &fixture("bundle")]))
    };
    assert_eq!(eval(json!(["Ice cream", "melts"])).json()[0]["top1"], 50.0);
    eval(json!(["too few"])).fails(&["case 1", "one string for each blank"]);
}
