//! `lacuna-export`, run as a user runs it, and its bundles in the real `lacuna` binary.

mod adapter;
mod bad_input;
mod documents;
mod paper;
mod phrases;
mod ranks;
mod tasks;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const RECIPE: &str = include_str!("../../../tests/fixtures/tiny.toml");
const CORPUS: &str = include_str!("../../../tests/fixtures/tiny.txt");

struct Project(tempfile::TempDir);

impl Project {
    /// A folder with the tiny corpus and a recipe.
    fn new(recipe: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::write(project.path("tiny.txt"), CORPUS).unwrap();
        fs::write(project.path("recipe.toml"), recipe).unwrap();
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn export(&self, line: &str) -> Command {
        self.command(Path::new(env!("CARGO_BIN_EXE_lacuna-export")), line)
    }

    /// `cargo test --workspace` builds this binary beside the other.
    fn lacuna(&self, line: &str) -> Command {
        let path = Path::new(env!("CARGO_BIN_EXE_lacuna-export")).with_file_name("lacuna");
        self.command(&path.with_extension(std::env::consts::EXE_EXTENSION), line)
    }

    fn command(&self, program: &Path, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split(' ')).args(["--threads", "1"]).current_dir(&self.0);
        command
    }

    /// Trains, exports to `run/bundle`, and returns what the export said.
    fn build(&self, precisions: &str) -> String {
        succeed(&mut self.export("train recipe.toml -o run"));
        succeed(&mut self.export(&format!("onnx run --precision {precisions}"))).1
    }

    fn fill(&self, text: &str) -> String {
        succeed(self.lacuna("fill --model run/bundle --guess").args(["--text", text]))
            .0
            .trim_end()
            .to_owned()
    }
}

/// Standard output and standard error.
#[track_caller]
fn succeed(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stderr}");
    (stdout, stderr)
}
