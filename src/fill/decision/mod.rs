//! Decides what becomes of a blank: it gets a value from the sources, or wording, or it stays.

mod derived;
mod read;

use std::{cell::OnceCell, collections::HashMap};

use anyhow::Result;

use self::read::weigh;
use super::{
    Document, Models, Options, Reason, choose, derive, logic,
    reading::{Extent, Reading, Readings},
    repeat::{self, Repeat},
    working::AMBIGUOUS,
};
use crate::{
    blanks::Choice,
    cancel::Cancel,
    facts::{Keyed, Making, Value},
    reader::Want,
    wording::{Effort, Search},
};

/// How many places of one placeholder are asked, and vote.
const PLACES: usize = 3;
/// The most candidates of a blank that stays.
const OFFERED: usize = 3;
/// How likely a blank must be to want wording, without notes and with them. Whoever gives no notes
/// expects wording, and the writer still refuses names and figures.
const WORDING: [f64; 2] = [0.12, 0.9];
/// The same by a glance, which then spares a whole pass: in a document that one pass reads, in a
/// longer one, and at low effort.
const GLANCED: [f64; 3] = [0.95, 0.6, 0.4];

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    Copy(Value),
    Write,
    /// With the values that the user might choose, best first.
    Leave(Reason, Vec<Value>),
}

/// Decides for the blanks of one document, and for none of them twice.
pub struct Decider<'a> {
    models: &'a dyn Models,
    document: &'a Document,
    options: &'a Options,
    cancel: &'a Cancel,
    repeats: OnceCell<Vec<Repeat>>,
    readings: Readings<'a>,
    /// By the first of the blanks that stand for one value. The values are not fitted yet.
    decided: HashMap<usize, Decision>,
}

impl<'a> Decider<'a> {
    pub fn new(
        models: &'a dyn Models,
        document: &'a Document,
        options: &'a Options,
        cancel: &'a Cancel,
    ) -> Self {
        let readings = Readings::new(document, cancel);
        Self {
            models,
            document,
            options,
            cancel,
            repeats: OnceCell::new(),
            readings,
            decided: HashMap::new(),
        }
    }

    /// Says which blanks are going to be decided.
    pub fn expect(&mut self, blanks: &[usize]) {
        self.readings.expect(blanks);
    }

    pub fn repeats(&self) -> &[Repeat] {
        self.repeats.get_or_init(|| repeat::find(self.document))
    }

    pub fn decide(&mut self, blank: usize) -> Result<Decision> {
        let document = self.document;
        if let Some(reason) = document.obstacle(blank) {
            return Ok(Decision::Leave(reason, Vec::new()));
        }
        let first = document.linked(blank)[0];
        let is_filtered = document.has_filter(blank);
        let is_answered = self.options.answers.contains_key(&first);
        let is_evaluated = is_filtered
            || document.has_default(blank)
                && document.keyed(blank).is_none_or(|it| it.values.is_empty());
        let from_data = (is_evaluated && !is_answered)
            .then(|| logic::filtered(document, blank, None).ok())
            .flatten();
        if from_data.is_none() && !self.decided.contains_key(&first) {
            // A total may be linked to one of its own operands.
            self.decided.insert(first, Decision::Leave(Reason::Calculation, Vec::new()));
            let decision = self
                .for_all(document.linked(blank))
                .inspect_err(|_| _ = self.decided.remove(&first))?;
            self.decided.insert(first, decision);
        }
        let decision = match (from_data, self.decided.get(&first).cloned()) {
            (Some(value), _) => Decision::Copy(value),
            (_, Some(Decision::Copy(value))) if is_filtered => {
                match logic::filtered(document, blank, Some(&value)) {
                    Ok(value) => Decision::Copy(value),
                    Err(why) => Decision::Leave(Reason::Filter(why), Vec::new()),
                }
            }
            (_, Some(Decision::Leave(reason, values))) if is_filtered => Decision::Leave(
                reason,
                values
                    .iter()
                    .filter_map(|it| logic::filtered(document, blank, Some(it)).ok())
                    .collect(),
            ),
            (_, decision) => decision.unwrap_or(Decision::Write),
        };
        Ok(match decision {
            Decision::Copy(value) => match document.fit(blank, &value) {
                Ok(fitted) => Decision::Copy(fitted),
                Err(reason) => Decision::Leave(reason, Vec::new()),
            },
            Decision::Leave(reason, values) => {
                let fitted = values.iter().filter_map(|value| document.fit(blank, value).ok());
                Decision::Leave(reason, fitted.take(OFFERED).collect())
            }
            Decision::Write => Decision::Write,
        })
    }

