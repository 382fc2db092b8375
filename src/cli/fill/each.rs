//! `lacuna fill --each`: one document for each row of a table.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::LazyLock,
};

use anyhow::{Context, Result, ensure};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{
    Args,
    input::Input,
    matching,
    on_demand::OnDemand,
    save::{Finished, spare},
    show,
};
use crate::{
    cli::{FAILURE, print, printable, report},
    facts::Table,
    fill::Outcome,
    project::Projects,
};

/// Well inside every file system's limit, with room for a number and an extension.
const MAX_NAME_BYTES: usize = 100;

#[derive(clap::Args)]
#[command(next_help_heading = "Many documents")]
pub struct EachArgs {
    /// Write one document for each row of this CSV, .xlsx or .ods file, or JSON array
    #[arg(long, value_name = "ROWS", conflicts_with_all = ["text", "batch", "write", "diff", "top", "output", "ask", "report"])]
    pub each: Option<PathBuf>,
    /// The folder for them [default: TEMPLATE-filled, beside the template]
    #[arg(long, value_name = "FOLDER", requires = "each")]
    out: Option<PathBuf>,
    /// The column that names them [default: the first]
    #[arg(long, value_name = "COLUMN", requires = "each")]
    name_by: Option<String>,
    /// The sheet to read [default: the first]
    #[arg(long, value_name = "NAME", requires = "each")]
    sheet: Option<String>,
    /// Fill the blanks of a label from a column, or with LABEL= from none; may be repeated
    #[arg(long, value_name = "LABEL=COLUMN", requires = "each")]
    map: Vec<String>,
    /// Replace the files of an earlier run
    #[arg(long, requires = "each")]
    force: bool,
}

pub fn run(rows: &Path, args: &Args) -> Result<ExitCode> {
    let (template, options) = (&args.paths[0], &args.many);
    ensure!(args.paths.len() == 1 && template != Path::new("-"), "--each takes one template file");
    let mut input = args.input_args.read(
        template,
        None,
        &mut Projects::new(&args.input_args.notes, &args.paths)?,
    )?;
    let mut wanted = input.document.names();
    wanted.extend(options.map.iter().filter_map(|it| Some(it.rsplit_once('=')?.1.to_owned())));
    let mut table = Table::read(rows, options.sheet.as_deref(), &wanted)?;
    for line in &table.skipped {
        eprintln!(
            "warning: {}:{line}: skipped, as a row of units or totals",
            printable(&rows.display().to_string())
        );
    }
    let paths = paths(template, &table, options).with_context(|| rows.display().to_string())?;
    for path in paths.iter().filter(|path| path.symlink_metadata().is_ok()) {
        let notes = input.project.files.iter().map(|(_, path)| path.as_path());
        spare(path, [template, rows].into_iter().chain(notes), "choose another --out")?;
        ensure!(options.force, "{} exists; choose another --out, or pass --force", path.display());
    }

    let models = OnDemand::new(&args.model, args.model.settings(&input.project.config));
    let (filling, mut status) = (args.options(&input)?, 0);
    matching::match_columns(&models, &input, &mut table, &options.map, &filling)?;
    for (row, path) in table.rows.iter().zip(&paths) {
        input.document =
            input.project.with_row(row).analyse(&input.file, input.document.format())?;
        let result = input.fill(&models, &filling).and_then(|outcome| {
            Finished { input: &input, outcome: &outcome, tracks_changes: args.track_changes }
                .write_to(path, options.force)?;
            status = status.max(args.status(&outcome));
            tell(&input, &outcome, path, args.json)
        });
        if models.has_failed() {
            return result.map(|()| FAILURE.into());
        } else if let Err(error) = result {
            report(&error.context(format!("{}:{}", rows.display(), row.line)));
            status = FAILURE;
        }
    }
    Ok(status.into())
}

fn tell(input: &Input, outcome: &Outcome, path: &Path, as_json: bool) -> Result<()> {
    let name = path.display().to_string();
    show::remarks(input, outcome, Some(&name));
    if !as_json {
        return print(format!("{}\n", printable(&name)).as_bytes());
    }
    print(format!("{}\n", show::json(input, outcome, Some(path))).as_bytes())
}

/// A path for each row, all different and all directly in the output folder.
fn paths(template: &Path, table: &Table, options: &EachArgs) -> Result<Vec<PathBuf>> {
    let column = match &options.name_by {
        Some(name) => table.column(name).with_context(|| {
            format!("no column is called {name:?}; there are {}", table.columns.join(", "))
        })?,
        None => table.columns.iter().position(|name| !name.is_empty()).unwrap_or(0),
    };
    let stem = template.file_stem().unwrap_or_default().to_string_lossy();
    let extension = template.extension().map_or(String::new(), |it| format!(".{}", it.display()));
    let extension =
        if extension.eq_ignore_ascii_case(".dotx") { ".docx".into() } else { extension };
    let folder =
        options.out.clone().unwrap_or_else(|| template.with_file_name(format!("{stem}-filled")));
    let names = file_names(table.rows.iter().map(|row| row.cell(column)));
    // The template's name in front also keeps a row from being called `con` or `nul`.
    Ok(names.iter().map(|name| folder.join(format!("{stem}-{name}{extension}"))).collect())
}

/// Names of letters with their marks, digits and hyphens, which differ even where a file system ignores case.
fn file_names<'a>(values: impl Iterator<Item = &'a str>) -> Vec<String> {
    static WORD: LazyLock<Regex> = pattern!(r"[\pL\pN][\pL\pN\pM]*");
    let mut taken = HashSet::new();
    let name = |(index, value): (usize, &str)| {
        let value: String = value.nfc().collect();
        let words: Vec<&str> = WORD.find_iter(&value).map(|word| word.as_str()).collect();
        let mut name = words.join("-").to_lowercase();
        name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
        while name.is_empty() || !taken.insert(name.to_uppercase()) {
            name += &format!("{}{}", if name.is_empty() { "" } else { "-" }, index + 1);
        }
        name
    };
    values.enumerate().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_steer_its_path_or_take_another_rows() {
        let values = ["../../etc/x", "Ada Quill", "ada/quill", "", "ada-quill-3", "C:\\a.b", ".."];
        let names = ["etc-x", "ada-quill", "ada-quill-3", "4", "ada-quill-3-5", "c-a-b", "7"];
        assert_eq!(file_names(values.into_iter()), names);
        assert_eq!(file_names(["é".repeat(300).as_str()].into_iter())[0].len(), MAX_NAME_BYTES);
    }
}
