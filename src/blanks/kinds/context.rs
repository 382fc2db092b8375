//! Weighs a likely placeholder by where it stands.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::label::{self, Evidence};
use super::{is_word, mustache};
use crate::blanks::markup::{Block, BlockKind, Markup};
use crate::blanks::syntax::tags::{is_tag, is_word_too};
use crate::blanks::words::Words;
use crate::blanks::{Kind, lines};

/// After these, brackets hold the name of a key, a button or a page.
static POINTERS: Words = Words::new("click clicking hit hold press pressing see select tap");

/// Before these too, or the name of a piece of syntax.
static NAMED: Words = Words::new("button element elements key menu section tab tag tags");

/// What follows the name of a section in a file of settings.
static SETTING: LazyLock<Regex> = pattern!(r"\A *\r?\n[\w.-]+ ?=");

/// What the rest of the document does with the same delimiters. Each is found out on first use.
#[derive(Default)]
pub(super) struct Habits<'a> {
    text: &'a str,
    variables: OnceCell<HashSet<&'a str>>,
    has_links: OnceCell<bool>,
    has_types: OnceCell<bool>,
    has_usage: OnceCell<bool>,
}

impl<'a> Habits<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn variables(&self) -> &HashSet<&'a str> {
        self.variables.get_or_init(|| mustache::variables(self.text))
    }

    /// Among links, a title in brackets is likely a link that has lost its target.
    pub fn has_links(&self) -> bool {
        *self.has_links.get_or_init(|| self.holds(&["](", "]: ", "][", "[`"]))
    }

    /// API references put types in braces.
    fn has_types(&self) -> bool {
        let types = ["{string}", "{boolean}", "{integer}", "{Object}", "{Function}"];
        *self.has_types.get_or_init(|| self.holds(&types))
    }

    /// A manual writes what a command takes as `[<file>...]` or `--depth=<n>`, and a family of names
    /// as `<NAME>_DIR`.
    pub fn has_usage(&self) -> bool {
        static USAGE: LazyLock<Regex> = pattern!(
            r"(?m)\[<[a-z][\w -]*>[\]. ]|\[--?[a-z]|(?:^|[\s`'])--?[a-zA-Z][\w-]*\[?[= ]?\[?<[a-z]|[A-Z]_<[\w-]+>|<[\w-]+>_[A-Z]|>(?:,|\.\.|::|://)<|^SYNOPSIS|^\S.*>::$"
        );
        *self.has_usage.get_or_init(|| USAGE.is_match(self.text))
    }

    fn holds(&self, any: &[&str]) -> bool {
        any.iter().any(|part| memmem::find(self.text.as_bytes(), part.as_bytes()).is_some())
    }
}

/// Whether the delimiters belong to a link, an index, a type, a tag or a command line.
pub(super) fn is_syntax(markup: &Markup, kind: Kind, range: &Range<usize>, inside: &str) -> bool {
    let text = markup.text;
    let (before, after) = (markup.char_before(range.start), markup.char_at(range.end));
    let is = |side: Option<char>, marks: &str| side.is_some_and(|c| marks.contains(c));
    if before.is_some_and(is_word)
        || ["___", "\\_\\_", "＿", "{{"].iter().any(|blank| inside.contains(blank))
    {
        return true;
    }
    let start_of_line = text[lines::around(text, range).start..range.start].trim_start();
    let previous = start_of_line.split_whitespace().next_back().unwrap_or("");
    let is_option = previous.strip_prefix('-').is_some_and(|name| name.contains(is_word));
    let is_usage = start_of_line.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("usage:"));
    if (is_option || is_usage) && !markup.role(range.start).is_verbatim() {
        return true;
    }
    match kind {
        Kind::Bracket => {
            is(before, "[])!^@&_")
                || is(after, "([]{")
                || after.is_some_and(is_word)
                || is(after, ":") && start_of_line.is_empty()
                || start_of_line.is_empty() && SETTING.is_match(&text[range.end..])
        }
        Kind::Brace => {
            is(before, "{}])^_\\@#%")
                || is(before, "$") && !inside.contains(' ')
                || inside.starts_with(['\n', '\r', '\t'])
                || text[range.end..].starts_with(['`', '{'])
        }
        _ => {
            inside.trim() != inside
                || previous.ends_with("::") && before == Some(':')
                || is_tag(markup, inside)
        }
    }
}

/// In code, brackets and braces are mostly the language's own.
pub(super) fn in_code(kind: Kind, label: &str, evidence: Evidence) -> Option<Evidence> {
    let is_plain = label.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
    let is_sure = match (evidence, kind) {
        (Evidence::Instruction, _) | (Evidence::Field, Kind::Angle) => true,
        (Evidence::Field, _) => is_plain && label.contains(' '),
        (Evidence::Weak, Kind::Angle) => is_plain && label.contains([' ', '_', '-']),
        (Evidence::Weak | Evidence::Faint, _) => false,
    };
    is_sure.then_some(Evidence::Field)
}

/// Whether brackets that hold a key's name ask for its value. `[x]` and `tags: [news]` do not.
pub(super) fn may_take_key(markup: &Markup, range: &Range<usize>, label: &str) -> bool {
    let before = markup.text[lines::around(markup.text, range).start..range.start].trim_end();
    let is_list = markup.block_at(range.start).is_some_and(|block| block.kind == BlockKind::Field)
        && (before.ends_with("s:") || before.ends_with("s ="));
    label.chars().nth(1).is_some() && !is_list
}

