//! From text files to what a model trains on.

mod corpus;
mod gaps;
mod vocabulary;

pub use corpus::Corpus;
pub use gaps::{Blanked, blank_passage};
pub use vocabulary::train_vocabulary;
