//! The flags of commands that take one text, and of those that change it.

use std::{
    io::{self, IsTerminal},
    ops::Range,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::print;
use crate::{
    blanks::{self, Format},
    edit::{self, Edit},
    files::TextFile,
    project::Config,
    wording::Selection,
};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct TextArgs {
    /// A file, or - for standard input
    file: Option<PathBuf>,
    /// Take this text in place of a file
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
}

impl TextArgs {
    fn path(&self) -> &Path {
        self.file.as_deref().unwrap_or("-".as_ref())
    }

    /// The text, and the settings that apply to it.
    pub fn read(&self) -> Result<(TextFile, Config)> {
        let file = match &self.text {
            Some(text) => TextFile::from_bytes("<text>", text.clone().into_bytes())?,
            None => TextFile::read(self.path())?,
        };
        Ok((file, Config::nearest(self.path())?))
    }

    /// The format by the file's name, or else plain text.
    pub fn format(&self) -> Format {
        Format::from_path(self.path()).unwrap_or(Format::Text)
    }
}

#[derive(clap::Args)]
pub struct ChangeArgs {
    #[command(flatten)]
    pub input: TextArgs,
    /// Change the file
    #[arg(long, conflicts_with = "text")]
    pub write: bool,
    /// Print a unified diff instead of the new text
    #[arg(long, conflicts_with = "json")]
    pub diff: bool,
    /// Print a JSON object
    #[arg(long)]
    pub json: bool,
}

impl ChangeArgs {
    pub fn read(&self) -> Result<(TextFile, Config)> {
        let piped = self.input.path() == Path::new("-");
        ensure!(!(self.write && piped), "--write needs a file, not standard input");
        self.input.read()
    }

    /// Writes or prints the changed text. `details` is a key for the JSON, with its value.
    pub fn finish(
        &self,
        file: &TextFile,
        edits: &[Edit],
        details: (&str, Value),
    ) -> Result<ExitCode> {
        if self.write {
            file.write(edits)?;
        }
        let output = if self.json {
            let text = edit::apply(file.text(), edits);
            format!("{}\n", json!({"file": file.name(), "text": text, details.0: details.1})).into()
        } else if self.diff {
            file.diff(edits).into()
        } else if self.write {
            Vec::new()
        } else {
            printed(file, edits, self.input.text.is_some())?
        };
        print(&output).map(|()| ExitCode::SUCCESS)
    }
}

/// The changed text in the file's own encoding, or as UTF-8 for a terminal. It ends in a line end
/// there, and if it was `typed` as a flag.
pub fn printed(file: &TextFile, edits: &[Edit], typed: bool) -> Result<Vec<u8>> {
    if !typed && !io::stdout().is_terminal() {
        return file.encode_with(edits);
    }
    let text = edit::apply(file.text(), edits);
    Ok(if text.ends_with('\n') { text } else { text + "\n" }.into_bytes())
}

/// `{"line", "column", "text"}` for each of some ranges, which are in order.
pub fn places<'a>(text: &str, ranges: impl IntoIterator<Item = &'a Range<usize>>) -> Vec<Value> {
    let mut lines = (1..).zip(blanks::lines(text)).peekable();
    let place = |range: &Range<usize>| {
        while lines.next_if(|(_, line)| line.end < range.start).is_some() {}
        let (number, start) = lines.peek().map_or((1, 0), |(number, line)| (*number, line.start));
        let column = text[start..range.start].chars().count() + 1;
        json!({"line": number, "column": column, "text": text[range.clone()]})
    };
    ranges.into_iter().map(place).collect()
}

/// The flags of commands that change words which are already written.
#[derive(clap::Args)]
pub struct RewriteArgs {
    #[command(flatten)]
    pub change: ChangeArgs,
    /// Change only these words, where they first appear [default: all]
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    span: Option<String>,
    /// Read the input as this format [default: by its name, else text]
    #[arg(long)]
    format: Option<Format>,
}

impl RewriteArgs {
    /// `rewrite` is not called, and so loads no model, unless there are words to change.
    pub fn run(
        &self,
        rewrite: impl FnOnce(&Selection<'_>, &Config) -> Result<Vec<Edit>>,
    ) -> Result<ExitCode> {
        let (file, config) = self.change.read()?;
        let (text, format) = (file.text(), self.format.unwrap_or(self.change.input.format()));
        let range = match &self.span {
            Some(span) => find_words(text, span)
                .with_context(|| format!("{} does not have the words `{span}`", file.name()))?,
            None => 0..text.len(),
        };
        let blanks = &blanks::find(text, format, config.rules()).context(file.name().to_owned())?;
        let selection = Selection { text, format, blanks, range };
        let edits =
            if selection.words().is_empty() { Vec::new() } else { rewrite(&selection, &config)? };
        if edits.is_empty() {
            eprintln!("note: no word was changed");
        }
        let mut changes = places(text, edits.iter().map(|edit| &edit.range));
        changes.iter_mut().zip(&edits).for_each(|(change, edit)| change["new"] = json!(edit.text));
        self.change.finish(&file, &edits, ("changes", changes.into()))
    }
}

/// Where whole words first appear, however the lines are wrapped.
fn find_words(text: &str, words: &str) -> Option<Range<usize>> {
    let words: Vec<String> = words.split_whitespace().map(regex::escape).collect();
    let pattern = format!(r"\b{{start-half}}{}\b{{end-half}}", words.join(r"\s+"));
    let found = regex::Regex::new(&pattern).ok()?.find(text)?;
    (!found.is_empty()).then(|| found.range())
}
