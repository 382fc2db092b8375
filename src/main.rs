//! The `lacuna` executable. It alone carries the built-in models, so the trainer builds without any.

use std::process::ExitCode;

use lacuna::runtime::{Builtin, disable_telemetry};

macro_rules! builtin {
    ($name:literal, $checkpoint:expr) => {
        builtin!($name, $checkpoint, card: $name)
    };
    ($name:literal, $checkpoint:expr, card: $card:literal) => {
        Builtin {
            name: $name,
            checkpoint: $checkpoint,
            card: include_str!(concat!("../models/", $card, ".md")),
        }
    };
}

static MODELS: &[Builtin] = &[
    builtin!("lacuna-en", include_bytes!("../models/lacuna-en.safetensors")),
    builtin!("lacuna-en-any-order", lacuna_weights_en_any_order::CHECKPOINT),
    builtin!("lacuna-en-large", lacuna_weights_en_large::CHECKPOINT),
    builtin!("lacuna-grc", lacuna_weights_grc::CHECKPOINT),
    builtin!("lacuna-style", lacuna_weights_style::CHECKPOINT),
    builtin!("lacuna-conversational", lacuna_weights_conversational::CHECKPOINT, card: "lacuna-style"),
    builtin!("lacuna-formal", lacuna_weights_formal::CHECKPOINT, card: "lacuna-style"),
    builtin!("lacuna-considerate", lacuna_weights_considerate::CHECKPOINT),
    builtin!("lacuna-inconsiderate", lacuna_weights_inconsiderate::CHECKPOINT, card: "lacuna-considerate"),
    builtin!("lacuna-reader", lacuna_weights_reader::CHECKPOINT),
];

fn main() -> ExitCode {
    // SAFETY: no other thread has started.
    unsafe { disable_telemetry() };
    lacuna::run(MODELS)
}
