//! Revises a selection by Gibbs sampling: each word in turn is drawn anew, given all the others.

use anyhow::Result;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{Selection, opens};
use crate::{
    blanks::Format,
    blm::{Gibbs, Masked, Token},
    cancel::Cancel,
    edit::{self, Edit},
    runtime::{Ability, Model},
    wording::{
        Writer,
        constraint::{Shape, is_slur},
        invention::NEGATIONS,
    },
};

/// How many tokens the model reads on either side of those that it redraws.
const REACH: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Revision {
    pub gibbs: Gibbs,
    pub seed: u64,
}

impl Revision {
    pub const DEFAULT: Self =
        Self { gibbs: Gibbs { sweeps: 1, temperature: 0.5, parallel: 1, loyalty: 13.0 }, seed: 0 };
}

/// A model that reads only near the masks, so that a long sentence costs no more for each word.
struct Nearby<'a>(&'a Model);

impl Masked for Nearby<'_> {
    fn mask(&self) -> Token {
        self.0.mask()
    }

    fn conditionals(&self, texts: &[Vec<Token>]) -> Result<Vec<Vec<f32>>> {
        let near = |text: &Vec<Token>| {
            let is_mask = |token: &Token| *token == self.mask();
            let first = text.iter().position(is_mask).unwrap_or(0);
            let last = text.iter().rposition(is_mask).unwrap_or(0);
            text[first.saturating_sub(REACH)..text.len().min(last + 1 + REACH)].to_vec()
        };
        self.0.conditionals(&texts.iter().map(near).collect::<Vec<_>>())
    }
}

impl Writer {
    /// The edits of the words that changed. A word that is several tokens to the model stays.
    pub fn revise(
        &self,
        selection: &Selection<'_>,
        revision: Revision,
        cancel: &Cancel,
    ) -> Result<Vec<Edit>> {
        let model = &*self.model;
        model.require(Ability::Mask)?;
        let (mut rng, mut edits) = (ChaCha8Rng::seed_from_u64(revision.seed), Vec::new());
        let shapes = self.shapes.get_or_init(|| self.word_shapes());
        let shape = |token: Token| shapes.get(token as usize).copied().flatten();
        for sentence in selection.sentences(self) {
            let (before, spans): (Vec<Token>, Vec<_>) =
                model.vocabulary.spans(&sentence.prose)?.into_iter().unzip();
            let mut movable = Vec::new();
            for word in &sentence.words {
                let at = spans.partition_point(|span| span.end <= word.in_prose.start);
                let written = &sentence.prose[word.in_prose.clone()];
                let is_whole = before.get(at).is_some_and(|&token| {
                    self.spell(token).trim_start() == written && shape(token).is_some()
                });
                let keeps_case = opens(&sentence.prose, word.in_prose.start)
                    || !written.starts_with(char::is_uppercase);
                movable.extend((is_whole && keeps_case).then_some((at, word)));
            }
            let allows = |text: &[Token], at: usize, token: Token| {
                let mut neighbours = [at.wrapping_sub(1), at + 1].into_iter();
                shape(token) == shape(before[at])
                    && neighbours.all(|it| text.get(it) != Some(&token))
            };
            let (mut after, positions) =
                (before.clone(), Vec::from_iter(movable.iter().map(|it| it.0)));
            revision.gibbs.run(
                &Nearby(model),
                &mut after,
                &positions,
                &allows,
                &mut rng,
                cancel,
            )?;
            let changed = movable.into_iter().filter(|&(at, _)| after[at] != before[at]);
            edits.extend(changed.map(|(at, word)| Edit {
                range: word.in_document.clone(),
                text: self.spell(after[at]).trim_start().to_owned(),
            }));
        }
        Ok(edits)
    }

    /// Revises each of the fills of the gaps between plain `parts`, in turn.
    pub fn revise_fills(
        &self,
        parts: &[String],
        fills: &mut [String],
        revision: Revision,
    ) -> Result<()> {
        for gap in 0..fills.len() {
            let pieces = || parts.iter().zip(fills.iter().map(String::as_str).chain([""]));
            let text: String = pieces().flat_map(|(part, fill)| [&part[..], fill]).collect();
            let end = pieces().take(gap + 1).map(|(part, fill)| part.len() + fill.len()).sum();
            let range = end - fills[gap].len()..end;
            let selection = Selection { text: &text, format: Format::Text, blanks: &[], range };
            let new = edit::apply(&text, &self.revise(&selection, revision, &Cancel::default())?);
            fills[gap] = new[selection.range.start..new.len() - (text.len() - end)].to_owned();
        }
        Ok(())
    }

    /// The shape of each token that is a word which may be drawn.
    fn word_shapes(&self) -> Vec<Option<Shape>> {
        let shape = |token: Token| {
            let spelling = self.spell(token);
            let (word, lower) = (spelling.trim_start(), spelling.trim_start().to_lowercase());
            let is_word = word.chars().all(char::is_alphabetic)
                && (word.len() > 1 || ["a", "A", "I"].contains(&word))
                && !NEGATIONS.has(&lower)
                && !is_slur(&lower)
                && !self.states_fact(word, true);
            is_word.then(|| (word != spelling, word.starts_with(char::is_uppercase)))
        };
        (0..self.model.vocabulary.size() as Token).map(shape).collect()
    }
}
