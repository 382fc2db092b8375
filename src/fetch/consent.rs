//! What a user is asked about before anything is downloaded.

use std::{
    collections::HashSet,
    fmt,
    sync::{Mutex, PoisonError},
};

use anyhow::Result;

#[derive(Clone, Debug)]
pub struct Download {
    pub what: String,
    /// Unknown where only the server could say.
    pub bytes: Option<u64>,
    pub cause: Cause,
}

/// Whose choice a download is. A project's `lacuna.toml` can choose the model and the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Any first run needs it.
    FirstRun,
    Device,
    /// The model is not built in, and says what to download.
    Model,
}

impl fmt::Display for Download {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.what)?;
        self.bytes.map_or(Ok(()), |bytes| write!(formatter, " ({} MB)", bytes.div_ceil(1_000_000)))
    }
}

/// The downloads that the user has agreed to during one load.
#[derive(Default)]
pub struct Agreed(Mutex<HashSet<String>>);

impl Agreed {
    /// Has `ask` decide on those of `downloads` that are new, if there are any.
    pub fn obtain(
        &self,
        downloads: &[Download],
        ask: impl FnOnce(&[&Download]) -> Result<()>,
    ) -> Result<()> {
        let mut agreed = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let new: Vec<_> = downloads.iter().filter(|it| !agreed.contains(&it.what)).collect();
        if !new.is_empty() {
            ask(&new)?;
        }
        agreed.extend(new.iter().map(|download| download.what.clone()));
        Ok(())
    }
}
