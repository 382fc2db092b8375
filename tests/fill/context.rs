//! Wording that follows the document and its project.

use super::*;

const ASKED: &str = "Before each release, please ___ the staging servers with the duty officer.\n";
const SAID: &str =
    "# Releases\n\nBefore each release, please walk round the staging servers with a torch.\n";

/// The best fill of `docs/new.md`, and its precedent.
fn best(folder: &Folder, flags: &[&str]) -> (String, Value) {
    let outcome = run(folder.lacuna(&["fill", "docs/new.md", "--json", "--guess"]).args(flags));
    let fill = &outcome.json()[0]["blanks"][0]["fills"][0];
    (fill["text"].as_str().unwrap().to_owned(), fill["precedent"].clone())
}

fn project() -> Folder {
    Folder::new().with(".git/HEAD", "").with("docs/new.md", ASKED).with("guide/old.md", SAID)
}

#[test]
fn a_phrase_comes_from_another_document_with_its_place() {
    let folder = project().with("guide/broken.docx", "PK").with("guide/binary.md", [0, 159, 0, 0]);
    assert_eq!(best(&folder, &[]), ("walk round".into(), "guide/old.md:3".into()));
    assert_eq!(best(&folder, &["--context", "document"]).1, Value::Null);
}

#[test]
fn a_phrase_comes_from_the_document_itself_outside_any_project() {
    let folder = Folder::new().with("docs/new.md", [SAID, "\n# Next\n\n", ASKED].concat());
    assert_eq!(best(&folder, &[]), ("walk round".into(), "line 3".into()));
    assert_eq!(best(&folder, &["--context", "passage"]).1, Value::Null);
}

#[test]
fn what_is_ignored_excluded_or_turned_off_is_not_read() {
    for (name, text) in [
        (".gitignore", "guide/"),
        ("lacuna.toml", "exclude = ['guide']"),
        ("lacuna.toml", "context = 'passage'"),
    ] {
        assert_ne!(best(&project().with(name, text), &[]).0, "walk round", "{text}");
    }
}

#[test]
fn another_letter_does_not_decide_this_one() {
    let letter = "We write to tell you that your application has been ___.\n";
    let folder = project().with("old.md", letter.replace("___", "denied")).with("new.md", letter);
    assert_eq!(run(&mut folder.lacuna(&["fill", "new.md"])).text(), letter);
}
