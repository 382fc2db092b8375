//! Fills many blanks, passage by passage: first the copied facts, then the wording between them.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
};

use anyhow::Result;

use super::{
    Document, Fill, Filled, Left, Models, Options, Origin, Outcome, Reason, Suggestion, Version,
    context,
    decision::{Decider, Decision},
    document::Role,
    guard::Guard,
    logic,
    suggest::NEIGHBOURS,
};
use crate::{
    blanks::Passage,
    cancel::Cancel,
    fetch::Progress,
    wording::{Candidate, Cloze, Search, Slot, Written},
};

/// How many versions are searched for one that invents nothing, when the best does.
const SECOND_THOUGHTS: usize = 8;

struct Job<'a> {
    models: &'a dyn Models,
    document: &'a Document,
    cancel: &'a Cancel,
    decider: Decider<'a>,
    options: &'a Options,
    outcome: Outcome,
    /// What the model wrote for linked blanks, by the first of them.
    written: HashMap<usize, Suggestion>,
}

/// What is to become of the blanks of one passage.
#[derive(Default)]
struct Work {
    known: HashMap<usize, Suggestion>,
    /// The blanks for the model, each with the origin that its fill will have.
    open: BTreeMap<usize, Origin>,
    /// The blanks that repeat an open one, each with that one.
    echoes: Vec<(usize, usize)>,
}

struct Draft {
    cloze: Cloze,
    /// The blank behind each gap.
    gaps: Vec<usize>,
    candidates: Vec<Candidate>,
}

