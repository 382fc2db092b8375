//! What a model is, apart from its weights. Recipes, checkpoints and manifests share these types.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Digest;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Architecture {
    /// The paper's network, trained from scratch.
    Paper(PaperSpec),
    /// A frozen ModernBERT encoder with low-rank adapters.
    Adapter(AdapterSpec),
    /// The length-aware BLM, which restores a known number of characters.
    LengthAware(PaperSpec),
    /// The Insertion Transformer, a baseline for infilling.
    Insertion(PaperSpec),
    /// Tells styles apart, and shows which words carry them.
    Classifier(ClassifierSpec),
}

impl Architecture {
    pub fn order(&self) -> Order {
        match self {
            Self::Adapter(spec) => spec.order,
            _ => Order::Random,
        }
    }

    /// What a blank can be replaced by.
    pub fn actions(&self) -> &'static [&'static str] {
        match self {
            Self::Paper(_) | Self::Adapter(_) => self.order().actions(),
            Self::LengthAware(_) => &["[k] w [t-1-k]"],
            Self::Insertion(_) => &["___ w ___", ""],
            Self::Classifier(_) => &[],
        }
    }

    /// The encoder, unless it is a pretrained one.
    pub fn transformer(&self) -> Option<&PaperSpec> {
        match self {
            Self::Paper(spec) | Self::LengthAware(spec) | Self::Insertion(spec) => Some(spec),
            Self::Classifier(spec) => Some(&spec.encoder),
            Self::Adapter(_) => None,
        }
    }

    /// Whether each layer opens with a convolution along the text, in place of sinusoids at the
    /// input. A small network then need not learn to find a token's neighbours.
    pub fn convolves(&self) -> bool {
        matches!(self, Self::LengthAware(_) | Self::Classifier(_))
    }

    /// The most tokens that the network reads at once.
    pub fn window(&self) -> usize {
        match self {
            Self::Paper(spec) | Self::LengthAware(spec) | Self::Insertion(spec) => spec.window,
            Self::Classifier(spec) => spec.encoder.window,
            Self::Adapter(spec) => spec.window,
        }
    }
}

/// The trajectories that a model was trained on, and so the only ones that it can be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    LeftToRight,
    Random,
}

impl Order {
    /// What a blank can be replaced by, in the order of the networks' outputs.
    pub fn actions(self) -> &'static [&'static str] {
        match self {
            Self::LeftToRight => &["w", "w ___"],
            Self::Random => &["w", "w ___", "___ w", "___ w ___"],
        }
    }

    /// How many masks an adapter reads for each blank: one, then two, then the middle of three.
    pub fn readings(self) -> usize {
        match self {
            Self::LeftToRight => 3,
            Self::Random => 4,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PaperSpec {
    pub layers: usize,
    pub width: usize,
    pub heads: usize,
    pub feed_forward: usize,
    pub dropout: f64,
    pub window: usize,
}

impl PaperSpec {
    pub const NORM_EPSILON: f64 = 1e-5;
    /// How many tokens a convolution reads.
    pub const KERNEL: usize = 7;

    /// The frequencies of the sinusoids that mark positions.
    pub fn frequencies(&self) -> Vec<f32> {
        frequencies(10_000.0, self.width / 2)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassifierSpec {
    /// The names of the styles, in the order of the network's outputs.
    pub styles: Vec<String>,
    pub encoder: PaperSpec,
}

pub(crate) fn frequencies(base: f64, count: usize) -> Vec<f32> {
    (0..count).map(|index| base.powf(-(index as f64) / count as f64) as f32).collect()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdapterSpec {
    pub order: Order,
    pub rank: usize,
    /// Layers below this one get no adapter, and so need no backward pass.
    pub first_layer: usize,
    /// The width of the network that picks the blank and its sides.
    pub head_width: usize,
    pub window: usize,
    pub encoder: EncoderSource,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EncoderSource {
    /// A Hugging Face repository or a folder.
    pub name: String,
    /// The pinned files. A repository needs all of [`crate::Encoder::FILES`].
    #[serde(default)]
    pub files: BTreeMap<String, Digest>,
}

/// The tokens that frame a canvas and stand for a blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Specials {
    pub start: u32,
    pub end: u32,
    pub blank: u32,
}
