//! Writes a filled document to its own file, to another, or to standard output.

use std::{
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::{Context, Result, ensure};

use super::input::Input;
use crate::{
    cli::text_args::printed,
    edit::{self, Edit},
    files::{self, DocumentFile, Saving},
    fill::{Origin, Outcome},
};

pub struct Finished<'a> {
    pub input: &'a Input,
    pub outcome: &'a Outcome,
    pub tracks_changes: bool,
}

/// Refuses to write over any of the files that a run reads.
pub fn spare<'a>(
    path: &Path,
    mut inputs: impl Iterator<Item = &'a Path>,
    advice: &str,
) -> Result<()> {
    let is_input = path
        .canonicalize()
        .is_ok_and(|path| inputs.any(|it| it.canonicalize().is_ok_and(|it| it == path)));
    ensure!(!is_input, "{} is an input of this run; {advice}", path.display());
    Ok(())
}

impl Finished<'_> {
    fn with<T>(
        &self,
        as_template: Option<bool>,
        save: impl FnOnce(&[edit::Stretch], Saving) -> Result<T>,
    ) -> Result<T> {
        let origins = if self.tracks_changes { self.outcome.origins() } else { Default::default() };
        let remark = |edit: &Edit| {
            // The items of a list are written one by one.
            let whole = || {
                origins.iter().find(|((start, text), _)| {
                    *start == edit.range.start && text.contains(&edit.text)
                })
            };
            Some(
                match origins.get(&(edit.range.start, &*edit.text)).or_else(|| Some(whole()?.1))? {
                    Origin::Written => "Wording by the model".to_owned(),
                    Origin::Guess => "A guess by the model, with no source".to_owned(),
                    Origin::Found(value) | Origin::Offered(value) => {
                        match value.inputs.is_empty() && !value.excerpt.is_empty() {
                            true => format!("From {}: {}", value.provenance(), value.excerpt),
                            false => format!("From {}", value.provenance()),
                        }
                    }
                },
            )
        };
        let saving = Saving { remark: self.tracks_changes.then_some(&remark), as_template };
        save(&self.outcome.stretches(self.input.file.text().len()), saving)
    }

    pub fn write(&self) -> Result<()> {
        self.with(None, |stretches, saving| self.input.file.write(stretches, saving))
    }

    pub fn write_to(&self, path: &Path, overwrite: bool) -> Result<()> {
        let as_template = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("dotx"));
        let bytes = self.with(Some(as_template), |stretches, saving| {
            self.input.file.encode_with(stretches, saving)
        })?;
        files::create(path, &bytes, overwrite)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// A terminal gets the text of a Word document, and a pipe the file.
    pub fn printed(&self, is_typed: bool) -> Result<Vec<u8>> {
        let file = &self.input.file;
        match file {
            DocumentFile::Text(text) => printed(text, &self.outcome.edits(file.text()), is_typed),
            _ if io::stdout().is_terminal() => {
                eprintln!(
                    "note: this is only the text; save the document with --output FILE or --write"
                );
                Ok(edit::apply(file.text(), &self.outcome.edits(file.text())).into())
            }
            _ => self.with(Some(false), |stretches, saving| file.encode_with(stretches, saving)),
        }
    }
}
