//! The models that filling draws on.

use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::Result;

use crate::{
    reader::Reader,
    runtime::{self, Settings},
    wording::Writer,
};

/// The models, each asked for only when a blank needs it, so that keys alone load none.
pub trait Models {
    fn writer(&self) -> Result<&Writer>;

    /// `None` if it is not to be had without a download.
    fn reader(&self) -> Result<Option<&dyn Reader>>;
}

/// A loaded model, and the reader beside it.
pub struct Filler {
    pub writer: Writer,
    settings: Settings,
    reader: OnceLock<runtime::Reader>,
    loading: Mutex<()>,
}

impl Models for Filler {
    fn writer(&self) -> Result<&Writer> {
        Ok(&self.writer)
    }

    fn reader(&self) -> Result<Option<&dyn Reader>> {
        let _alone = self.loading.lock().unwrap_or_else(PoisonError::into_inner);
        if self.reader.get().is_none()
            && let Some(reader) = runtime::Reader::load(&self.writer.model, &self.settings)?
        {
            self.reader.get_or_init(|| reader);
        }
        Ok(self.reader.get().map(|reader| reader as &dyn Reader))
    }
}

impl Filler {
    /// `settings` are those that the writer was loaded with.
    pub fn new(writer: Writer, settings: Settings) -> Self {
        Self { writer, settings, reader: OnceLock::new(), loading: Mutex::new(()) }
    }
}
