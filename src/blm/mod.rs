//! The Blank Language Model itself: canvases, actions, trajectories and decoders. Nothing here
//! does I/O or knows a particular network. What is public is so for the trainer.

mod canvas;
mod decode;
mod likelihood;
mod masked;
mod network;
pub(crate) mod ngram;
mod packing;
mod phrases;
#[cfg(test)]
mod tests;
mod trajectory;

pub use canvas::{Action, Canvas, Cell, Place, Sides, Token};
pub(crate) use decode::{Beam, Constraint, Decoder, Hypothesis};
pub(crate) use likelihood::{estimate, log_likelihood, single_blank, trajectories};
pub(crate) use masked::{Gibbs, Masked, pseudo_log_likelihoods};
pub use network::{Network, Proposal};
pub(crate) use network::{best_words, keep_best, log_sum, share_anew};
pub use packing::{Packing, View};
pub use phrases::phrase_words;
pub(crate) use phrases::{Lookup, Phrasebook, placed_words};
pub use trajectory::{Example, log_factorial};
