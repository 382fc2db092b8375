//! Arithmetic on values as they are written. What is not plainly right gives no result.

use std::sync::LazyLock;

use jiff::{
    ToSpan, Unit as Period,
    civil::{Date, Weekday},
};
use regex::Regex;
use rust_decimal::Decimal;

use super::{
    amount::Amount,
    time::{Clock, Day, Term},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Also a date or a time, and a term after it.
    Sum,
    /// The first less the rest. Also the time from the second to the first.
    Difference,
    /// Also a percentage of an amount.
    Product,
    Quotient,
    Count,
}

/// What is known of the place that a result is for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting {
    /// The unit of time that it is wanted in, by its name in the table of units.
    pub unit: Option<&'static str>,
    /// The date of the notes.
    pub today: Option<Date>,
}

/// A result, or the several that an ambiguous input allows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worked {
    pub texts: Vec<String>,
    pub is_sure: bool,
}

impl Worked {
    /// It is sure if all are the same.
    pub fn any_of(all: impl IntoIterator<Item = String>) -> Option<Self> {
        let mut texts = Vec::new();
        all.into_iter().for_each(|text| texts.extend((!texts.contains(&text)).then_some(text)));
        (!texts.is_empty()).then_some(Self { is_sure: texts.len() == 1, texts })
    }

    pub fn doubted_if(self, is_doubtful: bool) -> Self {
        Self { is_sure: self.is_sure && !is_doubtful, ..self }
    }
}

impl Operation {
    pub fn sign(self) -> &'static str {
        [" + ", " − ", " × ", " ÷ ", ", "][self as usize]
    }

    pub fn apply(self, operands: &[&str], setting: Setting) -> Option<Worked> {
        let is_moment =
            |it: &&str| Day::parse(it, setting.today).is_some() || Clock::parse(it).is_some();
        match (self, operands) {
            (Self::Count, [_, ..]) => Worked::any_of([operands.len().to_string()]),
            (Self::Difference, [end, start]) if operands.iter().all(is_moment) => {
                between(start, end, setting)
            }
            (Self::Sum | Self::Difference, [start, term]) if is_moment(start) => {
                shifted(start, Term::parse(term)?, self == Self::Difference, setting)
            }
            _ if operands.iter().any(is_moment) => None,
            (Self::Product, [a, b]) => product(a, b).or_else(|| product(b, a)),
            (Self::Quotient, [a, b]) => quotient(&Amount::parse(a)?, &Amount::parse(b)?),
            (Self::Sum | Self::Difference, [_, _, ..]) | (Self::Sum, [_]) => {
                total(operands, self == Self::Difference, setting)
            }
            _ => None,
        }
    }
}

fn total(operands: &[&str], subtracts: bool, setting: Setting) -> Option<Worked> {
    let sign = |index: usize| if subtracts && index > 0 { -1 } else { 1 };
    if let Some(minutes) =
        operands.iter().map(|it| Term::parse(it)?.minutes()).collect::<Option<Vec<_>>>()
    {
        let sum: i64 = minutes.iter().enumerate().map(|(index, it)| sign(index) * it).sum();
        let units = Vec::from_iter(operands.iter().map(|it| Some(Amount::parse(it)?.unit?.name)));
        let common = units[0].filter(|_| units.iter().all(|it| *it == units[0]));
        return Worked::any_of(duration(60 * sum, setting.unit.or(common)));
    }
    let all = operands.iter().map(|it| Amount::parse(it)).collect::<Option<Vec<_>>>()?;
    let model = all.iter().max_by_key(|it| (it.unit.is_some(), it.number.scale(), it.number))?;
    let agrees = |it: &Amount| match it.unit.zip(model.unit) {
        Some((own, other)) => (own.goes_with(other) || other.goes_with(own)) && it.per == model.per,
        None => !model.is_percentage(),
    };
    let add = |sum: Decimal, (index, it): (usize, &Amount)| {
        sum.checked_add(it.number * Decimal::from(sign(index)))
    };
    let sum = all.iter().enumerate().try_fold(Decimal::ZERO, add)?;
    Worked::any_of(all.iter().all(agrees).then(|| model.spell(sum)))
}

/// So many times a rate, or so many percent of it.
fn product(times: &str, rate: &str) -> Option<Worked> {
    let (rate, count) =
        (Amount::parse(rate).filter(|it| !it.is_percentage())?, Amount::parse(times));
    let minutes = Term::parse(times).and_then(Term::minutes);
    let (count, divisor) = match (count, minutes, rate.per) {
        (_, Some(minutes), Some(per)) if per.name == "hour" => (minutes.into(), 60),
        // A rate that names no unit is for the hour.
        (None, Some(minutes), None) => (minutes.into(), 60),
        (Some(count), ..) if count.is_percentage() => (count.number, 100),
        (Some(count), ..) if count.is_money() || count.per.is_some() && rate.per.is_none() => {
            return None;
        }
        (Some(count), _, per) => match (count.unit, per) {
            (Some(unit), Some(per)) if per.kind != "other" && unit != per => return None,
            (Some(_), None) if !rate.is_money() && rate.number.scale() < 2 => return None,
            _ => (count.number, 1),
        },
        (None, ..) => return None,
    };
    Worked::any_of([rate.spell(rate.number.checked_mul(count)?.checked_div(divisor.into())?)])
}

fn quotient(whole: &Amount, parts: &Amount) -> Option<Worked> {
    let share = whole.number.checked_div(parts.number)?;
    let is_plain = !parts.is_money()
        && !parts.is_percentage()
        && (parts.unit.is_none() || parts.unit != whole.unit);
    Some(
        Worked::any_of(is_plain.then(|| whole.spell(share.round_dp(4))))?
            .doubted_if(!whole.is_money() && share.normalize().scale() > 2),
    )
}

