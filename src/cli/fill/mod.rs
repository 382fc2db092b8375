//! `lacuna fill`: fills the blanks of files, of standard input, or of a text.

mod ask;
mod each;
mod input;
mod matching;
mod on_demand;
mod report;
mod save;
mod show;
pub mod values;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, builder::RangedU64ValueParser};

use self::{
    input::{Input, InputArgs},
    on_demand::OnDemand,
    save::{Finished, spare},
};
use super::{FAILURE, ModelArgs, search_args::SearchArgs};
use crate::{
    eval::cases,
    files,
    fill::{Options, Outcome},
    project::{self, Projects},
    wording::{Demand, Length},
};

/// The exit status after Ctrl-C.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("input").required(true).args(["paths", "text", "batch"])))]
pub struct Args {
    /// Files and folders, or - for standard input
    paths: Vec<PathBuf>,
    /// Fill this text
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Guess every blank of JSON lines {"id", "text"}, and print JSON lines; - for standard input
    #[arg(long, value_name = "CASES", conflicts_with_all = ["write", "diff", "trace", "format", "notes", "length", "output", "ask", "report", "strict", "track_changes", "template"])]
    batch: Option<PathBuf>,
    #[command(flatten)]
    input_args: InputArgs,
    /// Change the files, and nothing in them but the blanks
    #[arg(long, conflicts_with = "text")]
    write: bool,
    /// Write the filled document to this file
    #[arg(long, short, value_name = "FILE", conflicts_with = "write")]
    output: Option<PathBuf>,
    /// In a Word document, write fills as tracked changes, with their sources as comments
    #[arg(long)]
    track_changes: bool,
    /// Ask for each value that is left
    #[arg(long)]
    ask: bool,
    /// Exit with 1 if anything is left
    #[arg(long)]
    strict: bool,
    /// Also write a page that shows the finished document beside its sources
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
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

impl Args {
    fn options(&self, input: &Input) -> Result<Options> {
        let is_word = input.file.word().is_some();
        ensure!(
            !self.track_changes || is_word,
            "--track-changes needs a Word document, and {} is none",
            input.file.name()
        );
        Ok(Options {
            guess: self.guess,
            top: self.top,
            demand: Demand { length: self.length, ..Demand::default() },
            search: self.search.search(),
            trace: self.trace,
            ..self.input_args.options(input)
        })
    }

    fn status(&self, outcome: &Outcome) -> u8 {
        u8::from(self.strict && !outcome.is_complete())
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if let Some(cases) = &args.batch {
        return batch(cases, args);
    }
    if let Some(rows) = &args.many.each {
        return each::run(rows, args);
    }
    let paths = if args.text.is_some() {
        vec![Ok(PathBuf::from("-"))]
    } else {
        project::expand(&args.paths)
    };
    let piped = args.paths.iter().any(|path| path == Path::new("-"));
    ensure!(!(args.write && piped), "--write needs a file, not standard input");
    ensure!(!(args.ask && piped), "--ask reads answers from standard input, so it needs a file");
    for (flag, is_given) in [
        ("--output", args.output.is_some()),
        ("--report", args.report.is_some()),
        ("--ask", args.ask),
    ] {
        ensure!(
            paths.len() <= 1 || !is_given,
            "{flag} takes one document, and there are {}",
            paths.len()
        );
    }
    let listed = args.write || args.diff || args.json || args.top > 1;
    ensure!(
        paths.len() <= 1 || listed,
        "several documents would run together on standard output; add --write, --diff or --json"
    );

    let documents =
        Vec::from_iter(paths.iter().flatten().chain(&args.output).chain(&args.report).cloned());
    let (mut projects, mut models, mut status) =
        (Projects::new(&args.input_args.notes, &documents)?, None::<OnDemand>, 0);
    for path in paths {
        let done = path.and_then(|path| {
            let input = args.input_args.read(&path, args.text.as_deref(), &mut projects)?;
            check_targets(&path, &input, args)?;
            let settings = args.model.settings(&input.project.config);
            models.take_if(|earlier| earlier.settings != settings);
            one(models.get_or_insert_with(|| OnDemand::new(&args.model, settings)), &input, args)
        });
        status = status.max(match done {
            // A model that does not load would fail for every file, so that ends the run.
            Err(error) if models.as_ref().is_some_and(OnDemand::has_failed) => return Err(error),
            Err(error) => {
                super::report(&error);
                FAILURE
            }
            Ok(status) => status,
        });
    }
    Ok(status.into())
}

/// Before any work, and before any question.
fn check_targets(path: &Path, input: &Input, args: &Args) -> Result<()> {
    let inputs = || input.project.files.iter().map(|(_, path)| path.as_path()).chain([path]);
    if let Some(output) = &args.output {
        spare(output, inputs(), "choose another --output, or pass --write")?;
        let (name, is_word) = (output.display(), input.file.word().is_some());
        let has_macros = output.extension().is_some_and(|it| it.eq_ignore_ascii_case("docm"));
        ensure!(
            !is_word || files::is_word(output) || has_macros,
            "{name} would be a Word document; end its name in .docx"
        );
        ensure!(
            is_word || !files::is_word(output),
            "{name} would be no Word document, since {} is none",
            input.file.name()
        );
        ensure!(args.report.as_ref() != Some(output), "--output and --report are both {name}");
    }
    args.report.iter().try_for_each(|report| spare(report, inputs(), "choose another --report"))
}

/// Returns the exit status.
fn one(models: &OnDemand, input: &Input, args: &Args) -> Result<u8> {
    let (mut options, mut status) = (args.options(input)?, 0);
    let mut outcome = input.fill(models, &options)?;
    if args.ask && ask::walk(models, input, &mut options, &mut outcome)? {
        status = INTERRUPTED;
    }
    let (file, finished) =
        (&input.file, Finished { input, outcome: &outcome, tracks_changes: args.track_changes });
    match &args.output {
        Some(path) => finished.write_to(path, true)?,
        None if args.write => finished.write()?,
        None => {}
    }
    let saved = args
        .output
        .as_ref()
        .map(|path| path.display().to_string())
        .or(args.write.then(|| file.name().to_owned()));
    show::remarks(input, &outcome, saved.as_deref());
    let output = match args {
        Args { json: true, .. } => {
            format!("{}\n", show::json(input, &outcome, args.output.as_deref())).into_bytes()
        }
        Args { diff: true, .. } => file.diff(&outcome.stretches(file.text().len())).into_bytes(),
        _ if saved.is_some() => Vec::new(),
        Args { top: 2.., .. } if !outcome.passages.is_empty() => {
            show::versions(input, &outcome).into_bytes()
        }
        _ => finished.printed(args.text.is_some())?,
    };
    super::print(&output)?;
    if let Some(path) = &args.report {
        files::create(path, report::page(input, &outcome).as_bytes(), true)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(status.max(args.status(&outcome)))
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
                super::report(&error);
                status = FAILURE.into();
            }
        }
    }
    Ok(status)
}
