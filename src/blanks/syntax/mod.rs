//! What a format is made of, and the pieces of syntax that several formats share.

pub mod csv;
pub mod front_matter;
pub mod inline;
pub mod overlays;
mod spot;
pub mod tags;

pub use spot::{MAX_ROWS, Spot, replace};

use super::markup::{Conventions, Markup};

/// All that Lacuna knows of one format.
pub struct Syntax {
    /// For `--format`, the first as it is shown. Editors' names for the language count too.
    pub names: &'static [&'static str],
    pub language_ids: &'static [&'static str],
    /// In lower case: endings with their dot, and whole names of files.
    pub files: &'static [&'static str],
    pub conventions: Conventions,
    /// Gives each byte its role, in time linear in the text.
    pub scan: fn(&mut Markup),
    /// One line of a fill as it must be typed to stay text. `None` if it cannot be.
    pub escape: fn(&Spot, &str) -> Option<String>,
    /// What starts a new line inside the blank's block, if anything does.
    pub line_break: fn(&Spot) -> Option<String>,
    /// Where to put a comment with these words so that it applies to the blank, and that comment.
    pub comment: fn(&Spot, &str) -> Option<(usize, String)>,
}
