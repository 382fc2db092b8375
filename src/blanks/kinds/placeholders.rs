//! Labelled placeholders: `[Company Name]`, `{{name}}`, `{a hint}`, `<insert x>` and `«Name»`.

use std::{ops::Range, sync::LazyLock};

use memchr::{memchr2_iter, memmem};
use regex::Regex;

use super::context::{self, Habits};
use super::label::{self, Evidence};
use crate::blanks::markup::{Markup, Role};
use crate::blanks::{Blank, Kind, Rules};

/// The longest placeholder, in bytes.
const MAX_LENGTH: usize = 1000;
/// A form or a letter has a blank in every so many bytes, or more.
const DENSE: usize = 250;

pub(super) fn find(markup: &Markup, rules: &Rules, blanks: &mut Vec<Blank>) {
    let text = markup.text.as_bytes();
    let marks =
        |open, close| memchr2_iter(open, close, text).map(move |at| (at..at + 1, text[at] == open));
    let spelled = |open: &'static str, close: &'static str| {
        let all = |mark: &'static str| {
            memmem::find_iter(text, mark).map(move |at| (at..at + mark.len(), mark == open))
        };
        let mut marks: Vec<_> = all(open).chain(all(close)).collect();
        marks.sort_by_key(|(mark, _)| mark.start);
        marks.into_iter()
    };
    let mut search = Search { markup, rules, habits: Habits::new(markup.text), found: Vec::new() };
    search.pairs(Kind::Bracket, marks(b'[', b']'));
    search.pairs(Kind::Bracket, spelled("【", "】"));
    search.pairs(Kind::Bracket, spelled("［", "］"));
    search.pairs(Kind::Brace, marks(b'{', b'}'));
    search.pairs(Kind::Angle, marks(b'<', b'>'));
    search.pairs(Kind::Angle, spelled("&lt;", "&gt;"));
    search.pairs(Kind::Angle, spelled("«", "»"));
    let found = search.found;
    let others =
        blanks.len() + found.iter().filter(|(_, evidence)| *evidence > Evidence::Weak).count();
    let least = [Kind::Bracket, Kind::Brace, Kind::Angle]
        .map(|kind| (kind, least_evidence(markup, rules, &search.habits, &found, kind, others)));
    let counts = |(blank, evidence): &(Blank, Evidence)| {
        least.iter().all(|(kind, least)| *kind != blank.kind || evidence >= least)
    };
    blanks.extend(found.into_iter().filter(counts).map(|(blank, _)| blank));
}

/// Where a kind of delimiter is a template's, the doubtful ones are placeholders too. `others` is
/// the number of sure blanks of any kind.
fn least_evidence(
    markup: &Markup,
    rules: &Rules,
    habits: &Habits,
    found: &[(Blank, Evidence)],
    kind: Kind,
    others: usize,
) -> Evidence {
    let own = || found.iter().filter(|(blank, _)| blank.kind == kind && !blank.verbatim);
    let sure = Vec::from_iter(own().filter(|(_, evidence)| *evidence > Evidence::Weak));
    let weak = own().filter(|(_, evidence)| *evidence == Evidence::Weak).count();
    let has_phrase =
        sure.iter().any(|(blank, _)| blank.label.as_ref().is_some_and(|it| it.contains(' ')));
    // Tags open their lines, as in a list of changes, and placeholders stand anywhere.
    let is_inside = |blank: &Blank| {
        markup.block_at(blank.range.start).is_some_and(|it| it.range.start < blank.range.start)
    };
    let inside =
        own().filter(|(blank, evidence)| *evidence >= Evidence::Weak && is_inside(blank)).count();
    let may_be_links = kind == Kind::Bracket && habits.has_links();
    let is_dense = (inside + others) * DENSE >= markup.text.len() && !may_be_links;
    // Lines of nothing but a bracket, or a name and a bracket, as in a letter's address.
    let is_line = |(blank, evidence): &&(Blank, Evidence)| {
        let line = crate::blanks::lines::around(markup.text, &blank.range);
        let before = markup.prose(line.start..blank.range.start);
        *evidence >= Evidence::Weak
            && (before.trim().is_empty() || before.trim_end().ends_with([':', '：']))
            && markup.prose(blank.range.end..line.end).trim().is_empty()
    };
    let is_form = !may_be_links
        && (weak + others) * DENSE >= markup.text.len()
        && own().filter(is_line).count() + inside >= 3
        && (inside + others > 0 || markup.text.len() < 300);
    if rules.is_template
        || is_dense && (inside >= 3 && (others > 0 || inside >= 5) || inside >= 2 && others >= 3)
        || rules.has_sources && is_dense && inside + others >= 3
    {
        Evidence::Faint
    } else if (sure.len() >= 2 || has_phrase) && weak <= 3 * sure.len()
        || rules.has_sources && is_dense
        || markup.conventions.is_word && weak + others >= 2
        // The lists of words that make a placeholder sure are English.
 || is_dense && inside >= 2 && !crate::blanks::looks_english(markup.text)
        || is_form
    {
        Evidence::Weak
    } else {
        Evidence::Field
    }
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
    rules: &'m Rules,
    habits: Habits<'a>,
    found: Vec<(Blank, Evidence)>,
}

