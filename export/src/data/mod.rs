//! From text files to what a model trains on.

mod corpus;
mod documents;
mod duplicates;
mod gaps;
mod lines;
mod phrases;
mod scratch;
mod vocabulary;

pub use corpus::Corpus;
pub use documents::{Documents, Split};
pub use gaps::{Blanked, blank_passage, cut_passage};
pub use phrases::Phrases;
pub use vocabulary::train_vocabulary;
