//! Loads the model when a blank first needs it.

use std::cell::{Cell, OnceCell};

use anyhow::Result;

use crate::{
    cli::ModelArgs,
    fill::{Filler, Models},
    reader::Reader,
    runtime::Settings,
    wording::Writer,
};

pub struct OnDemand<'a> {
    args: &'a ModelArgs,
    pub settings: Settings,
    loaded: OnceCell<Filler>,
    failed: Cell<bool>,
}

impl<'a> OnDemand<'a> {
    pub fn new(args: &'a ModelArgs, settings: Settings) -> Self {
        Self { args, settings, loaded: OnceCell::new(), failed: Cell::new(false) }
    }

    pub fn has_failed(&self) -> bool {
        self.failed.get()
    }

    fn filler(&self) -> Result<&Filler> {
        if let Some(filler) = self.loaded.get() {
            return Ok(filler);
        }
        let writer = self.args.load(&self.settings).inspect_err(|_| self.failed.set(true))?;
        Ok(self.loaded.get_or_init(|| Filler::new(writer, self.settings.clone())))
    }
}

impl Models for OnDemand<'_> {
    fn writer(&self) -> Result<&Writer> {
        self.filler()?.writer()
    }

    fn reader(&self) -> Result<Option<&dyn Reader>> {
        self.filler()?.reader().inspect_err(|_| self.failed.set(true))
    }
}
