//! `initialize`: answers at once. Nothing is read or loaded until a document opens.

use tower_lsp::lsp_types::*;

use super::{code_action, execute_command};
use crate::server::capabilities::Editor;
use crate::server::settings::Layer;
use crate::server::{Server, diagnostics, prefetch};

pub fn handle(server: &Server, params: &InitializeParams) -> InitializeResult {
    let editor = server.editor.get_or_init(|| Editor::new(params));
    if let Some(options) = &params.initialization_options {
        server.settings.set(Layer::Initial, options);
    }
    server.settings.settled.send_replace(!editor.gives_settings);
    tokio::spawn(diagnostics::run(server.clone()));
    tokio::spawn(prefetch::run(server.clone()));
    let version = Some(env!("CARGO_PKG_VERSION").into());
    InitializeResult {
        capabilities: capabilities(editor),
        server_info: Some(ServerInfo { name: "lacuna".into(), version }),
    }
}

fn capabilities(editor: &Editor) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(code_action::KINDS.into()),
        resolve_provider: Some(true),
        ..Default::default()
    };
    let rename = RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: Default::default(),
    };
    ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::new(editor.encoding.name())),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec!["_".into()]),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        // LSP allows these options only for an editor that knows them.
        code_action_provider: Some(if editor.action_literals || editor.resolves_actions {
            actions.into()
        } else {
            true.into()
        }),
        rename_provider: Some(if editor.prepares_rename {
            OneOf::Right(rename)
        } else {
            OneOf::Left(true)
        }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: execute_command::ALL.map(String::from).into(),
            ..Default::default()
        }),
        ..Default::default()
    }
}