/// A date or a time, a term later or earlier. A month from the 31st ends with the next month.
fn shifted(start: &str, term: Term, is_earlier: bool, setting: Setting) -> Option<Worked> {
    let span = if is_earlier { -term.span } else { term.span };
    if let Some(clock) = term.minutes().and(Clock::parse(start)) {
        let form = if clock.has_meridiem {
            "%-I:%M %P"
        } else if clock.is_vague {
            "%-H:%M"
        } else {
            "%H:%M"
        };
        return Worked::any_of([clock.time.wrapping_add(span).strftime(form).to_string()]);
    }
    let day =
        Day::parse(start, setting.today).filter(|it| it.has_year || term.span.get_months() < 12)?;
    let end = |(date, form): &(Date, String)| {
        let is_working =
            |day: &Date| ![Weekday::Saturday, Weekday::Sunday].contains(&day.weekday());
        let end = match term.is_in_working_days {
            _ if term.span.get_minutes() != 0 => return None,
            true if day.has_year => {
                let days = date.series(i64::from(span.signum()).days()).skip(1);
                days.filter(is_working).nth(usize::try_from(term.span.get_days() - 1).ok()?)?
            }
            true => return None,
            false => date.checked_add(span).ok()?,
        };
        Some(end.strftime(form).to_string())
    };
    // Nothing tells of public holidays.
    Some(Worked::any_of(day.readings.iter().filter_map(end))?.doubted_if(term.is_in_working_days))
}

fn between(start: &str, end: &str, setting: Setting) -> Option<Worked> {
    let days = Day::parse(start, setting.today).zip(Day::parse(end, setting.today));
    let pairs = days.iter().flat_map(|(start, end)| {
        start.readings.iter().flat_map(move |a| {
            end.readings.iter().map(move |b| (a, b, start.has_year, end.has_year))
        })
    });
    // A date without a year is in that of the other, and both are written in one order.
    let same = pairs.filter_map(|((a, first), (b, second), has_first, has_second)| {
        match (has_first, has_second) {
            (true, true) => (first == second
                || !first.contains("%m")
                || !second.contains("%m")
                || first.starts_with("%Y")
                || second.starts_with("%Y"))
            .then_some((*a, *b)),
            (true, false) => Some((*a, b.with().year(a.year()).build().ok()?)),
            (false, _) => Some((a.with().year(b.year()).build().ok()?, *b)),
        }
    });
    let dates = Vec::from_iter(same.filter(|(a, b)| a <= b));
    if let Some((from, to)) = Clock::parse(start).zip(Clock::parse(end)) {
        static ZONE: LazyLock<Regex> = pattern!(r"\b(?:[A-Z]{1,3}T|UTC)\b|[+-]\d\d:?\d\d$|Z$");
        let [first, second] = [start, end].map(|it| ZONE.find(it).map(|it| it.as_str()));
        if first.zip(second).is_some_and(|(a, b)| a != b) {
            return None;
        }
        let seconds = from.time.duration_until(to.time).as_secs();
        if days.is_none() && matches!(setting.unit, Some("night" | "day" | "week" | "month")) {
            return None;
        } else if days.is_some() && setting.unit != Some("night") {
            let spans = dates.iter().map(|(a, b)| a.duration_until(*b).as_secs() + seconds);
            return Worked::any_of(spans.filter_map(|it| duration(it, setting.unit)));
        }
        if days.is_some() {
            return Worked::any_of(
                dates.iter().map(|(a, b)| counted((*b - *a).get_days(), "night")),
            );
        }
        let day = if to.is_vague && seconds < 0 { 43_200 } else { 86_400 };
        let is_mixed = from.has_meridiem != to.has_meridiem && (from.is_vague || to.is_vague);
        return Some(
            Worked::any_of(duration(seconds.rem_euclid(day), setting.unit))?.doubted_if(is_mixed),
        );
    }
    let lengths = dates.into_iter().flat_map(|(a, b)| {
        let (days, months) = ((b - a).get_days(), a.until((Period::Month, b)).unwrap_or_default());
        let whole = (months.get_days() == 0).then(|| months.get_months());
        match (setting.unit, whole) {
            (Some("night"), _) => vec![counted(days, "night")],
            (Some("week"), _) => Vec::from_iter((days % 7 == 0).then(|| counted(days / 7, "week"))),
            (Some("year"), _) => vec![counted(months.get_months() / 12, "year")],
            (Some("month") | None, Some(months)) => vec![counted(months, "month")],
            // Some count both ends.
            (Some("day") | None, _) => vec![counted(days, "day"), counted(days + 1, "day")],
            _ => Vec::new(),
        }
    });
    Worked::any_of(lengths)
}

fn counted(count: impl ToString, unit: &str) -> String {
    let count = count.to_string();
    format!("{count} {unit}{}", if count == "1" { "" } else { "s" })
}

fn duration(seconds: i64, unit: Option<&str>) -> Option<String> {
    let exactly = |size: i64, name| {
        let count = (Decimal::from(seconds) / Decimal::from(size)).normalize();
        (count.scale() <= 2).then(|| counted(count, name))
    };
    match unit {
        _ if seconds <= 0 => None,
        Some("minute") => exactly(60, "minute"),
        Some("hour") if let Some(hours) = exactly(3600, "hour") => Some(hours),
        _ => {
            let parts =
                [(seconds / 3600, "hour"), (seconds / 60 % 60, "minute"), (seconds % 60, "second")];
            let parts = parts.into_iter().filter(|(count, _)| *count > 0);
            Some(Vec::from_iter(parts.map(|(count, name)| counted(count, name))).join(" "))
        }
    }
}
