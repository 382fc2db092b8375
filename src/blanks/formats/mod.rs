//! The document formats. Each is one file or folder with a `SYNTAX`, and one line of the table.

mod asciidoc;
mod commit;
mod html;
mod latex;
mod markdown;
mod mdx;
mod org;
mod rst;
mod text;
mod typst;
mod word;

use std::path::Path;

use clap::{ValueEnum, builder::PossibleValue};

use super::markup::Markup;
use super::syntax::{Syntax, overlays};

macro_rules! formats {
    ($($variant:ident => $module:ident,)+) => {
        /// A markup language. It decides what is a blank, what is prose, and how a fill is escaped.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Format {
            $($variant,)+
        }

        impl Format {
            const ALL: &[Self] = &[$(Self::$variant,)+];

            pub(super) fn syntax(self) -> &'static Syntax {
                match self {
                    $(Self::$variant => &$module::SYNTAX,)+
                }
            }
        }
    };
}

formats! {
    Markdown => markdown,
    Mdx => mdx,
    Text => text,
    Rst => rst,
    AsciiDoc => asciidoc,
    Latex => latex,
    Html => html,
    Commit => commit,
    Org => org,
    Typst => typst,
    Word => word,
}

impl Format {
    /// The format that a file's name shows, if it is a document's.
    pub fn from_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let ending = name.rfind('.').map_or("", |dot| &name[dot..]);
        let has =
            |format: &Self| format.syntax().files.iter().any(|it| [&*name, ending].contains(it));
        Self::ALL.iter().copied().find(has).filter(|_| name != "cmakelists.txt")
    }

    /// The format for a language id of VS Code, Neovim, Helix, Emacs or Zed.
    pub fn from_language_id(id: &str) -> Option<Self> {
        let id = id.to_ascii_lowercase();
        let has =
            |syntax: &Syntax| syntax.names.iter().chain(syntax.language_ids).any(|it| *it == id);
        Self::ALL.iter().copied().find(|format| has(format.syntax()))
    }
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, aliases) = self.syntax().names.split_first()?;
        Some(PossibleValue::new(*name).aliases(aliases.iter().copied()))
    }
}

/// Tells the prose of a document from its markup.
pub(super) fn scan(text: &str, format: Format) -> Markup<'_> {
    let mut markup = Markup::new(text, format.syntax().conventions);
    (format.syntax().scan)(&mut markup);
    overlays::template_logic(&mut markup);
    overlays::urls(&mut markup);
    markup
}
