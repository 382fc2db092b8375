//! `lacuna check`: reports unfilled blanks. It loads no model.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use anyhow::{Context, Result};

use super::finding::{Finding, findings};
use super::{FAILURE, printable, report};
use crate::blanks::{Blank, Format};
use crate::files::DocumentFile;
use crate::project;
use crate::project::config::Configs;

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders, or - for standard input
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Read every file as this format [default: by its name, else text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The files are templates: count every doubtful placeholder
    #[arg(long)]
    template: bool,
    /// Print a JSON array of the blanks
    #[arg(long)]
    json: bool,
    /// Print annotations for GitHub Actions
    #[arg(long, conflicts_with = "json")]
    github: bool,
    /// Apply the `exclude` of lacuna.toml to files that are named here too
    #[arg(long)]
    force_exclude: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut output = Output::new(&args);
    let mut configs = Configs::default();
    let (mut checked, mut failed) = (0, 0);
    for path in project::expand(&args.paths) {
        match path.and_then(|path| check(&path, &args, &mut configs)) {
            Ok(None) => {}
            Ok(Some((file, blanks))) => {
                checked += 1;
                findings(&file, &blanks).for_each(|finding| output.add(&finding));
            }
            Err(error) => {
                failed += 1;
                report(&error);
            }
        }
    }
    let found = output.finish().context("cannot write the report")?;
    if !args.json {
        let count = |n: usize, noun| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
        let errors =
            if failed > 0 { format!("; {}", count(failed, "error")) } else { String::new() };
        eprintln!("Checked {}: {}{errors}.", count(checked, "file"), count(found, "blank"));
    }
    Ok(ExitCode::from(if failed > 0 { FAILURE } else { u8::from(found > 0) }))
}

/// The blanks of one file, unless it is excluded.
fn check(
    path: &Path,
    args: &Args,
    configs: &mut Configs,
) -> Result<Option<(DocumentFile, Vec<Blank>)>> {
    let config = configs.nearest(path)?;
    if args.force_exclude && config.excludes(path) {
        return Ok(None);
    }
    let file = DocumentFile::read(path)?;
    let mut rules = config.rules().clone();
    rules.is_template = args.template;
    let blanks = project::find_in(&file, project::format_of(&file, path, args.format), &rules)?;
    Ok(Some((file, blanks)))
}

enum Style {
    Annotated(Renderer),
    Json,
    GitHub,
}

struct Output {
    style: Style,
    stdout: BufWriter<io::StdoutLock<'static>>,
    count: usize,
    /// The check goes on after a failed write, because the exit status still has to be right.
    written: io::Result<()>,
}

impl Output {
    fn new(args: &Args) -> Self {
        let colours = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let style = match args {
            Args { json: true, .. } => Style::Json,
            Args { github: true, .. } => Style::GitHub,
            _ => Style::Annotated(if colours { Renderer::styled() } else { Renderer::plain() }),
        };
        Self { style, stdout: BufWriter::new(io::stdout().lock()), count: 0, written: Ok(()) }
    }

    fn add(&mut self, finding: &Finding) {
        self.count += 1;
        if self.written.is_err() {
            return;
        }
        self.written = match &self.style {
            Style::Annotated(renderer) => {
                writeln!(self.stdout, "{}\n", annotated(renderer, finding))
            }
            Style::GitHub => writeln!(self.stdout, "{}", github(finding)),
            Style::Json => write!(self.stdout, "{}\n  ", if self.count == 1 { "[" } else { "," })
                .and_then(|()| Ok(serde_json::to_writer(&mut self.stdout, finding)?)),
        };
    }

    /// Returns how many blanks there were.
    fn finish(mut self) -> io::Result<usize> {
        let end = match self.style {
            Style::Json if self.count == 0 => "[]\n",
            Style::Json => "\n]\n",
            _ => "",
        };
        let written = self.written.and_then(|()| self.stdout.write_all(end.as_bytes()));
        match written.and_then(|()| self.stdout.flush()) {
            // A reader such as `head` has seen enough.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(self.count),
        }
    }
}

fn annotated(renderer: &Renderer, finding: &Finding) -> String {
    let [before, blank, after] = [finding.around.0, finding.text, finding.around.1].map(printable);
    let (file, source) = (printable(finding.file), format!("{before}{blank}{after}"));
    let title = Level::WARNING.primary_title("unfilled blank").id(finding.kind.to_string());
    // A snippet works out its own column, which is wrong once the start of the line is cut off.
    let group = if finding.place.is_some() {
        title
            .element(Origin::path(printable(&finding.location())))
            .element(Level::NOTE.no_name().message(printable(&finding.name())))
    } else if before.chars().count() + 1 < finding.column {
        let origin = Origin::path(file).line(finding.line).char_column(finding.column);
        title.element(origin).element(Level::NOTE.no_name().message(format!("…{source}")))
    } else {
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + blank.len());
        title.element(Snippet::source(source).path(file).line_start(finding.line).annotation(mark))
    };
    renderer.render(&[group])
}

/// A workflow command. Its values are escaped so that no document can start one of its own.
fn github(finding: &Finding) -> String {
    let data = |text: &str| printable(text).replace('%', "%25");
    let file = data(finding.file).replace(':', "%3A").replace(',', "%2C");
    let Finding { line, column, .. } = finding;
    let length = finding.text.chars().take_while(|c| !matches!(c, '\n' | '\r')).count();
    let place =
        format!("file={file},line={line},col={column},endColumn={}", column + length.max(1) - 1);
    let (place, text) = match finding.place {
        Some(_) => (format!("file={file}"), format!("{}: {}", finding.location(), finding.name())),
        None => (place, finding.name()),
    };
    format!("::error {place},title=Unfilled blank::{}", data(&text))
}
