//! A figure to calculate with, which remembers how it was written.

use std::{collections::HashMap, sync::LazyLock};

use num2words::Num2Words;
use regex::Regex;
use rust_decimal::{Decimal, RoundingStrategy};

use super::{quantity::quantities, units::Unit};

static POINT: LazyLock<Regex> = pattern!(r"^(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d+)?$");
static COMMA: LazyLock<Regex> = pattern!(r"^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?$");
/// More than a thousand in half of Europe, and a little more than one elsewhere.
static UNCLEAR: LazyLock<Regex> = pattern!(r"^[1-9]\d{0,2}\.\d{3}$");

static NUMERALS: LazyLock<HashMap<String, i64>> = LazyLock::new(|| {
    let spelled =
        |number: i64| Some((Num2Words::new(number).to_words().ok()?.replace('-', " "), number));
    (0..100).filter_map(spelled).collect()
});

#[derive(Clone, Debug, Default)]
pub struct Amount {
    pub number: Decimal,
    pub unit: Option<Unit>,
    /// What it is the price or the dose for, as in `€75/hour`.
    pub per: Option<Unit>,
    /// The unit as it is typed, on either side of the figure.
    before: String,
    after: String,
    is_grouped: bool,
    has_decimal_comma: bool,
}

impl Amount {
    /// `None` unless the text has exactly one figure, and that is no range or bound.
    pub fn parse(text: &str) -> Option<Self> {
        let [quantity] = &quantities(text)[..] else { return None };
        let typed = &text[quantity.figure.clone()];
        let suffix = &quantity.suffix;
        let unit = quantity.currency.as_ref().or(suffix.unit.as_ref()).map(|part| part.unit);
        let rest = [&text[..quantity.range.start], &text[quantity.range.end..]].concat();
        let lead = &text[quantity.range.start..quantity.figure.start];
        let is_money = unit.is_some_and(Unit::is_money);
        if quantity.is_compound
            || rest.contains(char::is_numeric)
            || lead.contains(['<', '>', '≤', '≥', '±'])
            || is_money && UNCLEAR.is_match(typed)
        {
            return None;
        }
        let digits = typed.replace(|c: char| c.is_whitespace() || "'’".contains(c), "");
        let has_decimal_comma = !POINT.is_match(&digits) && COMMA.is_match(&digits);
        let mut number: Decimal = match NUMERALS.get(&typed.to_lowercase().replace('-', " ")) {
            Some(&number) => number.into(),
            None if has_decimal_comma => digits.replace('.', "").replace(',', ".").parse().ok()?,
            None => POINT.is_match(&digits).then(|| digits.replace(',', ""))?.parse().ok()?,
        };
        if let Some(scale) = &suffix.scale {
            let powers = [
                ("hundred", 2),
                ("thousand", 3),
                ("lakh", 5),
                ("million", 6),
                ("crore", 7),
                ("billion", 9),
            ];
            let (_, power) = powers.into_iter().find(|(name, _)| *name == scale.unit.name)?;
            number = number.checked_mul(10_i64.pow(power).into())?.normalize();
        }
        let is_negative = lead.contains(['-', '−', '–']) || rest.trim() == "()";
        let spelling = |part: &Option<super::quantity::Part>| {
            part.as_ref().map_or("", |it| &text[it.range.clone()]).to_owned()
        };
        Some(Self {
            number: if is_negative { -number } else { number },
            unit,
            per: suffix.rate.as_ref().map(|part| part.unit),
            before: spelling(&quantity.currency),
            after: spelling(&suffix.unit),
            is_grouped: is_money || typed.contains(',') && !has_decimal_comma,
            has_decimal_comma,
        })
    }

    pub fn is_money(&self) -> bool {
        self.unit.is_some_and(Unit::is_money)
    }

    pub fn is_percentage(&self) -> bool {
        self.unit.is_some_and(|unit| unit.name == "%")
    }

    /// Another number in this one's manner. Money is rounded to cents, with halves away from zero.
    pub fn spell(&self, number: Decimal) -> String {
        let is_whole = self.unit.is_some_and(|unit| ["¥", "JPY", "₩", "₫"].contains(&unit.name));
        let places = if is_whole {
            0
        } else if self.is_money() {
            2
        } else {
            6
        };
        let mut number = number
            .round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero)
            .normalize();
        if !is_whole
            && (self.number.scale() == 2 || self.is_money() && number.scale() > 0)
            && number.scale() < 2
        {
            number.rescale(2);
        }
        let digits = number.abs().to_string();
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        let (group, point) = if self.has_decimal_comma { (".", ",") } else { (",", ".") };
        let groups = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        let whole = Vec::from_iter(groups).join(if self.is_grouped { group } else { "" });
        let (sign, point) = (
            if number < Decimal::ZERO { "-" } else { "" },
            if fraction.is_empty() { "" } else { point },
        );
        format!("{sign}{}{whole}{point}{fraction}{}", self.before, self.after)
    }

    /// As on a cheque.
    pub fn in_words(&self) -> Option<String> {
        let words = |number: Decimal| Num2Words::new(i64::try_from(number).ok()?).to_words().ok();
        let counted = |number: Decimal, one: &str, many: &str| {
            Some(format!("{} {}", words(number)?, if number == Decimal::ONE { one } else { many }))
        };
        let (whole, cents) = (self.number.trunc(), self.number.fract() * Decimal::ONE_HUNDRED);
        let [one, many, cent, more] = match self.unit.map(|unit| unit.name) {
            _ if self.number.is_sign_negative()
                || self.number.scale() > 2
                || !cents.fract().is_zero() =>
            {
                return None;
            }
            Some("$" | "USD" | "CAD" | "AUD" | "NZD" | "SGD" | "HKD") => {
                ["dollar", "dollars", "cent", "cents"]
            }
            Some("€") => ["euro", "euros", "cent", "cents"],
            Some("£" | "pound") => ["pound", "pounds", "penny", "pence"],
            Some("¥" | "JPY") => ["yen", "yen", "sen", "sen"],
            Some("₹") => ["rupee", "rupees", "paisa", "paise"],
            name => {
                let fraction = if cents.is_zero() {
                    String::new()
                } else {
                    format!(" and {:02}/100", cents.normalize())
                };
                let unit = if name == Some("%") {
                    "percent".into()
                } else {
                    format!("{}{}", self.before, self.after)
                };
                return Some(
                    format!("{}{fraction} {}", words(whole)?, unit.trim()).trim_end().to_owned(),
                );
            }
        };
        let main = counted(whole, one, many)?;
        Some(if cents.is_zero() {
            main
        } else {
            format!("{main} and {}", counted(cents, cent, more)?)
        })
    }
}
