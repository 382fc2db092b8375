//! The form in which a label asks for a value: a part of a name, a date's pattern, or words.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Setting, Worked, amount::Amount, name, time::Day};

const FIELD: &str = r"(?:d{1,2}|day|m{1,4}|month|mon|yyyy|yy|year)";
static MASK: LazyLock<Regex> = pattern!(r"(?i)\b{0}(?:(?:[-/.]|,? ){0}){{1,2}}\b", FIELD);
static PART: LazyLock<Regex> = pattern!(
    r"(?i){}",
    FIELD.replace("d{1,2}|day|m{1,4}|month|mon", "day|month|mon|d{1,2}|m{1,4}")
);
static NAMED: LazyLock<Regex> = pattern!(
    r"(?i)\b(?:(first ?name|given ?name|forename|fname)|(last ?name|family ?name|surname|lname)|(initials)|((?:written |spelled )?(?:out )?in words|spelled out|written out|words$)|(iso(?: ?8601)?))\b"
);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    FirstName,
    Surname,
    Initials,
    Words,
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
            it.as_str().to_lowercase().contains("yy") || PART.find_iter(it.as_str()).count() == 3
        };
        if let Some(mask) = MASK.find(label).filter(is_mask) {
            let has_name = mask.as_str().to_lowercase().contains("mon");
            let code = |part: &Captures| match &*part[0].to_lowercase() {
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
        let found = NAMED.captures(label)?;
        let rest = without(found.get_match());
        let names = |heads: &[&str]| {
            heads.iter().map(|head| format!("{rest} {head}").trim().to_owned()).collect()
        };
        Some(match (1..=5).find(|&group| found.get(group).is_some())? {
            1 => (Self::FirstName, names(&["full name", "name"])),
            2 => (Self::Surname, names(&["full name", "name"])),
            3 => (Self::Initials, names(&["full name", "name"])),
            4 => (Self::Words, names(&["", "amount", "in figures"])),
            _ if rest.to_lowercase().contains("date") => {
                (Self::Date("%Y-%m-%d".into()), vec![rest])
            }
            _ => return None,
        })
    }

    pub fn is_of_a_name(&self) -> bool {
        matches!(self, Self::FirstName | Self::Surname | Self::Initials)
    }

    /// What the working of a derived value calls it.
    pub fn working(&self, whole: &str) -> String {
        match self {
            Self::FirstName => format!("first name of {whole}"),
            Self::Surname => format!("surname of {whole}"),
            Self::Initials => format!("initials of {whole}"),
            Self::Words => format!("{whole} in words"),
            Self::Date(_) => format!("{whole} in the label's form"),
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
            Self::FirstName | Self::Surname if is_one_word => same(),
            Self::FirstName => Worked::any_of(
                name::parts(whole).into_iter().map(|(first, _)| first).filter(|it| !it.is_empty()),
            ),

            Self::Surname => Worked::any_of(name::parts(whole).into_iter().map(|(_, last)| last)),
            Self::Initials if !whole.contains(char::is_lowercase) && whole.len() <= 8 => same(),
            Self::Initials => Worked::any_of(name::initials(whole)),
            Self::Words if !whole.contains(char::is_numeric) => same(),
            Self::Words => Worked::any_of(Amount::parse(whole)?.in_words()),
            Self::Date(form) => {
                if self.is_form_of(whole) && Day::parse(whole, None).is_none() {
                    return same();
                }
                let day = Day::parse(whole, setting.today).filter(|it| it.has_year)?;
                Worked::any_of(day.readings.iter().map(|(date, _)| date.strftime(form).to_string()))
            }
        }
    }
}
