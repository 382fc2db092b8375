//! `codeAction/resolve`: computes the edit of the action that the user chose.

use serde::Deserialize;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{CodeAction, Command, MessageType};

use super::execute_command;
use crate::server::Server;

pub async fn handle(server: &Server, mut action: CodeAction) -> Result<CodeAction> {
    let Some(data) = action.data.as_ref().filter(|_| action.edit.is_none()) else {
        return Ok(action);
    };
    let job = Command::deserialize(data).map_err(|why| {
        Error::invalid_params(format!("this is not one of Lacuna's actions: {why}"))
    })?;
    let arguments = job.arguments.unwrap_or_default();
    if let Some(change) = execute_command::change(server, &job.command, &arguments).await? {
        action.edit = Some(change.edit);
        // Editors take only the edit from this answer, so no command can report afterwards.
        change.report.inspect(|report| server.tell(MessageType::INFO, report));
    }
    Ok(action)
}
