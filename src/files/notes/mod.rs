//! Takes the text out of any file that can serve as notes.

mod mail;
mod pdf;
mod transcript;

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};

use super::{DocumentFile, TextFile, read_bytes};

/// The endings of the files that a folder of notes is read for, besides those of documents.
pub const ENDINGS: [&str; 10] =
    ["docx", "dotx", "eml", "json", "pdf", "srt", "toml", "vtt", "yaml", "yml"];

#[derive(Clone, Debug, Default)]
pub struct NotesFile {
    pub name: String,
    pub text: String,
    /// One for each line, if the text is not the file's own and so its lines mean nothing.
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// Such as `page 2`.
    pub place: Arc<str>,
    /// How many messages back it was written.
    pub age: usize,
}

impl From<TextFile> for NotesFile {
    fn from(file: TextFile) -> Self {
        Self { name: file.name, text: file.text, lines: Vec::new() }
    }
}

impl NotesFile {
    /// Whether the notes in such a file are other than its text.
    pub fn is_converted(path: &Path) -> bool {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        ["docx", "dotx", "eml", "pdf", "srt", "vtt"].iter().any(|it| ending == *it)
    }

    /// Every error names the file.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = read_bytes(path)?;
        let mut notes = Self { name: name.clone(), ..Self::default() };
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ending == "pdf" || bytes.starts_with(b"%PDF-1") || bytes.starts_with(b"%PDF-2") {
            notes.add_pdf(&bytes).with_context(|| format!("cannot read {name}"))?;
        } else if ending == "eml" {
            mail::add(&mut notes, &bytes).with_context(|| format!("cannot read {name}"))?;
        } else {
            match DocumentFile::from_bytes(name.clone(), Some(path.to_owned()), bytes)? {
                DocumentFile::Text(file) if ending == "vtt" || ending == "srt" => {
                    transcript::add(&mut notes, file.text())
                        .with_context(|| format!("cannot read {name}"))?;
                }
                DocumentFile::Text(file) => return Ok(file.into()),
                word => notes.add_word(&word),
            }
        }
        Ok(notes)
    }

    fn add(&mut self, text: &str, place: &str, age: usize) {
        let place = Arc::<str>::from(place);
        for line in text.lines().chain(text.is_empty().then_some("")) {
            self.text.extend([&line.replace('\r', " "), "\n"]);
            self.lines.push(Line { place: place.clone(), age });
        }
    }

    fn add_word(&mut self, file: &DocumentFile) {
        let (mut start, mut rows) = (0, 0);
        for line in file.text().split_terminator('\n') {
            let place = file.place(start).map(|place| match &*place.part {
                "document" => format!("paragraph {}", place.paragraph),
                part => format!("{part}, paragraph {}", place.paragraph),
            });
            let place = place.unwrap_or_default();
            self.add(&line.replace(" ¶ ", ", "), &place, 0);
            rows = if line.starts_with("| ") { rows + 1 } else { 0 };
            // The first row of a wide table is its header, and that of a narrow one a key.
            if rows == 1 && line.matches(" | ").count() > 1 {
                self.add("|-|", &place, 0);
            }
            start += line.len() + 1;
        }
    }

    fn add_pdf(&mut self, bytes: &[u8]) -> Result<()> {
        let pages = pdf::pages(bytes)?;

        ensure!(
            pages.iter().any(|page| page.contains(char::is_alphanumeric)),
            "it has no text layer, as a scan has none; run it through OCR first"
        );
        for (number, page) in (1..).zip(pages) {
            self.add(&page, &format!("page {number}"), 0);
        }
        Ok(())
    }
}
