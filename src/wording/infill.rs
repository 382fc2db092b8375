//! Infilling of tokenised text, as the paper's benchmark has it: any word or sign may be written,
//! and nothing is checked.

use anyhow::Result;
use lacuna_onnx::Architecture;

use super::{Writer, score::Words};
use crate::{
    blm::{
        Action, Beam, Canvas, Constraint, Decoder, Hypothesis, Masked, Place, Proposal, Token,
        best_words,
    },
    cancel::Cancel,
    runtime::{Ability, Model},
};

/// The most tokens in one fill.
const LIMIT: usize = 24;
/// A masked model writes its surest tokens first, in at most this many passes.
const PASSES: usize = 4;

const BEAM: Beam =
    Beam { width: 2, tries: 2, top: 1, margin: 1.0, rivals: 1, share: 1.0, least: 0.0, doubt: 0.0 };
/// For an adapter, about how likely each further word of a gap was in training.
const TRAINED: f64 = 0.6;

/// An adapter sees one gap at a time, and expects the lengths that it was trained on. The number of
/// gaps in a canvas tells how long they are, which the paper's network learns for itself.
struct Lengths<'a> {
    words: &'a Words,
    /// The share of the words that seem to be masked, which is how likely a gap is to go on.
    masked: f64,
}

impl Constraint for Lengths<'_> {
    fn allows(&self, canvas: &Canvas, action: Action) -> bool {
        self.words.allows(canvas, action)
    }

    fn reading(&self, canvas: &Canvas) -> Option<String> {
        self.words.reading(canvas)
    }

    fn weigh(&self, hypothesis: &Hypothesis) -> f64 {
        let words = self.reading(&hypothesis.canvas).map_or(0, |it| it.split_whitespace().count());
        hypothesis.log_probability + words.saturating_sub(1) as f64 * (self.masked / TRAINED).ln()
    }
}

pub struct Infiller<'a> {
    model: &'a Model,
    words: Words,
}

impl<'a> Infiller<'a> {
    pub fn new(writer: &'a Writer) -> Self {
        Self { model: &*writer.model, words: Words::new(&writer.model.vocabulary, true) }
    }

    /// A fill for each gap between the `parts`. An Insertion Transformer may leave some empty.
    pub fn fill(&self, parts: &[String]) -> Result<Vec<String>> {
        let mut canvas = Canvas::new(self.encode(parts)?);
        let (network, cancel) = (&mut *self.model.network(), &Cancel::default());
        let gaps = parts.len() - 1;
        if let Architecture::Insertion(_) = self.model.manifest.architecture {
            canvas = self.insert(canvas)?;
        } else if self.model.fills_jointly() {
            let mut decoder = Decoder { network, constraint: &self.words, limit: LIMIT, cancel };
            canvas = decoder.greedy(&canvas)?.map_or(canvas, |found| found.canvas);
        } else {
            self.model.require(Ability::Fill)?;
            let given = parts.iter().flat_map(|part| part.split_whitespace()).count();
            let lengths = Lengths {
                words: &self.words,
                masked: (gaps as f64 / given.max(1) as f64).min(0.7),
            };
            let mut decoder = Decoder { network, constraint: &lengths, limit: LIMIT, cancel };
            for gap in 0..gaps {
                let found =
                    decoder.beam(&canvas.with_focus(gap..gap + 1), BEAM)?.into_iter().next();
                canvas = found.map_or(canvas, |found| found.canvas);
            }
        }
        Ok((0..gaps).map(|gap| self.decode(&Vec::from_iter(canvas.words(gap)))).collect())
    }

    /// As [`Self::fill`], by the masked model, which is told how many tokens each answer has.
    pub fn fill_masks(&self, parts: &[String], answers: &[String]) -> Result<Vec<String>> {
        self.model.require(Ability::Mask)?;
        let (mask, mut text, mut gaps) = (self.model.mask(), Vec::new(), Vec::new());
        for (index, part) in self.encode(parts)?.into_iter().enumerate() {
            text.extend(part);
            if let Some(answer) = answers.get(index) {
                let length = self.model.vocabulary.encode(&format!(" {answer}"))?.len();
                gaps.push(text.len()..text.len() + length);
                text.resize(text.len() + length, mask);
            }
        }
        for passes_left in (1..=PASSES).rev() {
            let open = (0..text.len()).filter(|&at| text[at] == mask);
            let rows = self.model.conditionals(std::slice::from_ref(&text))?;
            let best = |(at, row): (usize, Vec<f32>)| {
                Some((at, best_words(&row, 1, |word| self.words.has(word)).pop()?))
            };
            let mut best: Vec<_> = open.zip(rows).filter_map(best).collect();
            best.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
            best.truncate(best.len().div_ceil(passes_left));
            best.into_iter().for_each(|(at, (word, _))| text[at] = word);
        }
        Ok(gaps.into_iter().map(|gap| self.decode(&text[gap])).collect())
    }

    /// Inserts the likeliest word each time, until every slot is more likely closed than not.
    fn insert(&self, mut canvas: Canvas) -> Result<Canvas> {
        let (mut network, end) = (self.model.network(), self.model.manifest.specials.end);
        loop {
            let slots = canvas.blanks().count();
            let ends = network.propose(&[&canvas], &|_, it| it.word == end, slots)?.concat();
            let is_open = |end: &&Proposal| {
                end.log_probability < 0.5_f64.ln()
                    && canvas.words(end.action.place.gap).count() < LIMIT
            };
            let open: Vec<Place> =
                ends.iter().filter(is_open).map(|end| end.action.place).collect();
            let allows = |_, it: Action| open.contains(&it.place) && self.words.has(it.word);
            match network.propose(&[&canvas], &allows, 1)?.concat().first() {
                Some(best) => canvas = canvas.apply(best.action),
                None => return Ok(canvas),
            }
        }
    }

    fn encode(&self, parts: &[String]) -> Result<Vec<Vec<Token>>> {
        let encode = |part: &String| match part.is_empty() {
            true => Ok(Vec::new()),
            false => self.model.vocabulary.encode(&format!(" {part}")),
        };
        parts.iter().map(encode).collect()
    }

    fn decode(&self, tokens: &[Token]) -> String {
        self.model.vocabulary.decode(tokens).trim().to_owned()
    }
}
