//! The words that tell the role of a blank or of a value, and how well two sets of them agree.

use std::ops::Range;

use super::{
    GAP,
    label::Label,
    lexicon::{FUNCTION_WORDS, Shape, TYPE_WORDS, Term, key_words, unit, words},
    names::LEGAL_FORMS,
    spans::Span,
    store::Statement,
};
use crate::blanks::Words;

/// Words that start another clause.
static JOINTS: Words = Words::new("and because but or so though whereas while with");
/// Words that go with a value of any role.
static LIGHT: Words = Words::new(
    "actually agree agreed always amounts came come comes cost costs currently decided expect expected
     expecting go goes going hit hold holds know last lasted lasts let like lives made make makes need
     needed needs now run running runs said say see set settled stand stands still take taken takes
     today took us use used uses using want wants went work working works",
);
static PRONOUNS: Words = Words::new("he her his it its she their they");

/// Below this, a cue can confirm a match but is not missed when absent.
const BACKGROUND: f64 = 0.35;

#[derive(Clone, Debug)]
struct Cue {
    term: Term,
    /// 1 for a key or the nearest word, and less with distance.
    weight: f64,
    /// The word after it, if the two form a compound as `late fee` does.
    modifies: Option<Term>,
    /// Whether the other side should have it too.
    is_needed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Cues(Vec<Cue>);

/// How the cues of a value agree with those of a blank.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agreement {
    /// The weight of all that they share.
    pub shared: f64,
    /// The share of the blank's cues that the value has, and the other way round.
    pub asked: f64,
    pub offered: f64,
    /// On how many sides, 0 to 2, a shared noun has a modifier that the other side lacks.
    pub clashes: f64,
    /// How plainly each side has a word of its own, as `deposit` and `rent` are.
    pub displaced: f64,
    /// Whether the value plays the opposite role, as an end date does to a start date.
    pub is_opposed: bool,
}

impl Agreement {
    /// One figure from 0 to 1, by which to compare two claims.
    pub fn strength(self) -> f64 {
        0.6 * self.asked + 0.4 * self.offered
    }
}

impl Cues {
    /// `names` are the blank's label and field; `at` is its place in its sentence.
    pub fn of_blank(text: &str, at: usize, names: [Option<&Label>; 2], lead: Option<&str>) -> Self {
        let mut cues = Self::default();
        let own = names.into_iter().flatten().filter(|label| !label.is_mask());
        for (index, label) in own.enumerate() {
            let is_second = index > 0 && cues.has_role();
            cues.add_key(&label.words, if is_second { 0.6 } else { 1.0 }, !is_second);
            if label.words.first().is_some_and(|first| first == "your") {
                cues.add("myself", 1.0, true);
            }
        }
        let is_named = cues.has_role();
        let gap = |(at, _): (usize, &str)| at..at + GAP.len_utf8();
        let others: Vec<_> = text.match_indices(GAP).map(gap).filter(|it| it.start != at).collect();
        let start = cues.0.len();
        cues.add_around(text, &gap((at, "")), &others);
        for cue in cues.0[start..].iter_mut().filter(|_| is_named) {
            (cue.weight, cue.is_needed) = (0.5 * cue.weight, false);
        }
        cues.add_key(&key_words(lead.unwrap_or_default()), 0.3, false);
        cues
    }

    /// `rivals` are the other spans of the statement that could be taken for this one.
    pub fn of_span(
        statement: &Statement,
        previous: Option<&Statement>,
        span: &Span,
        rivals: &[Range<usize>],
    ) -> Self {
        let (mut cues, text) = (Self::default(), &statement.text);
        let is_whole = span.range.len() == text.len();
        cues.add_around(text, &span.range, rivals);
        if let Some(key) = &statement.key {
            let is_first = is_whole || span.range.start == 0 && rivals.is_empty();
            cues.add_key(&Label::new(key).words, if is_first { 1.0 } else { 0.7 }, true);
        }
        if let Some(above) = statement.path.last() {
            let is_nested = statement.key.is_some();
            let names_role = is_nested && !cues.has_role();
            let key = statement.key.iter().flat_map(|key| key_words(key)).take(1);
            let compound: Vec<String> = key_words(above).into_iter().chain(key).collect();
            cues.add_key(&compound, if is_nested { 0.9 } else { 0.4 }, names_role);
        }
        for (range, word) in words(&text[span.range.clone()]).iter().take(12) {
            let is_legal_form = LEGAL_FORMS.has(&text[span.range.start..][range.clone()]);
            cues.add(if is_legal_form { "company" } else { word }, 0.8, false);
        }
        let implied = match span.shape {
            Shape::Email => "email",
            Shape::Phone => "phone",
            Shape::Url => "url",
            Shape::Address => "address",
            Shape::Money => "cost",
            _ => "",
        };
        cues.add(implied, 0.6, false);
        let earlier = text[..span.range.start].split_whitespace().rev();
        let mut earlier = earlier.filter(|word| !matches!(*word, "a" | "an" | "the" | "our"));
        let introduced = match (earlier.next().unwrap_or_default(), span.shape) {
            ("as", Shape::Name | Shape::Phrase) => &["position"][..],
            ("in", Shape::Name) => &["whereabouts"],
            ("at", Shape::Name) => &["venue", "company"],
            ("to", Shape::Name) => &["recipient"],
            _ => &[],
        };
        introduced.iter().for_each(|word| cues.add(word, 0.6, false));
        let opening = words(&text[..text.floor_char_boundary(span.range.start.min(40))]);
        if matches!(&opening[..], [(_, my), (_, name), ..] if my == "my" && TYPE_WORDS.has(name)) {
            cues.add("myself", 1.0, true);
        }
        if let Some(previous) = previous.filter(|it| it.key.is_none() && statement.key.is_none()) {
            let refers_back = opening.iter().take(2).any(|(_, word)| PRONOUNS.has(word));
            cues.add_key(&key_words(&previous.text), if refers_back { 0.5 } else { 0.2 }, false);
        }
        cues
    }

