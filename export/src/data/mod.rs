//! From text files to what a model trains on.

mod case;
mod corpus;
mod documents;
mod duplicates;
mod gaps;
mod lesson;
mod lines;
mod phrases;
mod scratch;
mod vocabulary;

pub use corpus::Corpus;
pub use documents::{Documents, Split};
pub use gaps::{Blanked, blank_passage, cut_passage};
pub use lesson::{Lesson, Target};
pub use phrases::Phrases;
pub use vocabulary::train_vocabulary;
