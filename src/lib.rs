//! Lacuna finds the blanks in a document and fills them with a Blank Language Model.

pub mod blanks;
mod cli;
#[allow(dead_code)]
mod config;
#[allow(dead_code)]
mod edit;
#[allow(dead_code)]
mod files;

pub use cli::run;
