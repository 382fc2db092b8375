//! Values that follow from others. Code calculates, and a model at most points at the operands.

pub mod keys;
pub mod operands;
pub mod tables;

use std::sync::LazyLock;

use regex::Regex;

use super::{Document, columns::Columns, working::values};
use crate::{
    facts::{Making, Value, words},
    reader,
    values::{Amount, Day, Form, Setting, Term, Unit},
};

/// The unit that a blank wants a duration in, and the day that the notes were written.
pub fn setting(document: &Document, blank: usize) -> Setting {
    let named = document.name(blank).into_iter().flat_map(|name| words(&name));
    let named =
        named.filter(|word| word.len() > 2 && word.ends_with('s')).find_map(|word| Unit::of(&word));
    let unit = document.frame(blank).unit().or(named).filter(|unit| unit.kind == "time");
    let mut dates = document.notes().fields().into_iter().flat_map(|it| it.named("date"));
    let day =
        dates.next().filter(|_| dates.next().is_none()).and_then(|it| Day::parse(&it.text, None));
    let today =
        day.filter(|day| day.has_year && day.readings.len() == 1).map(|day| day.readings[0].0);
    Setting { unit: unit.map(|unit| unit.name), today }
}

/// Whether a value is a percentage where money is wanted, a subtotal where the total is, or a term
/// where a date is.
pub fn is_only_an_input(document: &Document, blank: usize, value: &Value) -> bool {
    let asks_for = |word: &str| {
        document.name(blank).is_some_and(|name| words(&name).last().is_some_and(|it| it == word))
    };
    let frame = document.frame(blank);
    if Amount::parse(&value.text).is_some_and(|it| it.is_percentage()) {
        let at = document.blanks()[blank].range.start;
        return frame.lead_in().len() < frame.before.len()
            || Columns::at(document, at).is_some_and(|it| it.of(at) == it.amount())
            || asks_for("amount") && !value.excerpt.contains("amount");
    }
    if asks_for("total") && value.excerpt.starts_with("subtotal: ") {
        return true;
    }
    let length = value
        .text
        .split([',', ';'])
        .next()
        .map(|it| Vec::from_iter(it.split(' ').take(2)).join(" "));
    let wants_moment = ["date", "deadline", "expiry"].into_iter().any(asks_for)
        || words(frame.before).last().is_some_and(|it| it == "until");
    length.is_some_and(|it| Term::parse(&it).is_some()) && wants_moment
}

/// The form that a blank's label or field states, and the names that the whole value may have.
pub fn form(document: &Document, blank: usize) -> Option<(Form, Vec<String>)> {
    static MASK: LazyLock<Regex> = pattern!(r"(?i)(yy|mm|dd)_(mm|dd)_(dd|yy)");
    let of = |name: &str| {
        Form::of(&MASK.replace(name, "$1-$2-$3").replace('_', " "))
            .or_else(|| Form::of(&reader::spelled(name)))
    };
    document
        .name(blank)
        .and_then(|it| of(&it))
        .or_else(|| of(&document.field(blank)?).filter(|it| matches!(it.0, Form::Date(_))))
}

/// Whether a blank takes a part or a form of another value.
pub fn states_form(document: &Document, blank: usize) -> bool {
    form(document, blank).is_some_and(|(form, _)| !matches!(form, Form::Date(_)))
}

/// A value in a form. A part of a name that the source itself gives as a part stays as it is.
pub fn formed(form: &Form, whole: &Value, setting: Setting) -> Vec<Value> {
    let (before, after) = whole.excerpt.split_once(&whole.text).unwrap_or_default();
    let is_named_so =
        before.ends_with(": ") && Form::of(before).is_some_and(|(other, _)| other == *form);
    let is_followed = after.strip_prefix(' ').is_some_and(|it| it.starts_with(char::is_uppercase));
    if form.is_of_a_name()
        && (is_named_so
            || *form == Form::FirstName && is_followed && whole.text.split(' ').count() == 2)
    {
        return vec![whole.clone()];
    }
    // A key that states the form leaves no doubt about its value.
    let is_own = words(before).iter().any(|it| it == "yyyy" || it == "yy");
    if matches!(form, Form::Date(_)) && is_own && form.is_form_of(&whole.text) {
        return vec![whole.clone()];
    }
    match form.apply(&whole.text, setting) {
        Some(worked) if worked.texts == [whole.text.as_str()] => vec![whole.clone()],
        Some(worked) => {
            let inner =
                if let Making::Derived(working) = &whole.making { working } else { &whole.text };
            values(worked, &form.working(inner), std::slice::from_ref(whole))
        }
        None => Vec::new(),
    }
}