impl Search<'_, '_> {
    /// Pairs up delimiters, given with whether they open, and keeps the pairs that are placeholders.
    fn pairs(&mut self, kind: Kind, marks: impl Iterator<Item = (Range<usize>, bool)>) {
        // A hint in braces may quote a placeholder; brackets around one are an optional clause.
        let max_height = u8::from(kind != Kind::Bracket);
        let mut open: Vec<(Range<usize>, u8)> = Vec::new();
        for (mark, opens) in marks {
            let role = self.markup.role(mark.start);
            if !(matches!(role, Role::Prose | Role::Symbol)
                || (self.rules.verbatim || kind == Kind::Brace) && role.is_verbatim())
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
            self.found.extend(self.placeholder(kind, opener, mark));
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
        // `/users/{id}` and `branch.<name>` are code, though nobody marked them.
        let in_path = kind != Kind::Bracket
            && !markup.conventions.is_word
            && before
                .strip_suffix(['/', '.', '='])
                .is_some_and(|rest| !rest.ends_with(['}', '>', ']', '.']));
        let in_url = range.start > 0 && markup.role(range.start - 1) == Role::Url;
        let verbatim =
            markup.role(open.start).is_verbatim() || in_url || in_path && !typed.starts_with('{');
        let block = markup.block_at(open.start).filter(|block| close.start < block.range.end);
        let is_whole = if verbatim { !typed.contains(['\n', '\r']) } else { block.is_some() };
        if !is_whole || markup.conventions.braces_group && !is_balanced(typed) {
            return None;
        }
        let blank = |range, kind, label| Blank { range, kind, label, verbatim };
        if kind == Kind::Brace && typed.starts_with('{') && typed.ends_with('}') {
            let variables = self.habits.variables();
            let label =
                super::mustache::label(&typed[1..typed.len() - 1], before, variables, self.rules)?;
            // Code shows the variables of other programs. A link has only the document's own.
            let is_code = matches!(markup.role(open.start), Role::Code | Role::Literal);
            if is_code && !self.rules.verbatim && !self.rules.expects(Some(&label)) {
                return None;
            }
            if before.ends_with('{')
                && after.starts_with('}')
                && markup.char_before(range.start).is_some()
            {
                range = range.start - 1..range.end + 1;
            }
            return Some((blank(range, Kind::Mustache, Some(label)), Evidence::Field));
        }
        if verbatim && !self.rules.verbatim {
            return None;
        }
        if kind == Kind::Angle && typed == "blank" && !verbatim {
            return Some((blank(range, Kind::Token, None), Evidence::Field));
        }
        if kind == Kind::Angle && before.ends_with('<') && after.starts_with('>') {
            // The `<<Name>>` of a mail merge.
            range = range.start - 1..range.end + 1;
        }
        let is_tag = markup.conventions.is_word && kind == Kind::Brace && !before.ends_with('{');
        if !is_tag && context::is_syntax(markup, kind, &range, typed) {
            return None;
        }
        let label = if verbatim { typed.to_owned() } else { markup.prose(inside) };
        let label = label.trim();
        let unlabelled = match label {
            "TBD" | "tbd" | "TODO" | "XXX" => Some(Kind::Marker),
            "X" | "x" if kind == Kind::Bracket && is_figure(before, after) => Some(Kind::Marker),
            "__" if kind == Kind::Bracket => Some(Kind::Underscores),
            "●" | "•" if kind == Kind::Bracket => Some(kind),
            _ => None,
        };
        if let Some(kind) = unlabelled {
            return (!verbatim).then(|| (blank(range, kind, None), Evidence::Field));
        }
        let is_name = |c: char| c.is_alphanumeric() || "_.-".contains(c);
        if markup.conventions.is_word
            && kind == Kind::Brace
            && label.starts_with(char::is_alphabetic)
            && label.chars().all(is_name)
        {
            return Some((blank(range, kind, Some(label.to_owned())), Evidence::Field));
        }
        let is_quotation = text[open.clone()].starts_with('«');
        let evidence = match block.filter(|_| !verbatim) {
            _ if self.rules.expects(Some(label))
                && context::may_take_key(markup, &range, label) =>
            {
                Evidence::Field
            }
            _ if !verbatim && !self.rules.is_template && self.is_metavariable(kind, label) => {
                return None;
            }
            _ if is_quotation => context::in_guillemets(label)?,
            Some(_)
                if self.rules.is_template
                    && label
                        .split(' ')
                        .filter(|it| it.len() > 2 && it.chars().all(char::is_alphabetic))
                        .count()
                        > 2 =>
            {
                Evidence::Field
            }
            Some(block) => context::in_prose(markup, &self.habits, block, kind, &range, label)?,
            None => context::in_code(kind, label, label::evidence(label)?)?,
        };
        Some((blank(range, kind, Some(label.to_owned())), evidence))
    }

    /// In a manual, `<file>` and `[NO_CACHE]` describe syntax, and only `[Company Name]` or an
    /// instruction asks for anything.
    fn is_metavariable(&self, kind: Kind, label: &str) -> bool {
        let is_title = label.contains(' ')
            && label.starts_with(char::is_uppercase)
            && label.contains(char::is_lowercase);
        let asks = match label::evidence(label) {
            Some(Evidence::Instruction) => true,
            evidence => evidence == Some(Evidence::Field) && (is_title || kind == Kind::Bracket),
        };
        kind != Kind::Brace && !asks && self.habits.has_usage()
    }
}

/// Whether a figure belongs between two texts, so that an `[X]` there is no ticked box.
fn is_figure(before: &str, after: &str) -> bool {
    static UNIT: LazyLock<Regex> =
        pattern!(r"^(?:%| (?:[a-z]+ )?(?:minute|hour|day|week|month|year)s\b)");
    let is_in_sentence =
        before.strip_suffix(' ').is_some_and(|it| it.ends_with(char::is_lowercase));
    before.ends_with(['$', '€', '£']) || is_in_sentence && UNIT.is_match(after)
}

fn is_balanced(source: &str) -> bool {
    let step = |depth: usize, c| match c {
        '{' => Some(depth + 1),
        '}' => depth.checked_sub(1),
        _ => Some(depth),
    };
    source.chars().try_fold(0, step) == Some(0)
}
