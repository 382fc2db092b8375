//! `lacuna restore`: fills each run of `?` with exactly that many characters.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use serde_json::{Value, json};

use super::{
    ModelArgs, decimals, print, printable,
    text_args::{ChangeArgs, places},
};
use crate::{
    cancel::Cancel,
    wording::{Lacuna, Parallels, lost_runs},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeArgs,
    /// List this many readings of each gap, with their confidence
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    top: usize,
    /// Also draw on the inscriptions in this file, one on each line; may be repeated
    #[arg(long, value_name = "FILE")]
    parallels: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (file, config) = args.change.read()?;
    let parallels = Parallels::read(args.parallels.iter().chain(&config.restore.parallels))?;
    let (text, mut lacunae) = (file.text(), Vec::new());
    if !lost_runs(text).is_empty() {
        let writer = args.model.load_or(&config.restore.model, &config)?;
        lacunae =
            writer.restore(text, &(0..text.len()), args.top, &parallels, &Cancel::default())?;
    }
    let (mut gaps, mut list) = (places(text, lacunae.iter().map(|it| &it.range)), String::new());
    for (gap, Lacuna { readings, .. }) in gaps.iter_mut().zip(&lacunae) {
        let place = format!("{}:{}", gap["line"], gap["column"]);
        if readings.is_empty() {
            let name = printable(file.name());
            eprintln!(
                "warning: {name}:{place}: left as it is: the model does not know this script"
            );
        }
        list.extend(
            readings.iter().map(|(text, p)| format!("{place}\t{text}\t{}\n", decimals(*p))),
        );
        let fill =
            |(text, confidence): &(String, f64)| json!({"text": text, "confidence": confidence});
        gap["fills"] = readings.iter().map(fill).collect::<Value>();
    }
    let ChangeArgs { write, diff, json, .. } = args.change;
    if args.top > 1 && !(write || diff || json || list.is_empty()) {
        return print(list.as_bytes()).map(|()| ExitCode::SUCCESS);
    }
    let edits: Vec<_> = lacunae.iter().filter_map(|lacuna| lacuna.edit(0)).collect();
    args.change.finish(&file, &edits, ("gaps", gaps.into()))
}
