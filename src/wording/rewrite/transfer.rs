//! Style transfer: the words to which a classifier pays the most attention become blanks,
//! and a model of the target style fills them.

use std::ops::Range;

use anyhow::{Context, Result};
use lacuna_onnx::Architecture;

use super::{Selection, Sentence, Word, opens};
use crate::{
    blanks,
    cancel::Cancel,
    edit::{self, Edit},
    runtime::{Ability, Classification},
    wording::{Effort, Search, Writer},
};

/// How many sets of fills the classifier chooses among, and how much its opinion counts beside the
/// writer's.
const CANDIDATES: usize = 20;
const STYLE_WEIGHT: f64 = 15.0;
/// What a fill gains for each word that it keeps of those that it replaces.
const KEPT_BONUS: f64 = 1.5;
/// A sentence that is at least this likely to have the style is left alone.
const SETTLED: f64 = 0.9;
/// For each try, how much attention marks a word, as a multiple of the average, and how likely the
/// style must then be for it to be the last. The fewer words are marked, the more meaning stays.
const TRIES: [(f32, f64); 3] = [(2.0, 0.8), (1.0, 0.5), (0.4, 0.0)];

pub struct Transfer<'a> {
    classifier: &'a Writer,
    writer: &'a Writer,
    /// The target, as an index into the classifier's styles.
    style: usize,
}

impl<'a> Transfer<'a> {
    /// `writer` is a model that was trained on `style`.
    pub fn new(classifier: &'a Writer, writer: &'a Writer, style: &str) -> Result<Self> {
        writer.model.require(Ability::Fill)?;
        Ok(Self { classifier, writer, style: classifier.style(style)? })
    }

    /// The edits that bring each sentence nearer to the style.
    pub fn run(&self, selection: &Selection<'_>, cancel: &Cancel) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for sentence in selection.sentences(self.writer) {
            cancel.check()?;
            let (mut classification, spans) = self.classifier.classify(&sentence.prose)?;
            // A word that is too rare for the classifier carries the subject, not the style.
            for (weight, span) in classification.attention.iter_mut().zip(&spans) {
                if !self.classifier.model.vocabulary.knows(&sentence.prose[span.clone()]) {
                    *weight = 0.0;
                }
            }
            let before = self.log_probability(&classification);
            if before.exp() >= SETTLED {
                continue;
            }
            let (mut reached, mut best) = (before, None);
            for (least, enough) in TRIES {
                let gaps =
                    gaps(selection.text, &sentence, &classification.attention, &spans, least);
                let mut only_adds = false;
                if let Some((fills, after)) =
                    self.best_fills(&sentence.prose, &gaps, reached, cancel)?
                {
                    only_adds = are_kept(&sentence.prose, &gaps, &fills).all(|is_kept| is_kept);
                    (reached, best) = (after, Some((gaps, fills)));
                }
                // An added word can sway the classifier while the telling one is still there.
                if reached.exp() >= enough && !only_adds {
                    break;
                }
            }
            let Some((gaps, fills)) = best else { continue };
            for (gap, fill) in gaps.into_iter().zip(fills) {
                if fill.replace('’', "'")
                    != selection.text[gap.in_document.clone()].replace('’', "'")
                {
                    let blank = Selection::as_blank(gap.in_document);
                    let text = blanks::escape(selection.text, selection.format, &blank, &fill);
                    edits.push(Edit { range: blank.range, text });
                }
            }
        }
        Ok(edits)
    }

    /// The likeliest fills in the target style, of those that do better than `before`, and the
    /// log-probability of the style with them.
    fn best_fills(
        &self,
        prose: &str,
        gaps: &[Word],
        before: f64,
        cancel: &Cancel,
    ) -> Result<Option<(Vec<String>, f64)>> {
        if gaps.is_empty() {
            return Ok(None);
        }
        let starts = std::iter::once(0).chain(gaps.iter().map(|gap| gap.in_prose.end));
        let ends = gaps.iter().map(|gap| gap.in_prose.start).chain([prose.len()]);
        let parts = starts.zip(ends).map(|(start, end)| prose[start..end].to_owned()).collect();
        let effort = if gaps.len() > 2 { Effort::Low } else { Effort::Normal };
        let mut best = None::<(f64, Vec<String>, f64)>;
        for (fills, probability) in
            self.writer.guess(parts, CANDIDATES, Search::Beam(effort), cancel)?
        {
            let invents = |(gap, fill): (&Word, &String)| {
                let opens = |word: usize| word == 0 && opens(prose, gap.in_prose.start);
                fill.split(' ')
                    .enumerate()
                    .any(|(at, word)| self.writer.states_fact(word, opens(at)))
            };
            if gaps.iter().zip(&fills).any(invents) {
                continue;
            }
            let kept = are_kept(prose, gaps, &fills).filter(|&is_kept| is_kept).count();
            let after = self.judge_with(prose, gaps, &fills)?;
            let score = probability.ln() + STYLE_WEIGHT * after + KEPT_BONUS * kept as f64;
            if after > before && best.as_ref().is_none_or(|best| score > best.0) {
                best = Some((score, fills, after));
            }
        }
        Ok(best.map(|(_, fills, after)| (fills, after)))
    }

    /// The log-probability of the style with the fills in place.
    fn judge_with(&self, prose: &str, gaps: &[Word], fills: &[String]) -> Result<f64> {
        let edit = |(gap, fill): (&Word, &String)| Edit {
            range: gap.in_prose.clone(),
            text: fill.clone(),
        };
        let edits: Vec<Edit> = gaps.iter().zip(fills).map(edit).collect();
        Ok(self.log_probability(&self.classifier.classify(&edit::apply(prose, &edits))?.0))
    }

    fn log_probability(&self, classification: &Classification) -> f64 {
        classification.styles.get(self.style).map_or(f64::NEG_INFINITY, |&value| value.into())
    }
}

