//! An end from a start and a term, and the time between a start and an end.

use super::{Key, Keys, has, is_in, subject};
use crate::{
    facts::Value,
    fill::working::calculated,
    values::{Operation, Term},
};

const START: &str =
    "start starts starting begin begins began commencement commences effective from in arrival";
const END: &str = "end ends ending expiry expires expiration finish until to out departure last termination completion";
const TERM: &str = "term terms duration length period validity valid lasts";
const DUE: &str = "due deadline payment pay payable net within";
const ISSUED: &str = "invoice issue issued bill quote quotation estimate";
const LENGTH: &str =
    "duration length elapsed downtime minutes hours days nights months weeks worked total";
const UNITS: &str = "months days weeks years";

impl Keys<'_> {
    /// A start may be that of the whole, or of the label's own subject.
    fn moment(&self, kind: &str, own: &[&String]) -> Option<&Key> {
        self.only(|it| {
            it.is_moment
                && has(&it.words, kind)
                && subject(&it.words, &[kind]).iter().all(|it| own.contains(it))
        })
    }

    /// The term of a subject. `term_months: 12` has its unit in its key.
    pub(super) fn term(&self, own: &[&String], is_due: bool) -> Option<(&Key, Value)> {
        let key = self.only(|it| {
            let is_kind = is_due == (has(&it.words, DUE) || is_due && it.words == ["terms"]);
            is_kind
                && !it.is_moment
                && (has(&it.words, TERM) || has(&it.words, DUE) || !own.is_empty())
                && subject(&it.words, &[TERM, DUE, ISSUED, UNITS]) == own
        })?;
        let mut value = self.take(key);
        if let Some(unit) = key.words.iter().find(|it| is_in(UNITS, it))
            && Term::parse(&value.text).is_none()
        {
            value.text = format!("{} {unit}", value.text);
        }
        Some((key, value))
    }

    pub(super) fn end(&self, label: &[String]) -> Option<Vec<Value>> {
        let is_due = has(label, DUE) && !has(label, "amount total balance");
        let own = subject(label, &[END, DUE, ISSUED, "valid"]);
        let is_moment = has(
            label,
            "date time day deadline due by until end ends expiry expires expiration out departure",
        );
        let (key, term) =
            (is_moment && (is_due || has(label, END))).then(|| self.term(&own, is_due))??;
        // An offer's validity says nothing of when the work ends.
        let is_expiry = has(label, "expiry expires expiration valid until")
            && !has(label, "contract lease agreement");
        if has(&key.words, "valid validity") && !is_expiry {
            return None;
        }
        let issued = || self.moment(ISSUED, &own).or_else(|| self.only(|it| it.words == ["date"]));
        let is_from_issue = is_due || has(&key.words, "valid validity");
        let start = if is_from_issue { issued() } else { self.moment(START, &own) }?;
        // Notice runs from when it is given.
        (!has(label, "notice") || has(&start.words, "notice"))
            .then(|| calculated(Operation::Sum, &[self.take(start), term], self.setting))
    }

    pub(super) fn duration(&self, label: &[String]) -> Option<Vec<Value>> {
        let is_length = has(label, "duration length elapsed downtime nights minutes hours days")
            || label == ["total", "time"];
        let is_plain = is_length && subject(label, &[LENGTH, "number"]).is_empty();
        let (start, end) =
            self.moment(START, &[]).zip(self.moment(END, &[])).filter(|_| is_plain)?;
        let inputs = [self.take(end), self.take(start)];
        let pauses = self
            .all
            .iter()
            .filter(|it| has(&it.words, "break breaks lunch") && has(label, "hours worked"));
        let pauses = Vec::from_iter(pauses.map(|it| self.take(it)));
        if pauses.is_empty() {
            return Some(calculated(Operation::Difference, &inputs, self.setting));
        }
        let whole = self.work_out(Operation::Difference, &inputs)?;
        let is_timed = pauses.iter().all(|it| Term::parse(&it.text).is_some());
        is_timed.then(|| {
            calculated(Operation::Difference, &[vec![whole], pauses].concat(), self.setting)
        })
    }
}
