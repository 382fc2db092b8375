//! Ranked fills for one blank.

use std::collections::HashMap;

use anyhow::Result;

use super::{
    Document, Models, Options, Origin, Suggestion, context,
    decision::{Decider, Decision},
    document::Role,
    guard::Guard,
    outcome::LIKELY,
};
use crate::{cancel::Cancel, facts::Value, wording::Slot};

/// The model sees the values of this many blanks on each side.
pub(super) const NEIGHBOURS: usize = 2;

/// Ranked fills for one blank, with the others left as they are: copied values, then offered ones,
/// then wording, then guesses.
pub fn suggest(
    models: &dyn Models,
    document: &Document,
    blank: usize,
    options: &Options,
    cancel: &Cancel,
) -> Result<Vec<Suggestion>> {
    let mut decider = Decider::new(models, document, options, cancel);
    let guard = Guard { writer: models.writer()?, document };
    let decision = match &options.reworded {
        Some(words) if !guard.invents(blank, words) => Decision::Write,
        _ => decider.decide(blank)?,
    };
    let (top, prefix) = (options.top.max(1), options.demand.prefix.to_lowercase());
    let offer = |value: &Value| {
        document.suggestion(blank, &value.text, value.confidence, Origin::Offered(value.clone()))
    };
    let mut found = match &decision {
        Decision::Copy(value) => vec![document.copy(blank, value)],
        Decision::Leave(_, candidates) => candidates.iter().map(offer).collect(),
        Decision::Write => Vec::new(),
    };
    found.retain(|suggestion| suggestion.text.to_lowercase().starts_with(&prefix));
    found.truncate(top);
    let is_known = found.first().is_some_and(|best| f64::from(best.confidence) >= LIKELY);
    if is_known || found.len() == top || !guard.may_write(blank) {
        return Ok(found);
    }

    let passage = document.passage_of(blank);
    let near = passage.blanks.iter().filter(|it| (1..=NEIGHBOURS).contains(&it.abs_diff(blank)));
    let mut known = HashMap::new();
    for &other in near {
        known.extend(decider.context(other)?.map(|value| (other, value)));
    }
    let role = |other| match known.get(&other) {
        _ if other == blank => Role::Gap(Slot::Write(options.demand.clone())),
        Some(value) => Role::Text(value.clone()),
        None => document.bystander(other),
    };
    let (cloze, surroundings) =
        (document.cloze(passage, role).0, context::surroundings(document, blank, options));
    let candidates = guard.writer.write(&cloze, &surroundings, top, options.search, cancel)?;
    let written = Vec::from_iter(candidates.iter().flat_map(|it| it.fills.iter().flatten()));

    // Whoever types the start of a fill has decided, and so has whoever wrote the words to replace.
    let is_decided = !prefix.is_empty() || options.reworded.is_some();
    let is_open = decision == Decision::Write
        && (is_decided || !guard.is_undecided(written.first().map(|it| &***it))?);
    for fill in written {
        let text = &fill.text;
        let reverses = match &options.reworded {
            Some(words) => guard.writer.disagree(&[(words, 1.0), (text, 1.0)])?,
            None => false,
        };
        let is_wording = is_open && !reverses && !guard.invents(blank, text);
        let origin = if is_wording { Origin::Written } else { Origin::Guess };
        let new = document.wording(blank, fill, origin);
        found.extend(new.filter(|new| found.iter().all(|old| old.text != new.text)));
    }
    found.sort_by_key(|suggestion| suggestion.origin == Origin::Guess);
    found.truncate(top);
    Ok(found)
}

/// What the sources have for each of some blanks, sure or not, best first. Nothing is written.
pub fn values(
    models: &dyn Models,
    document: &Document,
    blanks: &[usize],
    options: &Options,
    cancel: &Cancel,
) -> Result<Vec<(usize, Value)>> {
    let (mut decider, mut all) = (Decider::new(models, document, options, cancel), Vec::new());
    for &blank in blanks.iter().filter(|&&it| it < document.blanks().len()) {
        match decider.decide(blank)? {
            Decision::Copy(value) => all.push((blank, value)),
            Decision::Leave(_, values) => all.extend(values.into_iter().map(|it| (blank, it))),
            Decision::Write => {}
        }
    }
    Ok(all)
}
