//! What the editor said of itself in `initialize`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tower_lsp::lsp_types::InitializeParams;

use super::lines::Encoding;

pub struct Editor {
    /// Where relative paths in the editor's settings start, and where unsaved documents belong.
    pub root: Option<PathBuf>,
    pub encoding: Encoding,
    pub applies_edits: bool,
    pub versioned_edits: bool,
    pub action_literals: bool,
    pub resolves_actions: bool,
    pub label_details: bool,
    pub markdown_hover: bool,
    pub nested_symbols: bool,
    pub prepares_rename: bool,
    pub refreshes_hints: bool,
    pub gives_settings: bool,
    pub registers_settings: bool,
    pub watches_files: bool,
    pub shows_progress: bool,
    /// One of our plugins, which wants the `lacuna/` notifications.
    pub plugin: bool,
}

impl Editor {
    pub fn new(params: &InitializeParams) -> Self {
        let all = json!(params.capabilities);
        let has = |path: &str| all.pointer(path) == Some(&Value::Bool(true));
        let list = |path: &str| {
            all.pointer(path)
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .flat_map(Value::as_str)
        };
        let folder = params.workspace_folders.iter().flatten().map(|folder| &folder.uri).next();
        Self {
            root: folder.or(params.root_uri.as_ref()).and_then(|uri| uri.to_file_path().ok()),
            encoding: list("/general/positionEncodings")
                .find_map(Encoding::from_name)
                .unwrap_or(Encoding::Utf16),
            applies_edits: has("/workspace/applyEdit"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            action_literals: all
                .pointer("/textDocument/codeAction/codeActionLiteralSupport")
                .is_some(),
            resolves_actions: has("/textDocument/codeAction/dataSupport")
                && list("/textDocument/codeAction/resolveSupport/properties")
                    .any(|it| it == "edit"),
            label_details: has("/textDocument/completion/completionItem/labelDetailsSupport"),
            markdown_hover: list("/textDocument/hover/contentFormat").next() == Some("markdown"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            prepares_rename: has("/textDocument/rename/prepareSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            gives_settings: has("/workspace/configuration"),
            registers_settings: has("/workspace/didChangeConfiguration/dynamicRegistration"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            shows_progress: has("/window/workDoneProgress"),
            plugin: has("/experimental/lacuna"),
        }
    }
}
