//! What follows for a blank from keys, from its table, and from the values of other blanks.

use anyhow::Result;

use super::{Decider, Decision, settled};
use crate::{
    facts::{Keyed, Label, Value},
    fill::derive::{
        self,
        keys::{self, Keys},
        tables::{self, Formula, Operand},
    },
    fill::working::calculated,
    values::{Amount, Form},
};

/// How many blanks on each side are searched for another with the same value.
const NEAR: usize = 200;
/// Whom a letter may greet.
const ADDRESSEES: [&str; 14] = [
    "recipient",
    "client",
    "customer",
    "contact",
    "candidate",
    "applicant",
    "employee",
    "tenant",
    "guest",
    "patient",
    "student",
    "member",
    "donor",
    "speaker",
];

impl<'a> Decider<'a> {
    fn keys(&self, blank: usize) -> Keys<'a> {
        let document = self.document;
        let answers = self.options.answers.iter().filter_map(|(&other, value)| {
            Some((
                document.name(other)?,
                tables::in_place(document, other, document.fit(other, value).ok()?),
            ))
        });
        Keys::new(document, answers.collect(), derive::setting(document, blank))
    }

    /// The results, and whether nothing in the notes could take an input back. `names` are those of
    /// the whole value, if the label states a form.
    pub(super) fn by_keys(&self, blank: usize, names: &[String]) -> Option<(Vec<Value>, bool)> {
        let name = names.first().cloned().or_else(|| self.document.name(blank))?;
        let keys = self.keys(blank);
        let is_in_words = matches!(derive::form(self.document, blank), Some((Form::Words, _)));
        let called = || Some((vec![keys.amount_called(&name).filter(|_| is_in_words)?], true));
        let (values, is_settled) = keys.derive(&name).or_else(called)?;
        let fits = is_in_words || self.document.fit(blank, &values[0]).is_ok();
        Some((values, is_settled && fits))
    }

    /// The names that a whole value may have. `Dear [First name]` also means the one addressee.
    fn wholes(&self, blank: usize, names: &[String]) -> [Vec<String>; 2] {
        let before = self.document.frame(blank).before.to_lowercase();
        let greets = ["dear ", "hi ", "hello "].iter().any(|it| before.starts_with(it));
        let is_anyones = greets && names.last().is_some_and(|it| it == "name");
        let addressees = ADDRESSEES.iter().filter(|_| is_anyones).map(|it| format!("{it} name"));
        [names.to_vec(), addressees.collect()]
    }

    /// The key of the whole value, where a label states a form of it.
    pub(super) fn whole_by_key(&self, blank: usize, names: &[String]) -> Option<Keyed> {
        let keyed =
            |name: &String| self.document.keyed_as(blank, name).filter(|it| !it.values.is_empty());
        let [names, addressees] = self.wholes(blank, names);
        let mut all =
            names.iter().find_map(keyed).into_iter().chain(addressees.iter().filter_map(keyed));
        let first = all.next()?;
        all.all(|other| other.values[0].text == first.values[0].text).then_some(first)
    }

    /// The value of the one other blank that has the whole of this one's, or that is the same total.
    pub(super) fn by_other_blank(
        &mut self,
        blank: usize,
        names: &[String],
    ) -> Result<Option<Value>> {
        let (document, loose) = (self.document, |name: &String| Label::new(name).loose());
        let own = document.name(blank).filter(|it| names.is_empty() && loose(it).contains("total"));
        let wanted =
            Vec::from_iter(self.wholes(blank, names).concat().iter().chain(&own).map(loose));
        if wanted.is_empty() {
            return Ok(None);
        }
        let is_summed = |it: usize| tables::formula(document, self.repeats(), it).is_some();
        let is_whole = |&it: &usize| {
            document.linked(it)[0] != blank
                && document.name(it).is_some_and(|name| wanted.contains(&loose(&name)))
                && derive::form(document, it).is_none()
                && (own.is_none() || is_summed(it) && !is_summed(blank))
        };
        let near = blank.saturating_sub(NEAR)..document.blanks().len().min(blank + NEAR);
        let mut all = Vec::from_iter(near.filter(is_whole));
        // `$[Fee] ([in words])` spells out the figure just before it.
        let is_beside =
            |it: &usize| it + 1 == blank && document.frame(blank).before.trim().ends_with('(');
        let is_in_words = matches!(derive::form(document, blank), Some((Form::Words, _)));
        if is_in_words
            && blank > 0
            && is_beside(&(blank - 1))
            && document.passage_of(blank).blanks.contains(&(blank - 1))
        {
            all = vec![blank - 1];
        } else if let Some(&summed) = all
            .iter()
            .find(|&&it| is_summed(it))
            .filter(|_| all.iter().filter(|&&it| is_summed(it)).count() == 1)
        {
            all = vec![summed];
        }
        all.dedup_by_key(|it| document.linked(*it)[0]);
        let [other] = all[..] else { return Ok(None) };
        let Decision::Copy(value) = self.decide(other)? else { return Ok(None) };
        let value = tables::in_place(document, other, value);
        Ok(Some(value).filter(|it| !is_in_words || Amount::parse(&it.text).is_some()))
    }

    /// The total of the table above a blank that asks for the balance, less the deposit.
    fn balance(&mut self, blank: usize) -> Result<Option<Value>> {
        let (document, total) = (self.document, ["total".to_owned()]);
        if !document.name(blank).is_some_and(|it| keys::is_balance(&Label::new(&it).words)) {
            return Ok(None);
        }
        // A table may have taken the deposit off already.
        let above = &document.text()[..document.blanks()[blank].range.start];
        let is_paid =
            above.lines().any(|it| it.starts_with('|') && it.to_lowercase().contains("deposit"));
        let is_summed = (0..blank)
            .rev()
            .take(NEAR)
            .any(|it| tables::formula(document, self.repeats(), it).is_some());
        let total = if is_summed && !is_paid { self.by_other_blank(blank, &total)? } else { None };
        Ok(total.and_then(|it| self.keys(blank).balance(it)))
    }

    /// What a table's layout makes of the one of these blanks that is a total or an amount.
    pub(super) fn by_table(&mut self, linked: &[usize]) -> Result<Option<Decision>> {
        let document = self.document;
        let mut formulas =
            linked.iter().filter_map(|&it| tables::formula(document, self.repeats(), it));
        let (Some(formula), None) = (formulas.next(), formulas.next()) else {
            return Ok(self.balance(linked[0])?.map(Decision::Copy));
        };
        Ok(settled(self.work_out(formula, linked[0])?))
    }

    /// Nothing unless every operand is known.
    fn work_out(&mut self, formula: Formula, blank: usize) -> Result<Vec<Value>> {
        let (document, mut inputs) = (self.document, Vec::new());
        for (operand, is_taken_off) in formula.operands {
            let value = match operand {
                Operand::Known(value) => Some(value),
                Operand::Rate(None, name) => self.keys(blank).rate_of(&name),
                Operand::Rate(Some(other), _) => match self.decide(other)? {
                    Decision::Copy(value) => Some(tables::in_place(document, other, value)),
                    _ => None,
                }
                .filter(|it| Amount::parse(&it.text).is_some_and(|it| it.is_percentage())),
                Operand::Result(inner) => self.work_out(inner, blank)?.pop(),
                Operand::Blank(other) => match self.decide(other)? {
                    Decision::Copy(value) => Some(tables::in_place(document, other, value)),
                    _ => None,
                },
            };
            let Some(mut value) = value else { return Ok(Vec::new()) };
            if is_taken_off && !value.text.contains(['-', '−', '(']) {
                value.text.insert(0, '-');
            }
            inputs.push(value);
        }
        Ok(calculated(formula.operation, &inputs, derive::setting(document, blank)))
    }
}
