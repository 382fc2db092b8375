//! The figures of a bill: a line's amount, a share of it, the total and the balance. And a monthly
//! amount from a yearly one, or the reverse. Any figure in the notes that might bear on a result, and
//! is not understood, rules that result out.

use std::ptr;

use super::{Key, Keys, Standing, has, is_in, subject};
use crate::{
    facts::{Making, Value, words},
    values::{Amount, Operation, Term},
};

const COUNT: &str = "quantity qty hours days nights units count worked";
/// A price that is for one of something says so. A bare `fee` may be for all.
const RATE: &str = "rate unit each per hourly daily nightly hour day night";
const PRICE: &str = "price cost fee";
const SUM: &str = "amount total subtotal line cost price fee charge due value net";
/// What else a share is taken of.
const BASE: &str = "purchase sale sales order salary base rent principal budget revenue";
const SHARE: &str = "rate percent percentage pct";
const TAX: &str = "vat tax gst hst pst";
const CHARGE: &str = "shipping delivery postage freight handling";
const PAID: &str = "deposit paid prepaid advance down";
const WITH: &str = "incl including included include includes inc inclusive gross with";
const WITHOUT: &str = "net excl excluding ex before";
/// What a figure may be without bearing on any amount.
const IDENTIFYING: &str = "number no id ref reference code invoice po phone tel zip postcode year account version term terms";
const PERIODS: [&str; 2] = ["monthly month pcm", "annual yearly year annum"];

impl Key {
    /// Those of its name and of its value.
    fn all_words(&self) -> Vec<String> {
        [self.words.clone(), words(&self.value.text)].concat()
    }

    /// `vat_rate: 20` is one, but `0.2` may be a fifth or a fifth of a percent.
    fn is_share(&self) -> bool {
        let is_rate =
            has(&self.words, "rate") && (has(&self.words, TAX) || has(&self.words, "discount"));
        self.amount.as_ref().is_some_and(|it| {
            it.is_percentage()
                || it.unit.is_none()
                    && (has(&self.words, "percent percentage pct")
                        || is_rate && it.number >= 1.into())
        })
    }

    fn is_money(&self) -> bool {
        let is_named = [SUM, BASE].iter().any(|it| has(&self.words, it));
        let is_money = |it: &Amount| it.is_money() || it.unit.is_none() && is_named;
        !self.is_share() && self.amount.as_ref().is_some_and(is_money)
    }

    /// A plain figure that may be a count, or an amount without its sign.
    fn is_figure(&self) -> bool {
        let is_counted = has(&self.words, "of") || !has(&self.words, IDENTIFYING);
        is_counted && !self.is_money() && !self.is_share() && self.value.text.parse::<f64>().is_ok()
    }

    fn is_count(&self) -> bool {
        has(&self.words, COUNT) && subject(&self.words, &[COUNT, "number"]).is_empty()
    }

    /// Whether everything may be in it already.
    fn is_gross(&self) -> bool {
        let all = self.all_words();
        (has(&all, "total") || has(&all, WITH)) && !has(&all, WITHOUT)
    }

    fn is_about(&self, kind: &str) -> bool {
        self.amount.is_some()
            && has(&self.words, kind)
            && subject(&self.words, &[kind, SHARE, SUM, "sales payment"]).is_empty()
    }
}

pub fn is_balance(label: &[String]) -> bool {
    let kind = "balance remaining outstanding owing";
    has(label, kind) && subject(label, &[kind, SUM]).is_empty()
}

