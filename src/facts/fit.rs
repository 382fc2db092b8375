//! Fits a value between the words around its blank, so that `$___` never becomes `$$40`.

use super::{
    lexicon::{Shape, Unit},
    read::ends_in_abbreviation,
    spans::{self, currency_before, unit_after},
};

/// The prose that touches a blank.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub before: String,
    pub after: String,
}

impl Frame {
    /// The currency or unit that the document already has beside the blank.
    pub(super) fn unit(&self) -> Option<(Shape, Unit)> {
        let currency = currency_before(&self.before).map(|(_, unit)| (Shape::Money, unit));
        // The `s` of `___s` is a plural.
        let after = unit_after(&self.after)
            .filter(|(length, ..)| *length > 1 || !self.after.starts_with('s'));
        currency.or(after.map(|(_, shape, unit)| (shape, unit)))
    }

    /// The part of `value` that the document lacks; `None` if its unit is another one.
    pub fn fit<'a>(&self, value: &'a str) -> Option<&'a str> {
        let mut value = value;
        let opening = || {
            let head = &value[..value.floor_char_boundary(80)];
            spans::shaped(head)
                .into_iter()
                .find(|span| span.range.start == 0 && span.unit.is_some())
        };
        if let Some((_, unit)) = self.unit()
            && let Some(span) = opening()
        {
            if span.unit != Some(unit) {
                return None;
            }
            let is_open_ended = span.figure.start > 0 && currency_before(&self.before).is_some();
            value = if is_open_ended { &value[span.figure.start..] } else { &value[span.figure] };
        }
        Some(self.without_stop(self.without_tail(self.without_head(value))))
    }

    /// `Dr. ___` takes `Brack` from `Dr. Brack`, and `#___` takes `7` from `#7`.
    fn without_head<'a>(&self, value: &'a str) -> &'a str {
        let before = self.before.trim_end().to_lowercase();
        let touches = !self.before.ends_with(char::is_whitespace);
        let is_repeated = |&(at, c): &(usize, char)| {
            let head = value[..at].to_lowercase();
            let rest = before.strip_suffix(&head).filter(|_| at > 0);
            rest.is_some_and(|rest| {
                !rest.ends_with(char::is_alphabetic) || !head.starts_with(char::is_alphabetic)
            }) && (c == ' '
                || touches
                    && (head == "v" && c.is_numeric()
                        || head.ends_with(['#', '@', '/', '-']) && head != "-"))
        };
        let cut = value.char_indices().take(40).filter(is_repeated).last();
        cut.map_or(value, |(at, _)| value[at..].trim_start())
    }

    /// `___, Inc.` takes `Acme` from `Acme, Inc.`
    fn without_tail<'a>(&self, value: &'a str) -> &'a str {
        let edge = |text: &str| text.trim_matches([' ', ',', '.']).to_lowercase();
        let after = edge(self.after.split(". ").next().unwrap_or_default());
        let is_repeated = |&(at, _): &(usize, &str)| {
            let tail = edge(&value[at..]);
            let rest = after.strip_prefix(&tail).filter(|_| at > 0 && !tail.is_empty());
            rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        let cut = value.rmatch_indices(' ').take(6).filter(is_repeated).last();
        cut.map_or(value, |(at, _)| value[..at].trim_end_matches([' ', ',']))
    }

    /// A full stop at the end of a value stays only where the document needs it.
    fn without_stop<'a>(&self, value: &'a str) -> &'a str {
        let Some(bare) = value.strip_suffix('.').filter(|bare| !bare.is_empty()) else {
            return value;
        };
        let stays = self.after.is_empty() || ends_in_abbreviation(bare) || bare.ends_with('.');
        if stays && !self.after.starts_with('.') { value } else { bare }
    }
}
