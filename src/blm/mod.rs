//! The Blank Language Model itself: canvases, actions, trajectories and decoders. Nothing here
//! does I/O or knows a particular network. It is public for the trainer.

mod canvas;
mod packing;
mod trajectory;

pub use canvas::{Action, Canvas, Cell, Place, Sides, Token};
pub use packing::{Packing, View};
pub use trajectory::{Example, log_factorial};
