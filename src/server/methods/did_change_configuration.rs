//! `workspace/didChangeConfiguration`: some editors send the settings, others only a nudge.

use serde_json::Value;
use tower_lsp::lsp_types::request::WorkspaceConfiguration;
use tower_lsp::lsp_types::{ConfigurationItem, ConfigurationParams, DidChangeConfigurationParams};

use crate::server::Server;
use crate::server::settings::{self, Layer};

pub async fn handle(server: &Server, params: DidChangeConfigurationParams) {
    let mut pushed = params.settings;
    // Outside a `lacuna` section, other names belong to other servers.
    if let Value::Object(fields) = &mut pushed {
        fields.retain(|name, _| name == "lacuna" || settings::is_known(name));
    }
    if server.settings.set(Layer::Pushed, &pushed) {
        server.reconfigure();
    }
    pull(server).await;
}

pub async fn pull(server: &Server) {
    if !server.editor().gives_settings {
        return;
    }
    let items = vec![ConfigurationItem { scope_uri: None, section: Some("lacuna".into()) }];
    if let Ok(values) =
        server.request::<WorkspaceConfiguration>(ConfigurationParams { items }).await
        && server.settings.set(Layer::Pulled, values.first().unwrap_or(&Value::Null))
    {
        server.reconfigure();
    }
}
