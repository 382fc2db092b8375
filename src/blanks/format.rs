//! The document formats, and how to tell them from a file name or an editor's language id.

use std::path::Path;

/// A markup language. It decides what is a blank, what is prose, and how a fill is escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Format {
    #[value(alias = "md")]
    Markdown,
    Mdx,
    #[value(aliases = ["txt", "plain", "plaintext"])]
    Text,
    #[value(alias = "restructuredtext")]
    Rst,
    #[value(name = "asciidoc", alias = "adoc")]
    AsciiDoc,
    #[value(alias = "tex")]
    Latex,
    Html,
    #[value(alias = "gitcommit")]
    Commit,
}

impl Format {
    /// The format that a file's name shows, if it is a document's.
    pub fn from_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        match name.as_str() {
            "commit_editmsg" | "merge_msg" | "squash_msg" | "tag_editmsg" | ".gitmessage" => {
                return Some(Self::Commit);
            }
            "readme" | "license" | "licence" | "notice" => return Some(Self::Text),
            "cmakelists.txt" => return None,
            _ => {}
        }
        Some(match name.rsplit_once('.')?.1 {
            "md" | "markdown" | "mdown" | "mkd" | "rmd" | "qmd" => Self::Markdown,
            "mdx" => Self::Mdx,
            "txt" | "text" => Self::Text,
            "rst" | "rest" => Self::Rst,
            "adoc" | "asciidoc" => Self::AsciiDoc,
            "tex" | "latex" | "ltx" => Self::Latex,
            "html" | "htm" | "xhtml" => Self::Html,
            _ => return None,
        })
    }

    /// The format for a language id of VS Code, Neovim, Helix, Emacs or Zed.
    pub fn from_language_id(id: &str) -> Option<Self> {
        Some(match id.to_ascii_lowercase().as_str() {
            "markdown" | "md" | "gfm" | "pandoc" | "quarto" | "rmd" => Self::Markdown,
            "mdx" | "markdown.mdx" => Self::Mdx,
            "plaintext" | "plain text" | "text" | "txt" | "mail" => Self::Text,
            "restructuredtext" | "rst" => Self::Rst,
            "asciidoc" | "asciidoctor" | "adoc" => Self::AsciiDoc,
            "latex" | "tex" | "plaintex" => Self::Latex,
            "html" | "xhtml" => Self::Html,
            "git-commit" | "gitcommit" | "git commit" | "scminput" => Self::Commit,
            _ => return None,
        })
    }
}
