//! The `lacuna` executable. It alone carries the default model, so the trainer builds without one.

use std::process::ExitCode;

use lacuna::runtime::{Builtin, disable_telemetry};

const MODELS: &[Builtin] = &[Builtin {
    name: "lacuna-en",
    checkpoint: include_bytes!("../models/lacuna-en.safetensors"),
    card: include_str!("../models/lacuna-en.md"),
}];

fn main() -> ExitCode {
    // SAFETY: no other thread has started.
    unsafe { disable_telemetry() };
    lacuna::run(MODELS)
}
