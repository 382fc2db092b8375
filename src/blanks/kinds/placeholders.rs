//! Labelled placeholders: `[Company Name]`, `{{name}}`, `{a hint}` and `<insert x>`.

use std::collections::HashSet;
use std::ops::Range;

use memchr::{memchr2_iter, memmem};

use super::is_word;
use super::label::{self, Evidence};
use crate::blanks::formats::is_tag;
use crate::blanks::markup::{Block, BlockKind, Markup, Role};
use crate::blanks::words::Words;
use crate::blanks::{Blank, Format, Kind, lines};

/// The longest placeholder, in bytes.
const MAX_LENGTH: usize = 1000;

/// After these, brackets hold the name of a key or a button.
static PRESSING: Words = Words::new("click clicking hit hold press pressing see select tap");

pub(super) fn find(markup: &Markup, verbatim: bool, blanks: &mut Vec<Blank>) {
    let text = markup.text.as_bytes();
    let marks =
        |open, close| memchr2_iter(open, close, text).map(move |at| (at..at + 1, text[at] == open));
    let mut entities: Vec<_> = (memmem::find_iter(text, "&lt;").map(|at| (at..at + 4, true)))
        .chain(memmem::find_iter(text, "&gt;").map(|at| (at..at + 4, false)))
        .collect();
    entities.sort_by_key(|(mark, _)| mark.start);

    let mut search =
        Search { markup, verbatim, variables: super::mustache::variables(markup.text), blanks };
    search.pairs(Kind::Bracket, marks(b'[', b']'));
    search.pairs(Kind::Brace, marks(b'{', b'}'));
    search.pairs(Kind::Angle, marks(b'<', b'>'));
    search.pairs(Kind::Angle, entities.into_iter());
}

/// The start of the delimiter at `at`, with the backslash that escapes it.
pub(super) fn with_escape(markup: &Markup, at: usize) -> usize {
    let before = &markup.text[..at];
    let is_escape =
        before.ends_with('\\') && !before.ends_with("\\\\") && markup.role(at - 1) == Role::Syntax;
    at - usize::from(is_escape)
}

struct Search<'m, 'a> {
    markup: &'m Markup<'a>,
    verbatim: bool,
    variables: HashSet<&'a str>,
    blanks: &'m mut Vec<Blank>,
}

impl Search<'_, '_> {
    /// Pairs up delimiters, given with whether they open, and keeps the pairs that are placeholders.
    fn pairs(&mut self, kind: Kind, marks: impl Iterator<Item = (Range<usize>, bool)>) {
        // A hint in braces may quote a placeholder; brackets around one are an optional clause.
        let max_height = u8::from(kind != Kind::Bracket);
        let mut open: Vec<(Range<usize>, u8)> = Vec::new();
        let (mut weak, mut sure) = (Vec::new(), 0);
        for (mark, opens) in marks {
            let role = self.markup.role(mark.start);
            if !(matches!(role, Role::Prose | Role::Symbol) || self.verbatim && role.is_verbatim())
            {
                continue;
            }
            if opens {
                if open.len() == MAX_LENGTH {
                    open.clear();
                }
                open.push((mark, 0));
                continue;
            }
            let Some((opener, height)) = open.pop() else { continue };
            if let Some((_, outer)) = open.last_mut() {
                *outer = (*outer).max(height.saturating_add(1));
            }
            if height > max_height || mark.end - opener.start > MAX_LENGTH {
                continue;
            }
            match self.placeholder(kind, opener, mark) {
                Some((blank, Evidence::Weak)) => weak.push(blank),
                Some((blank, _)) => {
                    sure += usize::from(blank.kind == kind && !blank.verbatim);
                    self.blanks.push(blank);
                }
                None => {}
            }
        }
        // Where these delimiters are a template's, the doubtful ones are placeholders too.
        if sure >= 2 && weak.len() <= 3 * sure {
            self.blanks.append(&mut weak);
        }
    }

