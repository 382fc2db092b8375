//! The `lacuna` executable. It alone carries the built-in models, so the trainer builds without any.

use std::process::ExitCode;

use lacuna::runtime::{Builtin, disable_telemetry};

macro_rules! builtin {
    ($name:literal) => {
        builtin!($name, card: $name)
    };
    ($name:literal, card: $card:literal) => {
        Builtin {
            name: $name,
            checkpoint: include_bytes!(concat!("../models/", $name, ".safetensors")),
            card: include_str!(concat!("../models/", $card, ".md")),
        }
    };
}

const MODELS: &[Builtin] = &[
    builtin!("lacuna-en"),
    builtin!("lacuna-reader"),
    builtin!("lacuna-en-any-order"),
    builtin!("lacuna-grc"),
    builtin!("lacuna-style"),
    builtin!("lacuna-conversational", card: "lacuna-style"),
    builtin!("lacuna-formal", card: "lacuna-style"),
];

fn main() -> ExitCode {
    // SAFETY: no other thread has started.
    unsafe { disable_telemetry() };
    lacuna::run(MODELS)
}
