//! The length-aware model, the classifier and the baselines, from recipe to command.

use serde_json::Value;

use super::*;

/// The tiny recipe, with pairs of old and new text.
fn recipe(changes: &[(&str, &str)]) -> String {
    changes.iter().fold(RECIPE.to_owned(), |recipe, (old, new)| {
        assert!(recipe.contains(old), "{old}");
        recipe.replace(old, new)
    })
}

fn json(command: &mut Command) -> Value {
    serde_json::from_str(&succeed(command.arg("--json")).0).unwrap()
}

#[test]
fn a_length_aware_model_restores_exactly_what_was_lost() {
    let project = Project::new(&recipe(&[
        ("model.paper", "model.length_aware"),
        ("\"word\"", "\"character\""),
        ("steps = 1000", "steps = 200\nmuon = true"),
        ("batch = 32", "batch = 16"),
    ]));
    fs::write(project.path("tiny.txt"), "ἀγαθῇ τύχῃ ἡ βουλὴ καὶ ὁ δῆμος\nμνήμης χάριν ἐποίησεν\n")
        .unwrap();
    project.build("fp32,int8");
    let restore = |text: &str| {
        json(project.lacuna("restore --model run/bundle --top 3").args(["--text", text]))
    };
    let found = restore("ἀγαθῇ τ??ῃ ἡ βουλὴ καὶ ὁ δῆ???\nμνήμης ?άριν");
    assert_eq!(found["text"], "ἀγαθῇ τύχῃ ἡ βουλὴ καὶ ὁ δῆμος\nμνήμης χάριν");
    assert_eq!(found["gaps"][1]["fills"].as_array().unwrap().len(), 3);
    let rows = json(
        &mut project
            .lacuna("eval restore tiny.txt --model run/bundle --lost 25 --baseline tiny.txt"),
    );
    assert!(rows[0]["error"].as_f64().unwrap() < 25.0, "{rows}");
    assert_eq!(rows[0]["baseline_error"], 0.0);
}

#[test]
fn any_two_corpora_are_styles() {
    let project = Project::new("");
    let styles = [("glad", "lovely"), ("sour", "awful")];
    for (style, word) in styles {
        let things = ["soup", "room", "view", "staff"];
        let lines =
            things.map(|it| format!("the {it} was {word} today\nwe found the {it} {word}\n"));
        fs::write(project.path(&format!("{style}.txt")), lines.concat()).unwrap();
        let writer =
            recipe(&[("tiny.txt", &format!("{style}.txt")), ("steps = 1000", "steps = 150")]);
        fs::write(project.path("writer.toml"), writer).unwrap();
        succeed(&mut project.export(&format!("train writer.toml -o {style}")));
        succeed(&mut project.export(&format!("onnx {style} --precision fp32")));
    }
    let classifier = recipe(&[
        (
            "[model.paper]",
            "[model.classifier]\nstyles = ['glad', 'sour']\n[model.classifier.encoder]",
        ),
        ("layers = 2", "layers = 0"),
        ("\"word\"", "\"uncased\""),
        (
            "train = \"tiny.txt\"\nvalidation = \"tiny.txt\"",
            "styles = { glad = 'glad.txt', sour = ['sour.txt'] }",
        ),
        ("steps = 1000", "steps = 60"),
    ]);
    fs::write(project.path("recipe.toml"), classifier).unwrap();
    project.build("fp32,int8");
    let config = "[transfer]\nclassifier = 'run/bundle'\nstyles = { glad = 'glad/bundle', sour = 'sour/bundle' }";
    fs::write(project.path("lacuna.toml"), config).unwrap();

    fs::write(project.path("review.md"), "- the soup was **awful** today\r\n- `awful`\r\n")
        .unwrap();
    let output = succeed(&mut project.lacuna("transfer review.md --to glad")).0;
    assert_eq!(output, "- the soup was **lovely** today\r\n- `awful`\r\n");
    let rows = json(
        &mut project
            .lacuna("eval transfer glad.txt --to sour --judge run/bundle --references sour.txt"),
    );
    assert_eq!([&rows[0]["accuracy"], &rows[1]["accuracy"]], [0.0, 100.0], "{rows}");
    assert!(rows[1]["bleu"].as_f64() > rows[0]["bleu"].as_f64(), "{rows}");
}

