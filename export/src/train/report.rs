//! Tells the user how training goes: a bar on a terminal, lines in a log, and JSON Lines on disk.

use std::{
    fs::File,
    io::Write,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use serde_json::json;

const LINE_EVERY: Duration = Duration::from_secs(30);

pub struct Report {
    bar: ProgressBar,
    metrics: File,
    started: (Instant, u64),
    last_line: Option<Instant>,
    smooth_loss: Option<f64>,
    steps: u64,
}

impl Report {
    pub fn new(metrics: &Path, step: u64, steps: u64) -> Result<Self> {
        let file = File::options().create(true).append(true).open(metrics);
        let style = ProgressStyle::with_template("{wide_bar} {msg}")?;
        Ok(Self {
            bar: ProgressBar::new(steps).with_style(style),
            metrics: file.with_context(|| format!("cannot write {}", metrics.display()))?,
            started: (Instant::now(), step),
            last_line: None,
            smooth_loss: None,
            steps,
        })
    }

    pub fn step(&mut self, step: u64, loss: f64, tokens: usize) -> Result<()> {
        let smooth = self.smooth_loss.map_or(loss, |smooth| 0.95 * smooth + 0.05 * loss);
        self.smooth_loss = Some(smooth);
        let seconds = self.started.0.elapsed().as_secs_f64() / (step - self.started.1) as f64;
        let left = HumanDuration(Duration::from_secs_f64(seconds * (self.steps - step) as f64));
        let line = format!(
            "step {step}/{}, loss {smooth:.3}, {seconds:.2} s a step, {left} left",
            self.steps
        );
        if self.bar.is_hidden() && self.last_line.is_none_or(|last| last.elapsed() >= LINE_EVERY) {
            eprintln!("{line}");
            self.last_line = Some(Instant::now());
        }
        self.bar.set_position(step);
        self.bar.set_message(line);
        Ok(writeln!(self.metrics, "{}", json!({"step": step, "loss": loss, "tokens": tokens}))?)
    }

    pub fn validation(&mut self, step: u64, loss: f64) -> Result<()> {
        self.bar.suspend(|| eprintln!("step {step}: validation loss {loss:.4} nats a token"));
        Ok(writeln!(self.metrics, "{}", json!({"step": step, "validation_loss": loss}))?)
    }
}
