//! The models that the executable carries.

use std::sync::OnceLock;

/// A model that the executable carries.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub name: &'static str,
    pub checkpoint: &'static [u8],
    pub card: &'static str,
}

static BUILTIN: OnceLock<&'static [Builtin]> = OnceLock::new();

/// The first is the default.
pub fn set_builtin(models: &'static [Builtin]) {
    BUILTIN.get_or_init(|| models);
}

pub fn builtin() -> &'static [Builtin] {
    BUILTIN.get().copied().unwrap_or_default()
}
