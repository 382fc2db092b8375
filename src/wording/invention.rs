//! Tells wording from words that state a fact or decide something.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{MutexGuard, PoisonError},
};

use anyhow::Result;

use super::{Writer, constraint::PADDING, search::RIVAL_SHARE, writer::Opposites};
use crate::{
    blanks::Words,
    blm::{Masked, Token},
    runtime::Ability,
    values::{Frame, is_numeral, quantities},
};

static CALENDAR: Words = Words::new(
    "january february march april may june july august september october november december jan feb
     mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday
     sunday mondays tuesdays wednesdays thursdays fridays saturdays sundays",
);

static RELATIVE_DAYS: Words = Words::new("yesterday tomorrow noon midnight");

/// Words that turn a sentence round.
pub static NEGATIONS: Words = Words::new("no not never none nor neither nothing cannot without");

/// So many tokens at the start of a vocabulary are everyday words.
const FREQUENT: usize = 12_000;
/// Where the best fill has less probability, anything could be said, and no two fills are the choice.
const LIKELY: f64 = 0.01;
/// A word has an opposite among others if the encoder names one of them with this probability.
const OPPOSITE: f32 = 0.25;
/// What it names with less than this is not remembered.
const NEGLIGIBLE: f32 = 0.002;
/// The opposites of this many words are remembered.
const REMEMBERED: usize = 2000;

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a word is a name, a number or a date. Where it `opens` a sentence, its capital says
/// nothing unless it is not `is_common`.
fn states_fact(word: &str, opens: bool, is_common: &dyn Fn(&str) -> bool) -> bool {
    let stem = word.split(['\'', '’', '-']).next().unwrap_or(word);
    let is_name = match stem.chars().filter(|c| c.is_uppercase()).count() {
        0 => false,
        1 => stem != "I" && (!opens || !is_common(stem)),
        _ => true,
    };
    is_name || is_figure(stem, opens)
}

fn is_figure(word: &str, opens: bool) -> bool {
    let lower = word.to_lowercase();
    let is_date = word != lower && CALENDAR.has(&lower) && !(opens && lower == "may");
    // `one` is more often a pronoun.
    is_date
        || RELATIVE_DAYS.has(&lower)
        || is_numeral(word) && lower != "one"
        || word.contains(char::is_numeric)
}

/// Whether a fill states a number, a date, an address, or a name that `is_attested` denies. That is
/// given the name with the word before it or after it, since a source may have it in another role.
fn invents(
    fill: &str,
    frame: &Frame,
    is_common: &dyn Fn(&str) -> bool,
    is_attested: &dyn Fn(&str) -> bool,
) -> bool {
    let opens = |word: &str| {
        let before = &fill[..word.as_ptr().addr() - fill.as_ptr().addr()];
        before.is_empty() && frame.opens() || before.ends_with(". ")
    };
    let own: Vec<&str> = words(fill).collect();
    let (first, last) = (words(frame.before).next_back(), words(frame.after).next());
    let all = [&[first.unwrap_or_default()], &own[..], &[last.unwrap_or_default()]].concat();
    let is_name: Vec<bool> =
        own.iter().map(|word| states_fact(word, opens(word), is_common)).collect();
    let mut end = 0;
    let is_unfounded = |run: &[bool]| {
        let start = end;
        end += run.len();
        let tells = |word: &str| word.len() > 2 && !PADDING.has(&word.to_lowercase());
        run[0]
            && !(tells(all[start]) && is_attested(&all[start..=end].join(" "))
                || tells(all[end + 1]) && is_attested(&all[start + 1..=end + 1].join(" ")))
    };
    let counted = format!(" {fill}").replace(" a ", " one ").replace(" an ", " one ");
    ["//", "www.", ".com", ".org", ".net", ".gov"].iter().any(|sign| fill.contains(sign))
        || quantities(&counted).iter().any(|quantity| quantity.has_unit())
        || own.iter().any(|word| is_figure(word, opens(word)))
        || is_name.chunk_by(PartialEq::eq).any(is_unfounded)
}

impl Writer {
    /// Whether a word looks like a name, a number or a date.
    pub fn states_fact(&self, word: &str, opens: bool) -> bool {
        states_fact(word, opens, &|word| self.is_common(word))
    }

    /// Whether a fill states a fact. `is_attested` says whether a source has some words.
    pub fn invents(&self, fill: &str, frame: &Frame, is_attested: &dyn Fn(&str) -> bool) -> bool {
        invents(fill, frame, &|word| self.is_common(word), is_attested)
    }

