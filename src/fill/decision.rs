//! Decides what becomes of a blank: it gets a copied value, or wording, or it stays.

use std::collections::HashMap;

use anyhow::Result;

use super::{
    Document, Models, Reason,
    candidates::candidates,
    reading::{Reading, Readings},
};
use crate::{
    blanks::{self, Kind},
    cancel::Cancel,
    facts::{Keyed, Value},
    reader::Want,
    values::is_same,
};

/// How many places of one placeholder are asked, and vote.
const PLACES: usize = 3;
/// The most candidates of a blank that stays.
const OFFERED: usize = 3;
/// With this probability, the reader holds a value to be in the running.
const PLAUSIBLE: f64 = 0.15;
/// The same for a candidate, whose confidence is calibrated.
const RIVAL: f64 = 0.31;

/// How likely a blank must be to want wording, without notes and with them. Whoever gives no notes
/// expects wording, and the writer still refuses names and figures.
const WORDING: [f64; 2] = [0.12, 0.75];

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
    threshold: f64,
    readings: Readings<'a>,
    /// By the first of the blanks that stand for one value. The values are not fitted yet.
    decided: HashMap<usize, Decision>,
}

impl<'a> Decider<'a> {
    pub fn new(
        models: &'a dyn Models,
        document: &'a Document,
        threshold: f64,
        cancel: &'a Cancel,
    ) -> Self {
        let readings = Readings::new(document, cancel);
        Self { models, document, threshold, readings, decided: HashMap::new() }
    }

    pub fn decide(&mut self, blank: usize) -> Result<Decision> {
        let document = self.document;
        if let Some(reason) = document.obstacle(blank) {
            return Ok(Decision::Leave(reason, Vec::new()));
        }
        let first = document.linked(blank)[0];
        if !self.decided.contains_key(&first) {
            let decision = self.for_all(document.linked(blank))?;
            self.decided.insert(first, decision);
        }
        Ok(match self.decided[&first].clone() {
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
        let (document, blank, places) =
            (self.document, linked[0], &linked[..linked.len().min(PLACES)]);
        let keyed = places.iter().find_map(|&place| document.keyed(place));
        if let Some(keyed) = keyed.as_ref().filter(|it| !it.is_doubtful && !it.may_be_outdated) {
            return Ok(by_key(keyed));
        }
        let found = &document.blanks()[blank];
        // The model decides nothing: a label, a marker or a sign beside the blank asks for a fact.
        let may_be_wording = found.label.is_none()
            && found.kind != Kind::Marker
            && !found.verbatim
            && keyed.is_none()
            && !document.frame(blank).wants_figure();
        let reader = self.models.reader()?;
        let Some(reader) = reader else {
            return Ok(match keyed.filter(|keyed| !keyed.is_doubtful) {
                Some(keyed) => by_key(&keyed),
                None if may_be_wording => Decision::Write,
                None => Decision::Leave(Reason::NoReader, Vec::new()),
            });
        };
        // Wording is most of what an editor asks for, so it does not wait for a whole pass.
        if may_be_wording
            && document.notes().is_empty()
            && self.readings.glance(reader, blank)? > 0.8
        {
            return Ok(Decision::Write);
        }
        let each = places.iter().map(|&place| self.readings.read(reader, place));
        let reading = Reading::mean(each.collect::<Result<_>>()?);
        let least = WORDING[usize::from(!document.notes().is_empty())];
        if may_be_wording && reading.wants(Want::Wording) > least {
            return Ok(Decision::Write);
        }
        let read = self.by_reading(blank, &reading);
        Ok(match keyed {
            Some(keyed) => weigh(&keyed, &reading, read),
            None => read,
        })
    }

    fn by_reading(&self, blank: usize, reading: &Reading) -> Decision {
        let values =
            candidates(reading, |value| self.document.fit(blank, value).ok().map(|it| it.text));
        let rivals: Vec<Value> =
            values.iter().filter(|it| it.confidence >= RIVAL).cloned().collect();
        // One sentence, said twice with different values.
        let around = |value: &Value| value.excerpt.replacen(&value.text, "", 1);
        let twins =
            values.iter().filter(|it| around(it) == around(&values[0]) && !around(it).is_empty());
        let twins: Vec<Value> = twins.cloned().collect();
        let wants = |want| reading.wants(want) > 0.5;
        let reason = match values.first() {
            _ if wants(Want::Calculation) => Reason::Calculation,
            _ if wants(Want::Choice) => Reason::Choice,
            _ if wants(Want::Draft) => Reason::Draft,
            _ if rivals.len() > 1 && reading.wants(Want::Disputed) > PLAUSIBLE => {
                Reason::Conflict(rivals)
            }
            _ if twins.len() > 1 && twins[1].confidence >= RIVAL => Reason::Conflict(twins),
            Some(best) if best.confidence >= self.threshold => match self.is_english(blank, best) {
                true => return Decision::Copy(best.clone()),
                false => Reason::ForeignNotes,
            },
            _ if self.document.blanks()[blank].verbatim => Reason::Verbatim,
            _ => Reason::NotFound,
        };
        Decision::Leave(reason, values)
    }

    fn is_english(&self, blank: usize, value: &Value) -> bool {
        blanks::looks_english(&self.document.surroundings(blank))
            && blanks::looks_english(&value.excerpt)
    }
}

fn by_key(Keyed { values, .. }: &Keyed) -> Decision {
    match &values[..] {
        [] => Decision::Leave(Reason::NotFound, Vec::new()),
        [value] => Decision::Copy(value.clone()),
        _ => Decision::Leave(Reason::Conflict(values.clone()), values.clone()),
    }
}

/// A key wins, unless the reader finds it taken back, or that it is not about this blank.
fn weigh(keyed: &Keyed, reading: &Reading, read: Decision) -> Decision {
    let is_of = |own: &Value, value: &Value| {
        is_same(&own.text, &value.text)
            || own.source == value.source && own.text.contains(&value.text)
    };
    let is_keyed = |value: &&Value| keyed.values.iter().any(|own| is_of(own, value));
    let support: f64 = reading.values.iter().filter(is_keyed).map(|it| it.confidence).sum();
    match read {
        Decision::Copy(value) if keyed.is_doubtful || support < PLAUSIBLE / 3.0 => {
            Decision::Copy(value)
        }
        Decision::Leave(Reason::Conflict(_), _) if keyed.values.len() < 2 => read,
        Decision::Leave(..) if keyed.is_doubtful && (support < 0.5 || keyed.values.len() != 1) => {
            read
        }
        _ => by_key(keyed),
    }
}
