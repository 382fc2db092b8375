//! Tells Zed how to start `lacuna lsp`, and hands it the settings under `lsp.lacuna`.

use zed_extension_api::{
    self as zed, LanguageServerId, Result, Worktree,
    serde_json::{Value, json},
    settings::LspSettings,
};

const NOT_FOUND: &str = "lacuna is not on PATH. Install it, or set lsp.lacuna.binary in Zed's \
    settings to { \"path\": \"/path/to/lacuna\", \"arguments\": [\"lsp\"] }";

struct Lacuna;

impl zed::Extension for Lacuna {
    fn new() -> Self {
        Self
    }

    fn language_server_command(
        &mut self,
        server: &LanguageServerId,
        worktree: &Worktree,
    ) -> Result<zed::Command> {
        let (path, arguments, variables) = LspSettings::for_worktree(server.as_ref(), worktree)?
            .binary
            .map(|binary| (binary.path, binary.arguments, binary.env))
            .unwrap_or_default();
        // The shell's environment has the proxies, the caches, and the pip for the first download.
        let mut env = worktree.shell_env();
        env.extend(variables.into_iter().flatten());
        Ok(zed::Command {
            command: path.or_else(|| worktree.which("lacuna")).ok_or(NOT_FOUND)?,
            args: arguments.unwrap_or_else(|| vec!["lsp".into()]),
            env,
        })
    }

    fn language_server_initialization_options(
        &mut self,
        server: &LanguageServerId,
        worktree: &Worktree,
    ) -> Result<Option<Value>> {
        Ok(LspSettings::for_worktree(server.as_ref(), worktree)?.initialization_options)
    }

    /// Zed answers the server's request for the section `lacuna` with that key of this value.
    fn language_server_workspace_configuration(
        &mut self,
        server: &LanguageServerId,
        worktree: &Worktree,
    ) -> Result<Option<Value>> {
        let settings = LspSettings::for_worktree(server.as_ref(), worktree)?.settings;
        Ok(settings.map(|it| json!({ "lacuna": it.get("lacuna").unwrap_or(&it) })))
    }
}

zed::register_extension!(Lacuna);
