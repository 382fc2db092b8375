//! One file per method, and the table that routes to them.

mod code_action;
mod code_action_resolve;
mod completion;
mod definition;
mod did_change;
mod did_change_configuration;
mod did_close;
mod did_open;
mod document_highlight;
mod document_symbol;
mod execute_command;
mod hover;
mod initialize;
mod initialized;
mod inlay_hint;
mod inline_completion;
mod lacuna_blanks;
mod lacuna_fill;
mod lacuna_fills;
mod lacuna_notes;
mod lacuna_put;
mod lacuna_review;
mod prepare_rename;
mod rename;
mod work_done_progress_cancel;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::{ErrorCode, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use super::Server;
use super::document::Document;
use super::model::{Fills, Patience};
use super::target::Target;
use crate::edit::Edit;

pub fn service(server: impl FnOnce(Client) -> Server) -> (LspService<Server>, ClientSocket) {
    LspService::build(server)
        .custom_method("textDocument/inlineCompletion", inline_completion::handle)
        .custom_method("window/workDoneProgress/cancel", work_done_progress_cancel::handle)
        .custom_method("lacuna/blanks", lacuna_blanks::handle)
        .custom_method("lacuna/fills", lacuna_fills::handle)
        .custom_method("lacuna/fill", lacuna_fill::handle)
        .custom_method("lacuna/review", lacuna_review::handle)
        .custom_method("lacuna/put", lacuna_put::handle)
        .custom_method("lacuna/notes", lacuna_notes::handle)
        .finish()
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        Ok(initialize::handle(self, &params))
    }

    async fn initialized(&self, _: InitializedParams) {
        initialized::handle(self).await;
    }

    async fn shutdown(&self) -> Result<()> {
        self.documents.iter().for_each(|document| document.outdate());
        self.documents.clear();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        did_open::handle(self, params);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        did_change::handle(self, &params);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        did_close::handle(self, &params);
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.indexes.note_change(None);
        self.reconfigure();
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.reconfigure();
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        did_change_configuration::handle(self, params).await;
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        completion::handle(self, params).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        definition::handle(self, params).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        hover::handle(self, params).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        inlay_hint::handle(self, params).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        Ok(document_symbol::handle(self, &params))
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        Ok(document_highlight::handle(self, &params))
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        Ok(prepare_rename::handle(self, &params))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        rename::handle(self, &params)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        code_action::handle(self, params).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        code_action_resolve::handle(self, action).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        execute_command::handle(self, params).await.map(|()| None)
    }
}

/// The parameters of the `lacuna/` requests.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RangeParams {
    text_document: TextDocumentIdentifier,
    range: Option<Range>,
}

/// An edit that says what it replaces, so that a plugin can check before it writes.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CheckedEdit {
    #[serde(flatten)]
    edit: TextEdit,
    old_text: String,
}

impl CheckedEdit {
    fn new(document: &Document, edit: &Edit) -> Self {
        Self {
            edit: document.text_edit(edit),
            old_text: document.text()[edit.range.clone()].into(),
        }
    }
}

/// The blank at a position of an open document.
fn blank_at(server: &Server, at: &TextDocumentPositionParams) -> Option<(Arc<Document>, usize)> {
    let document = server.document(&at.text_document.uri)?;
    let blank = document.blank_at(at.position)?;
    Some((document, blank))
}

/// What a completion at a position replaces. LSP keeps that to one line.
fn completed(server: &Server, at: &TextDocumentPositionParams) -> Option<Target> {
    let document = server.document(&at.text_document.uri)?;
    let target = Target::at_cursor(&document, document.lines.offset(at.position))?;
    (!target.text().contains(['\r', '\n'])).then_some(target)
}

/// The fills for a request that editors send by themselves, or why there are none. That is not an
/// error of the request, which would pop up at every move of the cursor.
async fn quietly(server: &Server, target: &Target) -> Result<std::result::Result<Fills, String>> {
    match target.ask(server, Patience::Brief).await {
        Err(error) if error.code == ErrorCode::ContentModified => Err(error),
        result => Ok(result.map_err(|error| error.message.into_owned())),
    }
}
