//! Picks, by shape and by shared words, the few spans that are worth a model's opinion.

use std::ops::Range;

use super::{
    GAP, IsCommon, Question, Store, Value, Want,
    cues::{Agreement, Cues},
    label::Label,
    lexicon::{Shape, TYPE_WORDS, Term, words},
    question::noun_before,
    read::sentences,
    spans::{self, Span},
    store::Statement,
};
use crate::blanks::Words;

/// How many statements of each store are searched for spans.
const RETRIEVED: usize = 24;
const MAX_CANDIDATES: usize = 5;
const MAX_STATEMENTS: usize = 3;
/// The model reads this many bytes on each side of a span.
const EXCERPT: usize = 90;

/// A value that has this share of a blank's cues may serve other blanks as well.
const SETTLED: f64 = 0.8;
/// A weaker claim by another blank is chance.
const SERIOUS: f64 = 0.55;

static SUPERSEDED: Words = Words::new("formerly instead never not originally previously rather t");
static CHANGES: Words = Words::new(
    "bumped changed cut down dropped fell grew increased moved postponed pushed raised reduced
     renamed rescheduled rose slipped switched up updated upgrade upgraded upgrading went",
);

#[derive(Debug)]
pub struct Candidate<'a> {
    pub(super) statement: &'a Statement,
    pub(super) span: Span,
    /// The part of the span that would go into the blank.
    pub text: String,
    cues: Cues,
    pub(super) agreement: Agreement,
    /// Whether it follows the same noun as the blank does: `port 80` and `the port is ___`.
    pub(super) is_aligned: bool,
    /// By how much its words suit another blank better.
    pub(super) outbid: f64,
}

#[derive(Debug)]
pub struct Shortlist<'a> {
    pub(super) question: &'a Question,
    pub candidates: Vec<Candidate<'a>>,
}

impl<'a> Shortlist<'a> {
    /// `rivals` gives the questions of the other blanks nearby.
    pub fn new(
        question: &'a Question,
        stores: &[&'a Store],
        rivals: impl FnOnce() -> Vec<Question>,
        is_common: IsCommon,
    ) -> Self {
        let (terms, mut all) = (question.cues.terms(), Vec::new());
        for store in stores {
            for index in store.related(&terms, RETRIEVED) {
                let statement = &store.statements[index];
                let previous = index
                    .checked_sub(1)
                    .map(|it| &store.statements[it])
                    .filter(|it| it.line + 1 >= statement.line);
                if may_answer(question, statement) {
                    all.extend(candidates(question, statement, previous, is_common));
                }
            }
        }
        let mut list = Self { question, candidates: Vec::new() };
        all.retain(|candidate| list.has_a_chance(candidate));
        all.sort_by(|a, b| list.prior(b).total_cmp(&list.prior(a)));
        all.truncate(4 * MAX_CANDIDATES);
        let rivals = if all.is_empty() { Vec::new() } else { rivals() };
        for candidate in all.iter_mut().filter(|it| it.agreement.asked < SETTLED) {
            let bids = rivals.iter().filter_map(|rival| candidate.agreement_with(rival));
            let best =
                bids.map(Agreement::strength).filter(|bid| *bid > SERIOUS).fold(0.0, f64::max);
            candidate.outbid = (best - candidate.agreement.strength()).max(0.0);
        }
        all.sort_by(|a, b| list.prior(b).total_cmp(&list.prior(a)));
        let mut statements: Vec<&Statement> = Vec::new();
        for candidate in all {
            let is_known = statements.iter().any(|it| std::ptr::eq(*it, candidate.statement));
            let is_new = list.candidates.iter().all(|other| other.text != candidate.text);
            if is_new
                && list.candidates.len() < MAX_CANDIDATES
                && (is_known || statements.len() < MAX_STATEMENTS)
            {
                statements.extend((!is_known).then_some(candidate.statement));
                list.candidates.push(candidate);
            }
        }
        list
    }

    /// Whether any of the evidence is the document's own text.
    pub fn quotes_document(&self) -> bool {
        self.candidates.iter().any(|candidate| !candidate.statement.is_note)
    }

    /// The statements behind the candidates as one text, with the likeliest last and so nearest.
    pub fn evidence(&self) -> String {
        let mut excerpts: Vec<(&Statement, Range<usize>)> = Vec::new();
        for Candidate { statement, span, .. } in &self.candidates {
            let range = span.range.start.saturating_sub(EXCERPT)
                ..span.range.end.min(span.range.start + EXCERPT) + EXCERPT;
            match excerpts.iter_mut().find(|(it, _)| std::ptr::eq(*it, *statement)) {
                Some((_, known)) => *known = known.start.min(range.start)..known.end.max(range.end),
                None => excerpts.push((statement, range)),
            }
        }
        let spell = |(statement, range): &(&Statement, Range<usize>)| {
            let text = &statement.text;
            let text = text
                [text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end)]
                .replace(GAP, "…");
            let text = text.trim_end_matches('.');
            let Some(key) = &statement.key else { return format!("{text}.") };
            let name = format!("{} {key}", statement.path.last().map_or("", String::as_str));
            format!("The {} is {text}.", Label::new(&name).words.join(" "))
        };
        excerpts.iter().rev().map(spell).collect::<Vec<_>>().join(" ")
    }
}