impl Writer {
    /// The index of one of a classifier's styles.
    pub fn style(&self, style: &str) -> Result<usize> {
        self.model.require(Ability::Classify)?;
        let known = match &self.model.manifest.architecture {
            Architecture::Classifier(spec) => &spec.styles[..],
            _ => &[],
        };
        known.iter().position(|known| known == style).with_context(|| {
            let (name, known) = (self.name(), known.join(", "));
            format!("the classifier {name} does not know the style `{style}`; it knows {known}")
        })
    }

    /// What a classifier makes of as much of a sentence as it reads, and where its tokens are.
    pub fn classify(&self, prose: &str) -> Result<(Classification, Vec<Range<usize>>)> {
        let spans = self.model.vocabulary.spans(prose)?.into_iter();
        let (tokens, spans): (Vec<_>, _) =
            spans.take(4 * self.model.manifest.architecture.window()).unzip();
        Ok((self.model.classify(&[&tokens])?.remove(0), spans))
    }
}

/// For each word of the gaps, whether its fill keeps it.
fn are_kept(prose: &str, gaps: &[Word], fills: &[String]) -> impl Iterator<Item = bool> {
    gaps.iter().zip(fills).flat_map(|(gap, fill)| {
        prose[gap.in_prose.clone()].split(' ').map(|old| fill.split(' ').any(|new| new == old))
    })
}

/// The runs of words that get more than `least` times the average attention.
fn gaps(
    text: &str,
    sentence: &Sentence,
    attention: &[f32],
    spans: &[Range<usize>],
    least: f32,
) -> Vec<Word> {
    let mut gaps: Vec<Word> = Vec::new();
    for Word { in_document, in_prose } in &sentence.words {
        let marks = |(span, weight): (&Range<usize>, &f32)| {
            span.start < in_prose.end
                && in_prose.start < span.end
                && weight * spans.len() as f32 > least
        };
        match gaps.last_mut() {
            _ if !spans.iter().zip(attention).any(marks) => {}
            Some(last) if &text[last.in_document.end..in_document.start] == " " => {
                (last.in_document.end, last.in_prose.end) = (in_document.end, in_prose.end);
            }
            _ => gaps.push(Word { in_document: in_document.clone(), in_prose: in_prose.clone() }),
        }
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_above_average_attention_become_blanks_and_neighbours_join() {
        let text = "not at all good, sadly";
        let spans = [0..3, 4..6, 7..10, 11..15, 15..16, 17..22];
        let word = |at: usize| Word { in_document: spans[at].clone(), in_prose: spans[at].clone() };
        let sentence = Sentence { prose: text.into(), words: [0, 1, 2, 3, 5].map(word).into() };
        let found = gaps(text, &sentence, &[0.3, 0.02, 0.2, 0.25, 0.03, 0.2], &spans, 1.0);
        let found: Vec<&str> = found.into_iter().map(|gap| &text[gap.in_document]).collect();
        assert_eq!(found, ["not", "all good", "sadly"]);
    }
}
