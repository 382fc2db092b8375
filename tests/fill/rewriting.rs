//! `lacuna restore`, `revise` and `transfer`, with the built-in models.

use unicode_normalization::UnicodeNormalization;

use super::*;

fn lacuna(arguments: &[&str]) -> Outcome {
    run(&mut Folder::new().lacuna(arguments))
}

#[test]
fn an_inscription_is_restored_in_any_case_and_normal_form() {
    let (damaged, whole) =
        ("ἡ βουλὴ καὶ ὁ δ??ος αὐτοκρ??ορα καίσαρα", "ἡ βουλὴ καὶ ὁ δῆμος αὐτοκράτορα καίσαρα");
    let restore = |text: &str| lacuna(&["restore", "--text", text]).text().trim_end().to_owned();
    assert_eq!(restore(damaged), whole);
    assert_eq!(restore(&String::from_iter(damaged.nfd())), String::from_iter(whole.nfd()));
    assert_eq!(restore("ΜΝΗΜΗΣ Χ?ΡΙΝ"), "ΜΝΗΜΗΣ ΧΑΡΙΝ");
}

#[test]
fn each_gap_gets_ranked_readings_and_a_question_in_english_stays() {
    let text = format!("Is this right?\r\nθεοῖς ???? καὶ {}ς\r\n", "?".repeat(130));
    let folder = Folder::new().with("stone.txt", &text);
    let outcome =
        run(&mut folder.lacuna(&["restore", "stone.txt", "--write", "--json", "--top", "3"]));
    assert!(outcome.stderr.contains("stone.txt:1:14: left as it is"), "{}", outcome.stderr);
    let found = outcome.json().remove(0);
    for (gap, length) in [(1, 4), (2, 130)] {
        let fills = found["gaps"][gap]["fills"].as_array().unwrap();
        assert_eq!(fills.len(), 3);
        assert!(fills.iter().all(|fill| fill["text"].as_str().unwrap().chars().count() == length));
    }
    let written = fs::read_to_string(folder.path("stone.txt")).unwrap();
    assert!(written.starts_with("Is this right?\r\nθεοῖς ") && written.ends_with("ς\r\n"));
    assert_eq!((written.chars().count(), written.matches('?').count()), (text.chars().count(), 1));
}

#[test]
fn parallels_supply_a_name_in_any_case_and_form_and_english_ones_change_nothing() {
    let stones = "ἐνθάδε κεῖται Πελάγων ὁ ναύκληρος\r\nπελάγων ὁ ν????ηρος ἀνέθηκεν\r\n".repeat(3);
    let folder = Folder::new()
        .with("stones.txt", String::from_iter(stones.nfd()))
        .with("english.txt", "Here lies a sailor.\n")
        .with("long.txt", "καὶ\n".repeat(500_001));
    let restore = |more: &[&str]| {
        run(folder.lacuna(&["restore", "--text", "πελ???ν ὁ ναύκληρος χαῖρε"]).args(more))
    };
    let (alone, whole) = (restore(&[]).text().to_owned(), "πελάγων ὁ ναύκληρος χαῖρε");
    assert_ne!(alone.trim_end(), whole);
    assert_eq!(restore(&["--parallels", "stones.txt"]).text().trim_end(), whole);
    assert_eq!(restore(&["--parallels", "english.txt"]).text(), alone);
    restore(&["--parallels", "lost.txt"]).fails(&["lost.txt"]);
    restore(&["--parallels", "long.txt"]).fails(&["long.txt", "past the limit"]);

    fs::write(folder.path("lacuna.toml"), "[restore]\nparallels = ['stones.txt']").unwrap();
    assert_eq!(restore(&[]).text().trim_end(), whole);
    fs::write(folder.path("lacuna.toml"), "[restore]\nparallels = ['../stones.txt']").unwrap();
    restore(&[]).fails(&["restore.parallels", "outside the folder", "--parallels"]);
}

#[test]
fn a_gap_or_a_line_past_the_limit_is_refused() {
    for text in [format!("καὶ {}ς", "?".repeat(201)), "καὶ ?????? ".repeat(167)] {
        lacuna(&["restore", "--text", &text]).fails(&["line 1", "past the limit"]);
    }
}

#[test]
fn revising_mends_a_span_and_keeps_facts_markup_and_the_rest() {
    let text =
        "Thank you very **banana** for the two `good` copies, Maria. Please let us carrot.\n";
    let folder = Folder::new().with("note.md", text);
    let revise = |more: &[&str]| run(folder.lacuna(&["revise", "note.md"]).args(more));
    assert_eq!(revise(&["--span", "banana"]).text(), text.replace("banana", "much"));
    let bold =
        |seed| revise(&["--temperature", "3", "--parallel", "4", "--seed", seed]).text().to_owned();
    let (one, other) = (bold("1"), bold("2"));
    assert!(one != other && one == bold("1"));
    assert!(
        one.contains(" two `good` ") && one.contains(", Maria. ") && one.matches("**").count() == 2
    );
    revise(&["--span", "ban"]).fails(&["note.md does not have the words `ban`"]);
}

#[test]
fn a_style_that_does_not_exist_is_answered_with_those_that_do() {
    let outcome = lacuna(&["transfer", "--to", "pirate", "--text", "We are here."]);
    outcome.fails(&["no style `pirate`", "conversational, formal"]);
    let outcome = lacuna(&["fill", "--model", "lacuna-grc", "--text", "We ___ here."]);
    outcome.fails(&["lacuna-grc cannot write", "lacuna restore", "lacuna-en"]);
}

#[test]
fn inconsiderate_words_are_mended_and_harmless_ones_code_and_line_ends_stay() {
    let text = "Obviously, the cache must be warm.\r\n\r\nYou can simply run `just build` again.\r\n\r\n\
                Add the host to a whitelist.\r\n\r\nThe job has just finished.\r\n";
    let folder = Folder::new().with("guide.md", text);
    run(&mut folder.lacuna(&["transfer", "guide.md", "--to", "considerate", "--write"])).text();
    assert_eq!(
        fs::read_to_string(folder.path("guide.md")).unwrap(),
        text.replace("Obviously, the", "The")
            .replace("simply ", "")
            .replace("a whitelist", "an allowlist")
    );
}
