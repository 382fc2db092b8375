//! The number of a list's items, and their total.

use super::{Keys, has, is_in};
use crate::{
    facts::{Making, Tree, Value, words},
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
        let first = |item: &Tree| {
            item.field().or_else(|| item.children.first()?.1.field()).map(|it| it.value(1.0))
        };
        let items =
            list.children.iter().map(|(_, item)| first(item)).collect::<Option<Vec<_>>>()?;
        // The total of a list of figures is not their number.
        match !is_number && items.iter().all(|it| Amount::parse(&it.text).is_some()) {
            true => self.work_out(Operation::Sum, &items),
            false => Some(counted(key, items.len(), items)),
        }
    }
}

/// How many names a line lists. Two may be one, as in `Quill, Ada`.
fn listed(text: &str) -> Option<usize> {
    let items =
        Vec::from_iter(text.split([',', ';']).flat_map(|it| it.split(" and ")).map(str::trim));
    let is_name = |it: &&str| it.split(' ').all(|word| word.starts_with(char::is_uppercase));
    let names = items.iter().copied().filter(|it| !it.is_empty());
    Some(names.clone().count()).filter(|&count| count > 2 && names.clone().all(|it| is_name(&it)))
}
