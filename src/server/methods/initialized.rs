//! `initialized`: asks for the editor's settings, and to hear of changes.

use std::time::Duration;

use serde_json::json;
use tower_lsp::lsp_types::request::RegisterCapability;
use tower_lsp::lsp_types::{Registration, RegistrationParams};

use super::did_change_configuration::pull;
use crate::project::config;
use crate::server::Server;

/// How long the model waits for settings that an editor may never send.
const PATIENCE: Duration = Duration::from_secs(2);

pub async fn handle(server: &Server) {
    let editor = server.editor();
    let watchers = json!({ "watchers": [{ "globPattern": format!("**/{}", config::FILE_NAME) }] });
    for (able, method, options) in [
        (editor.watches_files, "workspace/didChangeWatchedFiles", watchers),
        (
            editor.registers_settings,
            "workspace/didChangeConfiguration",
            json!({ "section": "lacuna" }),
        ),
    ] {
        if able {
            let registration = Registration {
                id: method.into(),
                method: method.into(),
                register_options: Some(options),
            };
            drop(server.request::<RegisterCapability>(RegistrationParams {
                registrations: vec![registration],
            }));
        }
    }
    let pulling = server.clone();
    _ = tokio::time::timeout(PATIENCE, tokio::spawn(async move { pull(&pulling).await })).await;
    server.settings.settled.send_replace(true);
}
