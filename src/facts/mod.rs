//! The writer's own facts.

use std::path::PathBuf;

use anyhow::Result;

use crate::{config::Config, files::TextFile};

#[derive(Debug, Default)]
pub struct Notes {
    files: Vec<TextFile>,
}

impl Notes {
    /// Reads the given notes and those that the configuration names.
    pub fn load(files: &[PathBuf], config: &Config) -> Result<Self> {
        Ok(Self {
            files: files
                .iter()
                .chain(&config.notes)
                .map(|path| TextFile::read(path))
                .collect::<Result<_>>()?,
        })
    }
}
