//! Runs bundles on ONNX Runtime, behind the traits of `blm` and `reader`. What is public is so for
//! the trainer.

mod abilities;
mod adapter;
mod device;
mod graph;
mod library;
mod model;
mod paper;
mod pull;
mod reader;
mod scratch;
mod settings;
mod vocabulary;

pub(crate) use abilities::Ability;
pub use abilities::{Classification, Classification as Verdict};
pub use device::Device;
pub(crate) use device::has_nvidia_driver;
pub use library::disable_telemetry;
pub(crate) use library::{Runtime, find_runtime};
pub use model::Model;
pub(crate) use pull::{downloads, pull};
pub use reader::Heads;
pub(crate) use reader::Reader;
pub use settings::Settings;
pub use vocabulary::Vocabulary;

pub use crate::fetch::{Builtin, Progress, Terminal, open_encoder};
