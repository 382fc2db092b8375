//! What must be downloaded and built before a model can run.

use std::path::PathBuf;

use anyhow::Result;
use lacuna_onnx::Architecture;

use super::{
    Settings,
    library::{ensure_runtime, wanted_wheel},
    reader,
};
use crate::{
    cancel::Cancel,
    fetch::{Download, Progress, Source},
};

/// What loading a model would fetch, as far as that is known before it starts. Settings that are
/// wrong give nothing here, and their error there.
pub fn downloads(settings: &Settings) -> Vec<Download> {
    let (Ok(source), Ok(wheel)) = (Source::find(settings.model.as_deref()), wanted_wheel(settings))
    else {
        return Vec::new();
    };
    let model = source.missing(settings.precisions(settings.device)[0]);
    wheel.map(|wheel| wheel.download()).into_iter().chain(model).collect()
}

/// Fetches and builds all that the settings need, even for a GPU that this machine lacks. A model
/// that its address does not pin is brought up to date. Returns the bundle's folder.
pub fn pull(settings: &Settings, progress: &dyn Progress, cancel: &Cancel) -> Result<PathBuf> {
    let source = Source::find(settings.model.as_deref())?;
    if let Source::Remote(remote) = &source {
        remote.refresh(progress, cancel)?;
    }
    ensure_runtime(settings, progress, cancel)?;
    let bundle = source.ensure(&settings.precisions(settings.device), progress, cancel)?;
    if let (Architecture::Adapter(_), Some(name)) =
        (&bundle.manifest.architecture, reader::chosen())
    {
        reader::bundle(&name, progress, cancel)?;
    }
    Ok(bundle.folder)
}
