//! `lacuna check`, run as a user runs it.

use std::fs;
use std::process::Command;

use expect_test::expect;
use serde_json::{Value, json};

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Outcome {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// One field of each blank.
    fn all(&self, field: &str) -> Vec<String> {
        let text = |blank: &Value| blank[field].as_str().unwrap().replace('\\', "/");
        self.json().as_array().unwrap().iter().map(text).collect()
    }
}

/// Runs the command in a new folder with these files. One named `-` is standard input.
fn check(files: &[(&str, &str)], arguments: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_lacuna"));
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        if *name == "-" {
            command.stdin(fs::File::open(path).unwrap());
        }
    }
    let output = command.arg("check").args(arguments).current_dir(&folder).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code().unwrap(), stdout, stderr }
}

#[test]
fn a_finished_document_passes() {
    let outcome = check(&[("a.md", "All `___` done.\n"), ("empty.txt", "")], &["--json"]);
    assert_eq!((outcome.status, outcome.json()), (0, json!([])));
}

#[test]
fn blanks_are_shown_in_their_source() {
    let outcome = check(&[("a.md", "# Offer\n\nDear [Name], welcome.\n")], &["a.md"]);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (1, "Checked 1 file: 1 blank.\n"));
    expect![[r#"
        warning[bracket]: unfilled blank
         --> a.md:3:6
          |
        3 | Dear [Name], welcome.
          |      ^^^^^^

    "#]]
    .assert_eq(&outcome.stdout);
}

#[test]
fn json_counts_lines_and_characters_from_one() {
    let outcome = check(&[("a.md", "\u{FEFF}TBD\r\nb\r🎉é ___ [Your\nName]")], &["a.md", "--json"]);
    let blank = |line, column, text, kind, label: Option<&str>| json!({"file": "a.md", "line": line, "column": column, "text": text, "kind": kind, "label": label});
    let expected = [
        blank(1, 1, "TBD", "marker", None),
        blank(3, 4, "___", "underscores", None),
        blank(3, 8, "[Your\nName]", "bracket", Some("Your Name")),
    ];
    assert_eq!(outcome.json(), json!(expected));
}

#[test]
fn a_folder_honours_gitignore_and_excludes() {
    let mut files = vec![(".gitignore", "build/"), ("lacuna.toml", "exclude = ['templates/']")];
    files.push(("templates/lacuna.toml", ""));
    let names =
        ["b.md", "a/c.rst", "build/d.md", "templates/e.md", "f.rs", ".github/g.md", ".cache/h.md"];
    files.extend(names.map(|name| (name, "A ___.")));
    assert_eq!(
        check(&files, &[".", "b.md", "--json"]).all("file"),
        [".github/g.md", "a/c.rst", "b.md"]
    );
}

#[test]
fn a_named_file_is_excluded_only_on_request() {
    let files = [("lacuna.toml", "exclude = ['a.md']"), ("a.md", "A ___.")];
    assert_eq!(check(&files, &["a.md"]).status, 1);
    assert_eq!(check(&files, &["a.md", "--force-exclude"]).status, 0);
}

#[test]
fn the_nearest_settings_choose_the_kinds() {
    let settings = "[blanks]\nkinds.marker = false\npatterns = ['@@\\w+@@']\nignore = ['[Date]']\nverbatim = true";
    let text = "TBD @@a@@ [Date] `{{b}}`";
    let files = [("a.md", text), ("sub/b.md", text), ("sub/lacuna.toml", settings)];
    assert_eq!(check(&files, &["--json"]).all("text"), ["TBD", "[Date]", "@@a@@", "{{b}}"]);
}

#[test]
fn the_format_can_be_given() {
    let files = [("-", "A ___ % TBD")];
    assert_eq!(check(&files, &["-", "--json"]).all("text"), ["___", "TBD"]);
    assert_eq!(check(&files, &["-", "--json", "--format", "latex"]).all("text"), ["___"]);
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let files = [
        ("a.pdf", "%PDF-1.4"),
        ("b.md", "A ___."),
        ("c/lacuna.toml", "["),
        ("c/d.md", ""),
        ("c/e.md", ""),
    ];
    let outcome = check(&files, &["a.pdf", "gone.md", "c", "b.md", "--json"]);
    assert_eq!((outcome.status, outcome.all("file")), (2, vec!["b.md".to_owned()]));
    let errors: Vec<&str> = outcome.stderr.lines().collect();
    let expected =
        ["error: a.pdf is a PDF file", "error: cannot read gone.md", "lacuna.toml: line 1"];
    assert_eq!(errors.len(), expected.len(), "{errors:?}");
    assert!(errors.iter().zip(expected).all(|(error, part)| error.contains(part)), "{errors:?}");
}

#[test]
fn a_document_cannot_steer_the_terminal_or_the_workflow() {
    let files = [("a,b.txt", "\u{1b}[2J\u{202e} x [Insert 5%0A\n::warning::name]")];
    let shown = check(&files, &[]).stdout;
    assert!(shown.contains("[Insert") && !shown.contains(['\u{1b}', '\u{202e}']), "{shown}");
    assert_eq!(
        check(&files, &["--github"]).stdout,
        "::error file=a%2Cb.txt,line=1,col=9,endColumn=20,title=Unfilled blank::[Insert 5%250A ::warning::name]\n"
    );
}

#[test]
fn a_huge_line_is_shown_only_near_the_blank() {
    let text = format!("{0}___ {0}", "word ".repeat(2000));
    let shown = check(&[("a.txt", &text)], &[]).stdout;
    assert!(shown.contains("a.txt:1:10001") && shown.len() < 1000, "{shown}");
}
