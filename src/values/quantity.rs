//! Parses a number with all that belongs to it: `-$1.2 million`, `<5 mg/kg`, `2 hours 30 minutes`.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::units::Unit;

const NUMERAL: &str = "(?i:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:thir|four|fif|six|seven|\
    eigh|nine)teen|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)";
const NUMBER: &str = r"(?:(?:\d{1,3}(?:[ \x{A0}\x{202F}\x{2009}'’]\d{3})+\b|\d+)(?:[.,٫٬]\d+)*(?:[eE][-+]?\d+\b|(?: \d+)?[/⁄]\d+| ?[¼-¾⅐-⅞])?|[.,]\d+|[¼-¾⅐-⅞])";

static FIGURE: LazyLock<Regex> = pattern!(
    r"{0}(?:(?:-| ?– ?){0})?|\b{1}(?:(?:[ -](?:hundred|thousand)(?: and)?)?[ -]{1})*\b",
    NUMBER,
    NUMERAL
);
/// A word or sign that may be a unit, and what may come before it.
static NEXT: LazyLock<Regex> = pattern!(
    r"^(?:\s(?<qualifier>(?i:business|working|calendar|full|square|sq\.?|cubic|metric|nautical|fluid)\s)|[\s-]?)(?<unit>[°º]\s?[CFcf]\b|[\pL°]+[23²³]?\b\$?|[\p{Sc}%‰°℃℉])"
);
static RATE: LazyLock<Regex> = pattern!(r"^(?:\s?/\s?|\s(?:per|an?|each)\s)(\pL+[23²³]?)\b");
static LAST: LazyLock<Regex> = pattern!(r"(?:\b[A-Z]{1,2}\$|\p{Sc}|\b\pL{2,3}\.?)\s?$");

/// A unit, and the bytes that spell it with the space on the number's side.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub range: Range<usize>,
    pub unit: Unit,
}

/// What may follow a figure, in this order.
#[derive(Clone, Debug, Default)]
pub struct Suffix {
    pub scale: Option<Part>,
    pub unit: Option<Part>,
    /// `business` in `5 business days`.
    pub qualifier: Option<String>,
    pub rate: Option<Part>,
}

#[derive(Clone, Debug)]
pub struct Quantity {
    /// All of it but a rate in words or of money, which a sentence may as well give in its own way.
    pub range: Range<usize>,
    pub(super) currency: Option<Part>,
    pub(super) figure: Range<usize>,
    pub(super) suffix: Suffix,
    /// Whether a second figure follows, in a smaller unit.
    pub(super) is_compound: bool,
}

impl Quantity {
    pub fn has_unit(&self) -> bool {
        self.currency.is_some() || self.suffix.unit.is_some()
    }
}

/// Whether a word is a number in English.
pub fn is_numeral(word: &str) -> bool {
    static WORD: LazyLock<Regex> = pattern!("^{}$", NUMERAL);
    WORD.is_match(word) || word.len() > 4 && Unit::of(word).is_some_and(|it| it.kind == "scale")
}

/// The quantities of a text, in order. Figures inside a time, a date or a code are none.
pub fn quantities(text: &str) -> Vec<Quantity> {
    let mut all: Vec<Quantity> = Vec::new();
    for found in FIGURE.find_iter(text) {
        let mut figure = found.range();
        // The stop of `Rs.500` or `No.5` is no decimal point.
        if found.as_str().starts_with(['.', ','])
            && text[..figure.start].ends_with(char::is_alphanumeric)
        {
            figure.start += 1;
        }
        let currency = currency_before(&text[..figure.start]);
        let start = currency.as_ref().map_or(figure.start, |it| it.range.start);
        let joins = |mut side: Box<dyn Iterator<Item = char> + '_>| {
            side.next().is_some_and(|c| ":/-".contains(c))
                && side.next().is_some_and(char::is_numeric)
        };
        let is_inside = text[..start].ends_with(|c: char| c.is_alphanumeric() && c < '\u{E00}')
            || joins(Box::new(text[..start].chars().rev()))
            || joins(Box::new(text[figure.end..].chars()));
        if is_inside {
            continue;
        }
        let suffix = Suffix::parse(text, figure.end, currency.is_some());
        let is_money =
            currency.is_some() || suffix.unit.as_ref().is_none_or(|it| it.unit.is_money());
        let rate =
            suffix.rate.as_ref().filter(|it| !is_money && text[it.range.clone()].starts_with('/'));
        let last = rate.or(suffix.unit.as_ref()).or(suffix.scale.as_ref());
        let range = signed(text, start)..last.map_or(figure.end, |it| it.range.end);
        let new = Quantity { range, currency, figure, suffix, is_compound: false };
        match all.last_mut() {
            Some(earlier) if continues(text, earlier, &new) => {
                (earlier.range.end, earlier.is_compound) = (new.range.end, true);
            }
            _ => all.push(new),
        }
    }
    all
}

