//! What the user wants fills for: a blank, a blank with the start of a word typed against it, or
//! words to say otherwise. The last two are blanks in a variant of the text.

mod answers;

use std::ops::Range;
use std::sync::Arc;

use super::document::Document;
use crate::blanks::Kind;
use crate::edit::Edit;
use crate::fill::{self, Suggestion};
use crate::wording::Length;

const MAX_PREFIX_CHARS: usize = 40;
const MAX_REWORDED_WORDS: usize = 12;

pub struct Target {
    pub document: Arc<Document>,
    /// What a fill replaces in the document.
    pub range: Range<usize>,
    /// The document, or a variant that differs from it only inside `range`.
    variant: Arc<fill::Document>,
    blank: usize,
    prefix: String,
    rewording: bool,
    pub length: Length,
}

impl Target {
    pub fn blank(document: &Arc<Document>, blank: usize) -> Self {
        Self {
            document: document.clone(),
            range: document.blanks()[blank].range.clone(),
            variant: document.analysis().clone(),
            blank,
            prefix: String::new(),
            rewording: false,
            length: Length::Any,
        }
    }

    /// The blank at the cursor, narrowed by a word that ends there.
    pub fn at_cursor(document: &Arc<Document>, cursor: usize) -> Option<Self> {
        Self::narrowed(document, cursor).or_else(|| Self::first_in(document, &(cursor..cursor)))
    }

    /// The first blank of a selection, or else its words.
    pub fn selected(document: &Arc<Document>, range: &Range<usize>) -> Option<Self> {
        // The `v` of `v[version]` is part of the template, unless it was typed just now.
        if range.is_empty() && document.edited == Some(range.start) {
            return Self::at_cursor(document, range.start);
        }
        Self::first_in(document, range).or_else(|| Self::rewording(document, range))
    }

    fn first_in(document: &Arc<Document>, range: &Range<usize>) -> Option<Self> {
        document.blanks_in(range).next().map(|blank| Self::blank(document, blank))
    }

    /// `mu|___` or `___mu|`.
    fn narrowed(document: &Arc<Document>, cursor: usize) -> Option<Self> {
        let (before, after) = document.text().split_at(cursor);
        let word = &before[before.trim_end_matches(is_in_word).len()..];
        let prefix = word.trim_start_matches(|c: char| !c.is_alphanumeric());
        let start = cursor - prefix.len();
        // This runs at every keystroke, and nearly all of them are far from any blank.
        let opens = |c: char| matches!(c, '_' | '\\' | '[' | '{' | '<' | '＿');
        let touches = after.starts_with(opens)
            || before[..start].ends_with(['_', '＿'])
            || document.blanks().binary_search_by_key(&cursor, |blank| blank.range.start).is_ok();
        if !touches || !(1..=MAX_PREFIX_CHARS).contains(&prefix.chars().count()) {
            return None;
        }
        let (variant, _) = document.analyse([&before[..start], after].concat());
        let blank = variant.blanks().iter().position(|blank| {
            blank.range.start == start
                || (blank.range.end == start && blank.kind == Kind::Underscores)
        })?;
        let found = &variant.blanks()[blank].range;
        let (range, prefix) = (found.start..found.end + prefix.len(), prefix.to_owned());
        Some(Self {
            document: document.clone(),
            range,
            variant,
            blank,
            prefix,
            rewording: false,
            length: Length::Any,
        })
    }

    /// A few whole words of prose. Markup among them would be lost, so it rules them out.
    pub fn rewording(document: &Arc<Document>, selection: &Range<usize>) -> Option<Self> {
        let text = document.text();
        // The marks of emphasis around the words stay.
        let is_around = |c: char| c.is_whitespace() || "*_~".contains(c);
        let words = text[selection.clone()].trim_matches(is_around);
        let start = selection.end - text[selection.clone()].trim_start_matches(is_around).len();
        let range = start..start + words.len();
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let plain = words.chars().all(|c| is_in_word(c) || " ,;:.!?".contains(c))
            && words.starts_with(char::is_alphanumeric)
            && words.split_whitespace().count() <= MAX_REWORDED_WORDS;
        if !plain
            || before.ends_with(char::is_alphanumeric)
            || after.starts_with(char::is_alphanumeric)
        {
            return None;
        }
        let gap = if before.ends_with('_') || after.starts_with('_') { "<blank>" } else { "___" };
        let (variant, _) = document.analyse([before, gap, after].concat());
        let blank = variant
            .blanks()
            .iter()
            .position(|it| it.range == (start..start + gap.len()) && !it.verbatim)?;
        Some(Self {
            document: document.clone(),
            range,
            variant,
            blank,
            prefix: String::new(),
            rewording: true,
            length: Length::Any,
        })
    }

    /// The text that a fill replaces.
    pub fn text(&self) -> &str {
        &self.document.text()[self.range.clone()]
    }

    pub fn edit(&self, fill: &Suggestion) -> Edit {
        Edit { range: self.range.clone(), text: fill.replacement.clone() }
    }

    /// Puts a value in each other blank that shares this one's value and has room for it.
    pub fn linked_edits(&self, fill: &Suggestion) -> Vec<Edit> {
        let (variant, own) = (&self.variant, &self.variant.blanks()[self.blank].range);
        let shift = |at: usize| if at < own.end { at } else { at - own.end + self.range.end };
        let others =
            variant.linked(self.blank).iter().copied().filter(|&other| other != self.blank);
        others
            .filter_map(|other| variant.put_like(other, self.blank, &fill.text))
            .map(|Edit { range, text }| Edit {
                range: shift(range.start)..shift(range.start) + range.len(),
                text,
            })
            .collect()
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '\'' | '’' | '-' | '\u{300}'..='\u{36f}')
}
