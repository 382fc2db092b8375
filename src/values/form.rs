//! The form in which a label asks for a value: a part of a name, a date's pattern, or words.

use std::sync::LazyLock;

use jiff::civil::Time;
use regex::{Captures, Regex};

use super::{
    Setting, Worked,
    amount::Amount,
    name,
    time::{Clock, Day},
};
use crate::files::date_form;

const FIELD: &str = r"(?:weekday|dddd|ddd|day|do|month|mon|d{1,2}|m{1,4}|yyyy|yy|year)";
static MASK: LazyLock<Regex> = pattern!(
    r"(?i)\b(?:{0}(?:(?:[-/.]|,? ){0}){{1,3}}|(?:yy)?yymmdd|(?:ddmm|mmdd)(?:yy)?yy)\b",
    FIELD
);
static PART: LazyLock<Regex> = pattern!(r"(?i){}", FIELD);

static NAMED: LazyLock<Regex> = pattern!(
    r"(?i)\b(?:(first ?name|given ?name|forename|fname)|(last ?name|family ?name|surname|lname)|(initials)|((?:written |spelled )?(?:out )?in words|spelled out|written out|words$)|(iso(?: ?8601)?)|((?:us|american) format)|((?:uk|british|european) format)|(long form(?:at)?)|(middle ?names?)|(^year of|birth year))\b"
);

/// A label that names both parts of a name, in either order.
static BOTH: LazyLock<Regex> = pattern!(
    r"(?i)\b(?:(?:{0}|(?<initial>initials?))\W*(?:middle(?: name)?\W+)?(?:and )?{1}|(?<surname>{1})\W*(?:and )?(?:{0}|(?<after>initials?)))\b",
    r"(?:(?:first|given)(?: ?names?)?|forenames?)",
    r"(?:(?:last|family)(?: ?names?)?|surname)"
);

/// What a source may call the name that a label wants a part of.
const WHOLE_NAME: &[&str] = &["full name", "name"];

/// Stands for a day such as `4th`, which `strftime` cannot write.
const ORDINAL: &str = "<nth>";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    FirstName,
    MiddleName,
    Surname,
    Initials,
    FullName {
        has_initial: bool,
        is_surname_first: bool,
    },
    Words,
    Year,
    /// As for `strftime`.
    Date(String),
}

impl Form {
    /// The form that a label states, and the names that the whole value may have.
    pub fn of(label: &str) -> Option<(Self, Vec<String>)> {
        let without = |found: regex::Match| {
            let rest =
                [&label[..found.start()], &label[found.end()..]].concat().replace("format", "");
            rest.trim_matches(|c: char| !c.is_alphanumeric())
                .trim_end_matches(" as")
                .trim_end_matches(" in")
                .to_owned()
        };
        let is_mask = |it: &regex::Match| {
            it.as_str().to_lowercase().contains("yy") || PART.find_iter(it.as_str()).count() >= 3
        };
        // Word tells months from minutes by their case.
        if let Some((name, picture)) = label.strip_suffix(')').and_then(|it| it.rsplit_once(" ("))
            && (picture.contains("MMM")
                || picture.contains("M/")
                || picture.contains(":mm")
                || picture.contains('\''))
            && let Some(form) = date_form(picture)
        {
            return Some((Self::Date(form), vec![name.to_owned()]));
        }
        if let Some(mask) = MASK.find(label).filter(is_mask) {
            let has_name = mask.as_str().to_lowercase().contains("mon");
            let code = |part: &Captures| match &*part[0].to_lowercase() {
                "dddd" | "weekday" => "%A",
                "ddd" => "%a",
                "do" => ORDINAL,
                "dd" => "%d",
                "d" | "day" => "%-d",
                "m" => "%-m",
                "mm" => "%m",
                "mmm" | "mon" => "%b",
                "month" if has_name && mask.as_str().contains('/') => "%m",
                "mmmm" | "month" => "%B",
                "yy" => "%y",
                _ => "%Y",
            };
            let rest = without(mask);
            let name = if rest.is_empty() { "date".to_owned() } else { rest };
            return Some((Self::Date(PART.replace_all(mask.as_str(), code).into()), vec![name]));
        }
        let names_around = |found: &Captures, heads: &[&str]| {
            let rest = without(found.get_match());
            heads.iter().map(|head| format!("{rest} {head}").trim().to_owned()).collect()
        };
        if let Some(found) = BOTH.captures(label) {
            let has = |group| found.name(group).is_some();
            let (has_initial, is_surname_first) = (has("initial") || has("after"), has("surname"));
            let form = Self::FullName { has_initial, is_surname_first };
            return Some((form, names_around(&found, WHOLE_NAME)));
        }
        let found = NAMED.captures(label)?;
        let rest = without(found.get_match());
        Some(match (1..=10).find(|&group| found.get(group).is_some())? {
            1 => (Self::FirstName, names_around(&found, WHOLE_NAME)),
            2 => (Self::Surname, names_around(&found, WHOLE_NAME)),
            3 => (Self::Initials, names_around(&found, WHOLE_NAME)),
            4 => (Self::Words, names_around(&found, &["", "amount", "in figures"])),
            9 => (Self::MiddleName, names_around(&found, WHOLE_NAME)),
            10 => {
                let event = if rest.is_empty() { "birth" } else { &rest };
                (Self::Year, vec![format!("date of {event}")])
            }
            named if rest.to_lowercase().contains("date") => {
                let form = ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%-d %B %Y"][named - 5];
                (Self::Date(form.into()), vec![rest])
            }
            _ => return None,
        })
    }

