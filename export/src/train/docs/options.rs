//! The flags of `train --docs`.

use std::{
    num::{NonZeroU16, NonZeroU32},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::data::Phrases;

#[derive(clap::Args)]
#[command(next_help_heading = "With --docs")]
#[group(id = "options", conflicts_with = "recipe")]
pub struct Options {
    /// The model's name [default: the folder's]
    #[arg(long, value_parser = plain_name)]
    pub name: Option<String>,
    /// The licence or terms to state on the model card
    #[arg(long, alias = "license")]
    pub licence: Option<String>,
    /// The checkpoint to continue from [default: the default model]
    #[arg(long, value_name = "CHECKPOINT")]
    pub from: Option<PathBuf>,
    /// How long to train; turned into a number of steps at the start [default: 20]
    #[arg(long, value_parser = above_zero)]
    pub minutes: Option<f64>,
    /// How many steps to train, in place of --minutes
    #[arg(long, conflicts_with = "minutes")]
    pub steps: Option<NonZeroU32>,
    /// Which wording of the documents the model keeps, as text, beside its weights
    #[arg(long, value_enum, default_value_t)]
    pub phrases: Phrases,
    /// The most held-out cases to measure accuracy on; 0 for none
    #[arg(long, default_value_t = 1000)]
    pub cases: usize,
    /// Passages in each step, over all ranks [default: 16, or 8 for each rank if that is more]
    #[arg(long)]
    pub batch: Option<NonZeroU16>,
    /// The peak learning rate
    #[arg(long, default_value_t = 8e-4, value_parser = above_zero)]
    pub learning_rate: f64,
    /// The seed of the passages and gaps
    #[arg(long, default_value_t = 0)]
    pub seed: u32,
    /// The documents' language, as a tag such as `de` [default: that of --from]
    #[arg(long, value_parser = plain_name)]
    pub language: Option<String>,
}

/// The flags that shape a run, and so cannot change when it resumes. Each is named as its flag.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Choices {
    /// The SHA-256 of the checkpoint.
    from: Option<String>,
    pub steps: Option<NonZeroU32>,
    pub minutes: f64,
    #[serde(default)]
    pub phrases: Phrases,
    pub cases: usize,
    pub batch: Option<NonZeroU16>,
    pub learning_rate: f64,
    pub seed: u32,
    pub name: Option<String>,
    pub language: Option<String>,
}

impl Options {
    pub fn name_for(&self, folder: &Path) -> String {
        self.name.clone().unwrap_or_else(|| {
            let name = folder_name(folder).replace(|c| !is_plain(c), "-");
            let name = name.trim_matches(|c: char| !c.is_alphanumeric());
            if name.is_empty() { "docs" } else { name }.to_owned()
        })
    }

    /// The checkpoint that `--from` names, which may be a run's folder.
    pub fn checkpoint(&self) -> Option<PathBuf> {
        let in_run = |path: &PathBuf| {
            if path.is_dir() { path.join(crate::train::CHECKPOINT) } else { path.clone() }
        };
        self.from.as_ref().map(in_run)
    }

    pub fn choices(&self) -> Result<Choices> {
        let digest = |path: PathBuf| {
            lacuna_onnx::Digest::of_file(&path)
                .with_context(|| format!("cannot read the checkpoint {}", path.display()))
        };
        Ok(Choices {
            from: self.checkpoint().map(digest).transpose()?.map(|digest| digest.sha256),
            steps: self.steps,
            minutes: self.minutes.unwrap_or(20.0),
            phrases: self.phrases,
            cases: self.cases,
            batch: self.batch,
            learning_rate: self.learning_rate,
            seed: self.seed,
            name: self.name.clone(),
            language: self.language.clone(),
        })
    }
}

impl Choices {
    /// The flags that differ from those that were `stored`.
    pub fn changed_since(&self, stored: &Self) -> Result<Vec<String>> {
        // Through text, as the stored ones came, since that can round a number's last digit.
        let ours: serde_json::Map<_, _> = serde_json::from_str(&serde_json::to_string(self)?)?;
        let theirs = serde_json::to_value(stored)?;
        let changed = ours.iter().filter(|(flag, value)| theirs[flag] != **value);
        Ok(changed.map(|(flag, _)| format!("--{flag}")).collect())
    }
}

pub fn folder_name(folder: &Path) -> String {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

fn plain_name(text: &str) -> Result<String, &'static str> {
    let plain = text.starts_with(char::is_alphanumeric) && text.chars().all(is_plain);
    plain.then(|| text.to_owned()).ok_or("it takes letters, digits, `-`, `_` and `.` only")
}

fn above_zero(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(number) if number > 0.0 && f64::is_finite(number) => Ok(number),
        _ => Err("it must be a number above zero, such as 0.5"),
    }
}
