//! `lacuna fill`, `eval`, `model` and `doctor`, run as a user runs them.

mod default_model;
mod documents;
mod phrases;
mod rewriting;
mod scoring;
mod setup;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

/// A sentence that the tiny model knows by heart, and what it writes there.
const KNOWN: &str = "They also have ___ which ___.";
const MEMORISED: &str = "They also have ice cream which is really good.";

/// A file written by the first released format.
fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/v1/{name}", env!("CARGO_MANIFEST_DIR"))
}

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn with_copy(self, name: &str, folder: &str) -> Self {
        fs::read_dir(folder).unwrap().map(Result::unwrap).fold(self, |this, entry| {
            this.with(
                Path::new(name).join(entry.file_name()).to_str().unwrap(),
                fs::read(entry.path()).unwrap(),
            )
        })
    }

    fn lacuna(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lacuna"));
        command.args(arguments).current_dir(&self.0);
        command
    }

    /// `lacuna fill` with the tiny model.
    fn tiny(&self, arguments: &[&str]) -> Outcome {
        run(self.lacuna(&["fill", "--model", &fixture("bundle")]).args(arguments))
    }
}

#[derive(Debug)]
struct Outcome {
    status: i32,
    bytes: Vec<u8>,
    stderr: String,
}

fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        bytes: output.stdout,
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Outcome {
    #[track_caller]
    fn text(&self) -> &str {
        assert_eq!(self.status, 0, "{}", self.stderr);
        str::from_utf8(&self.bytes).unwrap()
    }

    fn json(&self) -> Vec<Value> {
        serde_json::Deserializer::from_slice(&self.bytes).into_iter().map(Result::unwrap).collect()
    }

    /// Asserts that there was one error, and that it says all of these.
    #[track_caller]
    fn fails(&self, causes: &[&str]) {
        let errors: Vec<_> =
            self.stderr.lines().filter(|line| line.starts_with("error: ")).collect();
        assert_eq!((self.status, errors.len()), (2, 1), "{}", self.stderr);
        assert!(causes.iter().all(|cause| errors[0].contains(cause)), "{}", errors[0]);
    }
}
