//! The basis that a blank's name states for its value: a unit, a period, with tax or without, or a
//! remark in parentheses. A value that its source gives on another basis is not the one wanted.

use std::sync::LazyLock;

use regex::Regex;

use super::{Amount, Form, Mismatch, Unit};

/// How many words on each side of an amount may give its basis.
const REACH: usize = 3;
/// In each pattern, a group is one basis, and the groups exclude each other.
static PERIOD: LazyLock<Regex> = pattern!(
    r"(?ix) (\bhourly|{0}(?:hour|hr))\b | (\bdaily|{0}day)\b | (\bweekly|{0}(?:week|wk))\b
      | (\bmonthly|\bpcm|{0}(?:month|mo))\b | (\bquarterly|{0}quarter)\b
      | (\bannual(?:ly)?|\byearly|\bp\.a|{0}(?:year|yr|annum))\b",
    r"(?:\b(?:per|an?|each|every)\ |/\ ?)"
);
static TAX: LazyLock<Regex> = pattern!(
    r"(?i)(\b(?:inc\w*|with)\.?(?: of)? {0})|((?:\b(?:ex\w*|before|without|plus)|\+)\.?(?: of)? ?{0})",
    r"(?:vat|gst|tax)\b"
);
static REMARK: LazyLock<Regex> = pattern!(r" \(([^()]+)\)$");
static UNIT: LazyLock<Regex> = pattern!(r"(?: \((?:in )?| in |_)([^\s_()]+)\)?$");
/// A remark that tells how to answer, and not what is asked.
static HINT: LazyLock<Regex> = pattern!(r"(?i)^(?:e\.?g\b|if |as |optional|required)|[/,]| .* ");

/// Fails with the words of a blank's `name` that the `excerpt` around a `value` contradicts. A key
/// with that very name is taken at its word.
pub fn check_basis(name: &str, value: &str, excerpt: &str) -> Result<(), Mismatch> {
    let (before, after) = excerpt.split_once(value).unwrap_or_default();
    let key = before.strip_suffix(": ").unwrap_or_default();
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    if letters(key) == letters(name) {
        return Ok(());
    }
    let of_amount = |amount: Amount| {
        let near = near(before, value, after);
        let other = |bases: &Regex| other_basis(bases, &name.replace('_', " "), &near);
        other_unit(name, key, &amount).or_else(|| other(&PERIOD)).or_else(|| other(&TAX))
    };
    let words = Amount::parse(value).and_then(of_amount).or_else(|| other_remark(name, key));
    words.map_or(Ok(()), |words| Err(Mismatch(words)))
}

/// A value with the nearest words of its clause.
fn near(before: &str, value: &str, after: &str) -> String {
    let before = before.rsplit([',', ';']).next().unwrap_or_default().split_whitespace();
    let after = after.split([',', ';']).next().unwrap_or_default().split_whitespace();
    let mut words = Vec::from_iter(before.rev().take(REACH));
    words.reverse();
    words.extend([value].into_iter().chain(after.take(REACH)));
    words.join(" ").replace('_', " ")
}

fn other_basis(bases: &Regex, name: &str, near: &str) -> Option<String> {
    let group = |found: &regex::Captures| found.iter().skip(1).position(|it| it.is_some());
    let [wanted] = &Vec::from_iter(bases.captures_iter(name))[..] else { return None };
    let stated = Vec::from_iter(bases.captures_iter(near).map(|it| group(&it)));
    (!stated.is_empty() && !stated.contains(&group(wanted))).then(|| wanted[0].to_owned())
}

fn unit(name: &str) -> Option<(Unit, &str)> {
    let spelling = UNIT.captures(name)?.get(1)?.as_str();
    Some((Unit::of(spelling)?, spelling))
}

fn other_unit(name: &str, key: &str, amount: &Amount) -> Option<String> {
    let (wanted, spelling) = unit(name)?;
    let stated = amount.unit.or(unit(key).map(|it| it.0))?;
    // `price_min` is not in minutes, nor `Rate (day)` in days.
    let is_meant = stated.kind == wanted.kind || wanted.name == "pound";
    (is_meant && !stated.goes_with(wanted) && !wanted.goes_with(stated)).then(|| spelling.into())
}

/// `Phone (home)` is not `Phone (work)`.
fn other_remark(name: &str, key: &str) -> Option<String> {
    let remark = |text: &str| {
        let found = REMARK.captures(text)?;
        let is_basis =
            !HINT.is_match(&found[1]) && unit(text).is_none() && Form::of(text).is_none();
        is_basis.then(|| found[1].to_lowercase())
    };
    let (wanted, stated) = remark(name).zip(remark(key))?;
    let is_alike = wanted.contains(&stated) || stated.contains(&wanted);
    (!is_alike && !TAX.is_match(&wanted) && !PERIOD.is_match(&wanted)).then_some(wanted)
}