impl Candidate<'_> {
    /// Whether its own words describe it much as the blank's do.
    pub fn is_closely_described(&self) -> bool {
        self.is_aligned || self.agreement.asked > 0.5 && self.agreement.offered > 0.5
    }

    /// Whether it is what the document is about: `Quillbase` in `Quillbase is a store`.
    pub(super) fn is_subject(&self) -> bool {
        let (statement, rest) = (self.statement, &self.statement.text[self.span.range.end..]);
        let is_defined = [" is a ", " is an ", " is the "].iter().any(|it| rest.starts_with(it));
        let is_headed = statement.path.last().is_some_and(|heading| heading.contains(&self.text));
        self.span.shape == Shape::Name
            && self.span.range.start == 0
            && statement.key.is_none()
            && (is_defined || is_headed)
    }

    pub(super) fn value(&self, confidence: f64) -> Value {
        self.statement.value(&self.statement.text[self.span.range.clone()], confidence)
    }

    fn agreement_with(&self, question: &Question) -> Option<Agreement> {
        question.frame.fit(&self.statement.text[self.span.range.clone()])?;
        let fits = has_shape(question, self.statement, &self.span);
        fits.then(|| question.cues.agreement(&self.cues, self.span.shape))
            .filter(|it| !it.is_opposed)
    }
}

fn may_answer(question: &Question, statement: &Statement) -> bool {
    // One field of a form says nothing of the next.
    let is_other_field = !statement.is_note && statement.key.is_some() && question.field.is_some();
    let is_unknown =
        statement.key.is_some() && statement.is_unknown() || statement.text.ends_with('?');
    // A plain `Date:` cannot say which of several dates it is.
    let is_vague = question.is_ambiguous
        && statement.path.is_empty()
        && statement.key.as_deref().is_some_and(|key| Label::new(key).is_generic());
    !statement.blanks.contains(&question.blank) && !is_vague && !is_other_field && !is_unknown
}

