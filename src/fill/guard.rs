//! Where the model may write, and what it may not say there.

use super::Document;
use crate::{blanks, wording::Writer};

#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub writer: &'a Writer,
    pub document: &'a Document,
}

impl Guard<'_> {
    /// Only English can be recognised, so a model of another language is trusted with any text.
    pub fn may_write(&self, blank: usize) -> bool {
        let is_english = self.writer.model.manifest.language.split('-').next() == Some("en");
        !self.document.blanks()[blank].verbatim
            && (!is_english || blanks::looks_english(&self.document.surroundings(blank)))
    }

    pub fn invents(&self, blank: usize, fill: &str) -> bool {
        let is_attested = |phrase: &str| self.document.mentions(phrase);
        self.writer.invents(fill, &self.document.frame(blank), &is_attested)
    }
}