#[test]
fn an_insertion_transformer_fills_the_slots_that_lack_words() {
    let project = Project::new(&recipe(&[
        ("model.paper", "model.insertion"),
        ("\"word\"", "\"tokenised\""),
        ("steps = 1000", "steps = 400\nmuon = true"),
    ]));
    project.build("fp32,int8");
    let infill =
        |more: &str| json(&mut project.lacuna(&format!("eval infill tiny.txt --masked 20 {more}")));
    let (model, nothing) = (infill("--model run/bundle"), infill("--method none"));
    assert!(
        model[0]["bleu"].as_f64().unwrap() > nothing[0]["bleu"].as_f64().unwrap() + 20.0,
        "{model}"
    );
    assert_eq!(nothing[0]["invalid"], 100.0);
}

#[test]
fn bert_lm_writes_each_blank_and_has_no_graph() {
    let project = Project::new(&recipe(&[
        ("[model.paper]", "baseline = 'bert_lm'\n[model.paper]"),
        ("\"word\"", "\"tokenised\""),
        ("steps = 1000", "steps = 200\nmuon = true"),
    ]));
    succeed(&mut project.export("train recipe.toml -o run"));
    let infill =
        |more: &str| json(&mut project.lacuna(&format!("eval infill tiny.txt --masked 20 {more}")));
    infill("--method blanks --save blanks.txt");
    fs::write(
        project.path("filled.txt"),
        succeed(&mut project.export("baseline run blanks.txt")).0,
    )
    .unwrap();
    let (filled, nothing) = (infill("--outputs filled.txt"), infill("--method none"));
    assert!(
        filled[0]["bleu"].as_f64().unwrap() > nothing[0]["bleu"].as_f64().unwrap() + 20.0,
        "{filled}"
    );
    let refusal = project.export("onnx run").output().unwrap();
    assert!(String::from_utf8(refusal.stderr).unwrap().contains("lacuna-export baseline"));
}

#[test]
fn pythia_restores_a_slot() {
    let project = Project::new(&recipe(&[
        ("[model.paper]", "baseline = 'pythia'\n[model.length_aware]"),
        ("\"word\"", "\"character\""),
        ("steps = 1000", "steps = 200\nmuon = true"),
        ("batch = 32", "batch = 16"),
    ]));
    fs::write(project.path("tiny.txt"), "ἀγαθῇ τύχῃ ἡ βουλὴ καὶ ὁ δῆμος\nμνήμης χάριν ἐποίησεν\n")
        .unwrap();
    succeed(&mut project.export("train recipe.toml -o run"));
    let restore =
        |more: &str| json(&mut project.lacuna(&format!("eval restore tiny.txt --lost 0 {more}")));
    let saved = restore("--save lost.txt");
    assert!(saved[0]["characters"].as_u64() > Some(0) && saved[0].get("error").is_none());
    fs::write(
        project.path("restored.txt"),
        succeed(&mut project.export("baseline run lost.txt")).0,
    )
    .unwrap();
    let rows = restore("--outputs restored.txt");
    assert!(rows[0]["error"].as_f64().unwrap() < 25.0, "{rows}");
}

#[test]
fn the_vectors_of_a_masked_model_can_be_probed() {
    let project = Project::new(&recipe(&[
        ("[model.paper]", "baseline = 'masked'\n[model.paper]"),
        ("steps = 1000", "steps = 20"),
    ]));
    project.build("fp32");
    let lines = Vec::from_iter(CORPUS.lines());
    for (name, lines) in [("a.txt", &lines[..2]), ("b.txt", &lines[2..4])] {
        fs::write(project.path(name), lines.join("\n")).unwrap();
    }
    let accuracy = |test: &str| {
        let line = format!("eval probe --model run/bundle --train a.txt b.txt --test {test}");
        json(&mut project.lacuna(&line))[0]["accuracy"].clone()
    };
    assert_eq!([accuracy("a.txt b.txt"), accuracy("b.txt a.txt")], [100.0, 0.0]);
}
