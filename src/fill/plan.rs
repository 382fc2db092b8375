//! Decides what becomes of a blank: it gets a copied fact, or wording, or it stays.

use std::collections::HashMap;

use anyhow::Result;

use super::{Document, Reason, judge, writer::Writer};
use crate::{
    blanks::{self, Kind},
    cancel::Cancel,
    facts::{self, Answer, Question, Shortlist, Value, Want},
};

/// A bare blank wants a fact if this share of the model's guesses are names, numbers or dates,
/// or half of it where its place already suggests one.
const WANTS_FACT: f64 = 0.16;
/// Below this share, only a note that describes the blank closely is worth a look.
const MAY_WANT_FACT: f64 = 0.02;
/// This many blanks on each side compete with one for a value.
const RIVALS: usize = 12;
/// How many places of one placeholder are compared with the notes' prose.
const PLACES: usize = 3;

#[derive(Clone, Debug)]
pub enum Plan {
    Copy(Value),
    Write,
    Leave(Reason),
}

/// Plans the blanks of one document, and asks the model about none of them twice.
pub struct Planner<'a> {
    pub writer: &'a Writer,
    pub document: &'a Document,
    pub cancel: &'a Cancel,
    /// By the first blank of each tie.
    answers: HashMap<usize, Answer>,
    fact_shares: HashMap<usize, f64>,
}

impl<'a> Planner<'a> {
    pub fn new(writer: &'a Writer, document: &'a Document, cancel: &'a Cancel) -> Self {
        Self { writer, document, cancel, answers: HashMap::new(), fact_shares: HashMap::new() }
    }

    pub fn plan(&mut self, blank: usize) -> Result<Plan> {
        let found = &self.document.blanks()[blank];
        if found.kind == Kind::Signature {
            return Ok(Plan::Leave(Reason::Signature));
        }
        let question = self.document.question(blank);
        let threshold = if question.leans_to_fact() { WANTS_FACT / 2.0 } else { WANTS_FACT };
        let reason = match self.answer(blank)? {
            Answer::Found(value) => match self.document.fit(&question, blank, value.clone()) {
                Some(fitted) => return Ok(Plan::Copy(fitted)),
                None => Reason::Unfit(value.into()),
            },
            Answer::Conflict(values) => {
                Reason::Conflict(values.into_iter().map(Into::into).collect())
            }
            Answer::Missing if found.verbatim => Reason::Verbatim,
            Answer::Missing => match question.want {
                Want::Fact(_) => Reason::NoSource,
                _ if !self.knows_language(blank) => Reason::Language,
                Want::Essay => Reason::Essay,
                Want::Open if self.fact_share(blank, &question)? >= threshold => Reason::NoSource,
                Want::Open | Want::Wording => return Ok(Plan::Write),
            },
        };
        Ok(Plan::Leave(reason))
    }

    /// The value of a blank that is only context for another, if that is cheap to find.
    pub fn value_of_neighbour(&mut self, blank: usize) -> Result<Option<String>> {
        let question = self.document.question(blank);
        let is_signature = self.document.blanks()[blank].kind == Kind::Signature;
        if is_signature || question.want == Want::Open && self.document.notes().is_empty() {
            return Ok(None);
        }
        let Answer::Found(value) = self.answer(blank)? else { return Ok(None) };
        Ok(self.document.fit(&question, blank, value).map(|value| value.text))
    }

    /// Only English can be recognised, so a model of another language is trusted with any text.
    pub fn knows_language(&self, blank: usize) -> bool {
        let parts = &self.document.passage_of(blank).parts;
        let sample: String =
            parts.iter().flat_map(|part| part.chars().chain([' '])).take(4000).collect();
        self.writer.model.manifest.language.split('-').next() != Some("en")
            || blanks::looks_english(&sample)
    }

    /// Whether the model's words for a blank state a fact that no source gives.
    pub fn invents(&self, blank: usize, fill: &str) -> bool {
        let opens = self.document.question(blank).opens();
        facts::invents(fill, opens, &|word| self.writer.is_common(word), || self.document.stores())
    }

    /// What the sources say for a blank and for all that are tied to it.
    fn answer(&mut self, blank: usize) -> Result<Answer> {
        let group = self.document.ties().group(blank);
        if let Some(known) = self.answers.get(&group[0]) {
            return Ok(known.clone());
        }
        let places = group.iter().take(PLACES);
        let questions: Vec<_> =
            places.map(|&place| (place, self.document.question(place))).collect();
        let mut answer = questions.iter().find_map(|(_, question)| self.document.by_key(question));
        for (place, question) in &questions {
            if answer.is_none() {
                answer = Some(self.search(*place, question)?).filter(|it| *it != Answer::Missing);
            }
        }
        Ok(self.answers.entry(group[0]).or_insert(answer.unwrap_or(Answer::Missing)).clone())
    }

    fn search(&mut self, blank: usize, question: &Question) -> Result<Answer> {
        self.cancel.check()?;
        let is_wording = match question.want {
            Want::Fact(_) => false,
            Want::Open => self.fact_share(blank, question)? < MAY_WANT_FACT,
            Want::Wording | Want::Essay => true,
        };
        // Wording is most of what an editor asks for, so it does not wait for the body's index.
        let stores = if is_wording {
            self.document.notes().stores().to_vec()
        } else {
            self.document.stores().to_vec()
        };
        let document = self.document;
        let rivals = || {
            let near =
                blank.saturating_sub(RIVALS)..document.blanks().len().min(blank + RIVALS + 1);
            let others = near.filter(|other| {
                document.ties().group(*other)[0] != document.ties().group(blank)[0]
            });
            others.map(|other| document.question(other)).collect()
        };
        let mut shortlist =
            Shortlist::new(question, &stores, rivals, &|word| self.writer.is_common(word));
        if is_wording {
            shortlist.candidates.retain(|candidate| candidate.is_closely_described());
        }
        if shortlist.candidates.is_empty() {
            return Ok(Answer::Missing);
        }
        Ok(shortlist.verdict(&judge::opinions(self.writer, question, &shortlist)?))
    }

    fn fact_share(&mut self, blank: usize, question: &Question) -> Result<f64> {
        if let Some(&known) = self.fact_shares.get(&blank) {
            return Ok(known);
        }
        self.cancel.check()?;
        let share = judge::fact_share(self.writer, question)?;
        Ok(*self.fact_shares.entry(blank).or_insert(share))
    }
}
