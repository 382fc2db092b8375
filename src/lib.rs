//! Lacuna finds the blanks in a document and fills them with a Blank Language Model.

pub mod blanks;
pub mod blm;
pub mod cancel;
mod cli;
mod config;
mod edit;
mod facts;
mod files;
mod fill;
pub mod runtime;
mod server;

pub use cli::run;

/// Reads a text file in any encoding that Lacuna knows.
pub fn read_text(path: &std::path::Path) -> anyhow::Result<String> {
    Ok(files::TextFile::read(path)?.text().to_owned())
}
