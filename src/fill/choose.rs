//! Picks one of a blank's options, and only on evidence.

use super::{Document, candidates::distinct, reading::Reading};
use crate::{
    blanks::{Choice, Format},
    facts::{Making, Value, words},
    values::is_same,
};

const PRONOUNS: [&str; 3] =
    ["he him his himself", "she her hers herself", "they them their theirs themselves"];

fn pronoun(word: &str) -> Option<usize> {
    PRONOUNS.iter().position(|forms| forms.split(' ').any(|it| it.eq_ignore_ascii_case(word)))
}

fn is_of_pronouns(choice: &Choice) -> bool {
    choice.texts().all(|option| pronoun(option).is_some())
}

fn chosen(option: &str, evidence: Value) -> Value {
    Value::made(option.to_owned(), Making::Chosen, vec![evidence])
}

/// The option that a key's value names.
pub fn by_value(choice: &Choice, value: &Value) -> Option<Value> {
    let meant = match &*value.text.to_lowercase() {
        "true" | "y" => "yes",
        "false" | "n" => "no",
        _ => &value.text,
    };
    let named = choice
        .texts()
        .find(|it| is_same(it, &value.text))
        .map(|it| Value { text: it.to_owned(), ..value.clone() });
    // Of `allowed/not allowed`, `no` picks the one that is negated.
    let is_negated = |option: &&str| words(option).iter().any(|it| it == "not");
    let is_polar = choice.options.len() == 2 && choice.texts().filter(is_negated).count() == 1;
    let is_meant = |option: &&str| {
        is_same(option, meant)
            || is_polar && is_same(if is_negated(option) { "no" } else { "yes" }, meant)
    };
    named.or_else(|| choice.texts().find(is_meant).map(|it| chosen(it, value.clone())))
}

/// Whether a blank cannot take a key's value that is none of its options. `[City/Town]` lists
/// kinds of value, not values, and a key may then be called by one of them.
pub fn rules_out(document: &Document, blank: usize, choice: &Choice, value: &Value) -> bool {
    let has_bars = document.blanks()[blank].label.as_ref().is_some_and(|it| it.contains(" | "));
    let key = value.excerpt.strip_suffix(&value.text).and_then(|it| it.strip_suffix(": "));
    let is_other = |key: &str| choice.texts().all(|it| !key.contains(&it.to_lowercase()));
    let lists_values = has_bars || choice.texts().all(|it| !it.contains(char::is_uppercase));
    has_bars && document.format() == Format::Word || lists_values && key.is_some_and(is_other)
}

/// The pronoun that a key such as `pronouns: she/her` gives.
pub fn by_pronouns(document: &Document, choice: &Choice) -> Option<Value> {
    let all = document
        .fields()
        .into_iter()
        .flat_map(|it| it.named("pronouns").chain(it.named("pronoun")));
    let [field] = Vec::from_iter(all.take_while(|_| is_of_pronouns(choice)))[..] else {
        return None;
    };
    let own = pronoun(words(&field.text).first()?)?;
    choice.texts().find(|it| pronoun(it) == Some(own)).map(|it| chosen(it, field.value(1.0)))
}

/// Best first, each with its probability. A pronoun needs one like it in the line that is cited.
pub fn by_reading(document: &Document, choice: &Choice, reading: &Reading) -> Vec<Value> {
    let evidence =
        Vec::from_iter(distinct(reading).into_iter().filter(|it| it.source.file.is_some()));
    let total: f64 = reading.options.iter().sum();
    // An option and its evidence share the blank's probability, and the rest is for declining.
    let settled = (total + evidence.iter().map(|it| it.confidence).sum::<f64>()).min(1.0);
    let value = |(option, probability): (&str, &f64)| {
        let has_pronoun = |line: &str| words(line).iter().any(|it| pronoun(it) == pronoun(option));
        let cited = match is_of_pronouns(choice) {
            true => evidence.iter().find(|it| has_pronoun(&it.text)).cloned().or_else(|| {
                let line =
                    document.notes().excerpts().all().iter().find(|it| has_pronoun(&it.text))?;
                Some(Value {
                    text: line.text.clone(),
                    excerpt: line.text.clone(),
                    source: line.source.clone(),
                    ..Value::default()
                })
            }),
            false => evidence.first().cloned(),
        };
        Some(Value { confidence: settled * probability / total, ..chosen(option, cited?) })
    };
    let mut values = Vec::from_iter(
        choice.texts().zip(&reading.options).filter(|_| total > 0.0).filter_map(value),
    );
    values.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    values
}
