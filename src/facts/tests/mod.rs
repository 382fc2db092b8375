//! Tests of the sources and their keys.

mod keys;
mod readers;
mod rows;

use super::Notes;
use crate::files::TextFile;

fn file(name: &str, text: &str) -> TextFile {
    TextFile::from_bytes(name, text.into()).unwrap()
}

fn notes(name: &str, text: &str) -> Notes {
    Notes::read(None, &[(name.to_owned(), file(name, text).into())]).unwrap()
}
