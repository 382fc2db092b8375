//! Drafts a description or a list from the clauses that the reader points at. The model writes only
//! the joints between them.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::{Document, Models, candidates::distinct, reading::Reading};
use crate::{
    cancel::Cancel,
    facts::{Making, Value},
    wording::{Cloze, Demand, Length, Search, Slot, Surroundings},
};

const MOST_CLAUSES: usize = 5;
/// A clause has at least this share of the likeliest one's probability.
const LEAST_SHARE: f64 = 0.2;
/// The joints that claim nothing. `because` or `but` would be a fact that the notes may lack.
const JOINTS: [&str; 3] = ["and", "while", "with"];

/// A time, a speaker or a bullet before a clause.
static TAG: LazyLock<Regex> =
    pattern!(r"^(?:[-*>•] )*(?:\[?\d\d?:\d\d(?::\d\d)?\]? )?(?:<\w+> |(?:\p{Lu}[\w.]* ?){1,2}: )?");
static NEGATION: LazyLock<Regex> = pattern!(
    r"(?i)(?:\b(?:not|no|never|without|cannot|nobody|nothing|neither)|n['’]t)(?: [\w'’]+){0,3} $"
);

/// The clauses in the order of the notes, and the probability that the notes answer the blank.
pub fn clauses(reading: &Reading) -> (Vec<Value>, f64) {
    let mut all = distinct(reading);
    all.retain(|it| it.source.file.is_some());
    let (probability, best) =
        (all.iter().map(|it| it.confidence).sum(), all.first().map_or(0.0, |it| it.confidence));
    all.retain(|it| it.confidence >= LEAST_SHARE * best);
    all.truncate(MOST_CLAUSES);
    all.sort_by_key(Value::position);
    for clause in &mut all {
        let Some(start) = clause.excerpt.find(&clause.text) else { continue };
        // A clause keeps the negation that it stands under.
        let from = NEGATION.find(&clause.excerpt[..start]).map_or(start, |it| {
            clause.excerpt[..it.start()].trim_end_matches(char::is_alphabetic).len()
        });
        let end = start + clause.text.len();
        let tag = TAG.find(&clause.excerpt).map_or(0, |it| it.end());
        clause.text = clause.excerpt[if tag < end { from.max(tag) } else { from }..end].to_owned();
    }
    (all, probability)
}

pub fn write(
    models: &dyn Models,
    document: &Document,
    blank: usize,
    clauses: Vec<Value>,
    cancel: &Cancel,
) -> Result<Value> {
    let frame = document.frame(blank);
    let (opens, ends) = (frame.opens(), frame.after.trim().is_empty());
    let texts = Vec::from_iter(clauses.iter().map(|it| it.text.as_str()));
    if document.takes_items(blank) {
        let items = Vec::from_iter(texts.iter().map(|it| capitalised(it)));
        let text = if let [only] = &items[..] {
            only.clone()
        } else {
            format!("- {}", items.join("\n- "))
        };
        return Ok(Value::made(text, Making::Drafted, clauses));
    }
    let mut text = if opens { capitalised(texts[0]) } else { texts[0].to_owned() };
    for (index, next) in texts.iter().enumerate().skip(1) {
        let (last, own) = (&clauses[index - 1], &clauses[index]);
        // Neighbours in a line keep the few words that the notes have between them.
        let between = last
            .excerpt
            .split_once(&last.text)
            .and_then(|(_, rest)| Some(rest.split_once(next)?.0));
        let between = between.filter(|it| {
            last.source == own.source && it.split_whitespace().count() <= 2 && it.len() < 16
        });
        let joint = match between {
            Some(between) => Some(between.to_owned()),
            None if index + 1 < texts.len() => None,
            None => joint(
                models,
                &format!("{}{text} ", frame.before),
                &format!(" {next}{}", if ends { "." } else { frame.after }),
                cancel,
            )?,
        };
        match joint {
            Some(joint) => text.extend([&joint, *next]),
            None if opens && next.split(' ').count() > 3 => text.extend([". ", &capitalised(next)]),
            None => text.extend([if text.contains(',') { "; " } else { ", " }, next]),
        }
    }
    let is_sentence =
        opens && ends && text.split(' ').count() > 3 && text.ends_with(char::is_alphanumeric);
    text.extend(is_sentence.then_some('.'));
    Ok(Value::made(text, Making::Drafted, clauses))
}

/// The model's word for `clause ___ clause`, if it would have one that claims nothing.
fn joint(
    models: &dyn Models,
    before: &str,
    after: &str,
    cancel: &Cancel,
) -> Result<Option<String>> {
    let mut cloze = Cloze::new(None, before);
    cloze.push_gap(Slot::Write(Demand { length: Length::Shorter, ..Demand::default() }));
    cloze.push_text(after);
    let candidates =
        models.writer()?.write(&cloze, &Surroundings::default(), 3, Search::default(), cancel)?;
    let mut written = candidates.iter().flat_map(|it| it.fills.iter().flatten());
    Ok(written
        .find(|it| JOINTS.contains(&&*it.text) && it.probability > 0.05)
        .map(|it| format!(" {} ", it.text)))
}

/// A word such as `iOS` or `db-01` stays as it is.
fn capitalised(text: &str) -> String {
    let is_word = text
        .split(' ')
        .next()
        .is_some_and(|it| it.chars().all(|c| c.is_lowercase() || "',".contains(c)));
    let first = text.chars().next().filter(|_| is_word);
    first
        .map_or(text.to_owned(), |first| first.to_uppercase().chain(text.chars().skip(1)).collect())
}
