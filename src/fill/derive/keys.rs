//! Derives a value from keys, by what the label and the keys are called. Each input must be the only
//! one that could be meant.

use super::calculated;
use crate::{
    facts::{Field, Label, Making, Standing, Value, words},
    fill::Document,
    values::{Amount, Clock, Day, Operation, Setting, Term},
};

const START: &str =
    "start starts starting begin begins began commencement commences effective from in arrival";
const END: &str = "end ends ending expiry expires expiration finish until to out departure last termination completion";
const TERM: &str = "term terms duration length period validity valid lasts";
const DUE: &str = "due deadline payment pay payable net within";
const BILLED: &str = "invoice issue issued bill";
const COUNT: &str = "quantity qty hours days nights units count worked";
const PRICE: &str = "rate price cost fee unit each per hourly daily nightly hour day night";
const SUM: &str = "amount total subtotal line cost price fee charge due value net";
const SHARE: &str = "rate percent percentage pct";
const LENGTH: &str =
    "duration length elapsed time downtime minutes hours days nights months weeks worked total";
/// Words that tell no two values apart.
const GENERAL: &str = "date day time of the in by on for check contract agreement lease tenancy employment subscription project meeting event shift stay incident";

struct Key<'a> {
    words: Vec<String>,
    field: &'a Field,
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

/// The results, and whether nothing in the notes could take an input back.
pub fn derive(
    document: &Document,
    blank: usize,
    name: &str,
    setting: Setting,
) -> Option<(Vec<Value>, bool)> {
    let label = Label::new(name).words;
    if let Some(count) = count(document, &label) {
        return Some((vec![count], true));
    }
    let is_derivable = [END, DUE, SUM, LENGTH].iter().any(|it| has(&label, it)) || label.len() <= 2;
    let fields = document
        .fields()
        .into_iter()
        .flat_map(|it| &it.all)
        .take_while(|_| is_derivable)
        .take(2000);
    let usable = fields.filter(|it| {
        it.standing != Standing::Doubtful
            && !it.is_unknown()
            && it.path.iter().all(|it| it.parse::<usize>().is_err())
    });
    let keys = Vec::from_iter(usable.map(|field| {
        let outer = field
            .path
            .last()
            .filter(|_| field.standing == Standing::Data)
            .map_or("", String::as_str);
        Key { words: words(&format!("{outer} {}", field.key)), field }
    }));
    let only =
        |fits: &dyn Fn(&Key) -> bool| match Vec::from_iter(keys.iter().filter(|it| fits(it)))[..] {
            [only] => Some(only),
            _ => None,
        };
    let is_moment = |it: &Key| {
        Day::parse(&it.field.text, setting.today).is_some()
            || Clock::parse(&it.field.text).is_some()
    };
    let amount = |it: &Key| Amount::parse(&it.field.text).filter(|_| !is_moment(it));
    let own = subject(&label, &[END, DUE, SUM, LENGTH, "number"]);
    // A start may be that of the whole, but a term must be that of the label's own subject.
    let moment = |kind: &str| {
        only(&|it| {
            has(&it.words, kind)
                && is_moment(it)
                && subject(&it.words, &[kind]).iter().all(|it| own.contains(it))
        })
    };
    let is_share = |it: &Key| {
        amount(it).is_some_and(|amount| {
            amount.is_percentage()
                || amount.unit.is_none() && has(&it.words, "percent percentage pct")
        })
    };
    let is_money = |it: &Key| {
        !is_share(it)
            && amount(it).is_some_and(|amount| {
                amount.is_money() || amount.unit.is_none() && has(&it.words, SUM)
            })
    };
    let value = |key: &Key| key.field.value(1.0);

    let term = || {
        let is_due = has(&label, DUE) && !has(&label, "amount total balance");
        let term = only(&|it| {
            let is_kind = if is_due {
                has(&it.words, DUE) || it.words == ["terms"]
            } else {
                !has(&it.words, DUE)
            };
            let about = subject(&it.words, &[TERM, DUE, BILLED, "months days weeks years"]);
            is_kind
                && (has(&it.words, TERM) || has(&it.words, DUE) || !own.is_empty())
                && about == subject(&label, &[END, DUE, BILLED])
        });
        let term = term.filter(|_| is_due || has(&label, END))?;
        // `term_months: 12` has its unit in its key.
        let unit = term
            .words
            .iter()
            .find(|it| is_in("months days weeks years", it))
            .filter(|_| Term::parse(&term.field.text).is_none());
        let term_value = Value {
            text: format!("{} {}", term.field.text, unit.map_or("", |it| it)).trim().into(),
            ..value(term)
        };
        let start = if is_due {
            moment(BILLED).or_else(|| only(&|it| it.words == ["date"]))?
        } else {
            moment(START)?
        };
        // Notice runs from when it is given.
        if has(&label, "notice") && !has(&start.words, "notice") {
            return None;
        }
        Some((Operation::Sum, vec![value(start), term_value], vec![start, term]))
    };
    let duration = || {
        let is_length = has(&label, "duration length elapsed downtime nights minutes hours days")
            || label == ["total", "time"];
        let (start, end) =
            moment(START).zip(moment(END)).filter(|_| is_length && own.is_empty())?;
        Some((Operation::Difference, vec![value(end), value(start)], vec![start, end]))
    };
    let line = || {
        let price = only(&|it| {
            has(&it.words, PRICE)
                && subject(&it.words, &[PRICE]).is_empty()
                && !is_share(it)
                && amount(it).is_some()
        })?;
        let count =
            only(&|it| has(&it.words, COUNT) && subject(&it.words, &[COUNT, "number"]).is_empty())?;
        // Hours are not paid at a daily rate.
        let periods = ["hours hourly hour", "days daily day", "nights nightly night"];
        let [counted, priced] =
            [count, price].map(|key| periods.iter().position(|it| has(&key.words, it)));
        let agree = counted.zip(priced).is_none_or(|(a, b)| a == b);
        agree.then(|| (Operation::Product, vec![value(count), value(price)], vec![count, price]))
    };
    let share = || {
        let share =
            only(&|it| is_share(it) && !own.is_empty() && subject(&it.words, &[SHARE]) == own)
                .filter(|_| !has(&label, SHARE))?;
        let text = format!("{}%", share.field.text.trim_end_matches([' ', '%']));
        let percent = Value {
            text: if amount(share)?.is_percentage() { share.field.text.clone() } else { text },
            ..value(share)
        };
        let (base, mut used) = match line() {
            Some((operation, inputs, used)) => {
                (calculated(operation, &inputs, setting).pop()?, used)
            }
            None => only(&|it| it.words == ["subtotal"])
                .or_else(|| only(&is_money))
                .map(|it| (value(it), vec![it]))?,
        };
        used.push(share);
        Some((Operation::Product, vec![percent, base], used))
    };
    // A total also has whatever else the notes charge.
    let is_bare = || {
        !has(&label, "total due")
            || has(&label, "line")
            || keys.iter().filter(|it| is_money(it) || is_share(it)).count() <= 1
    };
    let product = || {
        line().filter(|_| {
            has(&label, SUM) && !has(&label, "date unit hours days") && own.is_empty() && is_bare()
        })
    };
    let (operation, inputs, used) = term().or_else(duration).or_else(share).or_else(product)?;
    let values = calculated(operation, &inputs, setting);
    let is_settled = used.iter().all(|it| it.field.standing < Standing::Amid)
        && document.fit(blank, values.first()?).is_ok();
    (!values.is_empty()).then_some((values, is_settled))
}

