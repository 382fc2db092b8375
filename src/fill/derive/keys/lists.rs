//! The number of a list's items, and their total.

use super::{Keys, has, is_in};
use crate::{
    facts::{Field, Making, Tree, Value, words},
    values::{Amount, Operation},
};

fn singular(words: &[String]) -> Vec<&str> {
    let own = words.iter().filter(|it| !is_in("number count total no num of how many", it));
    own.map(|it| it.trim_end_matches('s')).collect()
}

impl Keys<'_> {
    /// `Number of guests` or `guest count`, from a list of that name.
    pub(super) fn count(&self, label: &[String]) -> Option<Value> {
        let is_number = has(label, "count many") || has(label, "of") && has(label, "number no num");
        let trees = (is_number || has(label, "total")).then(|| self.document.trees())?;
        let is_named = |key: &[String]| !key.is_empty() && singular(key) == singular(label);
        let counted = |key: &str, count: usize, items| {
            Value::made(count.to_string(), Making::Derived(format!("count of {key}")), items)
        };
        let Some((key, list)) =
            trees.iter().flat_map(|it| it.lists()).find(|it| is_named(&words(it.0)))
        else {
            let key = self.only(|it| is_number && is_named(&it.words))?;
            return Some(counted(
                &key.words.join(" "),
                listed(&key.value.text)?,
                vec![self.take(key)],
            ));
        };
        let fields = |item: &'_ Tree| {
            let inner = item.children.iter().filter_map(|(_, it)| it.field());
            Vec::from_iter(item.field().into_iter().chain(inner).cloned())
        };
        let records = Vec::from_iter(list.children.iter().map(|(_, item)| fields(item)));
        let figures = |record: &[Field]| {
            Vec::from_iter(
                record
                    .iter()
                    .filter(|it| Amount::parse(&it.text).is_some())
                    .map(|it| it.value(1.0)),
            )
        };
        if is_number || records.iter().all(|it| figures(it).is_empty()) {
            let items = records
                .iter()
                .map(|it| Some(it.first()?.value(1.0)))
                .collect::<Option<Vec<_>>>()?;
            return Some(counted(key, items.len(), items));
        }
        // The total of a list of figures is not their number. Each record must have one, and no other.
        let is_summed = |it: &Field| {
            it.key.parse::<usize>().is_ok() || has(&words(&it.key), "amount total cost price hours")
        };
        let own = |record: &Vec<Field>| match &figures(record)[..] {
            [only] if record.iter().any(|it| it.text == only.text && is_summed(it)) => {
                Some(only.clone())
            }
            _ => None,
        };
        self.work_out(Operation::Sum, &records.iter().map(own).collect::<Option<Vec<_>>>()?)
    }
}

/// How many names a line lists. Two may be one, as in `Quill, Ada`.
fn listed(text: &str) -> Option<usize> {
    let items =
        Vec::from_iter(text.split([',', ';']).flat_map(|it| it.split(" and ")).map(str::trim));
    // `CEO`, `Jr.` and `TBC` are none.
    let is_word =
        |word: &str| word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
    let is_name = |it: &&str| it.split(' ').all(is_word) && !is_in("Jr Sr Inc Ltd", it);
    let names = items.iter().copied().filter(|it| !it.is_empty());
    Some(names.clone().count()).filter(|&count| count > 2 && names.clone().all(|it| is_name(&it)))
}
