//! Notices that a model has been replaced on disk since it was loaded, or has arrived there.

use std::path::PathBuf;
use std::sync::OnceLock;

use lacuna_onnx::Manifest;

use crate::fetch;
use crate::fetch::Remote;
use crate::runtime::{self};
use crate::server::project::{Stamp, stamp};

pub struct Origin {
    /// Where the model's file or folder is, or would be.
    path: Option<PathBuf>,
    before: Stamp,
    /// The stamps of the model and of the cache, once loading has ended.
    settled: OnceLock<(Stamp, Stamp)>,
}

impl Origin {
    pub fn of(settings: &runtime::Settings) -> Self {
        let path = settings.model.as_deref().and_then(|name| match fetch::is_remote(name) {
            true => Some(Remote::parse(name).ok()?.path),
            false => Some(PathBuf::from(name)),
        });
        Self { before: model_stamp(&path), path, settled: OnceLock::new() }
    }

    /// Loading has ended. It may itself have downloaded the model.
    pub fn settle(&self) {
        self.settled
            .get_or_init(|| (self.before.or_else(|| model_stamp(&self.path)), cache_stamp()));
    }

    pub fn has_changed(&self) -> bool {
        self.settled.get().is_some_and(|(model, _)| *model != model_stamp(&self.path))
    }

    /// Whether a bundle has been built since, as `lacuna model pull` does.
    pub fn was_pulled(&self) -> bool {
        self.settled.get().is_some_and(|(_, cache)| *cache != cache_stamp())
    }
}

fn model_stamp(path: &Option<PathBuf>) -> Stamp {
    let path = path.as_ref()?;
    if path.is_dir() { stamp(&path.join(Manifest::FILE)) } else { stamp(path) }
}

fn cache_stamp() -> Stamp {
    stamp(&fetch::bundles_folder().ok()?)
}
