//! `lacuna fill`: fills the blanks of files, of standard input, or of a text.

mod each;
mod on_demand;
mod show;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, builder::RangedU64ValueParser};

use self::on_demand::OnDemand;
use super::{FAILURE, ModelArgs, report, search_args::SearchArgs};
use crate::{
    blanks::Format,
    cancel::Cancel,
    eval::cases,
    fetch::{Progress, Terminal},
    files::TextFile,
    fill::{self, Document, Options, Outcome},
    project::{self, Project, Projects},
    wording::{Demand, Length},
};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("input").required(true).args(["paths", "text", "batch"])))]
pub struct Args {
    /// Files and folders, or - for standard input
    paths: Vec<PathBuf>,
    /// Fill this text
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Guess every blank of JSON lines {"id", "text"}, and print JSON lines; - for standard input
    #[arg(long, value_name = "CASES", conflicts_with_all = ["write", "diff", "trace", "format", "notes", "length"])]
    batch: Option<PathBuf>,
    /// Read the input as this format [default: by its name, else text]
    #[arg(long)]
    format: Option<Format>,
    /// Change the files, and nothing in them but the blanks
    #[arg(long, conflicts_with = "text")]
    write: bool,
    /// Print a unified diff instead of the filled text
    #[arg(long, conflicts_with = "json")]
    diff: bool,
    /// Print one JSON object for each document
    #[arg(long)]
    json: bool,
    /// List this many versions of each passage, with their confidence
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    top: usize,
    /// Show the canvas after each action, on standard error
    #[arg(long)]
    trace: bool,
    /// How long fills should be
    #[arg(long, default_value = "any")]
    length: Length,
    /// Prose, YAML, TOML or JSON to take facts from; may be repeated
    #[arg(long, value_name = "FILE")]
    notes: Vec<PathBuf>,
    /// Fill a value found in prose from this confidence, and offer it below [default: 0.75]
    #[arg(long, value_name = "0..1", value_parser = share)]
    threshold: Option<f64>,
    /// Guess the facts that are not found in the notes
    #[arg(long)]
    guess: bool,
    #[command(flatten)]
    many: each::EachArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    model: ModelArgs,
}

/// A document as read, with the settings that apply to it.
struct Input {
    file: TextFile,
    format: Format,
    project: Project,
    document: Document,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("it must be from 0 to 1")
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some(cases) = &args.batch {
        return batch(cases, &args);
    }
    if let Some(rows) = &args.many.each {
        return each::run(rows, &args);
    }
    let paths = if args.text.is_some() {
        vec![Ok(PathBuf::from("-"))]
    } else {
        project::expand(&args.paths)
    };
    let piped = args.paths.iter().any(|path| path == Path::new("-"));
    ensure!(!(args.write && piped), "--write needs a file, not standard input");
    let listed = args.write || args.diff || args.json || args.top > 1;
    ensure!(
        paths.len() <= 1 || listed,
        "several documents would run together on standard output; add --write, --diff or --json"
    );

    let (mut projects, mut models, mut failed) =
        (Projects::new(&args.notes)?, None::<OnDemand>, false);
    for path in paths {
        let done = path.and_then(|path| read(&path, &args, &mut projects)).and_then(|input| {
            let settings = args.model.settings(&input.project.config);
            models.take_if(|earlier| earlier.settings != settings);
            let models = models.get_or_insert_with(|| OnDemand::new(&args.model, settings));
            finish(&input, &fill(models, &input, &args)?, &args)
        });
        match done {
            // A model that does not load would fail for every file, so that ends the run.
            Err(error) if models.as_ref().is_some_and(OnDemand::has_failed) => return Err(error),
            Err(error) => {
                report(&error);
                failed = true;
            }
            Ok(()) => {}
        }
    }
    Ok(if failed { FAILURE.into() } else { ExitCode::SUCCESS })
}

fn read(path: &Path, args: &Args, projects: &mut Projects) -> Result<Input> {
    let project = projects.of(path)?.clone();
    let file = match &args.text {
        Some(text) => TextFile::from_bytes("<text>", text.clone().into_bytes())?,
        None => TextFile::read_or_stdin(path)?,
    };
    let format = args.format.or_else(|| Format::from_path(path)).unwrap_or(Format::Text);
    let document = analyse(&file, format, &project)?;
    Ok(Input { file, format, project, document })
}

fn analyse(file: &TextFile, format: Format, project: &Project) -> Result<Document> {
    let blanks =
        project.find_blanks(file.text(), format).with_context(|| file.name().to_owned())?;
    Ok(project.document(file.text().to_owned(), format, blanks))
}

fn fill(models: &OnDemand, input: &Input, args: &Args) -> Result<Outcome> {
    let all: Vec<usize> = (0..input.document.blanks().len()).collect();
    let options = Options {
        guess: args.guess,
        threshold: args.threshold.or(input.project.config.threshold).unwrap_or(fill::THRESHOLD),
        top: args.top,
        demand: Demand { length: args.length, ..Demand::default() },
        reworded: None,
        search: args.search.search(),
        trace: args.trace,
    };
    // A few blanks are done before a bar could be read, and so are any number that have keys.
    let bar = Terminal::default();
    let is_slow = all.len() >= 10 && !input.document.is_keyed();
    let progress: &dyn Progress = if is_slow { &bar } else { &() };
    let outcome = fill::fill(models, &input.document, &all, &options, progress, &Cancel::default());
    if models.has_failed() {
        outcome
    } else {
        outcome.with_context(|| input.file.name().to_owned())
    }
}

fn finish(input: &Input, outcome: &Outcome, args: &Args) -> Result<()> {
    let edits = outcome.edits();
    if args.write {
        input.file.write(&edits)?;
    }
    show::remarks(input, outcome, args.write.then(|| input.file.name()));
    let output = match args {
        Args { json: true, .. } => format!("{}\n", show::json(input, outcome)).into_bytes(),
        Args { diff: true, .. } => input.file.diff(&edits).into_bytes(),
        Args { write: true, .. } => Vec::new(),
        Args { top: 2.., .. } if !edits.is_empty() => show::versions(input, outcome).into_bytes(),
        _ => super::text_args::printed(&input.file, &edits, args.text.is_some())?,
    };
    super::print(&output)
}

fn batch(path: &Path, args: &Args) -> Result<ExitCode> {
    let cases = cases::read(path)?;
    let writer = args.model.load(&args.model.here()?)?;
    let mut status = ExitCode::SUCCESS;
    for case in cases {
        match case.and_then(|case| case.answer(&writer, args.top, args.search.search())) {
            Ok(answer) => writeln!(io::stdout(), "{}", serde_json::to_string(&answer)?)
                .context("cannot write the results")?,
            Err(error) => {
                report(&error);
                status = FAILURE.into();
            }
        }
    }
    Ok(status)
}
