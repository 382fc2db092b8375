//! How likely a text is to the model, and texts drawn from it.

use std::ops::Range;

use anyhow::{Context, Result};
use rand::Rng;

use super::{Writer, constraint::is_slur, rewrite::sentences};
use crate::{
    blanks,
    blm::{self, Action, Canvas, Constraint, Decoder, Token},
    cancel::Cancel,
    runtime::{Ability, Vocabulary},
};

/// How often a sample is begun again because it ended in something that may not be written.
const TRIES: usize = 20;

/// A stretch of text that fits the model's window, and is scored by itself.
pub struct Piece {
    pub tokens: Vec<Token>,
    /// Each word as it is written between spaces, and its tokens.
    pub words: Vec<(String, Range<usize>)>,
}

/// Allows any words, but no special token.
pub(super) struct Words {
    spellings: Vec<String>,
    /// Whether a fill must start with a space.
    spaced: bool,
}

impl Words {
    pub fn new(vocabulary: &Vocabulary, spaced: bool) -> Self {
        Self { spellings: vocabulary.spellings(), spaced }
    }

    pub fn has(&self, word: Token) -> bool {
        self.spellings.get(word as usize).is_some_and(|it| !it.is_empty() && !it.contains('\n'))
    }
}

impl Constraint for Words {
    fn allows(&self, _: &Canvas, Action { place, word, sides }: Action) -> bool {
        let first = place.cell == 0 && !sides.left();
        self.has(word) && (!self.spaced || !first || self.spellings[word as usize].starts_with(' '))
    }

    fn reading(&self, canvas: &Canvas) -> Option<String> {
        let words = canvas.focus().flat_map(|gap| canvas.words(gap));
        Some(words.map(|word| &self.spellings[word as usize][..]).collect())
    }
}

impl Writer {
    /// Cuts a text into lines, those into sentences for a model that was trained on sentences, and
    /// what is still too long for the window between words.
    pub fn pieces(&self, text: &str) -> Result<Vec<Piece>> {
        let model = &*self.model;
        let room = model.manifest.architecture.window() - 2;
        let mut pieces = Vec::new();
        for line in blanks::lines(text) {
            let line = text[line].split_whitespace().collect::<Vec<_>>().join(" ");
            let whole = || std::iter::once(0..line.len()).collect();
            for sentence in if model.can(Ability::Mask) { sentences(&line) } else { whole() } {
                let (sentence, mut at) = (&line[sentence], 0);
                let mut spans = model.vocabulary.spans(sentence)?.into_iter().peekable();
                for word in sentence.split(' ').filter(|word| !word.is_empty()) {
                    let (opens, end) = (at == 0, at + word.len());
                    let own = std::iter::from_fn(|| spans.next_if(|(_, span)| span.start < end));
                    let own: Vec<Token> = own.map(|(token, _)| token).collect();
                    anyhow::ensure!(
                        own.len() <= room,
                        "the word that starts `{}` is too long for the model's window",
                        word.chars().take(20).collect::<String>()
                    );
                    let fits = |last: &mut Piece| !opens && last.tokens.len() + own.len() <= room;
                    let fresh = Piece { tokens: Vec::new(), words: Vec::new() };
                    let mut piece = pieces.pop_if(fits).unwrap_or(fresh);
                    piece
                        .words
                        .push((word.into(), piece.tokens.len()..piece.tokens.len() + own.len()));
                    piece.tokens.extend(own);
                    pieces.push(piece);
                    at = end + 1;
                }
            }
        }
        Ok(pieces)
    }

    /// A text written from a single blank.
    pub fn sample(&self, temperature: f64, rng: &mut impl Rng, cancel: &Cancel) -> Result<String> {
        let model = &*self.model;
        model.require(Ability::Fill)?;
        let (constraint, limit) =
            (&Words::new(&model.vocabulary, false), model.manifest.architecture.window() - 2);
        let mut decoder = Decoder { network: &mut *model.network(), constraint, limit, cancel };
        for _ in 0..TRIES {
            let sample = decoder.sample(&blm::single_blank(), temperature, rng)?;
            let words: Vec<Token> = sample.iter().flat_map(|it| it.canvas.words(0)).collect();
            let text = model.vocabulary.decode(&words).trim().to_owned();
            if !text.is_empty()
                && !text.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_slur)
            {
                return Ok(text);
            }
        }
        None.context("the model wrote nothing that could be shown; try another temperature")
    }
}
