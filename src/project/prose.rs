//! The finished prose of a folder of documents, which a team's model learns from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Configs, expand};
use crate::blanks::{Format, find, passages};
use crate::files::TextFile;

/// Each document that `lacuna check` would read under `path`, with those of its blocks of prose
/// that hold no blank, as a model reads them. Documents are read one at a time, in a stable order.
pub fn prose(path: &Path) -> impl Iterator<Item = Result<(PathBuf, Vec<String>)>> + use<> {
    let mut configs = Configs::default();
    expand(&[path.to_owned()]).into_iter().map(move |path| {
        let path = path?;
        let (config, file) = (configs.nearest(&path)?, TextFile::read(&path)?);
        let format = Format::from_path(&path).unwrap_or(Format::Text);
        let blanks =
            find(file.text(), format, config.rules()).with_context(|| file.name().to_owned())?;
        let finished = passages(file.text(), format, &blanks)
            .into_iter()
            .filter(|passage| passage.blanks.is_empty());
        Ok((path, finished.flat_map(|passage| passage.parts).collect()))
    })
}
