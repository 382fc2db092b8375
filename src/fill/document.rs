//! A document with its blanks: what to show the model, and how a fill goes back in.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, OnceLock},
};

use super::writer::{Cloze, Slot, needs_space_after, needs_space_before};
use crate::{
    blanks::{self, Blank, Format, Passage},
    facts::Notes,
};

pub struct Document {
    text: String,
    format: Format,
    blanks: Vec<Blank>,
    notes: Arc<Notes>,
    /// Found on first use, so that a server pays nothing for it while the user only types.
    prose: OnceLock<Prose>,
}

struct Prose {
    passages: Vec<Passage>,
    /// For each blank, the index of its passage.
    homes: Vec<usize>,
}

/// How a blank appears to the model.
pub enum Role {
    Gap(Slot),
    /// As text that is already known.
    Text(String),
}

impl Document {
    pub fn new(text: String, format: Format, blanks: Vec<Blank>) -> Self {
        Self { text, format, blanks, notes: Arc::default(), prose: OnceLock::new() }
    }

    pub fn with_notes(self, notes: Arc<Notes>) -> Self {
        Self { notes, ..self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn blanks(&self) -> &[Blank] {
        &self.blanks
    }

    pub fn passages(&self) -> &[Passage] {
        &self.prose().passages
    }

    pub fn passage_of(&self, blank: usize) -> &Passage {
        &self.passages()[self.prose().homes[blank]]
    }

    /// Equal for two blanks, in any two documents, only if they get the same suggestions.
    pub fn context_key(&self, blank: usize) -> u64 {
        let (passage, mut hasher) = (self.passage_of(blank), DefaultHasher::new());
        (&passage.lead, &passage.parts, format!("{:?}", self.format)).hash(&mut hasher);
        for &other in &passage.blanks {
            let Blank { range, kind, verbatim, .. } = &self.blanks[other];
            (other == blank, &self.text[range.clone()], kind, verbatim).hash(&mut hasher);
        }
        // Markup decides how a fill is escaped.
        self.text[passage.range.clone()].hash(&mut hasher);
        hasher.finish()
    }

    /// The blanks that share this one's value, itself included.
    pub fn tied(&self, blank: usize) -> Vec<usize> {
        vec![blank]
    }

    /// A blank that is not being filled: its label says more to the model than a mask would.
    pub(super) fn bystander(&self, blank: usize) -> Role {
        self.blanks[blank]
            .label
            .as_ref()
            .map_or(Role::Gap(Slot::Hold), |label| Role::Text(format!("[{label}]")))
    }

    /// A passage as the model sees it, and the blank behind each of its gaps.
    pub(super) fn cloze(
        &self,
        passage: &Passage,
        role: impl Fn(usize) -> Role,
    ) -> (Cloze, Vec<usize>) {
        let (mut cloze, mut gaps) =
            (Cloze::new(passage.lead.clone(), &passage.parts[0]), Vec::new());
        for (&blank, after) in passage.blanks.iter().zip(&passage.parts[1..]) {
            match role(blank) {
                Role::Text(text) => cloze.push_text(&text),
                Role::Gap(slot) => {
                    cloze.push_gap(slot);
                    gaps.push(blank);
                }
            }
            cloze.push_text(after);
        }
        (cloze, gaps)
    }

    /// What to type in place of a blank so that `words` stay text and stand clear of their neighbours.
    pub(super) fn replacement(&self, index: usize, words: &str) -> String {
        let (blank, passage) = (&self.blanks[index], self.passage_of(index));
        let gap = passage.blanks.partition_point(|&other| other < index);
        let (before, after) = (&self.text[..blank.range.start], &self.text[blank.range.end..]);
        let touches_blank = index > 0 && self.blanks[index - 1].range.end == blank.range.start;
        // The prose must agree with the source, where the neighbour may be markup.
        let left =
            touches_blank || needs_space_after(before) && needs_space_after(&passage.parts[gap]);
        let right = needs_space_before(after) && needs_space_before(&passage.parts[gap + 1]);
        let space = |needed: bool| if needed && !blank.verbatim { " " } else { "" };
        format!(
            "{}{}{}",
            space(left),
            blanks::escape(&self.text, self.format, blank, words),
            space(right)
        )
    }

    fn prose(&self) -> &Prose {
        self.prose.get_or_init(|| {
            let passages = blanks::passages(&self.text, self.format, &self.blanks);
            let mut homes = vec![0; self.blanks.len()];
            for (index, passage) in passages.iter().enumerate() {
                passage.blanks.iter().for_each(|&blank| homes[blank] = index);
            }
            Prose { passages, homes }
        })
    }
}
