//! Checkpoints, bundles, and the conversion from one to the other. Nothing here needs libtorch,
//! so the `lacuna` binary can build its default bundle on the user's machine.

mod archive;
mod audit;
mod bundle;
mod card;
mod checkpoint;
mod digest;
mod encoder;
mod graph;
mod manifest;
mod phrases;
#[doc(hidden)]
pub mod reader;
mod spec;
mod staged;

pub use archive::Archive;
pub use bundle::Export;
pub use checkpoint::{Checkpoint, Header, Weights};
pub use digest::{Digest, Hasher};
pub use encoder::{Encoder, EncoderConfig};
pub use manifest::{Manifest, Precision};
pub use spec::{
    AdapterSpec, Architecture, ClassifierSpec, EncoderSource, Order, PaperSpec, Specials,
};
pub use staged::Staged;
