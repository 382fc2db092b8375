//! Runs the commands of `docs/tutorial.md` in order, in a copy of its sample files.

use super::*;

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace('\r', "")
}

/// What a command of the tutorial prints, with standard error first.
fn output_of(command: &str, folder: &TempDir) -> String {
    if let Some(name) = command.strip_prefix("cat ") {
        return read(&folder.path().join(name));
    }
    if let Some(name) = command.strip_prefix("lacuna check ") {
        let mut check = Command::new(env!("CARGO_BIN_EXE_lacuna"));
        let output = check.args(["check", name]).current_dir(folder).output().unwrap();
        let has_blanks = !output.stdout.is_empty();
        assert_eq!(output.status.code(), Some(i32::from(has_blanks)), "{command}");
        return String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    }
    let run = fill(folder, command.strip_prefix("lacuna fill ").expect(command));
    assert_eq!(run.status, 0, "{command}: {}", run.stderr);
    format!("{}{}", run.stderr, run.stdout)
}

/// The lines without the candidates that a warning offers, which vary with the reader's weights.
fn stable_lines(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.split("; perhaps ").next().unwrap().trim_end()).collect()
}

/// A `console` block shows its commands' output, and an `sh` block only has to run.
#[test]
fn the_tutorial_is_true() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = folder(&[]);
    for name in ["booking.md", "thread.txt", "values.yaml", "clients.csv"] {
        let text = read(&root.join("examples/tutorial").join(name));
        fs::write(folder.path().join(name), text).unwrap();
    }
    let page = read(&root.join("docs/tutorial.md"));
    let mut compared = 0;
    for block in page.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        if language == "sh" {
            output_of(body.trim_end(), &folder);
            continue;
        }
        assert_eq!(language, "console");
        for step in body.strip_prefix("$ ").unwrap().split("\n$ ") {
            let (command, shown) = step.split_once('\n').unwrap();
            let output = output_of(command, &folder);
            assert_eq!(stable_lines(&output), stable_lines(shown), "{command}");
            compared += 1;
        }
    }
    assert!(compared > 0, "the tutorial shows no output");
}
