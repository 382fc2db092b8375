//! Runs bundles on ONNX Runtime, and fetches what the first run lacks. What is public is so for
//! the trainer.

mod adapter;
mod cache;
mod device;
mod download;
mod graph;
mod hub;
mod library;
mod model;
mod paper;
mod progress;
mod settings;
mod store;
mod vocabulary;
mod wheel;

pub(crate) use cache::folder as cache_folder;
pub use device::Device;
pub(crate) use device::has_nvidia_driver;
pub use hub::open_encoder;
pub use library::disable_telemetry;
pub(crate) use library::{Runtime, find_runtime};
pub use model::Model;
pub(crate) use model::{downloads, pull};
pub use progress::{Progress, Terminal};
pub use settings::Settings;
pub use store::Builtin;
pub(crate) use store::{Source, builtin, bundles_folder, set_builtin};
pub use vocabulary::Vocabulary;
pub(crate) use wheel::OTHER_WAYS;
