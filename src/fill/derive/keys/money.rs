//! The figures of a bill: a line's amount, a share of it, the total and the balance. And a monthly
//! amount from a yearly one, or the reverse.

use super::{Key, Keys, has, subject};
use crate::{
    facts::{Making, Value, words},
    values::{Amount, Operation, Term},
};

const COUNT: &str = "quantity qty hours days nights units count worked";
const PRICE: &str = "rate price cost fee unit each per hourly daily nightly hour day night";
const SUM: &str = "amount total subtotal line cost price fee charge due value net";
/// What else a share is taken of.
const BASE: &str =
    "purchase sale sales order salary base rent principal budget revenue excl excluding ex before";
const SHARE: &str = "rate percent percentage pct";
const TAX: &str = "vat tax gst hst pst sales";
const CHARGE: &str = "shipping delivery postage freight handling";
const PAID: &str = "deposit paid prepaid advance";
const PERIODS: [&str; 2] = ["monthly month", "annual yearly year annum"];

impl Key {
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

    /// Whether it may have the tax in it already.
    fn is_gross(&self) -> bool {
        let all = [self.words.clone(), words(&self.value.text)].concat();
        has(&all, "total gross incl including inc inclusive")
            && !has(&all, "net excl excluding ex before")
    }

    fn is_about(&self, kind: &str) -> bool {
        (self.is_share() || self.is_money())
            && has(&self.words, kind)
            && subject(&self.words, &[kind, SHARE, SUM]).is_empty()
    }
}

