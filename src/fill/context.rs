//! What the writer is given beyond a blank's passage.

use std::sync::Arc;

use super::{Context, Document, Options};
use crate::{
    blanks::Passage,
    wording::{Shelved, Surroundings},
};

/// In bytes. A shorter passage is shown as much of each neighbour as it lacks of this. Beside a
/// longer one they only draw the encoder's attention from the sentences that are like its own.
const SHORT: usize = 200;

pub(super) fn surroundings(document: &Document, blank: usize, options: &Options) -> Surroundings {
    if options.context == Context::Passage {
        return Surroundings::default();
    }
    let siblings = options.siblings.iter().filter(|_| options.context == Context::Project);
    let own = Shelved::new(Arc::clone(document.shelf()), None);
    let shelves = [own].into_iter().chain(siblings.flat_map(|it| it.shelves())).collect();
    let (all, own) = (document.passages(), document.passage_of(blank));
    let index = all.partition_point(|it| it.range.start < own.range.start);
    let room = SHORT.saturating_sub(own.parts.iter().map(String::len).sum());
    // The encoder takes a sentence that breaks off for a pattern to follow, so only whole ones are shown.
    let sentences = |passage: Option<&Passage>| match passage.map(|it| &it.parts[..]) {
        Some([text]) if own.lead.as_ref() != Some(text) => {
            Vec::from_iter(text.split_inclusive(". ").map(String::from))
        }
        _ => Vec::new(),
    };
    let fitting = |all: &mut dyn Iterator<Item = String>| {
        let mut length = 0;
        Vec::from_iter(all.take_while(|it| {
            length += it.len();
            length <= room
        }))
    };
    let before = fitting(&mut sentences(all[..index].last()).into_iter().rev());
    let after = fitting(&mut sentences(all.get(index + 1)).into_iter());
    let (before, after) = (before.into_iter().rev().collect(), after.concat().trim_end().into());
    Surroundings { before, after, shelves }
}
