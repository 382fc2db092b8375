//! The finished prose of a folder of documents, which a team's model learns from.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Configs, expand, find_in, format_of};
use crate::blanks::passages;
use crate::files::DocumentFile;

/// Each document that `lacuna check` would read under `path`, with those of its blocks of prose
/// that hold no blank, as a model reads them. Documents are read one at a time, in a stable order.
pub fn prose(path: &Path) -> impl Iterator<Item = Result<(PathBuf, Vec<String>)>> + use<> {
    let mut configs = Configs::default();
    expand(&[path.to_owned()]).into_iter().map(move |path| {
        let path = path?;
        let (config, file) = (configs.nearest(&path)?, DocumentFile::read(&path)?);
        let format = format_of(&file, &path, None);
        let blanks = find_in(&file, format, config.rules())?;
        let finished = passages(file.text(), format, &blanks)
            .into_iter()
            .filter(|passage| passage.blanks.is_empty());
        Ok((path, finished.flat_map(|passage| passage.parts).collect()))
    })
}
