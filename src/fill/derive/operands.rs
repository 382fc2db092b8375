//! Calculates with the operands that the reader points at.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    facts::Value,
    fill::{
        candidates::distinct,
        reading::Reading,
        working::{AMBIGUOUS, calculated},
    },
    reader::Want,
    values::{Amount, Clock, Operation, Setting},
};

const OPERATIONS: [Operation; 5] = [
    Operation::Sum,
    Operation::Difference,
    Operation::Product,
    Operation::Quotient,
    Operation::Count,
];
/// How many of the likeliest values are tried in pairs.
const TRIED: usize = 4;
/// An operand has at least this share of the likeliest one's probability.
const LEAST_SHARE: f64 = 0.25;

/// Best first, each with the probability that its operation and all its operands are right, and
/// with whether it is the only reading of them.
pub fn results(reading: &Reading, must_calculate: bool, setting: Setting) -> Vec<(Value, bool)> {
    let all = Vec::from_iter(distinct(reading).into_iter().map(with_rate));
    let pairs = (0..all.len().min(TRIED))
        .flat_map(|second| (0..second).map(move |first| vec![first, second]));
    let likely =
        all.iter().take_while(|it| it.confidence >= LEAST_SHARE * all[0].confidence).count();
    let mut results = Vec::new();
    for set in pairs.chain((likely > 2).then(|| (0..likely).collect())) {
        let mut inputs = Vec::from_iter(set.iter().map(|&index| all[index].clone()));
        let (mass, least) = (
            inputs.iter().map(|it| it.confidence).sum::<f64>(),
            all[set[set.len() - 1]].confidence,
        );
        // Operands share a blank's probability about evenly. Rivals for one place do not.
        let fit = mass * (2.0 * least * set.len() as f64 / mass).min(1.0);
        inputs.sort_by_key(Value::position);
        inputs.iter_mut().for_each(|it| it.confidence = 1.0);
        let worked = OPERATIONS.map(|operation| ordered(operation, &inputs, setting));
        let known = if must_calculate { reading.wants_calculation() } else { 1.0 };
        let wants = Want::OPERATIONS.map(|want| reading.wants(want) / known);
        // The types of the operands rule some operations out. Anything can be counted.
        let possible: f64 =
            wants.iter().zip(&worked).filter(|(_, it)| !it.is_empty()).map(|(want, _)| want).sum();
        for (want, values) in wants.iter().zip(worked) {
            let probability = fit * want * (wants.iter().sum::<f64>() / possible).min(4.0);
            results.extend(
                values
                    .into_iter()
                    .map(|it| (it.confidence > AMBIGUOUS, it))
                    .map(|(is_sure, it)| (Value { confidence: probability, ..it }, is_sure)),
            );
        }
    }
    results.sort_by(|a, b| b.0.confidence.total_cmp(&a.0.confidence));
    results
}

/// The reader does not tell which operand comes first. `inputs` are in the order of the notes.
fn ordered(operation: Operation, inputs: &[Value], setting: Setting) -> Vec<Value> {
    if !suits(operation, inputs) {
        return Vec::new();
    }
    let mut inputs = inputs.to_vec();
    let amount = |it: &Value| Amount::parse(&it.text).map(|it| (it.is_money(), it.number));
    let clocks = inputs.iter().map(|it| Clock::parse(&it.text)).collect::<Option<Vec<_>>>();
    match (operation, clocks.as_deref()) {
        // The end is named last, unless that would make the time most of a day.
        (Operation::Difference, Some([first, second])) => {
            let minutes = first.time.duration_until(second.time).as_mins().rem_euclid(24 * 60);
            if minutes <= 16 * 60 || second.is_vague {
                inputs.reverse();
            }
        }
        (Operation::Difference, _) => {
            inputs.sort_by_key(|it| std::cmp::Reverse(amount(it).map(|it| it.1)))
        }
        (Operation::Quotient, _) => inputs.sort_by_key(|it| std::cmp::Reverse(amount(it))),
        (Operation::Product, _) => inputs.sort_by_key(|it| amount(it).map(|it| it.0)),
        _ => {}
    }
    let mut found = calculated(operation, &inputs, setting);
    found.retain(|it| inputs.len() == 2 || !it.text.starts_with('-'));
    if !found.is_empty() || inputs.len() > 2 {
        return found;
    }
    inputs.reverse();
    calculated(operation, &inputs, setting)
}

/// Money is not added to a number of things, and things are not multiplied by things of their kind.
fn suits(operation: Operation, inputs: &[Value]) -> bool {
    static NOUN: LazyLock<Regex> = pattern!(r"^[\d,.]+ (\pL+)$");
    let money = inputs.iter().filter(|it| Amount::parse(&it.text).is_some_and(|it| it.is_money()));
    let nouns =
        Vec::from_iter(inputs.iter().map(|it| Some(NOUN.captures(&it.text)?.get(1)?.as_str())));
    match operation {
        Operation::Sum | Operation::Difference => [0, inputs.len()].contains(&money.count()),
        Operation::Product => nouns[0].is_none() || nouns[0] != nouns[1],
        Operation::Count => money.count() == 0,
        Operation::Quotient => true,
    }
}

/// A price with what it is for, so that weeks are never multiplied by a monthly rent.
fn with_rate(mut value: Value) -> Value {
    static RATE: LazyLock<Regex> = pattern!(r"^(?:\s?/\s?|\s(?:per|an?|each)\s)\pL+");
    let after = value.excerpt.split_once(&value.text).map_or("", |(_, after)| after);
    let longer = RATE.find(after).map(|rate| format!("{}{}", value.text, rate.as_str()));
    value.text = longer
        .filter(|it| Amount::parse(it).is_some_and(|it| it.per.is_some()))
        .unwrap_or(value.text);
    value
}