    fn placeholder(
        &self,
        kind: Kind,
        open: Range<usize>,
        close: Range<usize>,
    ) -> Option<(Blank, Evidence)> {
        let (markup, text) = (self.markup, self.markup.text);
        let mut range = with_escape(markup, open.start)..close.end;
        let inside = open.end..with_escape(markup, close.start).max(open.end);
        let typed = &text[inside.clone()];
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let in_path = kind != Kind::Bracket
            && before.strip_suffix('/').is_some_and(|rest| !rest.ends_with(['}', '>', ']']));
        let in_url = range.start > 0 && markup.role(range.start - 1) == Role::Url;
        let verbatim =
            markup.role(open.start).is_verbatim() || in_url || in_path && !typed.starts_with('{');
        let block = markup.block_at(open.start).filter(|block| close.start < block.range.end);
        let is_whole =
            if verbatim { self.verbatim && !typed.contains(['\n', '\r']) } else { block.is_some() };
        if !is_whole || markup.format == Format::Latex && !is_balanced(typed) {
            return None;
        }
        let blank = |range, kind, label| Blank { range, kind, label, verbatim };
        if kind == Kind::Brace && typed.starts_with('{') && typed.ends_with('}') {
            let label =
                super::mustache::label(&typed[1..typed.len() - 1], before, &self.variables)?;
            if before.ends_with('{')
                && after.starts_with('}')
                && markup.char_before(range.start).is_some()
            {
                range = range.start - 1..range.end + 1;
            }
            return Some((blank(range, Kind::Mustache, Some(label)), Evidence::Field));
        }
        if kind == Kind::Angle && typed == "blank" && !verbatim {
            return Some((blank(range, Kind::Token, None), Evidence::Field));
        }
        if kind == Kind::Angle && before.ends_with('<') && after.starts_with('>') {
            // The `<<Name>>` of a mail merge.
            range = range.start - 1..range.end + 1;
        }
        if is_syntax(markup, kind, &range, typed) {
            return None;
        }
        let label = if verbatim { typed.to_owned() } else { markup.prose(inside) };
        let label = label.trim();
        let unlabelled = match label {
            "TBD" | "tbd" | "TODO" | "XXX" => Some(Kind::Marker),
            "__" if kind == Kind::Bracket => Some(Kind::Underscores),
            "●" | "•" if kind == Kind::Bracket => Some(kind),
            _ => None,
        };
        if let Some(kind) = unlabelled {
            return (!verbatim).then(|| (blank(range, kind, None), Evidence::Field));
        }
        let evidence = label::judge(label)?;
        let evidence = match block.filter(|_| !verbatim) {
            Some(block) => in_context(markup, block, kind, &range, label, evidence)?,
            None => in_code(kind, label, evidence)?,
        };
        Some((blank(range, kind, Some(label.to_owned())), evidence))
    }
}

fn is_balanced(source: &str) -> bool {
    let step = |depth: usize, c| match c {
        '{' => Some(depth + 1),
        '}' => depth.checked_sub(1),
        _ => Some(depth),
    };
    source.chars().try_fold(0, step) == Some(0)
}

/// Whether the delimiters belong to a link, an index, a type, a tag or a command line.
fn is_syntax(markup: &Markup, kind: Kind, range: &Range<usize>, inside: &str) -> bool {
    let text = markup.text;
    let (before, after) = (markup.char_before(range.start), markup.char_at(range.end));
    let is = |side: Option<char>, marks: &str| side.is_some_and(|c| marks.contains(c));
    let line = lines::around(text, range);
    let start_of_line = &text[line.start..range.start];
    let previous = start_of_line.split_whitespace().next_back().unwrap_or("");
    let is_option = previous
        .strip_prefix('-')
        .is_some_and(|name| name.contains(is_word) && !name.contains('<'));
    let is_usage = start_of_line
        .trim_start()
        .get(..6)
        .is_some_and(|start| start.eq_ignore_ascii_case("usage:"));
    let holds_blank = ["___", "\\_\\_", "＿", "{{"].iter().any(|blank| inside.contains(blank));
    if before.is_some_and(is_word)
        || holds_blank
        || (is_option || is_usage) && !markup.role(range.start).is_verbatim()
    {
        return true;
    }
    match kind {
        Kind::Bracket => {
            is(before, "[])!^@#&_")
                || is(after, "([]{")
                || after.is_some_and(is_word)
                || is(after, ":") && start_of_line.trim().is_empty()
                || PRESSING.has(&previous.to_ascii_lowercase())
        }
        Kind::Brace => {
            let is_variable = is(before, "$") && !inside.contains(' ');
            is_variable || is(before, "{}])^_\\@#%") || text[range.end..].starts_with(['`', '{'])
        }
        _ => {
            inside.trim() != inside
                || is(before, "<:") && previous.ends_with("::")
                || is_tag(markup, inside)
        }
    }
}

