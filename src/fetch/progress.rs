//! How long work tells its caller how far it is, and asks before it downloads.

use std::sync::Mutex;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::Download;

pub trait Progress: Sync {
    fn report(&self, what: &str, done: u64, total: u64);

    /// Called before every download, perhaps more than once. An error prevents it.
    fn permit(&self, _: &Download) -> Result<()> {
        Ok(())
    }
}

/// Reports nothing.
impl Progress for () {
    fn report(&self, _: &str, _: u64, _: u64) {}
}

/// Draws a bar on stderr. Where that is not a terminal, it prints one line for each task.
#[derive(Default)]
pub struct Terminal {
    task: Mutex<Option<(String, ProgressBar)>>,
}

impl Progress for Terminal {
    fn report(&self, what: &str, done: u64, total: u64) {
        let Ok(mut task) = self.task.lock() else { return };
        if task.as_ref().is_none_or(|(name, _)| name != what) {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% ({eta} left)");
            let bar = ProgressBar::new(total).with_style(style.expect("the template is valid"));
            if bar.is_hidden() {
                eprintln!("{what}...");
            }
            *task = Some((what.to_owned(), bar.with_message(what.to_owned())));
        }
        if let Some((_, bar)) = task.as_ref() {
            bar.set_position(done);
            if done >= total {
                bar.finish_and_clear();
            }
        }
    }
}
