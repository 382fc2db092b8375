//! Benchmarks and baselines. A caller loads the models and prints the figures.

mod bleu;
pub mod cases;
mod figures;
pub mod fills;
pub mod infill;
pub mod perplexity;
pub mod probe;
pub mod restore;
pub mod transfer;

use figures::{Row, Saved, aligned_lines, lines, margin, median, percent, share_margin, timed};
pub use figures::{json, table};
