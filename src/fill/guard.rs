//! Where the model may write, and what it may not say there.

use anyhow::Result;

use super::Document;
use crate::{
    blanks,
    wording::{Writer, Written},
};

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

    /// Whether the likely fills of a gap disagree, given its best.
    pub fn is_undecided(&self, best: Option<&Written>) -> Result<bool> {
        let rivals = best.iter().flat_map(|fill| fill.rivals.iter());
        self.writer.disagree(&Vec::from_iter(rivals.map(|(text, it)| (text.as_str(), *it))))
    }

    pub fn invents(&self, blank: usize, fill: &str) -> bool {
        let is_attested = |phrase: &str| self.document.mentions(phrase);
        self.writer.invents(fill, &self.document.frame(blank), &is_attested)
    }
}
