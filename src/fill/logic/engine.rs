//! `minijinja`, with limits on its work, with no way to a file, and with Liquid's usual filters.

use minijinja::{
    Environment, Error, ErrorKind, UndefinedBehavior, Value, filters, value::ValueKind,
};

use rust_decimal::{Decimal, RoundingStrategy};

use crate::values::Day;

/// The most instructions for one block, and the longest text that a filter may make.
const FUEL: u64 = 2_000_000;
const LONGEST: usize = 100_000;

pub fn failure(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.into())
}

pub fn new() -> Environment<'static> {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_fuel(Some(FUEL));
    // These make text or lists of any size from nothing.
    ["indent", "batch", "slice", "pprint"].into_iter().for_each(|it| engine.remove_filter(it));
    ["range", "dict", "debug"].into_iter().for_each(|it| engine.remove_global(it));
    // A fill is escaped for its place anyway.
    for name in ["e", "escape", "safe", "raw"] {
        engine.add_filter(name, |value: Value| value);
    }
    engine.add_filter("_bounded", |value: Value| match value.len() {
        Some(LONGEST..) => Err(failure("a value grows too long")),
        _ => Ok(value),
    });
    engine.add_filter("replace", replace);
    engine.set_unknown_method_callback(|state, value, name, arguments| match name {
        "replace" | "join" | "center" | "ljust" | "rjust" | "zfill" => {
            Err(failure(format!("`.{name}()` could make text of any size")))
        }
        _ => minijinja_contrib::pycompat::unknown_method_callback(state, value, name, arguments),
    });
    engine.add_filter("truncate", minijinja_contrib::filters::truncate);
    // A key that only other records of the list have is `none`.
    engine.add_test("defined", |value: Value| !value.is_undefined() && !value.is_none());
    engine.add_filter("default", |value: Value, other: Value, is_lax: Option<bool>| {
        let is_missing = value.is_undefined() || value.is_none();
        if is_missing || is_lax == Some(true) && !value.is_true() { other } else { value }
    });
    engine.add_filter("round", |number: Value, places: Option<u32>| {
        let exact = printed(&number).and_then(|it| it.parse::<Decimal>().ok());
        let rounded = exact.map(|it| {
            it.round_dp_with_strategy(places.unwrap_or(0), RoundingStrategy::MidpointAwayFromZero)
        });
        rounded
            .and_then(|it| f64::try_from(it).ok())
            .ok_or_else(|| failure("only a number can be rounded"))
    });
    engine.add_function("_is_true", is_true);
    engine.add_function("_namespace", minijinja::functions::namespace);
    liquid(&mut engine);
    engine.add_function("_records", |value: Value| match value.kind() {
        ValueKind::Undefined => Err(ErrorKind::UndefinedError.into()),
        ValueKind::Seq => Ok::<_, Error>(value),
        _ => Ok(Vec::from_iter(is_true(value.clone())?.then_some(value)).into()),
    });
    engine.add_function("_find", |scope: Vec<Value>, name: &str| {
        let mut found = scope.iter().filter_map(|record| record.get_attr(name).ok());
        found.find(|it| !it.is_undefined()).unwrap_or_default()
    });
    engine
}

fn is_true(value: Value) -> Result<bool, Error> {
    let is_no =
        value.as_str().is_some_and(|it| ["no", "No", "false", "False", "FALSE"].contains(&it));
    if value.is_undefined() {
        Err(ErrorKind::UndefinedError.into())
    } else {
        Ok(value.is_true() && !is_no)
    }
}

fn replace(text: String, from: String, to: String) -> Result<String, Error> {
    let is_short = text.matches(&from).count().saturating_mul(to.len()) < LONGEST;
    is_short.then(|| text.replace(&from, &to)).ok_or_else(|| failure("a value grows too long"))
}

