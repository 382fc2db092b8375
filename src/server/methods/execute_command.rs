//! `workspace/executeCommand`, and the jobs that code actions share with it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::request::{ApplyWorkspaceEdit, ShowMessageRequest};
use tower_lsp::lsp_types::*;

use crate::edit::Edit;
use crate::server::document::{Document, text_changed};
use crate::server::model::Patience;
use crate::server::target::Target;
use crate::server::{Server, failure, filling, present, rewriting};
use crate::wording::Length;

pub const FILL: &str = "lacuna.fill";
pub const REWORD: &str = "lacuna.reword";
pub const PICK: &str = "lacuna.pick";
pub const APPLY: &str = "lacuna.apply";
pub const REPORT: &str = "lacuna.report";
pub const LOAD: &str = "lacuna.load";
pub const REVISE: &str = "lacuna.revise";
pub const TRANSFER: &str = "lacuna.transfer";
pub const RESTORE: &str = "lacuna.restore";
pub const ALL: [&str; 9] = [FILL, REWORD, PICK, APPLY, REPORT, LOAD, REVISE, TRANSFER, RESTORE];

/// The one argument of a command that changes a document.
#[derive(Deserialize)]
struct Argument {
    uri: Url,
    /// The version that the command was offered for.
    version: Option<i32>,
    range: Option<Range>,
    /// For [`APPLY`].
    #[serde(default)]
    edits: Vec<TextEdit>,
    /// For [`PICK`] and [`REWORD`].
    #[serde(default)]
    length: Length,
    /// For [`TRANSFER`].
    #[serde(default)]
    style: String,
    /// For [`REVISE`]. Without one it is the version, so a new try after an undo gives other words.
    seed: Option<u64>,
}

/// What a command would do to its document.
pub struct Change {
    pub edit: WorkspaceEdit,
    /// What is still needed afterwards, if anything.
    pub report: Option<String>,
}

pub fn command(title: &str, name: &str, document: &Document, range: Option<Range>) -> Command {
    let mut argument = json!({ "uri": document.uri, "version": document.version });
    if let Some(range) = range {
        argument["range"] = json!(range);
    }
    Command::new(title.into(), name.into(), Some(vec![argument]))
}

/// Adds a field to a command's argument.
pub fn with(mut command: Command, field: &str, value: Value) -> Command {
    command.arguments.iter_mut().flatten().for_each(|argument| argument[field] = value.clone());
    command
}

pub async fn handle(server: &Server, params: ExecuteCommandParams) -> Result<()> {
    match params.command.as_str() {
        LOAD => load(server).await,
        REPORT => {
            let report = params.arguments.first().and_then(Value::as_str);
            report.inspect(|report| server.tell(MessageType::INFO, report));
            Ok(())
        }
        name => {
            let Some(change) = change(server, name, &params.arguments).await? else {
                return Ok(());
            };
            if !server.editor().applies_edits {
                return Err(failure("this editor does not accept edits from a command"));
            }
            let params =
                ApplyWorkspaceEditParams { label: Some("Fill blanks".into()), edit: change.edit };
            let answer = server.request::<ApplyWorkspaceEdit>(params).await?;
            if !answer.applied {
                let why =
                    answer.failure_reason.unwrap_or_else(|| "the text may have changed".into());
                return Err(failure(format!("the editor refused the edit: {why}")));
            }
            change.report.inspect(|report| server.tell(MessageType::INFO, report));
            Ok(())
        }
    }
}

/// Computes a command's edit. `None` if the user was asked and chose nothing.
pub async fn change(server: &Server, name: &str, arguments: &[Value]) -> Result<Option<Change>> {
    if !ALL.contains(&name) || [REPORT, LOAD].contains(&name) {
        return Err(Error::invalid_params(format!("there is no command `{name}`")));
    }
    let argument =
        Argument::deserialize(arguments.first().unwrap_or(&Value::Null)).map_err(|why| {
            Error::invalid_params(format!("`{name}` takes {{uri, version?, range?}}: {why}"))
        })?;
    let document = server.open_document(&argument.uri)?;
    if argument.version.is_some_and(|version| version != document.version) {
        return Err(text_changed());
    }
    let mut report = None;
    let range = argument.range.map_or(0..document.text().len(), |it| document.lines.offsets(it));
    let edits = match name {
        FILL => {
            let outcome = filling::fill(server, &document, argument.range).await?;
            report = (!outcome.is_complete()).then(|| filling::summary(&document, &outcome));
            filling::hand_over(server, &document, &outcome)
        }
        REVISE => {
            let seed = argument.seed.unwrap_or(document.version as u64);
            rewriting::revise(server, &document, range, seed).await?
        }
        TRANSFER => rewriting::transfer(server, &document, range, argument.style).await?,
        RESTORE => {
            let found = rewriting::restore(server, &document, range, 1, Patience::Full).await?;
            found.iter().filter_map(|lacuna| lacuna.edit(0)).collect()
        }
        APPLY => {
            let edit =
                |it: TextEdit| Edit { range: document.lines.offsets(it.range), text: it.new_text };
            argument.edits.into_iter().map(edit).collect()
        }
        _ => match choose(server, &document, &argument, name == PICK).await? {
            Some(edit) => vec![edit],
            None => return Ok(None),
        },
    };
    if edits.is_empty() && [REVISE, TRANSFER, RESTORE].contains(&name) {
        report = Some("found nothing to change.".into());
    }
    Ok(Some(Change {
        edit: document.workspace_edit(&edits, server.editor().versioned_edits),
        report,
    }))
}

/// The best other words for a range, or with `pick` the fill that the user chooses.
async fn choose(
    server: &Server,
    document: &Arc<Document>,
    argument: &Argument,
    pick: bool,
) -> Result<Option<Edit>> {
    let range = document.lines.offsets(argument.range.unwrap_or_default());
    let target =
        if pick { Target::selected(document, &range) } else { Target::rewording(document, &range) };
    let mut target =
        target.ok_or_else(|| failure("select a blank, or a few whole words of prose"))?;
    target.length = argument.length;
    let fills = target.ask(server, Patience::Full).await?;
    let text = present::brief(target.text());
    let best = fills.first().ok_or_else(|| failure(format!("no fill was found for “{text}”")))?;
    if !pick {
        return Ok(Some(target.edit(best)));
    }
    let titles: Vec<String> = fills.iter().map(present::titled).collect();
    let action =
        |title: &String| MessageActionItem { title: title.clone(), properties: Default::default() };
    let question = server.request::<ShowMessageRequest>(ShowMessageRequestParams {
        typ: MessageType::INFO,
        message: format!("Replace {text} with"),
        actions: Some(titles.iter().map(action).collect()),
    });
    let chosen = document.while_current(question).await?;
    let rank = chosen.and_then(|chosen| titles.iter().position(|title| *title == chosen.title));
    Ok(rank.map(|rank| target.edit(&fills[rank])))
}

/// Loads the models of the open documents, after a failure or a refusal too.
async fn load(server: &Server) -> Result<()> {
    server.reconfigure();
    let mut projects: Vec<_> = server.documents.iter().map(|it| it.project.clone()).collect();
    if projects.is_empty() {
        projects.push(server.project(server.editor().root.clone()));
    }
    for project in projects {
        server.load(&project, Patience::Full).await?;
    }
    Ok(())
}
