//! A model that a URL or a Hugging Face repository holds, and the place of its copy in the cache.

mod address;

use std::path::PathBuf;

use anyhow::Result;
use lacuna_onnx::Digest;

use self::address::Address;
pub use self::address::{Place, is_remote};
use super::{Cause, Download, cache};

pub struct Remote {
    pub(super) address: Address,
    /// Its copy in the cache: a file, or a bundle's folder.
    pub path: PathBuf,
}

pub fn downloads_folder() -> Result<PathBuf> {
    Ok(cache::folder()?.join("downloads"))
}

impl Remote {
    pub fn parse(name: &str) -> Result<Self> {
        let address = Address::parse(name)?;
        let key = address.pin.clone();
        let key = key.unwrap_or_else(|| Digest::of(address.place.to_string().as_bytes()).sha256);
        let kind = if address.is_bundle() { "bundle" } else { "file" };
        Ok(Self { path: downloads_folder()?.join(format!("{}-{kind}", &key[..32])), address })
    }

    /// What must be downloaded before the model can be used.
    pub fn missing(&self) -> Option<Download> {
        (!self.path.exists()).then(|| self.download())
    }

    pub(super) fn download(&self) -> Download {
        let what = format!("the model {}", self.address.place);
        Download { what, bytes: None, cause: Cause::Model }
    }
}