fn liquid(engine: &mut Environment) {
    engine.add_filter("upcase", filters::upper);
    engine.add_filter("downcase", filters::lower);
    engine.add_filter("strip", filters::trim);
    engine.add_filter("size", filters::length);
    engine.add_filter("uniq", filters::unique);
    engine.add_filter("append", |text: String, end: String| text + &end);
    engine.add_filter("prepend", |text: String, start: String| start + &text);
    engine.add_filter("remove", |text: String, part: String| text.replace(&part, ""));
    engine.add_filter("plus", |a: f64, b: f64| a + b);
    engine.add_filter("minus", |a: f64, b: f64| a - b);
    engine.add_filter("times", |a: f64, b: f64| a * b);
    engine.add_filter("modulo", |a: f64, b: f64| a.rem_euclid(b));
    engine.add_filter("ceil", f64::ceil);
    engine.add_filter("floor", f64::floor);
    engine.add_filter("divided_by", |a: Value, b: Value| {
        let is_whole = a.is_integer() && b.is_integer();
        let quotient = f64::try_from(a)? / f64::try_from(b)?;
        Ok::<_, Error>(if is_whole { quotient.floor() } else { quotient })
    });
    engine.add_filter("_default", |value: Value, other: Value| {
        if !value.is_undefined() && value.is_true() || value.kind() == ValueKind::Number {
            value
        } else {
            other
        }
    });
    engine.add_filter("where", |list: Vec<Value>, key: &str, wanted: Option<Value>| {
        let fits = |own: Value| wanted.as_ref().map_or(own.is_true(), |it| *it == own);
        Vec::from_iter(list.into_iter().filter(|it| it.get_attr(key).is_ok_and(fits)))
    });
    engine.add_filter("_sort", |mut list: Vec<Value>, key: &str| {
        list.sort_by_cached_key(|it| it.get_attr(key).unwrap_or_default());
        list
    });
    engine.add_filter("truncatewords", |text: String, count: usize, end: Option<String>| {
        let words = Vec::from_iter(text.split_whitespace());
        match words.get(..count).filter(|it| it.len() < words.len()) {
            Some(kept) => kept.join(" ") + end.as_deref().unwrap_or("..."),
            None => text,
        }
    });
    engine.add_filter("_map", |list: Vec<Value>, key: &str| {
        list.iter().map(|it| it.get_attr(key)).collect::<Result<Vec<_>, _>>()
    });
    engine.add_filter("_slice", |text: String, start: i64, length: Option<usize>| {
        let start = if start < 0 { text.chars().count() as i64 + start } else { start };
        text.chars().skip(start.max(0) as usize).take(length.unwrap_or(1)).collect::<String>()
    });
    engine.add_filter("_truncate", |text: String, length: usize, end: Option<String>| {
        let end = end.unwrap_or_else(|| "...".into());
        let kept =
            text.chars().take(length.saturating_sub(end.chars().count())).collect::<String>();
        if text.chars().count() <= length { text } else { kept + &end }
    });
    engine.add_filter("date", |text: &str, form: &str| {
        if !form.contains('%') {
            return Err(failure("a date's form must be written as for strftime, such as %d %B %Y"));
        }
        let day = Day::parse(text, None)
            .filter(|day| day.has_year && day.readings.iter().all(|it| it.0 == day.readings[0].0));
        let day = day.ok_or_else(|| failure(format!("{text:?} is not plainly one day")))?;
        jiff::fmt::strtime::format(form, day.readings[0].0)
            .map_err(|error| failure(error.to_string()))
    });
}

/// A result as it is printed. `None` if it is no single value.
pub fn printed(value: &Value) -> Option<String> {
    match value.kind() {
        ValueKind::Number if !value.is_integer() => {
            let number = f64::try_from(value.clone()).ok().filter(|it| it.is_finite())?;
            // Binary fractions leave dust in the last places.
            Some(format!("{number:.9}").trim_end_matches('0').trim_end_matches('.').to_owned())
        }
        ValueKind::Bool => Some(value.is_true().to_string()),
        ValueKind::Number | ValueKind::String => {
            Some(value.to_string()).filter(|it| it.len() < LONGEST)
        }
        ValueKind::Seq => Some(
            value.try_iter().ok()?.map(|it| printed(&it)).collect::<Option<Vec<_>>>()?.join(", "),
        ),
        _ => None,
    }
}