    /// The value of a blank that is only context for another, if that is cheap to find.
    pub fn context(&mut self, blank: usize) -> Result<Option<String>> {
        if self.document.notes().is_empty() && self.document.keyed(blank).is_none() {
            return Ok(None);
        }
        Ok(if let Decision::Copy(value) = self.decide(blank)? { Some(value.text) } else { None })
    }

    /// For blanks that stand for one value.
    fn for_all(&mut self, linked: &[usize]) -> Result<Decision> {
        let (document, blank) = (self.document, linked[0]);
        if let Some(answer) = self.options.answers.get(&blank) {
            return Ok(Decision::Copy(answer.clone()));
        }
        let form = derive::form(document, blank);
        let decision = self.whole(linked, form.as_ref().map_or(&[], |(_, names)| names))?;
        let formed = |value: &Value| match (&form, self.choice(blank)) {
            (Some((form, _)), _) => derive::formed(form, value, derive::setting(document, blank)),
            (_, Some(choice)) if let Some(option) = choose::by_value(&choice, value) => {
                vec![option]
            }
            (_, Some(choice)) if choose::rules_out(document, blank, &choice, value) => Vec::new(),
            _ => vec![value.clone()],
        };
        Ok(match decision {
            Decision::Copy(value)
                if let Some(choice) =
                    self.choice(blank).filter(|_| form.is_none() && formed(&value).is_empty()) =>
            {
                Decision::Leave(
                    Reason::NoOption(value.into(), choice.options.join(", ")),
                    Vec::new(),
                )
            }
            Decision::Copy(value) => settled(formed(&value))
                .unwrap_or(Decision::Leave(Reason::OtherForm(value.clone().into()), vec![value])),
            Decision::Leave(reason, values) => {
                let mut all: Vec<Value> = Vec::new();
                for value in values.iter().flat_map(formed) {
                    all.extend(all.iter().all(|it| it.text != value.text).then_some(value));
                }
                Decision::Leave(reason, all)
            }
            Decision::Write => Decision::Write,
        })
    }

