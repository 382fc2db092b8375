//! Lacuna finds the blanks in a document and fills them with a Blank Language Model.

#[macro_use]
mod pattern;

pub mod blanks;
pub mod blm;
pub mod cancel;
mod cli;
mod edit;
mod eval;
mod facts;
mod fetch;
mod files;
mod fill;
mod project;
#[doc(hidden)]
pub mod reader;
pub mod runtime;
mod server;
mod values;
mod wording;

pub use cli::run;

/// Reads a text file in any encoding that Lacuna knows.
pub fn read_text(path: &std::path::Path) -> anyhow::Result<String> {
    Ok(files::TextFile::read(path)?.text().to_owned())
}
