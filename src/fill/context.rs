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
    let is_new = |text: &&str| own.lead.as_deref() != Some(text);
    let last = |it: &Passage| it.parts.len() - 1;
    let before = all[..index].last().map(|it| it.parts[last(it)].trim()).filter(is_new);
    let after = all.get(index + 1).map(|it| it.parts[0].trim());
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());

    let room = SHORT.saturating_sub(own.parts.iter().map(String::len).sum());
    let before = match before.ceil_char_boundary(before.len().saturating_sub(room)) {
        0 => before,
        start => before[start..].split_once(' ').unwrap_or_default().1,
    };
    let after = match after.floor_char_boundary(room) {
        end if end == after.len() => after,
        end => after[..end].rsplit_once(' ').unwrap_or_default().0,
    };
    Surroundings { before: before.into(), after: after.into(), shelves }
}
