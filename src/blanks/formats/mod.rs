//! One scanner per format, behind [`scan`]. Each takes time linear in the text, whatever it holds.

mod asciidoc;
mod asciidoc_inline;
mod commit;
pub(super) mod front_matter;
mod html;
mod inline;
mod latex;
mod latex_rules;
mod markdown;
mod mdx;
mod overlays;
pub(super) mod rst;
mod rst_inline;
mod tags;
mod text;

use super::Format;
use super::markup::Markup;
pub(super) use inline::list_marker;
pub(super) use tags::{is_tag, is_word_too, tag_name};

/// Tells the prose of a document from its markup.
pub(super) fn scan(text: &str, format: Format) -> Markup<'_> {
    let mut markup = Markup::new(text, format);
    match format {
        Format::Markdown => markdown::scan(&mut markup),
        Format::Mdx => mdx::scan(&mut markup),
        Format::Text => text::scan(&mut markup),
        Format::Rst => rst::scan(&mut markup),
        Format::AsciiDoc => asciidoc::scan(&mut markup),
        Format::Latex => latex::scan(&mut markup),
        Format::Html => html::scan(&mut markup),
        Format::Commit => commit::scan(&mut markup),
    }
    overlays::template_logic(&mut markup);
    overlays::urls(&mut markup);
    markup
}