impl Keys<'_> {
    pub(super) fn money(&self, label: &[String]) -> Option<Value> {
        let own = subject(label, &[SUM]);
        let is_sum = has(label, SUM)
            && subject(label, &[SUM, TAX, WITH, WITHOUT, "grand payable"]).is_empty();
        let is_due = has(label, "due payable") && self.all.iter().any(|it| it.is_about(PAID));
        let result = if has(label, SHARE) || has(label, "date unit hours days") {
            None
        } else if is_balance(label)
            || is_sum && is_due && self.all.iter().any(|it| it.is_about("paid"))
        {
            self.balance(self.total()?)
        } else if is_sum && is_due {
            None
        } else if is_sum && has(label, WITHOUT) && has(label, TAX) {
            self.net()
                .filter(|_| self.base().is_some_and(|it| !it.1.is_gross()) && !self.has_charge())
        } else if is_sum
            && (has(label, WITH)
                || has(label, "total due") && !has(label, "line net") && !has(label, TAX))
        {
            self.total()
        } else if has(label, TAX) && subject(label, &[TAX, SUM, "sales"]).is_empty() {
            let is_same = |it: &Key| {
                has(label, "tax") || it.words.iter().any(|it| is_in(TAX, it) && label.contains(it))
            };
            self.tax().filter(|_| self.all.iter().any(is_same))?
        } else if own.is_empty() {
            self.line().filter(|_| has(label, SUM)).map(|(line, _)| line)
        } else if let Some(key) =
            self.only(|it| it.is_share() && subject(&it.words, &[SHARE, SUM]) == own)
        {
            // Interest runs with time, and a commission is on sales.
            let is_plain = |base: &Key| {
                !(has(label, "interest") || has(label, "commission") && has(&base.words, "salary"))
            };
            let base = || self.base().filter(|it| is_plain(it.1)).map(|it| it.0);
            self.share(key, if has(label, PAID) { self.total() } else { base() })
        } else {
            self.over_time(label)
        };
        result.filter(|it| it.making != Making::Copied)
    }

    /// What is left of a total after the deposit.
    pub fn balance(&self, total: Value) -> Option<Value> {
        let paid = self.part(PAID, &total)??;
        self.work_out(Operation::Difference, &[total, paid])
    }

    /// The one amount that has a name, as `monthly rent` has `rent`.
    pub fn amount_called(&self, name: &str) -> Option<Value> {
        let own = words(name);
        let is_extra = |word: &String| {
            is_in("monthly weekly annual base purchase agreed contract amount", word)
        };
        let is_called = |it: &Key| {
            let has_all = !own.is_empty() && own.iter().all(|word| it.words.contains(word));
            has_all && it.words.iter().all(|word| own.contains(word) || is_extra(word))
        };
        let key = self.only(|it| it.is_money() && is_called(it))?;
        (key.standing < Standing::Amid).then(|| key.value.clone())
    }

    /// The percentage that a key gives for a name, such as `VAT`.
    pub fn rate_of(&self, name: &str) -> Option<Value> {
        let own = words(name);
        let key =
            self.only(|it| it.is_share() && subject(&it.words, &[SHARE]) == subject(&own, &[SUM]))?;
        (key.standing < Standing::Amid && !self.may_include_tax()).then(|| self.percentage(key))
    }

    fn has_charge(&self) -> bool {
        self.all.iter().any(|it| it.is_about(CHARGE))
    }

    fn may_include_tax(&self) -> bool {
        let says_so = |all: Vec<String>| {
            has(&all, TAX) && (has(&all, WITH) || has(&all, "exempt withheld withholding"))
        };
        self.all.iter().map(Key::all_words).any(says_so)
    }

    /// A count times a price, and the key of the price.
    fn line(&self) -> Option<(Value, &Key)> {
        let count = self.only(Key::is_count)?;
        let price = self.only(|it| {
            let is_rate = has(&it.all_words(), RATE)
                || has(&count.words, "quantity qty units") && has(&it.words, "price");
            is_rate
                && subject(&it.words, &[RATE, PRICE]).is_empty()
                && !it.is_share()
                && !ptr::eq(it, count)
                && it.amount.is_some()
        })?;
        // Hours are not paid at a daily rate.
        let periods = [
            "minutes min",
            "week wk pw",
            "month mo pcm",
            "hours hourly hour hr",
            "days daily day",
            "nights nightly night",
            "person head guest",
        ];
        let [counted, priced] =
            [count, price].map(|key| periods.iter().position(|it| has(&key.all_words(), it)));
        let agree = counted.zip(priced).map_or(counted != Some(0), |(a, b)| a == b);
        // `3 dozen` and `$500 p/d` have units that are not understood.
        let is_read = (counted.is_some()
            || !count.value.text.contains(char::is_alphabetic)
            || has(&count.all_words()[count.words.len()..], COUNT))
            && (!price.value.text.contains('/') || price.amount.as_ref()?.per.is_some());
        let is_alone =
            self.all.iter().all(|it| !it.is_figure() || ptr::eq(it, count) || ptr::eq(it, price));
        let inputs = (agree && is_read && is_alone && !has(&price.all_words(), "flat fixed"))
            .then(|| [count, price].map(|it| self.take(it)))?;
        Some((self.work_out(Operation::Product, &inputs)?, price))
    }

    /// What a bill comes to before anything is added or taken off, and the key that gives it.
    fn base(&self) -> Option<(Value, &Key)> {
        let is_base = |it: &Key| {
            let is_plain =
                subject(&it.words, &[SUM, BASE, TAX, WITH, WITHOUT, "annual grand"]).is_empty();
            it.is_money() && is_plain && !it.is_about(TAX)
        };
        let is_counted = self.all.iter().any(Key::is_count);
        let is_whole = |it: &&Key| {
            let all = words(&it.value.text);
            !(has(&all, "per each pcm")
                || it.value.text.contains('/')
                || is_counted && has(&it.words, PRICE))
        };
        let key = self.only(|it| it.words == ["subtotal"]).or_else(|| self.only(is_base));
        self.line().or_else(|| key.filter(is_whole).map(|it| (self.take(it), it)))
    }

    fn percentage(&self, key: &Key) -> Value {
        let figure = key.value.text.split(['%', ' ']).find(|it| it.starts_with(char::is_numeric));
        Value { text: format!("{}%", figure.unwrap_or_default()), ..self.take(key) }
    }

    /// `5% of the monthly rent` says for itself what it is a share of.
    fn share(&self, key: &Key, whole: Option<Value>) -> Option<Value> {
        let whole = match key.value.text.split_once(" of ") {
            Some((_, name)) => self.amount_called(name.trim_start_matches("the "))?,
            None => whole.filter(|_| !has(&key.all_words(), "per"))?,
        };
        self.work_out(Operation::Product, &[self.percentage(key), whole])
    }

    /// One part of a bill, which a key gives as an amount or as a share. `Some(None)` if it has none.
    fn part(&self, kind: &str, whole: &Value) -> Option<Option<Value>> {
        let is_other = |it: &Key| {
            [IDENTIFYING, WITHOUT, "date address method"].iter().any(|own| has(&it.words, own))
        };
        match Vec::from_iter(self.all.iter().filter(|it| has(&it.words, kind) && !is_other(it)))[..]
        {
            [] => (!self.pending.iter().any(|it| has(it, kind))).then_some(None),
            [key] if !key.is_about(kind) || key.amount.as_ref()?.number.is_sign_negative() => None,
            [key] if key.is_share() => self.share(key, Some(whole.clone())).map(Some),
            // Beside amounts that have a sign, a plain figure may be a percentage.
            [key] => (key.is_money() || !Amount::parse(&whole.text)?.is_money() && kind == PAID)
                .then(|| Some(self.take(key))),
            _ => None,
        }
    }

    /// The base, less any discount.
    fn net(&self) -> Option<Value> {
        let (base, _) = self.base()?;
        match self.part("discount", &base)? {
            Some(discount) => self.work_out(Operation::Difference, &[base, discount]),
            None => Some(base),
        }
    }

    /// Whether delivery is taxed differs from place to place.
    fn tax(&self) -> Option<Option<Value>> {
        let (tax, (_, base)) = (self.part(TAX, &self.net()?)?, self.base()?);
        let is_given = tax.as_ref().is_some_and(|it| it.making == Making::Copied);
        // On a payslip, tax is taken off.
        let is_pay =
            has(&base.words, "salary hourly") && self.all.iter().any(|it| it.words == ["tax"]);
        let is_unclear =
            base.is_gross() || self.may_include_tax() || is_pay || self.has_charge() && !is_given;
        (tax.is_none() || !is_unclear).then_some(tax)
    }

    fn total(&self) -> Option<Value> {
        let is_total = |it: &Key| {
            it.is_money()
                && it.is_gross()
                && subject(&it.words, &[SUM, WITH, TAX, "grand"]).is_empty()
                && !it.is_about(TAX)
        };
        if let Some(stated) = self.only(is_total) {
            return Some(self.take(stated));
        }
        let ((_, base), net) = (self.base()?, self.net()?);
        let is_known = |it: &Key| {
            ptr::eq(it, base)
                || it.is_count() && has(&base.all_words(), &[RATE, PRICE].join(" "))
                || ["discount", TAX, CHARGE, PAID].iter().any(|kind| it.is_about(kind))
        };
        let is_stray =
            |it: &Key| (it.is_money() || it.is_share() || it.is_figure()) && !is_known(it);
        // The deposit on a flat is not a part of its rent.
        if self.has_listed_amounts
            || self.all.iter().any(is_stray)
            || has(&base.words, "rent salary")
        {
            return None;
        }
        let parts = Vec::from_iter([self.part(CHARGE, &net)?, self.tax()?].into_iter().flatten());
        match parts.is_empty() {
            true => Some(net),
            false => self.work_out(Operation::Sum, &[vec![net], parts].concat()),
        }
    }

    /// `Annual rent` or `Total rent` from `monthly rent`, and `Monthly salary` from `annual salary`.
    fn over_time(&self, label: &[String]) -> Option<Value> {
        let kinds = [PERIODS[0], PERIODS[1], "per total amount"];
        let own = Some(subject(label, &kinds)).filter(|it| !it.is_empty())?;
        let of = |period: &str| {
            let key = self.only(|it| {
                it.is_money() && has(&it.all_words(), period) && subject(&it.words, &kinds) == own
            })?;
            let is_changed = |it: &Key| has(&it.words, "increase free escalation raise");
            let amount = key.amount.as_ref().filter(|_| !self.all.iter().any(is_changed))?;
            Some(Value { text: amount.spell(amount.number), ..self.take(key) })
        };
        let twelve = Value { text: "12".into(), confidence: 1.0, ..Value::default() };
        if has(label, PERIODS[0]) {
            self.work_out(Operation::Quotient, &[of(PERIODS[1])?, twelve])
        } else if has(label, PERIODS[1]) {
            self.work_out(Operation::Product, &[twelve, of(PERIODS[0])?])
        } else {
            let (_, term) = self.term(&[], false).filter(|_| has(label, "total"))?;
            let span = Term::parse(&term.text)?.span;
            let months =
                (span.get_days() == 0 && span.get_months() > 0).then(|| span.get_months())?;
            self.work_out(
                Operation::Product,
                &[Value { text: format!("{months} months"), ..term }, of(PERIODS[0])?],
            )
        }
    }
}