/// `Number of guests` or `guest count`, from a list of that name.
fn count(document: &Document, label: &[String]) -> Option<Value> {
    let kinds = "number count total no num of how many";
    let singular = |words: &[String]| {
        Vec::from_iter(
            words
                .iter()
                .filter(|it| !is_in(kinds, it))
                .map(|it| it.trim_end_matches('s').to_owned()),
        )
    };
    let is_count =
        has(label, "count many total") || has(label, "of") && has(label, "number no num");
    let trees = is_count.then(|| document.trees())?;
    let lists = Vec::from_iter(trees.iter().flat_map(|tree| tree.lists()));
    let (key, list) = lists
        .iter()
        .find(|(key, _)| !key.is_empty() && singular(&words(key)) == singular(label))?;
    let first = |item: &crate::facts::Tree| {
        item.field().or_else(|| item.children.first()?.1.field()).map(|it| it.value(1.0))
    };
    let items = list.children.iter().map(|(_, item)| first(item)).collect::<Option<Vec<_>>>()?;
    // The total of a list of figures is not their number.
    let has_figures = has(label, "total")
        && !has(label, "number count")
        && items.iter().all(|it| Amount::parse(&it.text).is_some());
    if has_figures {
        return calculated(Operation::Sum, &items, Setting::default()).pop();
    }
    Some(Value::made(items.len().to_string(), Making::Derived(format!("count of {key}")), items))
}