impl Keys<'_> {
    pub(super) fn money(&self, label: &[String]) -> Option<Value> {
        let own = subject(label, &[SUM]);
        let is_about = |kind: &str| has(label, kind) && subject(label, &[kind, SUM]).is_empty();
        if has(label, SHARE) || has(label, "date unit hours days") {
            None
        } else if is_about("balance remaining outstanding") {
            let paid = self.part(PAID, &self.total()?)??;
            self.work_out(Operation::Difference, &[self.total()?, paid])
        } else if has(label, "total due")
            && !has(label, "line net")
            && subject(label, &[SUM, TAX, "grand incl including payable"]).is_empty()
            && (!has(label, TAX) || has(label, "incl including"))
        {
            let is_unpaid = self.all.iter().all(|it| !it.is_about(PAID));
            self.total().filter(|it| {
                it.making != Making::Copied && (is_unpaid || !has(label, "due payable"))
            })
        } else if is_about(TAX) {
            self.tax()?.filter(|it| it.making != Making::Copied)
        } else if own.is_empty() {
            self.line().filter(|_| has(label, SUM)).map(|(line, _)| line)
        } else {
            let share = self.only(|it| it.is_share() && subject(&it.words, &[SHARE, SUM]) == own);
            let of_whole = |share| {
                self.share(
                    share,
                    if has(label, PAID) { self.total() } else { self.base().map(|it| it.0) },
                )
            };
            share.map_or_else(|| self.over_time(label), of_whole)
        }
    }

    /// The one amount whose key has all the words of a name.
    pub fn amount_called(&self, name: &str) -> Option<Value> {
        let own = words(name);
        let is_called =
            |it: &Key| !own.is_empty() && own.iter().all(|word| it.words.contains(word));
        self.only(|it| it.is_money() && is_called(it))
            .filter(|it| it.standing < super::Standing::Amid)
            .map(|it| it.value.clone())
    }

    /// The percentage that a key gives for a name, such as `VAT`.
    pub fn rate_of(&self, name: &str) -> Option<Value> {
        let own = words(name);
        let key =
            self.only(|it| it.is_share() && subject(&it.words, &[SHARE]) == subject(&own, &[SUM]))?;
        (key.standing < super::Standing::Amid).then(|| self.percentage(key))
    }

    /// A count times a price, and the key of the price.
    fn line(&self) -> Option<(Value, &Key)> {
        let price = self.only(|it| {
            has(&it.words, PRICE)
                && subject(&it.words, &[PRICE]).is_empty()
                && !it.is_share()
                && it.amount.is_some()
        })?;
        let count = self.only(|it| {
            has(&it.words, COUNT) && subject(&it.words, &[COUNT, "number"]).is_empty()
        })?;
        // Hours are not paid at a daily rate.
        let periods =
            ["hours hourly hour hr", "days daily day", "nights nightly night", "week", "month"];
        let [counted, priced] = [count, price].map(|key| {
            let all = [key.words.clone(), words(&key.value.text)].concat();
            periods.iter().position(|it| has(&all, it))
        });
        let inputs = counted
            .zip(priced)
            .is_none_or(|(a, b)| a == b)
            .then(|| [count, price].map(|it| self.take(it)))?;
        Some((self.work_out(Operation::Product, &inputs)?, price))
    }

    /// What a bill comes to before anything is added or taken off, and the key that gives it.
    fn base(&self) -> Option<(Value, &Key)> {
        let is_base = |it: &Key| {
            let is_plain = subject(&it.words, &[SUM, BASE, TAX, "annual"]).is_empty();
            it.is_money() && is_plain && !it.is_about(TAX)
        };
        let key = self.only(|it| it.words == ["subtotal"]).or_else(|| self.only(is_base));
        let is_counted = self
            .all
            .iter()
            .any(|it| has(&it.words, COUNT) && subject(&it.words, &[COUNT, "number"]).is_empty());
        let key = key.filter(|it| !is_counted || !has(&it.words, PRICE));
        self.line().or_else(|| key.map(|it| (self.take(it), it)))
    }

    fn percentage(&self, key: &Key) -> Value {
        let figure = key.value.text.split(['%', ' ']).find(|it| it.starts_with(char::is_numeric));
        Value { text: format!("{}%", figure.unwrap_or_default()), ..self.take(key) }
    }

    /// `5% of the monthly rent` says for itself what it is a share of.
    fn share(&self, key: &Key, whole: Option<Value>) -> Option<Value> {
        let whole = match key.value.text.split_once(" of ") {
            Some((_, name)) => self.amount_called(name.trim_start_matches("the "))?,
            None => whole?,
        };
        self.work_out(Operation::Product, &[self.percentage(key), whole])
    }

    /// One part of a bill, which a key gives as an amount or as a share. `Some(None)` if it has none.
    fn part(&self, kind: &str, whole: &Value) -> Option<Option<Value>> {
        match Vec::from_iter(self.all.iter().filter(|it| {
            has(&it.words, kind)
                && it.amount.is_some()
                && !has(&it.words, "number no id excl excluding ex before")
        }))[..]
        {
            [] => Some(None),
            [key] if key.is_share() => self.share(key, Some(whole.clone())).map(Some),
            [key] if key.is_about(kind) => Some(Some(self.take(key))),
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
        let tax = self.part(TAX.trim_end_matches(" sales"), &self.net()?)?;
        let is_unclear = self.base()?.1.is_gross() || self.all.iter().any(|it| it.is_about(CHARGE));
        (!is_unclear || tax.as_ref().is_none_or(|it| it.making == Making::Copied)).then_some(tax)
    }

    /// Nothing if the notes have an amount or a share that it would leave out.
    fn total(&self) -> Option<Value> {
        let ((_, base), net) = (self.base()?, self.net()?);
        let is_known = |it: &Key| {
            std::ptr::eq(it, base)
                || ["discount", TAX, CHARGE, PAID].iter().any(|kind| it.is_about(kind))
        };
        if self.all.iter().any(|it| (it.is_money() || it.is_share()) && !is_known(it)) {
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
        let own = subject(label, &kinds);
        let of = |period: &str| {
            let key = self.only(|it| {
                it.is_money() && has(&it.words, period) && subject(&it.words, &kinds) == own
            })?;
            Some(self.take(key))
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