/// In code, brackets and braces are mostly the language's own.
fn in_code(kind: Kind, label: &str, evidence: Evidence) -> Option<Evidence> {
    let is_plain = label.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
    let is_sure = match evidence {
        Evidence::Instruction => true,
        Evidence::Field => {
            kind == Kind::Angle
                || label.contains(' ') && is_plain
                || label.starts_with(char::is_uppercase) && kind == Kind::Bracket
        }
        Evidence::Weak => kind == Kind::Angle && is_plain && label.contains([' ', '_', '-']),
    };
    is_sure.then_some(Evidence::Field)
}

/// Weighs a label again by where it stands.
fn in_context(
    markup: &Markup,
    block: &Block,
    kind: Kind,
    range: &Range<usize>,
    label: &str,
    evidence: Evidence,
) -> Option<Evidence> {
    let text = markup.text;
    let line = lines::around(text, range);
    let before = text[line.start.max(block.range.start).min(range.start)..range.start].trim_end();
    let after = text[range.end..line.end.min(block.range.end).max(range.end)].trim_start();
    let words = label.split(' ').count();
    let is_list = label.split(", ").count() == words && words > 1;
    if block.kind == BlockKind::Field {
        // `tags: [news, date]` and `size: {width: 3}` are data.
        let is_data = match kind {
            Kind::Bracket => is_list || before.ends_with("s:") || before.ends_with("s ="),
            _ => label.contains(": ") && evidence != Evidence::Instruction,
        };
        if is_data || kind == Kind::Bracket && evidence == Evidence::Weak {
            return None;
        }
    }
    let starts_block = range.start <= block.range.start;
    let is_alone = starts_block && range.end + 1 >= block.range.end;
    let is_shouted = label.contains([' ', '_']) && !label.contains(char::is_lowercase);
    let is_greeted = ["Dear", "Hi", "Hello"].iter().any(|greeting| before.ends_with(greeting));
    let is_titled = (2..=5).contains(&words) && label.starts_with(char::is_uppercase) && !is_list;
    Some(match (evidence, kind) {
        // `[Email] Fix the footer`: a tag on a change.
        (Evidence::Field, Kind::Bracket)
            if words == 1 && starts_block && is_tagged(label, after) =>
        {
            Evidence::Weak
        }
        (Evidence::Field, _) if is_list && kind == Kind::Brace => return None,
        (Evidence::Weak, _) if is_greeted => Evidence::Field,
        (Evidence::Weak, Kind::Bracket) if is_alone && words >= 4 => Evidence::Field,
        (Evidence::Weak, Kind::Bracket) if (is_titled || is_shouted) && !starts_block => {
            Evidence::Field
        }
        (Evidence::Weak, Kind::Brace) if is_list || label.contains('"') && words < 6 => {
            return None;
        }
        (Evidence::Weak, Kind::Brace | Kind::Angle)
            if is_shouted || words >= 2 && !is_list && !label.contains(": ") =>
        {
            Evidence::Field
        }
        _ => evidence,
    })
}

fn is_tagged(label: &str, after: &str) -> bool {
    after.starts_with(char::is_uppercase)
        || label.starts_with(char::is_lowercase) && after.starts_with(char::is_alphabetic)
}
