//! Drives the real `lacuna lsp` over standard input and output. The tests in `fills`, `actions` and
//! `facts` need the default model: run `lacuna model pull` first.

mod actions;
mod client;
mod context;
mod facts;
mod fills;
mod first_run;
mod lifecycle;
mod navigation;
mod review;
mod rewriting;
mod settings;
mod sync;
mod text;
mod wire;
