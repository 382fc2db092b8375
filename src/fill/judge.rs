//! Puts a blank's question to the model: whether it wants a fact, and which.

use anyhow::Result;

use super::writer::{Cloze, Slot, Writer};
use crate::{
    blanks::Words,
    facts::{self, GAP, Opinion, Question, Shortlist},
};

/// First words that could lead to a fact or to wording alike.
static DETERMINERS: Words =
    Words::new("a all an any each her his its my our some that the their these this those your");

/// Keeps a share from resting on next to no probability.
const FLOOR: f64 = 0.02;

/// The share of the model's guesses for a blank that are names, numbers or dates.
pub fn fact_share(writer: &Writer, question: &Question) -> Result<f64> {
    let (cloze, gap) = cloze(None, &question.before, &question.after);
    let (mut facts, mut all) = (0.0, FLOOR);
    for (word, probability) in writer.read(&cloze, gap, &[])?.openings {
        if is_factual(writer, question, &word) {
            facts += probability;
            all += probability;
        } else if word.starts_with(char::is_alphabetic) && !DETERMINERS.has(&word.to_lowercase()) {
            all += probability;
        }
    }
    Ok(facts / all)
}

/// The model's opinion of each candidate, as the mean over the ways of asking.
pub fn opinions(
    writer: &Writer,
    question: &Question,
    shortlist: &Shortlist,
) -> Result<Vec<Opinion>> {
    let fills: Vec<&str> = shortlist.candidates.iter().map(|it| it.text.as_str()).collect();
    let (mut opinions, prompts) = (vec![Opinion::default(); fills.len()], question.prompts());
    let part = 1.0 / prompts.len() as f64;
    for (before, after) in prompts {
        // The model copies more readily from a paragraph apart. But a gap that opens a paragraph
        // has no space before it, and so other tokens than the same words in the evidence.
        let (cloze, gap) = match shortlist.evidence() {
            evidence if before.is_empty() || shortlist.quotes_document() => {
                cloze(None, &format!("{evidence} {before}"), &after)
            }
            evidence => cloze(Some(evidence), &before, &after),
        };
        let reading = writer.read(&cloze, gap, &fills)?;
        let factual =
            reading.openings.iter().filter(|(word, _)| is_factual(writer, question, word));
        let facts: f64 = factual.map(|(_, probability)| probability).sum();
        for (opinion, score) in opinions.iter_mut().zip(reading.scores) {
            opinion.starts += part * score.starts;
            opinion.among_facts += part * score.first / (facts.max(score.first) + FLOOR);
            opinion.is_all += part * score.is_all;
        }
    }
    Ok(opinions)
}

fn is_factual(writer: &Writer, question: &Question, word: &str) -> bool {
    facts::is_factual(word, question.opens(), &|word| writer.is_common(word))
}

/// A question as the model reads it, and which of its gaps is asked about.
fn cloze(lead: Option<String>, before: &str, after: &str) -> (Cloze, usize) {
    let parts: Vec<String> = before.split(GAP).chain(after.split(GAP)).map(String::from).collect();
    (Cloze { lead, slots: vec![Slot::Hold; parts.len() - 1], parts }, before.matches(GAP).count())
}
