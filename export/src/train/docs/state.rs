//! The folder of a run on documents, and `run.json`: what was decided and measured so far. The
//! folder holds its own copy of the text and the first weights, so nothing outside can change it.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::options::Choices;
use crate::data::Split;

const FILE: &str = "run.json";

pub const START: &str = "start.safetensors";
pub const LAST: &str = "last.safetensors";
pub const TEXTS: [&str; 3] = ["train.txt", "validation.txt", "test.txt"];
pub const CASES: &str = "cases.jsonl";

/// Keeps the folder out of git, and out of the next run on a folder above it.
const IGNORE: &str = "# A training run of lacuna-export.\n*\n";

/// Exact matches, in percent.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Accuracy {
    pub top1: f64,
    pub top5: f64,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    pub format: u64,
    pub name: String,
    pub choices: Choices,
    pub licence: Option<String>,
    pub folder: PathBuf,
    pub text_sha256: String,
    pub split: Split,
    pub cases: usize,
    /// The name of the model that the run continues from.
    pub base: String,
    pub batch: usize,
    pub threads: i32,
    pub steps: Option<u64>,
    pub before: Option<Accuracy>,
    pub after: Option<Accuracy>,
    pub finished: bool,
}

impl State {
    pub const FORMAT: u64 = 1;

    pub fn read(output: &Path) -> Result<Option<Self>> {
        let path = output.join(FILE);
        let read = || {
            let json: serde_json::Value = serde_json::from_str(&lacuna::read_text(&path)?)?;
            let format = json["format"].as_u64().unwrap_or(0);
            ensure!(
                format <= Self::FORMAT,
                "it has format {format}, and this trainer reads up to {}",
                Self::FORMAT
            );
            Ok(serde_json::from_value(json)?)
        };
        let state = path.exists().then(read).transpose();
        state.with_context(|| format!("cannot resume from {}", path.display()))
    }

    pub fn write(&self, output: &Path) -> Result<()> {
        let (path, partial) = (output.join(FILE), output.join(FILE).with_extension("partial"));
        let write = || -> Result<()> {
            let mut file = File::create(&partial)?;
            writeln!(file, "{}", serde_json::to_string_pretty(self)?)?;
            file.sync_all()?;
            Ok(fs::rename(&partial, &path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Whether the folder is that of a run on documents.
pub fn is_run(output: &Path) -> bool {
    let marked = fs::read_to_string(output.join(".gitignore")).is_ok_and(|text| text == IGNORE);
    marked || output.join(START).exists() && output.join(FILE).exists()
}

/// Takes a folder that is new, empty or an earlier run's, until the lock is dropped.
pub fn claim(output: &Path) -> Result<File> {
    let entries = fs::read_dir(output).into_iter().flatten().flatten();
    let is_empty = entries.map(|entry| entry.file_name()).all(|name| name == "lock");
    let shown = output.display();
    ensure!(
        is_empty || is_run(output),
        "{shown} holds something other than a run on documents; change --output"
    );
    let lock = crate::train::claim(output)?;
    if is_empty {
        let marked = fs::write(output.join(".gitignore"), IGNORE);
        marked.with_context(|| format!("cannot write to {shown}"))?;
    }
    Ok(lock)
}
