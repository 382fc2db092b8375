//! What follows for a blank from the reader's answer.

use anyhow::Result;

use super::{Decider, Decision, by_key};
use crate::{
    blanks,
    facts::{Keyed, Value, words},
    fill::{
        Reason,
        candidates::{CALCULATED, CHOSEN, DRAFTED, LEAST, calibrated, candidates, distinct},
        choose,
        columns::Columns,
        derive::{self, operands},
        draft,
        reading::Reading,
        working::AMBIGUOUS,
    },
    reader::Want,
    values::is_same,
};

/// With this probability, the reader holds a value to be in the running.
const PLAUSIBLE: f64 = 0.15;
/// The same for a candidate, whose confidence is calibrated.
const RIVAL: f64 = 0.31;

/// The reader's cases seldom use the template's own words, so it underrates a source that does. This
/// factor raises the odds of such a value, if it has no rival.
const ECHOED: f64 = 3.0;

impl Decider<'_> {
    /// For a blank that wants more than a span of the notes.
    pub(super) fn by_making(&self, blank: usize, reading: &Reading) -> Result<Option<Decision>> {
        let (document, wants) = (self.document, |want| reading.wants(want) > 0.5);
        let is_input = |it: &Value| derive::is_only_an_input(document, blank, it);
        let must_calculate =
            distinct(reading).iter().take(2).any(|it| it.confidence > RIVAL && is_input(it));
        let (reason, mut values) = if must_calculate || reading.wants_calculation() > 0.5 {
            let mut results =
                operands::results(reading, must_calculate, derive::setting(document, blank));
            results.retain(|(value, _)| document.fit(blank, value).is_ok());
            let is_ambiguous = results.first().is_some_and(|(_, is_sure)| !is_sure);
            let value = |(value, is_sure): (Value, bool)| Value {
                confidence: calibrated(value.confidence, CALCULATED).min(if is_sure {
                    1.0
                } else {
                    AMBIGUOUS
                }),
                ..value
            };
            (
                if is_ambiguous { Reason::Ambiguous } else { Reason::Calculation },
                results.into_iter().map(value).collect(),
            )
        } else if let Some(choice) = self
            .choice(blank)
            .filter(|_| wants(Want::Choice) || reading.options.iter().sum::<f64>() > PLAUSIBLE)
        {
            let value = |it: Value| Value { confidence: calibrated(it.confidence, CHOSEN), ..it };
            (
                Reason::Choice,
                choose::by_reading(document, &choice, reading).into_iter().map(value).collect(),
            )
        } else if wants(Want::Draft) {
            let (clauses, probability) = draft::clauses(reading);
            let confidence = calibrated(probability, DRAFTED);
            let is_worth_it = confidence >= PLAUSIBLE && !document.blanks()[blank].verbatim;
            let value = is_worth_it
                .then(|| draft::write(self.models, document, blank, clauses, self.cancel))
                .transpose()?;
            (Reason::Draft, Vec::from_iter(value.map(|it| Value { confidence, ..it })))
        } else {
            return Ok(None);
        };
        values.retain(|value: &Value| value.confidence >= LEAST);
        Ok(Some(match values.first().filter(|best| best.confidence >= self.options.threshold) {
            Some(best) if self.is_english(blank, best) && reason != Reason::Ambiguous => {
                Decision::Copy(best.clone())
            }
            _ => Decision::Leave(reason, values),
        }))
    }

    pub(super) fn by_reading(&self, blank: usize, reading: &Reading) -> Decision {
        let mut values =
            candidates(reading, |value| self.document.fit(blank, value).ok().map(|it| it.text));
        // A short cell goes only into the blanks that its column was matched to.
        let notes = self.document.notes();
        let is_cell = |it: &Value| {
            notes.fields()[0].all.iter().any(|cell| {
                cell.source == it.source
                    && cell.text.contains(&it.text)
                    && cell.text.split(' ').count() < 8
            })
        };
        let label = self.document.blanks()[blank].label.as_deref();
        let label = label.filter(|_| self.choice(blank).is_none()).unwrap_or_default();
        values.retain(|value| {
            !(notes.is_matched && is_cell(value)
                || value.source.file.is_none() && label.contains(&value.text)
                || derive::is_only_an_input(self.document, blank, value))
        });
        if values.get(1).is_none_or(|next| next.confidence < PLAUSIBLE)
            && let Some(best) = values.first_mut().filter(|it| self.is_echoed(blank, it))
        {
            let odds = ECHOED * best.confidence / (1.0 - best.confidence);
            best.confidence = odds / (1.0 + odds);
        }
        let rivals: Vec<Value> =
            values.iter().filter(|it| it.confidence >= RIVAL).cloned().collect();
        // One sentence, said twice with different values.
        let around = |value: &Value| value.excerpt.replacen(&value.text, "", 1);
        let twins =
            values.iter().filter(|it| around(it) == around(&values[0]) && !around(it).is_empty());
        let twins: Vec<Value> = twins.cloned().collect();
        // A row that does not repeat cannot stand for one record of several.
        let is_one_of_many = |value: &Value| {
            let own = notes.fields()[1]
                .all
                .iter()
                .find(|it| it.source == value.source && it.line() == value.excerpt);
            let at = self.document.blanks()[blank].range.start;
            let is_pattern = |it: Columns| {
                it.row().cells.iter().all(|it| !self.document.blanks_in(it).is_empty())
            };
            own.is_some_and(|it| it.is_in_record())
                && Columns::at(self.document, at).is_some_and(is_pattern)
        };
        let reason = match values.first() {
            _ if rivals.len() > 1 && reading.wants(Want::Disputed) > PLAUSIBLE => {
                Reason::Conflict(rivals)
            }
            _ if twins.len() > 1 && twins[1].confidence >= RIVAL => Reason::Conflict(twins),
            Some(best) if best.confidence >= self.options.threshold && !is_one_of_many(best) => {
                match self.is_english(blank, best) {
                    true => return Decision::Copy(best.clone()),
                    false => Reason::ForeignNotes,
                }
            }
            _ if self.document.blanks()[blank].verbatim => Reason::Verbatim,
            _ if self.choice(blank).is_some() && values.is_empty() => Reason::Choice,
            _ => Reason::NotFound,
        };
        Decision::Leave(reason, values)
    }

    /// Whether the source has a value after the same three words as the blank.
    fn is_echoed(&self, blank: usize, value: &Value) -> bool {
        let own = words(self.document.frame(blank).before);
        let other = value.excerpt.split_once(&value.text).map(|(before, _)| words(before));
        own.last_chunk::<3>().zip(other).is_some_and(|(own, other)| other.ends_with(own))
    }

    fn is_english(&self, blank: usize, value: &Value) -> bool {
        blanks::looks_english(&self.document.surroundings(blank))
            && blanks::looks_english(&value.excerpt.replacen(&value.text, "", 1))
    }
}

/// A key wins, unless the reader finds it taken back, or that it is not about this blank.
pub fn weigh(keyed: &Keyed, reading: &Reading, read: Decision) -> Decision {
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