/// Fills the given blanks, those of each passage so that they agree.
pub fn fill(
    models: &dyn Models,
    document: &Document,
    blanks: &[usize],
    options: &Options,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<Outcome> {
    let (mut asked, mut done) = (blanks.iter().copied().collect::<HashSet<_>>(), 0);
    let mut decider = Decider::new(models, document, options, cancel);
    decider.expect(blanks);
    let (outcome, written) = Default::default();
    let mut job = Job { models, document, cancel, decider, options, outcome, written };
    if options.expands {
        job.expand(&mut asked);
    }
    for passage in document.passages() {
        let own: Vec<usize> =
            passage.blanks.iter().copied().filter(|blank| asked.contains(blank)).collect();
        if own.is_empty() {
            continue;
        }
        job.fill_passage(passage, &own)?;
        done += own.len() as u64;
        progress.report("Filling blanks", done, asked.len() as u64);
    }
    job.outcome.left.sort_by_key(|left| left.blank);
    Ok(job.outcome)
}

impl<'a> Job<'a> {
    fn guard(&self) -> Result<Guard<'a>> {
        Ok(Guard { writer: self.models.writer()?, document: self.document })
    }

    /// Evaluates the logic and repeats the patterns. The blanks that they settle are no longer asked.
    fn expand(&mut self, asked: &mut HashSet<usize>) {
        let (document, outcome) = (self.document, &mut self.outcome);
        (outcome.expansions, outcome.unevaluated) = logic::expand(document);
        for repeat in self.decider.repeats() {
            let is_apart = |range: &std::ops::Range<usize>| {
                range.end <= repeat.range.start || repeat.range.end <= range.start
            };
            if outcome.unevaluated.iter().all(|it| is_apart(&it.whole))
                && outcome.expansions.iter().all(|it| is_apart(&it.range))
            {
                outcome
                    .left
                    .extend(repeat.incomplete().map(|blank| Left::new(blank, Reason::Incomplete)));
                outcome.expansions.push(repeat.expansion(document));
            }
        }
        outcome.expansions.sort_by_key(|it| it.range.start);
        // One record's value must not be written into the loop that is for all of them.
        for blank in outcome.unevaluated.iter().flat_map(|it| document.blanks_in(&it.whole)) {
            let label = document.blanks()[blank].label.as_deref().unwrap_or_default();
            let mut records =
                document.trees().iter().flat_map(|it| it.lists()).flat_map(|it| &it.1.children);
            if records.any(|(_, it)| it.child(label).is_some()) && asked.remove(&blank) {
                outcome.left.push(Left::new(blank, Reason::InLoop));
            }
        }
        for expansion in &outcome.expansions {
            for blank in document.blanks_in(&expansion.range) {
                let range = document.blanks()[blank].range.clone();
                if expansion.keeps(&range) {
                    continue;
                }
                asked.remove(&blank);
                // Its first value stands for all.
                let Some((edit, value)) =
                    expansion.values.iter().find(|(edit, _)| edit.range == range)
                else {
                    continue;
                };
                let suggestion =
                    Suggestion { replacement: edit.text.clone(), ..document.copy(blank, value) };
                let version = Version {
                    fills: vec![Fill { blank, range: range.clone(), suggestion }],
                    confidence: 1.0,
                };
                outcome.passages.push(Filled { range, versions: vec![version], trace: Vec::new() });
            }
        }
    }

    fn fill_passage(&mut self, passage: &Passage, asked: &[usize]) -> Result<()> {
        let document = self.document;
        let mut work = self.sort_out(asked)?;
        let mut context: HashMap<usize, String> =
            work.known.iter().map(|(&blank, it)| (blank, it.text.clone())).collect();
        let is_unasked_neighbour = |blank: &&usize| {
            asked.binary_search(blank).is_err()
                && work
                    .open
                    .range(blank.saturating_sub(NEIGHBOURS)..=**blank + NEIGHBOURS)
                    .next()
                    .is_some()
        };
        for &blank in passage.blanks.iter().filter(is_unasked_neighbour) {
            context.extend(self.decider.context(blank)?.map(|value| (blank, value)));
        }
        let draft = self.write(passage, &context, &mut work)?;

        let versions: Vec<Version> = draft
            .candidates
            .iter()
            .map(|it| self.version(&work, &draft.gaps, it))
            .collect::<Result<_>>()?;
        let filled: HashMap<usize, &Suggestion> =
            versions[0].fills.iter().map(|it| (it.blank, &it.suggestion)).collect();
        for blank in work.open.keys().copied().chain(work.echoes.iter().map(|(echo, _)| *echo)) {
            match filled.get(&blank) {
                Some(&suggestion) => {
                    _ = self.written.insert(document.linked(blank)[0], suggestion.clone())
                }
                None => self.outcome.left.push(Left::new(blank, Reason::NoFill)),
            }
        }
        if !filled.is_empty() {
            let trace = if self.options.trace {
                trace(&draft.cloze, &draft.candidates[0])
            } else {
                Vec::new()
            };
            self.outcome.passages.push(Filled { range: passage.range.clone(), versions, trace });
        }
        Ok(())
    }

    fn sort_out(&mut self, asked: &[usize]) -> Result<Work> {
        let (document, mut work, mut leaders) = (self.document, Work::default(), HashMap::new());
        for &blank in asked {
            let origin = match self.decider.decide(blank)? {
                Decision::Copy(value) => {
                    work.known.insert(blank, document.copy(blank, &value));
                    continue;
                }
                Decision::Write if self.guard()?.may_write(blank) => Origin::Written,
                Decision::Write => {
                    self.outcome.left.push(Left::new(blank, Reason::Language));
                    continue;
                }
                Decision::Leave(reason, _)
                    if self.options.guess
                        && reason.yields_to_guess()
                        && self.guard()?.may_write(blank) =>
                {
                    Origin::Guess
                }
                Decision::Leave(reason, candidates) => {
                    self.outcome.left.push(Left { blank, reason, candidates });
                    continue;
                }
            };
            let first = document.linked(blank)[0];
            if let Some(earlier) =
                self.written.get(&first).filter(|it| document.has_room(blank, &it.text))
            {
                let replacement = document.replacement(blank, &earlier.text);
                work.known.insert(blank, Suggestion { replacement, ..earlier.clone() });
            } else if let Some(&leader) = leaders.get(&first) {
                work.echoes.push((blank, leader));
            } else {
                leaders.insert(first, blank);
                work.open.insert(blank, origin);
            }
        }
        Ok(work)
    }

    /// Writes the open blanks. One that the model could only decide or invent is closed and left.
    fn write(
        &mut self,
        passage: &Passage,
        context: &HashMap<usize, String>,
        work: &mut Work,
    ) -> Result<Draft> {
        let (document, options) = (self.document, self.options);
        let cloze = |is_open: &dyn Fn(usize) -> bool| {
            document.cloze(passage, |blank| match context.get(&blank) {
                Some(value) => Role::Text(value.clone()),
                None if is_open(blank) => Role::Gap(Slot::Write(options.demand.clone())),
                None => document.bystander(blank),
            })
        };
        let (mut top, mut search) = (options.top.max(1), options.search);
        while !work.open.is_empty() {
            let (guard, (cloze, gaps)) = (self.guard()?, cloze(&|it| work.open.contains_key(&it)));
            let surroundings = context::surroundings(document, passage.blanks[0], options);
            let mut candidates =
                guard.writer.write(&cloze, &surroundings, top, search, self.cancel)?;
            let mut culprits = Vec::new();
            let inventions = |candidate: &Candidate| {
                let fills = gaps.iter().zip(&candidate.fills);
                let invents = |&(&blank, fill): &(&usize, &Option<Rc<Written>>)| {
                    !options.guess && fill.as_ref().is_some_and(|it| guard.invents(blank, &it.text))
                };
                Vec::from_iter(
                    fills.filter(invents).map(|(&it, _)| Left::new(it, Reason::NotFound)),
                )
            };
            for (&blank, fill) in gaps.iter().zip(&candidates[0].fills) {
                if guard.is_undecided(fill.as_deref())? {
                    match options.guess {
                        true => _ = work.open.insert(blank, Origin::Guess),
                        false => culprits.push(Left::new(blank, Reason::Undecided)),
                    }
                }
            }
            if culprits.is_empty() {
                culprits = inventions(&candidates[0]);
                candidates.retain(|candidate| inventions(candidate).is_empty());
                if !candidates.is_empty() {
                    candidates.truncate(options.top.max(1));
                    return Ok(Draft { cloze, gaps, candidates });
                } else if top < SECOND_THOUGHTS {
                    top = SECOND_THOUGHTS;
                    search = if search == Search::Greedy { Search::default() } else { search };
                    continue;
                }
            }
            for left in culprits {
                work.open.remove(&left.blank);
                self.outcome.left.push(left);
            }
        }
        let (cloze, candidates) = (Cloze::new(None, ""), vec![Candidate::default()]);
        Ok(Draft { cloze, gaps: Vec::new(), candidates })
    }

    fn version(&self, work: &Work, gaps: &[usize], candidate: &Candidate) -> Result<Version> {
        let document = self.document;
        let written: HashMap<usize, _> = gaps
            .iter()
            .zip(&candidate.fills)
            .filter_map(|(&blank, fill)| Some((blank, fill.as_ref()?)))
            .collect();
        let pairs =
            work.open.keys().map(|&blank| (blank, blank)).chain(work.echoes.iter().copied());
        let guard = (!work.open.is_empty()).then(|| self.guard()).transpose()?;
        let fresh = pairs.filter_map(|(blank, leader)| {
            let fill = written.get(&leader)?;
            let is_invented = self.options.guess && guard?.invents(leader, &fill.text);
            let origin = if is_invented { Origin::Guess } else { work.open.get(&leader)?.clone() };
            Some((blank, document.wording(blank, fill, origin)?))
        });
        let all =
            work.known.iter().map(|(&blank, suggestion)| (blank, suggestion.clone())).chain(fresh);
        let mut fills: Vec<Fill> = all
            .map(|(blank, suggestion)| Fill {
                blank,
                range: document.blanks()[blank].range.clone(),
                suggestion,
            })
            .collect();
        fills.sort_by_key(|fill| fill.blank);
        let copied = work.known.values().map(|it| f64::from(it.confidence)).fold(1.0, f64::min);
        Ok(Version { fills, confidence: copied * candidate.log_probability.exp().min(1.0) })
    }
}

/// The canvas at the start and after each action.
fn trace(cloze: &Cloze, candidate: &Candidate) -> Vec<String> {
    let mut gaps = vec!["___"; cloze.slots.len()];
    let render = |gaps: &[&str]| {
        let rest = gaps.iter().zip(&cloze.parts[1..]).flat_map(|(gap, part)| [*gap, part]);
        std::iter::once(cloze.parts[0].as_str()).chain(rest).collect::<String>()
    };
    let mut steps = vec![render(&gaps)];
    for (gap, text) in &candidate.trace {
        gaps[*gap] = text;
        steps.push(render(&gaps));
    }
    steps
}
