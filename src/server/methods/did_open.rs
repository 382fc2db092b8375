//! `textDocument/didOpen`.

use std::path::Path;

use tower_lsp::lsp_types::DidOpenTextDocumentParams;

use crate::blanks::Format;
use crate::server::Server;
use crate::server::document::Document;
use crate::server::lines::Lines;

/// Views of old revisions and of logs. Their blanks cannot be filled, and would be listed twice.
const READ_ONLY_SCHEMES: &[&str] = &[
    "git",
    "gitfs",
    "gitlens",
    "git-graph",
    "hg",
    "svn",
    "perforce",
    "pr",
    "review",
    "fugitive",
    "diffview",
    "gitsigns",
    "output",
    "vscode-local-history",
];

pub fn handle(server: &Server, params: DidOpenTextDocumentParams) {
    let item = params.text_document;
    if READ_ONLY_SCHEMES.contains(&item.uri.scheme()) {
        return;
    }
    // An editor that does not know a format calls it plain text, and then the name knows better.
    let by_name = Format::from_path(Path::new(item.uri.path()));
    let by_language = Format::from_language_id(&item.language_id).filter(|&it| it != Format::Text);
    let format = by_language.or(by_name).unwrap_or(Format::Text);

    let file = item.uri.to_file_path().ok().filter(|_| item.uri.scheme() == "file");
    let folder = file.and_then(|file| file.parent().map(Path::to_owned));
    let project = server.project(folder.or_else(|| server.editor().root.clone()));
    let lines = Lines::new(&item.text, server.editor().encoding);
    let document = Document::new(item.uri.clone(), item.version, format, lines, project);
    server.store(&item.uri, Some(document));
    server.indexes.note_change(Some(&item.uri));
    server.reindex();
}
