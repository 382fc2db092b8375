//! Picks one of a blank's options, and only on evidence.

use super::{Document, candidates::distinct, reading::Reading};
use crate::{
    blanks::Choice,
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
    named.or_else(|| {
        choice.texts().find(|it| is_same(it, meant)).map(|it| chosen(it, value.clone()))
    })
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