fn candidates<'a>(
    question: &Question,
    statement: &'a Statement,
    previous: Option<&Statement>,
    is_common: IsCommon,
) -> Vec<Candidate<'a>> {
    let text = &statement.text;
    // Only the start of a long value is searched.
    let head = &text[..sentences(text).get(3).map_or(text.len(), |it| it.start)];
    let mut spans = spans::all(head, &|word| statement.key.is_none() && is_common(word));
    if statement.key.is_some() && text.len() <= 120 {
        let whole = spans.iter().find(|span| span.range.len() == text.len()).cloned();
        // A value is not cut up, unless it has figures in it or is a sentence.
        spans.retain(|span| {
            whole.is_none()
                && (!matches!(span.shape, Shape::Name | Shape::Phrase)
                    || text.split(' ').count() > 4)
        });
        spans.retain(|span| span.shape != Shape::Address);
        spans.push(whole.unwrap_or(Span::plain(0..text.len(), Shape::Phrase)));
    }
    if question.want == Want::Fact(Some(Shape::Year)) {
        let year = |span: &Span| {
            words(&text[span.range.clone()])
                .into_iter()
                .find(|(_, it)| it.len() == 4 && it.parse::<u16>().is_ok())
                .map(|(it, _)| span.range.start + it.start..span.range.start + it.end)
        };
        let years: Vec<_> =
            spans.iter().filter(|span| span.shape == Shape::Date).filter_map(year).collect();
        spans.extend(years.into_iter().map(|range| Span::plain(range, Shape::Year)));
    }
    let candidate = |span: &Span| {
        let fitted = question.frame.fit(&text[span.range.clone()])?;
        let is_rival = |other: &&Span| {
            other.shape.rivals(span.shape)
                && other.shape != Shape::Phrase
                && !other.overlaps(&span.range)
        };
        let rivals: Vec<_> = spans.iter().filter(is_rival).map(|it| it.range.clone()).collect();
        let cues = Cues::of_span(statement, previous, span, &rivals);
        let agreement = question.cues.agreement(&cues, span.shape);
        let echoes = words(fitted)
            .iter()
            .all(|(_, word)| TYPE_WORDS.has(word) || question.cues.has(Term::of(word)));
        let is_stale =
            is_superseded(text, span) && question.cues.weight_of(Term::of("previous")) < 0.5;
        let before = statement
            .key
            .as_deref()
            .filter(|_| span.range.start == 0)
            .unwrap_or(&text[..span.range.start]);
        let is_aligned = question.noun.is_some() && question.noun == noun_before(before);
        let is_base = text[..span.range.start].ends_with("out of ")
            && !question.frame.before.ends_with("of ");
        let is_fit = !echoes && !is_base && !is_stale && !agreement.is_opposed;
        is_fit.then(|| Candidate {
            statement,
            span: span.clone(),
            text: fitted.to_owned(),
            cues,
            agreement,
            is_aligned,
            outbid: 0.0,
        })
    };
    spans.iter().filter(|span| has_shape(question, statement, span)).filter_map(candidate).collect()
}

fn has_shape(question: &Question, statement: &Statement, span: &Span) -> bool {
    let is_whole = statement.key.is_some() && span.range.len() == statement.text.len();
    let keyed =
        statement.key.as_deref().filter(|_| is_whole).and_then(|key| Label::new(key).want());
    match (question.want, span.shape) {
        (Want::Essay, _) => false,
        // `Name: Ada` is no address, though both are free text.
        (Want::Fact(Some(wanted)), Shape::Name | Shape::Phrase) if matches!(keyed, Some(Want::Fact(Some(it))) if !it.rivals(wanted)) => {
            false
        }
        (Want::Wording, _) => is_whole,
        (Want::Fact(Some(Shape::Name | Shape::Address | Shape::Code)), Shape::Phrase) => is_whole,
        (Want::Fact(Some(Shape::Name)), Shape::Code) => {
            !statement.text[span.range.clone()].ends_with(char::is_numeric)
        }
        (Want::Fact(Some(Shape::Address | Shape::Code)), Shape::Name) => is_whole,
        (Want::Fact(Some(wanted)), found) => wanted.admits(found),
        // The document's own wording is no fact.
        (_, Shape::Phrase) => statement.is_note,
        _ => true,
    }
}

/// Whether the sentence gives the value only to take it back: `not 8080`, `moved from May 3`.
fn is_superseded(text: &str, span: &Span) -> bool {
    let clause = text[..span.range.start].rsplit([',', ';', '(']).next().unwrap_or_default();
    let before: Vec<String> = words(clause).into_iter().rev().map(|(_, word)| word).collect();
    let is_limit = before
        .iter()
        .take(3)
        .any(|word| ["exceed", "later", "more", "less", "before"].contains(&word.as_str()));
    let is_denied = !is_limit && before.iter().take(3).any(|word| SUPERSEDED.has(word));
    is_denied
        || before.first().is_some_and(|it| it == "from") && before.iter().any(|it| CHANGES.has(it))
}
