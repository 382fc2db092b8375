//! Runs bundles on ONNX Runtime, and fetches what the first run lacks. What is public is so for
//! the trainer.

mod abilities;
mod adapter;
mod cache;
mod consent;
mod device;
mod download;
mod graph;
mod hub;
pub(crate) mod inventory;
mod library;
mod model;
mod paper;
mod progress;
mod reader;
mod remote;
mod scratch;
mod settings;
mod source;
mod store;
mod vocabulary;
mod wheel;

pub(crate) use abilities::Ability;
pub use abilities::Verdict;
pub(crate) use cache::folder as cache_folder;
pub(crate) use consent::{Agreed, Cause, Download};
pub use device::Device;
pub(crate) use device::has_nvidia_driver;
pub use hub::open_encoder;
pub use library::disable_telemetry;
pub(crate) use library::{Runtime, find_runtime};
pub use model::Model;
pub(crate) use model::{downloads, pull};
pub use progress::{Progress, Terminal};
pub use reader::Heads;
pub(crate) use reader::Reader;
pub(crate) use remote::{Remote, is_remote};
pub use settings::Settings;
pub use source::Builtin;
pub(crate) use source::{Source, builtin, set_builtin};
pub(crate) use store::bundles_folder;
pub use vocabulary::Vocabulary;
pub(crate) use wheel::OTHER_WAYS;