    /// Whether any word says more than what shape the value has.
    pub fn has_role(&self) -> bool {
        self.0.iter().any(|cue| cue.is_needed)
    }

    pub fn terms(&self) -> Vec<(Term, f64)> {
        self.0.iter().map(|cue| (cue.term, cue.weight)).collect()
    }

    /// The weight of the best cue that means `term`.
    pub fn weight_of(&self, term: Term) -> f64 {
        self.0.iter().map(|cue| cue.weight * cue.term.likeness(term)).fold(0.0, f64::max)
    }

    pub fn has(&self, term: Term) -> bool {
        self.0.iter().any(|cue| cue.term == term && cue.weight > BACKGROUND)
    }

    /// Above zero if the cues speak of one of the words, and below if they speak of its opposite.
    pub fn affinity(&self, words: &[String]) -> f64 {
        let terms = || words.iter().filter(|it| !FUNCTION_WORDS.has(it)).map(|it| Term::of(it));
        let best = terms().map(|term| self.weight_of(term)).fold(0.0, f64::max);
        let opposed =
            terms().any(|term| self.0.iter().any(|cue| cue.is_needed && cue.term.opposes(term)));
        if best == 0.0 && opposed { -1.0 } else { best }
    }

    pub fn agreement(&self, value: &Self, shape: Shape) -> Agreement {
        let is_personal =
            shape.is_contact() || matches!(shape, Shape::Name | Shape::Phrase | Shape::Code);
        let is_first =
            |&(index, cue): &(usize, &Cue)| self.0[..index].iter().all(|it| it.term != cue.term);
        let distinct = self.0.iter().enumerate().filter(is_first);
        let contradicts = |own: &Cue, other: &Cue| {
            own.term.opposes(other.term)
                && (is_personal || !own.term.is_party())
                && value.weight_of(own.term) < 0.7 * other.weight
                && self.weight_of(other.term) < 0.7 * own.weight
        };
        let near = |cues: &'_ Self| {
            cues.0
                .iter()
                .filter(|cue| cue.weight >= 0.6 && cue.is_needed)
                .cloned()
                .collect::<Vec<_>>()
        };
        let offered = near(value);
        // A bare `Date:` is not the date of just anything.
        let unmet = if self.has_role() || shape.is_contact() { self.unmet_by(value) } else { 2.0 };
        Agreement {
            shared: distinct.map(|(_, cue)| cue.weight * value.weight_of(cue.term)).sum(),
            asked: self.covered_by(value),
            offered: value.covered_by(self),
            clashes: f64::from(u8::from(self.narrows(value)) + u8::from(value.narrows(self))),
            displaced: unmet * value.unmet_by(self),
            is_opposed: near(self).iter().any(|own| offered.iter().any(|it| contradicts(own, it))),
        }
    }

    fn covered_by(&self, other: &Self) -> f64 {
        let needed = || self.0.iter().filter(|cue| cue.is_needed);
        let met: f64 =
            needed().map(|cue| cue.weight * (other.weight_of(cue.term) / 0.7).min(1.0)).sum();
        // Where there is nothing to cover, the share is neither good nor bad.
        (met + 0.05) / (needed().map(|cue| cue.weight).sum::<f64>() + 0.1)
    }

    fn unmet_by(&self, other: &Self) -> f64 {
        let unmet = self.0.iter().filter(|cue| cue.is_needed && other.weight_of(cue.term) == 0.0);
        unmet.map(|cue| cue.weight).fold(0.0, f64::max)
    }

    /// Whether this side speaks of a `late fee` where the other has only a `fee`.
    fn narrows(&self, other: &Self) -> bool {
        self.0.iter().filter(|cue| cue.is_needed).any(|cue| {
            other.weight_of(cue.term) == 0.0
                && cue.modifies.is_some_and(|noun| other.weight_of(noun) > BACKGROUND)
        })
    }

    fn add(&mut self, word: &str, weight: f64, is_needed: bool) {
        if !word.is_empty() && !FUNCTION_WORDS.has(word) {
            let is_type = TYPE_WORDS.has(word) || unit(word).is_some() && word.len() <= 3;
            let weight = if is_type { weight.min(0.5) } else { weight };
            let is_needed = is_needed && !is_type && weight >= BACKGROUND;
            self.0.push(Cue { term: Term::of(word), weight, modifies: None, is_needed });
        }
    }

    fn add_compound(&mut self, word: &str, next: Option<&String>, weight: f64, is_needed: bool) {
        let count = self.0.len();
        self.add(word, weight, is_needed);
        if let Some(cue) = self.0.get_mut(count) {
            cue.modifies = next.filter(|next| !FUNCTION_WORDS.has(next)).map(|next| Term::of(next));
        }
    }

    fn add_key(&mut self, words: &[String], weight: f64, is_needed: bool) {
        for (index, word) in words.iter().enumerate().take(24) {
            self.add_compound(word, words.get(index + 1), weight, is_needed);
        }
    }

    /// Walks outwards from a place. A word counts for less beyond a comma or a rival value.
    fn add_around(&mut self, text: &str, place: &Range<usize>, rivals: &[Range<usize>]) {
        let all = words(text);
        let left = all.partition_point(|(range, _)| range.end <= place.start);
        let right = all.partition_point(|(range, _)| range.start < place.end);
        let subject = all.iter().position(|(_, word)| !FUNCTION_WORDS.has(word));
        self.add_direction(&all[..left], &all[right..]);
        for side in
            [(0..left).rev().take(16).collect::<Vec<_>>(), (right..all.len()).take(12).collect()]
        {
            let (mut weight, mut edge) = (1.0, place.clone());
            for index in side {
                let (range, word) = &all[index];
                let between = edge.end.min(range.end)..edge.start.max(range.start);
                let crosses = |rival: &Range<usize>| {
                    between.start <= rival.start && rival.start < between.end
                };
                edge = range.clone();
                weight *= if rivals.iter().any(crosses) { 0.55 } else { 1.0 };
                weight *= match &text[between] {
                    marks if marks.contains(';') => 0.3,
                    marks if marks.contains(", ") || JOINTS.has(word) => 0.55,
                    _ => 1.0,
                };
                if FUNCTION_WORDS.has(word) || word.starts_with(char::is_numeric) {
                    continue;
                }
                let next = all.get(index + 1).filter(|(next, _)| {
                    matches!(&text[range.end..next.start], " " | "-")
                        && !place.contains(&next.start)
                });
                let is_value = rivals.iter().any(|rival| rival.contains(&range.start));
                // In `last day` the word has its full meaning.
                if LIGHT.has(word) && (word != "last" || next.is_none()) {
                    self.add(word, 0.5 * weight, false);
                    continue;
                }
                // In `The trial starts on A and ends on B`, the trial is B's too.
                let is_shared = Some(index) == subject
                    && index > 0
                    && all[index - 1].1 == "the"
                    && all[index..left.max(index)].iter().all(|(_, it)| it != "the");
                let own = if is_shared { f64::max(weight, 0.5) } else { weight };
                self.add_compound(word, next.map(|(_, word)| word), own, !is_value);
                weight *= 0.85;
            }
        }
    }

    /// `from` and `until` say which end of a stretch a value is.
    fn add_direction(
        &mut self,
        before: &[(Range<usize>, String)],
        after: &[(Range<usize>, String)],
    ) {
        let has = |words: &[(Range<usize>, String)], wanted: &str| {
            words.iter().any(|(_, it)| it == wanted)
        };
        let (earlier, next) =
            (&before[before.len().saturating_sub(6)..], &after[..after.len().min(1)]);
        let ends = match before.last().map_or("", |(_, word)| word) {
            "from" if has(next, "to") => &["start", "origin"][..],
            "to" if has(earlier, "from") => &["end", "destination"],
            "since" | "between" => &["start"],
            "from" if has(next, "until") || has(next, "through") => &["start"],
            "until" | "till" | "through" => &["end"],
            "and" if has(earlier, "between") => &["end"],
            "by" => return self.add("due", 0.4, false),
            _ => &[],
        };
        ends.iter().for_each(|word| self.add(word, 0.8, true));
    }
}
