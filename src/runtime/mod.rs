//! Runs bundles on ONNX Runtime, and fetches what the first run lacks.

mod cache;
mod download;
mod hub;
mod progress;
mod vocabulary;

pub use hub::open_encoder;
pub use progress::{Progress, Terminal};
pub use vocabulary::Vocabulary;