    /// Whether two likely fills of one gap say opposite things. They come best first, with their
    /// probabilities.
    pub fn disagree(&self, fills: &[(&str, f64)]) -> Result<bool> {
        let Some(&(best, most)) = fills.first().filter(|it| it.1 >= LIKELY) else {
            return Ok(false);
        };
        let negates = |fill: &str| fill.contains("n't") || words(fill).any(|it| NEGATIONS.has(it));
        let likely = fills.iter().filter(|(_, it)| *it >= RIVAL_SHARE * most).map(|it| it.0);
        if likely.clone().any(|fill| negates(fill) != negates(best)) {
            return Ok(true);
        }
        let telling = |fill| Vec::from_iter(words(fill).filter(|word| !PADDING.has(word)));
        let likely = Vec::from_iter(likely.map(telling));
        // Each word, and those of the fills that do without it. Two rivals count as well: where
        // `accepted` and `rejected` are both likely, `denied` is no mere wording.
        let mut choices = BTreeMap::new();
        for &word in likely.iter().flatten() {
            let others = likely.iter().filter(|fill| !fill.contains(&word)).flatten();
            let others = BTreeSet::from_iter(others.filter_map(|other| self.token(other)));
            choices.extend((!others.is_empty()).then_some((word, others)));
        }
        if choices.is_empty() || !self.model.can(Ability::Mask) {
            return Ok(false);
        }
        let known = self.opposites_of(choices.keys().copied())?;
        Ok(choices.iter().any(|(word, others)| {
            let named = known[*word].iter().filter(|(token, _)| others.contains(token));
            named.map(|(_, probability)| probability).sum::<f32>() >= OPPOSITE
        }))
    }

    /// The opposites that are known, now with those of `words` among them.
    fn opposites_of<'a>(
        &self,
        words: impl Iterator<Item = &'a str>,
    ) -> Result<MutexGuard<'_, Opposites>> {
        let mut known = self.opposites.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() > REMEMBERED {
            known.clear();
        }
        let vocabulary = &self.model.vocabulary;
        // Asked outright for "the opposite of" a word, the encoder mostly says `bad` or `false`.
        let question = |word: &&str| -> Result<Vec<Token>> {
            let before = vocabulary.encode(&format!("Yes or no, up or down, {word} or"))?;
            Ok([before, vec![self.model.mask()], vocabulary.encode(".")?].concat())
        };
        let new = Vec::from_iter(words.filter(|word| !known.contains_key(*word)));
        let questions = new.iter().map(question).collect::<Result<Vec<_>>>()?;
        for (word, row) in new.into_iter().zip(self.model.conditionals(&questions)?) {
            let all = (0..).zip(row.into_iter().map(f32::exp));
            known.insert(word.to_owned(), all.filter(|it| it.1 >= NEGLIGIBLE).collect());
        }
        Ok(known)
    }

    fn token(&self, word: &str) -> Option<Token> {
        let tokens = self.model.vocabulary.encode(&format!(" {word}")).ok()?;
        (tokens.len() == 1).then(|| tokens[0])
    }

    /// Whether a word is more often written in lower case than with a capital, which a vocabulary
    /// tells by being in order of frequency.
    fn is_common(&self, word: &str) -> bool {
        // `However` and `Unfortunately` mostly open a sentence.
        self.token(&word.to_lowercase()).is_some_and(|lower| {
            (lower as usize) < FREQUENT
                || word.ends_with("ly")
                || self.token(word).is_none_or(|own| lower <= own)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wording_holds_no_figure_and_a_name_only_in_a_role_that_a_source_gives_it() {
        let notes = "ada quill pays 30 dollars. ask ada quill for the api key.";
        let invented = |sentence: &str, fill| {
            let (before, after) = sentence.split_once("___").unwrap();
            let is_attested = |phrase: &str| notes.contains(&phrase.to_lowercase());
            invents(fill, &Frame::new(before, after), &|it| it == "Thank", &is_attested)
        };
        assert!(
            !invented("Please ___.", "ask Ada Quill") && !invented("Rotate the ___ key.", "API")
        );
        assert!(!invented("___ you.", "Thank") && !invented("So ___.", "I may"));
        assert!(
            invented("___ is a philosopher.", "Ada Quill") && invented("Written by ___.", "Ada")
        );
        for fill in
            ["ask Bo", "30", "in two weeks", "on Monday", "tomorrow", "an hour", "example.com"]
        {
            assert!(invented("Please ___.", fill), "{fill}");
        }
    }
}