fn continues(text: &str, earlier: &Quantity, next: &Quantity) -> bool {
    let between = text.get(earlier.range.end..next.range.start);
    let units = earlier.suffix.unit.as_ref().zip(next.suffix.unit.as_ref());
    matches!(between, Some("" | " " | " and "))
        && units.is_some_and(|(a, b)| {
            a.unit.kind == b.unit.kind && a.unit != b.unit && !a.unit.is_money()
        })
}

/// Where a quantity starts, with its sign or comparison.
fn signed(text: &str, start: usize) -> usize {
    let rest = text[..start].trim_end_matches(['-', '−', '–', '+', '±', '<', '>', '=', '≤', '≥']);
    let signs = ["-", "−", "–", "+", "±", "<", ">", "≤", "≥", "<=", ">=", "<-", ">-"];
    let is_sign =
        signs.contains(&&text[rest.len()..start]) && !rest.ends_with(char::is_alphanumeric);
    if is_sign { rest.len() } else { start }
}

/// The currency that a text ends with, perhaps before the minus of `$-5`.
pub fn currency_before(text: &str) -> Option<Part> {
    let unsigned = text.strip_suffix(['-', '−']).unwrap_or(text);
    let found =
        LAST.find_at(unsigned, unsigned.floor_char_boundary(unsigned.len().saturating_sub(8)))?;
    let unit = Unit::of(found.as_str().trim_end()).filter(|unit| unit.is_money())?;
    Some(Part { range: found.range(), unit })
}

impl Suffix {
    /// Reads from `at`. After a currency, `m` is a million, and only a currency is a unit.
    pub fn parse(text: &str, mut at: usize, is_money: bool) -> Self {
        let next = |at: usize| {
            let found = NEXT.captures(&text[at..])?;
            let word = found["unit"].replace(' ', "");
            let word = match &*word {
                "m" | "M" | "mm" | "MM" if is_money => "million",
                "b" | "B" if is_money => "billion",
                "M" if found[0].len() == 1 => "million",
                "in" if found[0].len() == 2 => "inch",
                word => word,
            };
            let part = Part { range: at..at + found[0].len(), unit: Unit::of(word)? };
            Some((part, found.name("qualifier").map(|it| it.as_str().trim().to_lowercase())))
        };
        let mut suffix = Self::default();
        if let Some((scale, _)) = next(at).filter(|(it, _)| it.unit.kind == "scale") {
            at = scale.range.end;
            suffix.scale = Some(scale);
        }
        let is_unit =
            |(it, _): &(Part, _)| it.unit.kind != "scale" && (!is_money || it.unit.is_money());
        if let Some((unit, qualifier)) = next(at).filter(is_unit) {
            at = unit.range.end;
            (suffix.unit, suffix.qualifier) = (Some(unit), qualifier);
        }
        suffix.rate = RATE.captures(&text[at..]).and_then(|found| {
            // Anything may be counted after a stroke, as in `mg/dose`.
            let other = found[0].starts_with('/').then_some(Unit { kind: "other", name: "" });
            Some(Part { range: at..at + found[0].len(), unit: Unit::of(&found[1]).or(other)? })
        });
        suffix
    }
}
