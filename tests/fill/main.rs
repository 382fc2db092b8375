//! `lacuna fill`, `eval`, `model` and `doctor`, run as a user runs them.

mod context;
mod default_model;
mod derive;
mod documents;
mod logic;
mod phrases;
mod review;
mod rewriting;
mod scoring;
mod setup;
mod sources;
mod word;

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

    /// `lacuna fill` with a model that does not exist, so that it fails if a blank needs one.
    fn by_keys(&self, arguments: &[&str]) -> Outcome {
        run(self.lacuna(&["fill", "--model", "absent"]).args(arguments))
    }

    /// `lacuna fill` with the tiny model.
    fn tiny(&self, arguments: &[&str]) -> Outcome {
        run(self.lacuna(&["fill", "--model", &fixture("bundle")]).args(arguments))
    }
}

/// Fills a template of this name from YAML, with no model.
fn from_yaml(name: &str, template: &str, yaml: &str) -> Outcome {
    Folder::new().with(name, template).with("n.yaml", yaml).by_keys(&[name, "--notes", "n.yaml"])
}

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The XML of an office file's relationships, from their kinds and targets.
fn relationships(all: &[(&str, &str)]) -> String {
    let link = |(index, (kind, target)): (usize, &(&str, &str))| {
        format!(
            r#"<Relationship Id="rId{index}" Target="{target}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"/>"#
        )
    };
    let links: String = all.iter().enumerate().map(link).collect();
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>"#
    )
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
