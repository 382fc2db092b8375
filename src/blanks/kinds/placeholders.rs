//! Labelled placeholders: `[Company Name]`, `{{name}}`, `{a hint}` and `<insert x>`.

use std::ops::Range;

use memchr::{memchr2_iter, memmem};

use super::context::{self, Habits};
use super::label::{self, Evidence};
use crate::blanks::markup::{Markup, Role};
use crate::blanks::{Blank, Format, Kind, Rules};

/// The longest placeholder, in bytes.
const MAX_LENGTH: usize = 1000;

pub(super) fn find(markup: &Markup, rules: &Rules, blanks: &mut Vec<Blank>) {
    let text = markup.text.as_bytes();
    let marks =
        |open, close| memchr2_iter(open, close, text).map(move |at| (at..at + 1, text[at] == open));
    let mut entities: Vec<_> = (memmem::find_iter(text, "&lt;").map(|at| (at..at + 4, true)))
        .chain(memmem::find_iter(text, "&gt;").map(|at| (at..at + 4, false)))
        .collect();
    entities.sort_by_key(|(mark, _)| mark.start);

    let mut search = Search { markup, rules, habits: Habits::new(markup.text), blanks };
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
    rules: &'m Rules,
    habits: Habits<'a>,
    blanks: &'m mut Vec<Blank>,
}

impl Search<'_, '_> {
    /// Pairs up delimiters, given with whether they open, and keeps the pairs that are placeholders.
    fn pairs(&mut self, kind: Kind, marks: impl Iterator<Item = (Range<usize>, bool)>) {
        // A hint in braces may quote a placeholder; brackets around one are an optional clause.
        let max_height = u8::from(kind != Kind::Bracket);
        let mut open: Vec<(Range<usize>, u8)> = Vec::new();
        let (mut weak, mut sure, mut has_phrase) = (Vec::new(), 0, false);
        for (mark, opens) in marks {
            let role = self.markup.role(mark.start);
            if !(matches!(role, Role::Prose | Role::Symbol)
                || self.rules.verbatim && role.is_verbatim())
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
                Some((blank, Evidence::Weak)) if self.rules.expects(blank.label.as_deref()) => {
                    self.blanks.push(blank);
                }
                Some((blank, Evidence::Weak)) => weak.push(blank),
                Some((blank, _)) => {
                    if blank.kind == kind && !blank.verbatim {
                        sure += 1;
                        has_phrase |= blank.label.as_ref().is_some_and(|label| label.contains(' '));
                    }
                    self.blanks.push(blank);
                }
                None => {}
            }
        }
        // Where these delimiters are a template's, the doubtful ones are placeholders too.
        if (sure >= 2 || has_phrase) && weak.len() <= 3 * sure {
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
        // `/users/{id}` and `branch.<name>` are code, though nobody marked them.
        let in_path = kind != Kind::Bracket
            && before
                .strip_suffix(['/', '.', '='])
                .is_some_and(|rest| !rest.ends_with(['}', '>', ']', '.']));
        let in_url = range.start > 0 && markup.role(range.start - 1) == Role::Url;
        let verbatim =
            markup.role(open.start).is_verbatim() || in_url || in_path && !typed.starts_with('{');
        let block = markup.block_at(open.start).filter(|block| close.start < block.range.end);
        let is_whole = if verbatim {
            self.rules.verbatim && !typed.contains(['\n', '\r'])
        } else {
            block.is_some()
        };
        if !is_whole || markup.format == Format::Latex && !is_balanced(typed) {
            return None;
        }
        let blank = |range, kind, label| Blank { range, kind, label, verbatim };
        if kind == Kind::Brace && typed.starts_with('{') && typed.ends_with('}') {
            let label = super::mustache::label(
                &typed[1..typed.len() - 1],
                before,
                self.habits.variables(),
            )?;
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
        if context::is_syntax(markup, kind, &range, typed) {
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
            Some(block) => {
                context::in_prose(markup, &self.habits, block, kind, &range, label, evidence)?
            }
            None => context::in_code(kind, label, evidence)?,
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
