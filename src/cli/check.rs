//! `lacuna check`: reports unfilled blanks. It loads no model.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use anyhow::{Context, Result};
use serde::Serialize;

use super::{FAILURE, printable, report};
use crate::blanks::{self, Blank, Format, Kind};
use crate::files::TextFile;
use crate::project;
use crate::project::config::Configs;

/// How much of a long line is shown on each side of a blank, in bytes.
const SHOWN: usize = 400;

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders, or - for standard input
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Read every file as this format [default: by its name, else text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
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

/// A blank as it is reported. Lines and columns count from 1, in characters.
#[derive(Serialize)]
pub struct Finding<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
    pub text: &'a str,
    kind: Kind,
    label: Option<&'a str>,
    /// What stands before and after the blank on its line.
    #[serde(skip)]
    around: (&'a str, &'a str),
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
) -> Result<Option<(TextFile, Vec<Blank>)>> {
    let config = configs.nearest(path)?;
    if args.force_exclude && config.excludes(path) {
        return Ok(None);
    }
    let file = TextFile::read_or_stdin(path)?;
    let format = args.format.or_else(|| Format::from_path(path)).unwrap_or(Format::Text);
    let blanks = blanks::find(file.text(), format, config.rules());
    let blanks = blanks.with_context(|| file.name().to_owned())?;
    Ok(Some((file, blanks)))
}

/// Counts lines and columns in one pass over the file, however many blanks share a line.
pub fn findings<'a>(file: &'a TextFile, blanks: &'a [Blank]) -> impl Iterator<Item = Finding<'a>> {
    let text = file.text();
    let mut lines = blanks::lines(text);
    let (mut line, mut number) = (lines.next().unwrap_or_default(), 1);
    let (mut counted, mut column) = (0, 1);
    blanks.iter().map(move |blank| {
        let Range { start, end } = blank.range;
        while line.end < start
            && let Some(next) = lines.next()
        {
            (counted, column, number, line) = (next.start, 1, number + 1, next);
        }
        column += text[counted.min(start)..start].chars().count();
        counted = start;
        let from = text.ceil_char_boundary(start.saturating_sub(SHOWN)).max(line.start.min(start));
        let to = text.floor_char_boundary(end + SHOWN).min(line.end).max(end);
        Finding {
            file: file.name(),
            line: number,
            column,
            text: &text[start..end],
            kind: blank.kind,
            label: blank.label.as_deref(),
            around: (&text[from..start], &text[end..to]),
        }
    })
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
    let group = if before.chars().count() + 1 < finding.column {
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
    let place = format!("file={file},line={line},col={column},endColumn={}", column + length - 1);
    format!("::error {place},title=Unfilled blank::{}", data(finding.text))
}
