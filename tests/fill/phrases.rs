//! A model with a phrasebook. The fixture is the tiny model, with the one phrase
//! `. Please send know you before the server starts .`
//! By itself, the model ranks `know you` about tenth there.

use super::*;

fn fill(arguments: &[&str]) -> String {
    let model = fixture("phrases.safetensors");
    let folder = Folder::new();
    run(folder.lacuna(&["fill", "--guess", "--model", &model]).args(arguments)).text().to_owned()
}

#[test]
fn a_phrase_fills_its_own_place_and_no_other() {
    let text = "Please send ___ before the server starts.";
    let phrase = text.replace("___", "know you");
    assert_eq!(fill(&["--text", text]).trim_end(), phrase);
    assert_ne!(Folder::new().tiny(&["--guess", "--text", text]).text().trim_end(), phrase);
    assert_eq!(fill(&["--text", KNOWN]).trim_end(), MEMORISED);
}

#[test]
fn a_phrase_keeps_to_the_length_that_was_asked_for() {
    let text = "Please send ___ before the server starts.";
    let filled = fill(&["--length", "shorter", "--text", text]);
    assert_eq!(filled.split(' ').count(), text.split(' ').count(), "{filled}");
}
