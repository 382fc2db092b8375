//! Files as people save them: text in any common encoding, Word documents, spreadsheets and notes.
//! They are written back with nothing changed but the edits.

mod diff;
mod document;
mod encoding;
pub mod notes;
mod package;
mod replace;
mod sheet;
mod sniff;
#[cfg(test)]
mod tests;
mod text;
mod word;
mod xml;

pub use document::{DocumentFile, is_word};
pub use notes::NotesFile;
pub use replace::create;
pub use sheet::Sheet;
pub use text::{MAX_BYTES, TextFile, read_bytes};
pub use word::{Field, Place, Saving, date_form};
