//! `lacuna values`: a template's values as YAML, to correct and pass back as notes.

use std::{collections::HashMap, path::PathBuf, process::ExitCode};

use anyhow::Result;

use super::{input::InputArgs, on_demand::OnDemand};
use crate::{
    cli::{ModelArgs, print, printable},
    facts::{Making, VALUES_HEADER, Value},
    fill::{Document, Left, Origin, Reason, Suggestion},
    project::Projects,
};

#[derive(clap::Args)]
pub struct Args {
    /// A file, or - for standard input
    #[arg(value_name = "TEMPLATE")]
    path: PathBuf,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut projects = Projects::new(&args.input.notes, std::slice::from_ref(&args.path))?;
    let input = args.input.read(&args.path, None, &mut projects)?;
    let models = OnDemand::new(&args.model, args.model.settings(&input.project.config));
    let (document, outcome) = (&input.document, input.fill(&models, &args.input.options(&input))?);
    let is_listed = |blank: usize| {
        let range = &document.blanks()[blank].range;
        outcome.expansions.iter().all(|it| !it.range.contains(&range.start) || it.keeps(range))
    };
    let fills: HashMap<usize, &Suggestion> =
        outcome.fills().map(|it| (it.blank, &it.suggestion)).collect();
    let left: HashMap<usize, &Left> = outcome.left.iter().map(|it| (it.blank, it)).collect();
    let mut yaml = format!(
        "{VALUES_HEADER}{}. Correct them, and pass this file as --notes.\n",
        printable(input.file.name())
    );
    for first in (0..document.blanks().len()).filter(|&it| document.linked(it)[0] == it) {
        let linked =
            Vec::from_iter(document.linked(first).iter().copied().filter(|&it| is_listed(it)));
        // The fullest, since a blank takes only what the document lacks.
        let found = linked
            .iter()
            .filter_map(|it| fills.get(it))
            .map(|it| unfiltered(it))
            .max_by_key(|(text, _)| text.len());
        let left =
            linked.iter().find_map(|it| left.get(it)).filter(|it| it.reason != Reason::Signature);
        match (found, left) {
            (Some((text, source)), _) => {
                yaml += &entry(document, first, Some(text), [source].into_iter())
            }
            (None, Some(left)) => {
                let others = left
                    .candidates
                    .iter()
                    .map(|it| format!("perhaps {}, from {}", quoted(&it.text), it.provenance()));
                yaml += &entry(
                    document,
                    first,
                    None,
                    [left.reason.to_string()].into_iter().chain(others),
                );
            }
            (None, None) => {}
        }
    }
    if !outcome.expansions.is_empty() || !outcome.unevaluated.is_empty() {
        yaml += "\n# The template's logic and repeated rows read the notes themselves, so pass those too.\n";
    }
    for tag in &outcome.unevaluated {
        yaml += &format!(
            "# {}\n",
            printable(&format!("{}: {}", &document.text()[tag.range.clone()], tag.reason))
        );
    }
    print(yaml.as_bytes()).map(|()| ExitCode::SUCCESS)
}

/// A fill's text before any filter, and its source.
fn unfiltered(fill: &Suggestion) -> (&str, String) {
    match &fill.origin {
        Origin::Found(Value { making: Making::Evaluated(_), inputs, .. })
            if let [only] = &inputs[..] =>
        {
            (&only.text, format!("from {}", only.provenance()))
        }
        Origin::Found(value) => (&fill.text, format!("from {}", value.provenance())),
        _ => (&fill.text, "wording by the model".to_owned()),
    }
}

fn entry(
    document: &Document,
    blank: usize,
    value: Option<&str>,
    comments: impl Iterator<Item = String>,
) -> String {
    let comments: String = comments.map(|it| format!("# {}\n", printable(&it))).collect();
    let key = document.own_key(blank);
    let is_word = !["y", "n", "yes", "no", "on", "off", "true", "false", "null"]
        .contains(&&*key.to_lowercase());
    let is_plain = is_word
        && key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_alphanumeric() || " _-".contains(c))
        && !key.ends_with(' ');
    let key = if is_plain { key.to_owned() } else { quoted(key) };
    format!(
        "\n{comments}{key}:{}\n",
        value.map(|it| format!(" {}", quoted(it))).unwrap_or_default()
    )
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
