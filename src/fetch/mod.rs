//! Gets what a model needs onto this machine: downloads, the cache, and bundles built from
//! checkpoints. Nothing else uses the network, and nothing here runs a model.

mod builtin;
pub mod cache;
mod consent;
mod download;
mod hub;
pub mod inventory;
mod progress;
mod pull;
mod remote;
mod source;
mod store;
mod wheel;

pub use builtin::{Builtin, builtin, set_builtin};
pub use consent::{Agreed, Cause, Download};
pub use hub::open_encoder;
pub use progress::{Progress, Terminal};
pub use remote::{Remote, is_remote};
pub use source::Source;
pub use store::{Bundle, bundles_folder};
pub use wheel::{OTHER_WAYS, Wheel};