    fn choice(&self, blank: usize) -> Option<Choice<'a>> {
        self.document.blanks()[blank].label.as_deref().and_then(Choice::of)
    }

    /// The value before it is put in the form that its label states. `names` are those it may have then.
    fn whole(&mut self, linked: &[usize], names: &[String]) -> Result<Decision> {
        let (document, blank, places) =
            (self.document, linked[0], &linked[..linked.len().min(PLACES)]);
        let own = places.iter().find_map(|&place| document.keyed(place));
        // A key without a value yields to whatever the value follows from.
        let is_void = own.as_ref().is_some_and(|it| it.values.is_empty());
        let own = own.filter(|_| !is_void);
        if own.is_none()
            && let Some(whole) = self.by_other_blank(blank, names)?
        {
            return Ok(Decision::Copy(whole));
        }
        let keyed = own.or_else(|| self.whole_by_key(blank, names));
        // `vat: 20%` is not the value of `€[VAT]`, but what it follows from.
        let is_input = |it: &Keyed| matches!(&it.values[..], [only] if derive::is_only_an_input(document, blank, only));
        let (input, keyed) =
            if keyed.as_ref().is_some_and(is_input) { (keyed, None) } else { (None, keyed) };
        if let Some(keyed) = keyed.as_ref().filter(|it| !it.is_doubtful && !it.may_be_outdated) {
            return Ok(by_key(keyed));
        }
        if let Some(pronoun) = self.choice(blank).and_then(|it| choose::by_pronouns(document, &it))
        {
            return Ok(Decision::Copy(pronoun));
        } else if let Some(decision) = if keyed.is_none() { self.by_table(linked)? } else { None } {
            return Ok(decision);
        }
        let derived = keyed.is_none().then(|| self.by_keys(blank, names)).flatten();
        if derived.is_none() && is_void {
            return Ok(Decision::Leave(Reason::NotFound, Vec::new()));
        } else if let Some(input) =
            input.filter(|it| derived.is_none() && !it.is_doubtful && !it.may_be_outdated)
        {
            return Ok(by_key(&input));
        }
        let is_final = derived
            .as_ref()
            .is_some_and(|(_, is_settled)| *is_settled && !document.notes().has_prose());
        let derived = derived.and_then(|(values, is_settled)| Some((settled(values)?, is_settled)));
        if let Some((decision, _)) = derived.as_ref().filter(|_| is_final) {
            return Ok(decision.clone());
        }
        let may_be_wording =
            derived.is_none() && keyed.is_none() && document.may_want_wording(blank);
        let reader = self.models.reader()?;
        let Some(reader) = reader else {
            return Ok(match keyed.filter(|keyed| !keyed.is_doubtful) {
                Some(keyed) => by_key(&keyed),
                None if may_be_wording => Decision::Write,
                None => Decision::Leave(Reason::NoReader, Vec::new()),
            });
        };
        // Wording is most of what an editor asks for, so it does not wait for a whole pass.
        let glanced = match self.options.search {
            Search::Beam(Effort::Low) => GLANCED[2],
            _ => GLANCED[usize::from(document.sections().count() > 1)],
        };
        let extent = match may_be_wording && document.notes().is_empty() {
            true => self.readings.extent(reader, blank, glanced)?,
            false => Some(Extent::Section),
        };
        let Some(extent) = extent else { return Ok(Decision::Write) };
        let each = places.iter().map(|&place| self.readings.read(reader, place, extent));
        let reading = Reading::mean(each.collect::<Result<_>>()?);
        let least = WORDING[usize::from(!document.notes().is_empty())];
        if may_be_wording && reading.wants(Want::Wording) > least {
            let is_torn = reading.wants(Want::Wording) < 0.5;
            let read = is_torn.then(|| self.by_reading(blank, &reading));
            return Ok(read
                .filter(|it| matches!(it, Decision::Copy(_)))
                .unwrap_or(Decision::Write));
        }
        let read = match self.by_making(blank, &reading)? {
            Some(made) => made,
            None => self.by_reading(blank, &reading),
        };
        // The notes may state the result, or take an input back.
        let is_stated = matches!(&read, Decision::Copy(value) if value.making == Making::Copied);
        Ok(match (keyed, derived) {
            (Some(keyed), _) => weigh(&keyed, &reading, read),
            (_, Some((decision, is_settled)))
                if !is_stated && (is_settled || !matches!(read, Decision::Copy(_))) =>
            {
                decision
            }
            _ => read,
        })
    }
}

/// A derived value is filled in if its inputs allow no other.
fn settled(values: Vec<Value>) -> Option<Decision> {
    let is_doubted =
        |it: &Value| matches!(it.making, Making::Derived(_)) && it.confidence == AMBIGUOUS;
    match &values[..] {
        [] => None,
        [only] if !is_doubted(only) => Some(Decision::Copy(only.clone())),
        _ => Some(Decision::Leave(Reason::Ambiguous, values)),
    }
}

fn by_key(Keyed { values, .. }: &Keyed) -> Decision {
    match &values[..] {
        [] => Decision::Leave(Reason::NotFound, Vec::new()),
        [value] => Decision::Copy(value.clone()),
        _ => Decision::Leave(Reason::Conflict(values.clone()), values.clone()),
    }
}
