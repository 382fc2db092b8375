//! The BLM's words: fills for gaps in prose, and rewrites of what is already written. It knows the
//! model, and nothing of documents or facts.

mod cloze;
mod constraint;
mod fluency;
mod infill;
mod invention;
mod phrasing;
mod restore;
mod rewrite;
mod score;
mod search;
mod shelf;
mod surroundings;
mod window;
mod writer;

pub use cloze::{Cloze, Demand, Length, Slot, needs_space_after, needs_space_before};
pub use infill::Infiller;
pub use restore::{LOST, Lacuna, Parallels, lost_runs};
pub use rewrite::{Considerate, Revision, Selection, Transfer};
pub use search::{Effort, Search};
pub use shelf::{Shelf, Shelved};
pub use surroundings::Surroundings;
pub use writer::{Candidate, Writer, Written};
