//! `lacuna check`: reports unfilled blanks. It loads no model.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::blanks::{self, Format};
use crate::config::Config;
use crate::files::{self, TextFile};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders
    paths: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut found = false;
    for path in files::expand(&args.paths) {
        let path = path?;
        let file = TextFile::read(&path)?;
        let format = Format::from_path(&path).unwrap_or(Format::Text);
        for blank in blanks::find(file.text(), format, Config::nearest(&path)?.rules())? {
            println!("{}: {}", file.name(), &file.text()[blank.range]);
            found = true;
        }
    }
    Ok(ExitCode::from(u8::from(found)))
}