/// Word shows a merge field as `«First_Name»`, and many languages quote so.
pub(super) fn in_guillemets(label: &str) -> Option<Evidence> {
    static FIELD: LazyLock<Regex> = pattern!(r"^\pL\w*(?:_|\p{Ll}\p{Lu})\w+$");
    let is_named =
        label.starts_with(char::is_uppercase) && label::evidence(label) == Some(Evidence::Field);
    let has_hump_only = !label.contains('_');
    match FIELD.is_match(label) {
        true if is_named || !has_hump_only => Some(Evidence::Field),
        _ if is_named && label.contains(' ') => Some(Evidence::Field),
        _ if is_named => Some(Evidence::Weak),
        _ => (label.starts_with(char::is_uppercase) && !label.contains(' '))
            .then_some(Evidence::Faint),
    }
}

/// Whether a place lies in a quotation of several words.
fn is_quoted(markup: &Markup, block: &Block, range: &Range<usize>) -> bool {
    let text = markup.text;
    let before = &text[text
        .ceil_char_boundary(range.start.saturating_sub(600))
        .max(block.range.start)
        .min(range.start)..range.start];
    let after = &text
        [range.end..text.floor_char_boundary(range.end + 600).min(block.range.end).max(range.end)];
    let (Some(open), Some(close)) =
        (before.rfind(['"', '“', '”', '„']), after.find(['"', '“', '”']))
    else {
        return false;
    };
    let opens = before[open..].starts_with(['“', '„'])
        || before[open..].starts_with('"') && before.matches('"').count() % 2 == 1;
    opens
        && block.kind != BlockKind::Field
        && before[open..].split(' ').count() + after[..close].split(' ').count() > 4
}

pub(super) fn in_prose(
    markup: &Markup,
    habits: &Habits,
    block: &Block,
    kind: Kind,
    range: &Range<usize>,
    label: &str,
) -> Option<Evidence> {
    let text = markup.text;
    let line = lines::around(text, range);
    let before = text[line.start.max(block.range.start).min(range.start)..range.start].trim_end();
    let after = text[range.end..line.end.min(block.range.end).max(range.end)].trim_start();
    let starts_block = range.start <= block.range.start;
    if label::is_choice(label) && block.kind != BlockKind::Field && !habits.has_types() {
        let is_sure =
            kind != Kind::Angle && !starts_block || matches!(block.kind, BlockKind::Cell(_));
        return Some(if is_sure || label.contains(' ') { Evidence::Field } else { Evidence::Weak });
    }
    let (evidence, words) = (label::evidence(label)?, label.split(' ').count());
    let is_list = words > 1 && label.split(", ").count() == words;
    let is_pair = label.contains(": ") && words < 6;
    let is_data = match kind {
        // `tags: [news, date]` is a list of YAML.
        Kind::Bracket => {
            let is_plural = before.ends_with("s:") || before.ends_with("s =");
            block.kind == BlockKind::Field && (is_list || is_plural || evidence == Evidence::Weak)
        }
        Kind::Brace => {
            evidence != Evidence::Instruction && (is_list || is_pair || habits.has_types())
        }
        _ => false,
    };
    let next = after.split([' ', '.', ',']).next().unwrap_or("");
    let previous = before.rsplit(' ').next().unwrap_or("");
    let is_name = label.starts_with(char::is_lowercase) && words == 1;
    let is_pointed_at = kind == Kind::Bracket
        && POINTERS.has(&previous.to_ascii_lowercase())
        && !(previous.eq_ignore_ascii_case("see")
            && evidence > Evidence::Weak
            && label.ends_with("Name"));
    // A heading of a reference names its element, and an editor explains a quotation.
    let is_element = kind == Kind::Angle
        && (is_word_too(label)
            || is_name
                && block.kind == BlockKind::Heading
                && !label.ends_with("name")
                && evidence != Evidence::Instruction);
    let is_edited = kind == Kind::Bracket
        && (evidence == Evidence::Weak
            || evidence == Evidence::Field && !label.ends_with("Name") && words < 4)
        && is_quoted(markup, block, range);
    if is_data {
        return None;
    } else if evidence == Evidence::Faint
        || NAMED.has(next)
        || is_pointed_at
        || is_element
        || is_edited
    {
        return Some(Evidence::Faint);
    }
    let is_alone = starts_block && range.end + 1 >= block.range.end;
    let is_shouted = label.contains([' ', '_']) && !label.contains(char::is_lowercase);
    let is_sure = match (evidence, kind) {
        // `[Email] Fix the footer` is a tag on a change.
        (Evidence::Field, Kind::Bracket) if words == 1 && starts_block => {
            let same_case =
                label.starts_with(char::is_lowercase) && after.starts_with(char::is_lowercase);
            !(after.starts_with(char::is_uppercase) || same_case)
        }
        (Evidence::Field | Evidence::Instruction, _) => true,
        _ if ["Dear", "Hi", "Hello"].contains(&previous) => true,
        (_, Kind::Bracket) if starts_block => is_alone && words >= 4,
        (_, Kind::Bracket) => {
            let is_title = (2..=5).contains(&words) && label.starts_with(char::is_uppercase);
            let is_markdown = markup.conventions.is_markdown;
            let may_be_link =
                is_markdown && (["the", "our"].contains(&previous) || habits.has_links());
            (is_title || is_shouted) && !is_list && !may_be_link
        }
        _ => is_shouted || words >= 2 && !is_list && !is_pair,
    };
    Some(if is_sure { Evidence::Field } else { Evidence::Weak })
}
