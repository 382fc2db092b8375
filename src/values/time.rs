//! Dates, times of day and terms, as English notes write them.

use std::sync::LazyLock;

use jiff::{
    Span, ToSpan,
    civil::{Date, Time},
};
use regex::Regex;
use rust_decimal::Decimal;

use super::{amount::Amount, units::Unit};

const MONTH: &str = r"(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?";
const DAY: &str = r"(?<day>\d\d?)(?:st|nd|rd|th)?\b";
const YEAR: &str = r"(?:,? (?<year>\d{4})\b)?";

static DAY_FIRST: LazyLock<Regex> = pattern!(r"(?i)\b{}\.?(?: of)?[ -]{}{}", DAY, MONTH, YEAR);
static MONTH_FIRST: LazyLock<Regex> = pattern!(r"(?i)\b{} (?:the )?{}{}", MONTH, DAY, YEAR);
static FIGURES: LazyLock<Regex> =
    pattern!(r"\b(\d{4}|\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d?)(?:\b|T)");
static CLOCK: LazyLock<Regex> = pattern!(
    r"(?i)(?:\b|T)(\d\d?)(?:(?:[:.](\d\d))? ?([ap])\.?m\b|:(\d\d)(?::(\d\d))?)|\b(noon|midday|midnight)\b"
);

/// A date with each day that it could mean.
#[derive(Clone, Debug)]
pub struct Day {
    /// Each with the form that it is written in, as for `strftime`.
    pub readings: Vec<(Date, String)>,
    /// If not, the readings lie in a leap year and in the years around it.
    pub has_year: bool,
}

impl Day {
    /// `today` is the date of the notes, which gives `tomorrow` and `next Friday` a meaning.
    pub fn parse(text: &str, today: Option<Date>) -> Option<Self> {
        static RANGE: LazyLock<Regex> = pattern!(
            r"(?i)\b\d\d?(?:st|nd|rd|th)? ?(?:[-–/&]|to|or|and) ?\d\d?(?:st|nd|rd|th)?(?: [a-z]{3}|,|$)"
        );
        let count = FIGURES.find_iter(text).count()
            + DAY_FIRST.find_iter(text).count().max(MONTH_FIRST.find_iter(text).count());
        if count > 1 || !FIGURES.is_match(text) && RANGE.is_match(text) {
            return None;
        }
        let readings = if let Some(found) = FIGURES.captures(text) {
            let (_, [first, mark, second, third]) = found.extract();
            let year = if third.len() == 4 { "%Y" } else { "%y" };
            let forms = match first.len() {
                4 => vec![["%Y", "%m", "%d"]],
                _ if mark == "." => vec![["%d", "%m", year]],
                _ => vec![["%d", "%m", year], ["%m", "%d", year]],
            };
            let read = |form: String| {
                Some((Date::strptime(&form, [first, second, third].join(mark)).ok()?, form))
            };
            // Two digits far from now may be those of either century.
            let centuries = |(date, form): (Date, String)| {
                let is_far = form.ends_with("%y") && (2040..2069).contains(&date.year());
                let earlier = date.checked_sub(100.years()).ok().filter(|_| is_far);
                earlier.into_iter().chain([date]).map(move |it| (it, form.clone()))
            };
            forms.into_iter().filter_map(|form| read(form.join(mark))).flat_map(centuries).collect()
        } else if let Some((found, is_day_first)) =
            DAY_FIRST.captures(text).zip(Some(true)).or(MONTH_FIRST.captures(text).zip(Some(false)))
        {
            let (year, has_year) =
                (found.name("year").map(|it| it.as_str()), found.name("year").is_some());
            let form = match (is_day_first, has_year) {
                (true, true) => "%-d %B %Y",
                (true, false) => "%-d %B",
                (false, true) => "%B %-d, %Y",
                (false, false) => "%B %-d",
            };
            let years = year.map_or(vec!["2026", "2027", "2028"], |year| vec![year]);
            let read = |year| {
                Date::strptime(
                    "%d %b %Y",
                    format!("{} {} {year}", &found["day"], found["month"].get(..3)?),
                )
                .ok()
            };
            let readings =
                Vec::from_iter(years.into_iter().filter_map(read).map(|it| (it, form.to_owned())));
            return (!readings.is_empty()).then_some(Self { readings, has_year });
        } else {
            Vec::from_iter(
                relative(&text.to_lowercase(), today?)?.map(|it| (it, "%-d %B %Y".to_owned())),
            )
        };
        (!readings.is_empty()).then_some(Self { readings, has_year: true })
    }
}

