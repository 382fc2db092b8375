//! Fits a value between the words around its blank. It loses exactly what the document already has
//! there, so that `$___` never becomes `$$40`, nor `___ °C` the figure of `350 °F`.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    ends_in_abbreviation,
    quantity::{Part, Quantity, Suffix, currency_before, is_numeral, quantities},
};

/// No more of the prose on each side than this many bytes matters.
const REACH: usize = 100;

/// The prose that touches a blank.
#[derive(Clone, Debug, Default)]
pub struct Frame<'a> {
    pub before: &'a str,
    pub after: &'a str,
}

/// The sign or unit beside a blank, which a value does not agree with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch(pub String);

impl<'a> Frame<'a> {
    pub fn new(before: &'a str, after: &'a str) -> Self {
        Self {
            before: &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..],
            after: &after[..after.floor_char_boundary(REACH)],
        }
    }

    /// Whether the blank starts a sentence.
    pub fn opens(&self) -> bool {
        let before = self.before.trim_end();
        !before.contains(char::is_alphanumeric) || before.ends_with(['.', '!', '?', ':', '"', '“'])
    }

    /// The prose before the blank, less a currency at its end.
    pub fn lead_in(&self) -> &'a str {
        &self.before[..currency_before(self.before).map_or(self.before.len(), |it| it.range.start)]
    }

    /// Whether only a figure can stand here, as after `$` or before `%`.
    pub fn wants_figure(&self) -> bool {
        let is_sign = |unit: &Part| !self.after[unit.range.clone()].contains(char::is_alphabetic);
        currency_before(self.before).is_some() || self.suffix().unit.as_ref().is_some_and(is_sign)
    }

    /// The unit that follows the blank.
    pub fn unit(&self) -> Option<super::Unit> {
        self.suffix().unit.map(|part| part.unit)
    }

    pub(super) fn is_in_range(&self) -> bool {
        static BEFORE: LazyLock<Regex> =
            pattern!(r"(?:\bbetween|^ ?(?:to|and|until|-|–)) ?\p{Sc}?$");
        static AFTER: LazyLock<Regex> = pattern!(r"^ ?(?:to|until|-|–) ?\p{Sc}?$");
        BEFORE.is_match(self.before) || AFTER.is_match(self.after)
    }

    fn suffix(&self) -> Suffix {
        let mut suffix = Suffix::parse(self.after, 0, currency_before(self.before).is_some());
        // The `s` of `___s` is a plural, and the `d` of `___d` a tense.
        suffix.unit.take_if(|it| matches!(&self.after[it.range.clone()], "s" | "d"));
        suffix
    }

    /// The part of `value` that the document lacks.
    pub fn fit(&self, value: &str) -> Result<String, Mismatch> {
        let value = self.without_units(value)?;
        let value = self.without_stop(self.without_tail(self.without_head(&value)));
        let is_number_word = value.split([' ', '-']).next().is_some_and(is_numeral)
            && !value.chars().skip(1).any(char::is_uppercase);
        Ok(if is_number_word && !self.opens() { value.to_lowercase() } else { value.to_owned() })
    }

    fn without_units(&self, value: &str) -> Result<String, Mismatch> {
        let (currency, own) = (currency_before(self.before), self.suffix());
        let after = [&own.scale, &own.unit, &own.rate].into_iter().flatten().last();
        if currency.is_none() && after.is_none() {
            return Ok(value.to_owned());
        }
        let mismatch = || {
            let before = currency.as_ref().map_or("", |it| &self.before[it.range.clone()]);
            Mismatch(format!("{before}___{}", after.map_or("", |it| &self.after[..it.range.end])))
        };
        let found = quantities(value);
        // A name or a phrase may stand before a word that is also a unit, as in `the ___ day`.
        let Some(first) = found.first() else {
            return if self.wants_figure() { Err(mismatch()) } else { Ok(value.to_owned()) };
        };
        let last = found.last().unwrap_or(first);
        let mut cuts = self.repeated(value, first, last).ok_or_else(mismatch)?;
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        let mut value = value.to_owned();
        cuts.into_iter().for_each(|cut| value.replace_range(cut, ""));
        Ok(value)
    }

    /// The bytes of a value that the document has too, or `None` if it has something else. A
    /// currency before the blank meets the `first` quantity, and what follows it meets the `last`.
    fn repeated(
        &self,
        value: &str,
        first: &Quantity,
        last: &Quantity,
    ) -> Option<Vec<Range<usize>>> {
        let (currency, own, other) = (currency_before(self.before), self.suffix(), &last.suffix);
        let agree = |part: &Part, own: &Part| part.unit.goes_with(own.unit);
        let mut cuts = Vec::new();
        if let Some(own) = &currency {
            let start = first.currency.as_ref().map_or(first.figure.start, |it| it.range.start);
            let is_led = !["", "-", "−", "–", "+"].contains(&&value[..start]);
            // `$500 CAD` may follow a `$` as it is.
            let is_narrowed =
                |unit: &Part| first.currency.is_some() && own.unit.goes_with(unit.unit);
            let unit =
                first.suffix.unit.as_ref().filter(|unit| agree(unit, own) || !is_narrowed(unit));
            if is_led || !first.currency.iter().chain(unit).all(|part| agree(part, own)) {
                return None;
            }
            cuts.extend(first.currency.iter().chain(unit).map(|part| part.range.clone()));
        }
        match (&own.rate, &other.rate) {
            (Some(own), Some(rate))
                if agree(rate, own)
                    && (rate.unit.kind != "other"
                        || self.after[own.range.clone()] == value[rate.range.clone()]) =>
            {
                cuts.push(rate.range.clone())
            }
            (Some(_), Some(_)) => return None,
            (None, Some(_)) if own.unit.is_some() => return None,
            // A dose is not a dose for each kilogram, though a price may be one for each hour.
            (Some(rate), None)
                if self.after[rate.range.clone()].starts_with('/')
                    && own.unit.is_some()
                    && other.unit.is_some()
                    && !other.unit.as_ref()?.unit.is_money() =>
            {
                return None;
            }
            _ => {}
        }
        if own.scale.is_none() && own.unit.is_none() {
            return Some(cuts);
        }
        let end = [&other.scale, &other.unit, &other.rate].into_iter().flatten().last();
        let rest = value[end.map_or(last.figure.end, |it| it.range.end)..].trim_end_matches('.');
        let is_ordinal = ["st", "nd", "rd", "th", "+"].contains(&rest);
        // `12 school days` loses its last word as any other value does.
        let is_repeated = self.without_tail(value).len() < value.len() && other.unit.is_none();
        let several = first.range != last.range
            && first
                .suffix
                .unit
                .as_ref()
                .is_some_and(|it| own.unit.as_ref().is_none_or(|own| !agree(it, own)));
        if last.is_compound || several || !rest.is_empty() && !is_ordinal && !is_repeated {
            return None;
        }
        match (&own.scale, &other.scale) {
            (Some(own), Some(scale)) if agree(scale, own) => cuts.push(scale.range.clone()),
            (Some(_), Some(_)) => return None,
            (Some(_), None) if last.has_unit() => return None,
            _ => {}
        }
        match (&own.unit, &other.unit) {
            (Some(own), Some(unit)) if !agree(unit, own) => return None,
            (Some(_), Some(unit)) => {
                let qualifier =
                    other.qualifier.as_ref().filter(|_| own.qualifier != other.qualifier);
                if qualifier.is_some() && own.qualifier.is_some() {
                    return None;
                }
                cuts.push(
                    unit.range.start + qualifier.map_or(0, |it| it.len() + 1)..unit.range.end,
                );
            }
            (None, Some(unit)) if !cuts.contains(&unit.range) => return None,
            _ => {}
        }
        if let (Some(own), Some(sign), None) = (&own.unit, &first.currency, &currency) {
            cuts.push(agree(sign, own).then(|| sign.range.clone())?);
        }
        cuts.sort_by_key(|cut| cut.start);
        cuts.dedup();
        Some(cuts)
    }

    /// `Dr. ___` takes `Brack` from `Dr. Brack`, and `#___` takes `7` from `#7`.
    fn without_head<'v>(&self, value: &'v str) -> &'v str {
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
    fn without_tail<'v>(&self, value: &'v str) -> &'v str {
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
    fn without_stop<'v>(&self, value: &'v str) -> &'v str {
        let Some(bare) = value.strip_suffix('.').filter(|bare| !bare.is_empty()) else {
            return value;
        };
        let stays = self.after.is_empty() || ends_in_abbreviation(bare) || bare.ends_with('.');
        if stays && !self.after.starts_with('.') { value } else { bare }
    }
}
