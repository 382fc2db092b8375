//! Derives a value from keys, by what the label and the keys are called. Each input must be the only
//! one that could be meant.

mod lists;
mod money;
mod times;

use std::cell::Cell;

pub use money::is_balance;

use crate::{
    facts::{Field, Label, Making, Standing, Value, words},
    fill::{Document, working::calculated},
    values::{Amount, Clock, Day, Operation, Setting},
};

/// Words that tell no two values apart.
const GENERAL: &str = "date day time of the in by on for check contract agreement lease tenancy employment subscription project meeting event shift stay incident";
/// No more of a log's keys are compared.
const MOST_KEYS: usize = 2000;

struct Key {
    words: Vec<String>,
    value: Value,
    standing: Standing,
    /// `None` for a date or a time too.
    amount: Option<Amount>,
    is_moment: bool,
}

/// The keys that a blank's value may follow from.
pub struct Keys<'a> {
    document: &'a Document,
    all: Vec<Key>,
    /// The words of the keys whose value is not known yet.
    pending: Vec<Vec<String>>,
    /// Whether the records of a list hold money.
    has_listed_amounts: bool,
    setting: Setting,
    /// Whether prose may take back a key that was used.
    is_unsettled: Cell<bool>,
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

fn has(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_in(list, word))
}

/// What tells a name from others of its kind: `probation` in `probation end date`.
fn subject<'a>(words: &'a [String], kinds: &[&str]) -> Vec<&'a String> {
    words
        .iter()
        .filter(|word| !is_in(GENERAL, word) && !kinds.iter().any(|it| is_in(it, word)))
        .collect()
}

impl<'a> Keys<'a> {
    /// `answers` are the user's own, each after the name of its blank.
    pub fn new(document: &'a Document, answers: Vec<(String, Value)>, setting: Setting) -> Self {
        let key = |name: &str, value: Value, standing| {
            let is_moment = Day::parse(&value.text, setting.today).is_some()
                || Clock::parse(&value.text).is_some();
            let amount = Amount::parse(&value.text).filter(|_| !is_moment);
            Key { words: words(name), value, standing, amount, is_moment }
        };
        let mut all =
            Vec::from_iter(answers.into_iter().map(|(name, it)| key(&name, it, Standing::Data)));
        let answered = all.len();
        let is_usable = |it: &&Field| {
            it.standing != Standing::Doubtful && !it.is_unknown() && !it.is_in_record()
        };
        for field in
            document.fields().into_iter().flat_map(|it| &it.all).take(MOST_KEYS).filter(is_usable)
        {
            let outer = field.path.last().filter(|_| field.standing == Standing::Data);
            let name = format!("{} {}", outer.map_or("", String::as_str), field.key);
            let key = key(&name, field.value(1.0), field.standing);
            all.extend(all[..answered].iter().all(|it| it.words != key.words).then_some(key));
        }
        let fields = || document.fields().into_iter().flat_map(|it| &it.all).take(MOST_KEYS);
        let pending = fields()
            .filter(|it| it.is_unknown() && !it.text.is_empty())
            .map(|it| words(&it.key))
            .collect();
        let has_listed_amounts = fields()
            .any(|it| it.is_in_record() && Amount::parse(&it.text).is_some_and(|it| it.is_money()));
        Self { document, all, pending, has_listed_amounts, setting, is_unsettled: Cell::new(false) }
    }

    /// The results for a name, and whether nothing in the notes could take an input back.
    pub fn derive(&self, name: &str) -> Option<(Vec<Value>, bool)> {
        let label = Label::new(&name.replace(" (", " ")).words;
        let one = |value: Option<Value>| value.map(|it| vec![it]);
        let values = one(self.count(&label).or_else(|| self.full_name(&label)))
            .or_else(|| self.end(&label))
            .or_else(|| self.duration(&label))
            .or_else(|| one(self.money(&label)))?;
        (!values.is_empty()).then_some((values, !self.is_unsettled.get()))
    }

    fn only(&self, fits: impl Fn(&Key) -> bool) -> Option<&Key> {
        let mut all = self.all.iter().filter(|it| fits(it));
        all.next().filter(|_| all.next().is_none())
    }

    fn take(&self, key: &Key) -> Value {
        self.is_unsettled.update(|it| it || key.standing >= Standing::Amid);
        key.value.clone()
    }

    /// The result, if the inputs allow no other.
    fn work_out(&self, operation: Operation, inputs: &[Value]) -> Option<Value> {
        let mut all = calculated(operation, inputs, self.setting);
        all.pop().filter(|_| all.is_empty())
    }

    fn full_name(&self, label: &[String]) -> Option<Value> {
        let rest = |words: &[String], kinds: &str| {
            Vec::from_iter(
                words
                    .iter()
                    .filter(|it| !is_in(kinds, it) && !is_in("full name legal", it))
                    .cloned(),
            )
        };
        let part = |kinds: &str| {
            let is_name = |it: &Key| has(&it.words, "name forename firstname surname lastname");
            let is_part = |it: &Key| {
                has(&it.words, kinds) && is_name(it) && rest(&it.words, kinds) == rest(label, "")
            };
            let is_given = |it: &&Key| !is_in("n/a na none -", &it.value.text.to_lowercase());
            self.only(|it| has(label, "name") && is_part(it)).filter(is_given)
        };

        let (first, last) =
            part("first given forename firstname").zip(part("last family surname lastname"))?;
        let parts = Vec::from_iter(
            [first].into_iter().chain(part("middle")).chain([last]).map(|it| self.take(it)),
        );
        let texts = Vec::from_iter(parts.iter().map(|it| it.text.clone()));
        Some(Value::made(texts.join(" "), Making::Derived(texts.join(" + ")), parts))
    }
}