/// `next Friday` is the first to come for some, and that of next week for others.
fn relative(text: &str, today: Date) -> Option<[Date; 2]> {
    if let Some(index) = ["yesterday", "today", "tomorrow"].iter().position(|it| *it == text) {
        return Some([today.checked_add((index as i64 - 1).days()).ok()?; 2]);
    }
    let (which, name) =
        text.split_once(' ').filter(|(which, _)| ["this", "next"].contains(which))?;
    let mut week = today.series(1.day()).skip(1).take(7);
    let first = week.find(|day| day.strftime("%A").to_string().eq_ignore_ascii_case(name))?;
    let is_this_week = first.iso_week_date().week() == today.iso_week_date().week();
    Some([
        first,
        if which == "next" && is_this_week { first.checked_add(1.week()).ok()? } else { first },
    ])
}

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub time: Time,
    pub has_meridiem: bool,
    /// Whether it may as well be twelve hours later, as `5:00` may.
    pub is_vague: bool,
}

impl Clock {
    pub fn parse(text: &str) -> Option<Self> {
        let [found] = &Vec::from_iter(CLOCK.captures_iter(text))[..] else { return None };
        let number = |group: usize| found.get(group).and_then(|it| it.as_str().parse::<i8>().ok());
        let meridiem = found.get(3).map(|it| 12 * i8::from(it.as_str().eq_ignore_ascii_case("p")));
        let hour = match (number(1), meridiem) {
            (Some(hour), Some(offset)) => hour % 12 + offset,
            (Some(hour), None) => hour % 24,
            (None, _) => 12 * i8::from(!found[0].eq_ignore_ascii_case("midnight")),
        };
        let time = Time::new(hour, number(2).or(number(4)).unwrap_or(0), number(5).unwrap_or(0), 0)
            .ok()?;
        let is_vague = meridiem.is_none() && found.get(1).is_some_and(|it| it.len() == 1);
        Some(Self { time, has_meridiem: meridiem.is_some(), is_vague })
    }
}

/// A length of time, such as `six months`, `net 30` or `2 h 30 min`.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub span: Span,
    pub is_in_working_days: bool,
}

impl Term {
    pub fn parse(text: &str) -> Option<Self> {
        static PART: LazyLock<Regex> = pattern!(
            r"(?:\b(\d+(?:\.\d+)?|[a-z]+ty[ -][a-z]+|[a-z]+\b)\)?[ -]?)(?:calendar |business |working |full )?(fortnight|years?|yrs?|months?|mos?|weeks?|wks?|days?|nights?|hours?|hrs?|h|minutes?|mins?|m)(?:\b|(\d\d?)m?\b)"
        );
        static NET: LazyLock<Regex> = pattern!(r"^net[ -]?(\d+)(?: days)?$");
        // Anything more, such as `at least` or `after delivery`, is a condition.
        static REST: LazyLock<Regex> = pattern!(
            r"^(?:(?:net|within|for|in|a|an|the|every) )*#(?:(?:,? and)? ?#)*['’]?s?(?: (?:from|of|after) (?:the )?(?:date of )?invoice(?: date)?| [a-z]{3,})?\.?$"
        );
        static BOUND: LazyLock<Regex> = pattern!(
            r"\b(?:eom|minimum|maximum|max|plus|ago|early|earlier|before|prior|rolling)\b"
        );
        let text =
            NET.replace(&text.to_lowercase(), "$1 days").replace("half an hour", "30 minutes");
        // `twelve (12) months` says it twice.
        let text = text
            .split_once(" (")
            .filter(|(_, rest)| rest.starts_with(char::is_numeric))
            .map_or(&*text, |it| it.1);
        if !REST.is_match(&PART.replace_all(text, "#")) || BOUND.is_match(text) {
            return None;
        }
        let mut span = Span::new();
        for part in PART.captures_iter(text) {
            let count = match &part[1] {
                "a" | "an" => Decimal::ONE,
                typed => Amount::parse(typed)?.number,
            };
            let whole = |factor: i64| {
                let exact = count.checked_mul(factor.into()).filter(|it| it.fract().is_zero())?;
                i64::try_from(exact).ok()
            };
            let minutes =
                span.get_minutes() + part.get(3).map_or(Some(0), |it| it.as_str().parse().ok())?;
            let days = i64::from(span.get_days());
            span = match Unit::of(&part[2]).map_or("fortnight", |unit| unit.name) {
                "year" => span.try_months(i64::from(span.get_months()) + whole(12)?),
                "month" => span.try_months(i64::from(span.get_months()) + whole(1)?),
                "fortnight" => span.try_days(days + whole(14)?),
                "week" => span.try_days(days + whole(7)?),
                "day" | "night" => span.try_days(days + whole(1)?),
                "hour" => span.try_minutes(minutes + whole(60)?),
                // Alone, `m` is metres.
                "metre" if minutes == 0 => return None,
                _ => span.try_minutes(minutes + whole(1)?),
            }
            .ok()?;
        }
        let is_in_working_days = text.contains("business") || text.contains("working");
        (!span.is_zero()).then_some(Self { span, is_in_working_days })
    }

    /// Its length, if it is in hours and minutes.
    pub fn minutes(self) -> Option<i64> {
        (self.span.get_months() == 0 && self.span.get_days() == 0).then(|| self.span.get_minutes())
    }
}