    pub fn is_of_a_name(&self) -> bool {
        !matches!(self, Self::Words | Self::Year | Self::Date(_))
    }

    /// What the working of a derived value calls it.
    pub fn working(&self, whole: &str) -> String {
        match self {
            Self::FirstName => format!("first name of {whole}"),
            Self::MiddleName => format!("middle name of {whole}"),
            Self::Year => format!("year of {whole}"),
            Self::Surname => format!("surname of {whole}"),
            Self::Initials => format!("initials of {whole}"),
            Self::Words => format!("{whole} in words"),
            Self::FullName { .. } | Self::Date(_) => format!("{whole} in the label's form"),
        }
    }

    /// Whether a text is a date as this form writes it.
    pub fn is_form_of(&self, text: &str) -> bool {
        let Self::Date(form) = self else { return false };
        jiff::fmt::strtime::parse(form, text)
            .is_ok_and(|it| it.to_string(form).is_ok_and(|it| it == text))
    }

    /// A value that already has the form comes back as it is.
    pub fn apply(&self, whole: &str, setting: Setting) -> Option<Worked> {
        let same = || Worked::any_of([whole.to_owned()]);
        let is_one_word = !whole.contains(' ') && !whole.starts_with(|c| c >= '\u{2E80}');
        match self {
            Self::FirstName | Self::MiddleName | Self::Surname if is_one_word => same(),
            // It may as well be the start of a double surname.
            Self::MiddleName => Some(Worked::any_of(name::middle(whole))?.doubted_if(true)),
            Self::FirstName => Worked::any_of(
                name::parts(whole).into_iter().map(|(first, _)| first).filter(|it| !it.is_empty()),
            ),
            Self::Surname => Worked::any_of(name::parts(whole).into_iter().map(|(_, last)| last)),
            Self::Initials if !whole.contains(char::is_lowercase) && whole.len() <= 8 => same(),
            Self::Initials => Worked::any_of(name::initials(whole)),
            Self::FullName { has_initial: false, is_surname_first: false } => same(),
            &Self::FullName { has_initial, is_surname_first } => {
                Worked::any_of(name::parts(whole).into_iter().filter_map(|(first, last)| {
                    let initial = format!("{}.", first.chars().next()?);
                    let first = if has_initial { initial } else { first };
                    Some(match is_surname_first {
                        true => format!("{last}, {first}"),
                        false => format!("{first} {last}"),
                    })
                }))
            }
            Self::Words if !whole.contains(char::is_numeric) => same(),
            Self::Words => Worked::any_of(Amount::parse(whole)?.in_words()),
            Self::Year => match Day::parse(whole, None) {
                Some(day) if day.has_year => {
                    Worked::any_of(day.readings.iter().map(|(date, _)| date.year().to_string()))
                }
                Some(_) => None,
                None => same(),
            },
            Self::Date(form) => {
                if self.is_form_of(whole) && Day::parse(whole, None).is_none() {
                    return same();
                }
                let shows = |codes: &[&str]| codes.iter().any(|it| form.contains(it));
                let time = match shows(&["%M", "%H", "%I"]) {
                    true => Clock::parse(whole).filter(|it| !it.is_vague)?.time,
                    false => Time::midnight(),
                };
                if !shows(&["d", "%m", "%-m", "%B", "%b", "%Y", "%y", "%A", "%a"]) {
                    return Worked::any_of([time.strftime(form).to_string()]);
                }
                let day = Day::parse(whole, setting.today).filter(|it| it.has_year)?;
                Worked::any_of(day.readings.iter().map(|(date, _)| {
                    date.to_datetime(time)
                        .strftime(&form.replace(ORDINAL, &ordinal(date.day())))
                        .to_string()
                }))
            }
        }
    }
}

fn ordinal(day: i8) -> String {
    num2words::Num2Words::new(day).ordinal_num().to_words().unwrap_or_else(|_| day.to_string())
}
