//! Reads a template with its sources, and fills it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};

use super::on_demand::OnDemand;
use crate::{
    blanks::Format,
    cancel::Cancel,
    cli::printable,
    fetch::{Progress, Terminal},
    files::{DocumentFile, TextFile},
    fill::{self, Document, Options, Outcome},
    project::{self, Project, Projects},
};

#[derive(clap::Args)]
pub struct InputArgs {
    /// Read the input as this format [default: by its name, else text]
    #[arg(long)]
    format: Option<Format>,
    /// The input is a template: count every doubtful placeholder
    #[arg(long)]
    template: bool,
    /// A file or folder to take facts from: prose, YAML, TOML, JSON, Word, PDF, .eml, .vtt or .srt; may be repeated
    #[arg(long, value_name = "FILE")]
    pub notes: Vec<PathBuf>,
    /// Fill a value found in prose from this confidence, and offer it below [default: 0.75]
    #[arg(long, value_name = "0..1", value_parser = share)]
    threshold: Option<f64>,
    /// Whose wording to follow [default: project]
    #[arg(long)]
    context: Option<fill::Context>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("it must be from 0 to 1")
}

/// A document as read, with the settings that apply to it.
pub struct Input {
    pub file: DocumentFile,
    pub project: Project,
    pub document: Document,
    siblings: Option<Arc<dyn fill::Siblings>>,
}

impl InputArgs {
    /// `text` takes the place of the file.
    pub fn read(&self, path: &Path, text: Option<&str>, projects: &mut Projects) -> Result<Input> {
        let warn = |warning: &String| eprintln!("warning: {}", printable(warning));
        let project = projects.of(path, warn)?.clone().of_templates(self.template);
        let file = match text {
            Some(text) => DocumentFile::Text(TextFile::from_bytes("<text>", text.into())?),
            None => DocumentFile::read(path)?,
        };
        let document = project.analyse(&file, project::format_of(&file, path, self.format))?;
        let siblings = projects.siblings(path, &project).map(|it| Arc::new(it) as _);
        Ok(Input { file, project, document, siblings })
    }

    pub fn options(&self, input: &Input) -> Options {
        let threshold =
            self.threshold.or(input.project.config.threshold).unwrap_or(fill::THRESHOLD);
        let (context, siblings) = (
            self.context.or(input.project.config.context).unwrap_or_default(),
            input.siblings.clone(),
        );
        Options { threshold, context, siblings, expands: true, ..Options::default() }
    }
}

impl Input {
    pub fn fill(&self, models: &OnDemand, options: &Options) -> Result<Outcome> {
        let all: Vec<usize> = (0..self.document.blanks().len()).collect();
        // A few blanks are done before a bar could be read, and so are any number that have keys.
        let bar = Terminal::default();
        let is_slow = all.len() >= 10 && !self.document.is_keyed();
        let progress: &dyn Progress = if is_slow { &bar } else { &() };
        let outcome =
            fill::fill(models, &self.document, &all, options, progress, &Cancel::default());
        if models.has_failed() {
            outcome
        } else {
            outcome.with_context(|| self.file.name().to_owned())
        }
    }
}
