//! Lacuna finds the blanks in a document and fills them with a Blank Language Model.

pub mod blanks;
pub mod blm;
pub mod cancel;
mod cli;
#[allow(dead_code)]
mod config;
#[allow(dead_code)]
mod edit;
#[allow(dead_code)]
mod facts;
#[allow(dead_code)]
mod files;
#[allow(dead_code)]
mod fill;
#[allow(dead_code)]
pub mod runtime;
mod server;

pub use cli::run;

/// Reads a text file in any encoding that Lacuna knows.
pub fn read_text(path: &std::path::Path) -> anyhow::Result<String> {
    Ok(files::TextFile::read(path)?.text().to_owned())
}
