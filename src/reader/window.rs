//! One pass's tokens, `[CLS] notes [SEP] canvas [SEP]`, and the spans that may be copied from them.

use std::ops::Range;

use anyhow::Result;
use lacuna_onnx::Specials;

use super::Piece;
use crate::{blanks::Choice, blm::Token};

/// In tokens.
pub const LONGEST_SPAN: usize = lacuna_onnx::reader::LONGEST_SPAN;

/// Gives the tokens of a text, each with the bytes that it stands for.
pub type Tokenise<'a> = &'a dyn Fn(&str) -> Result<Vec<(Token, Range<usize>)>>;

#[derive(Clone, Debug, Default)]
pub struct Window {
    /// The notes, then the canvas with each blank as its label.
    text: String,
    pub tokens: Vec<Token>,
    /// The index of each blank's token.
    pub masks: Vec<usize>,
    /// For each blank, the token that stands for each option in its label.
    pub options: Vec<Vec<usize>>,
    /// For each token, its bytes of `text` without white space. `None` if it is not to be copied.
    places: Vec<Option<Range<usize>>>,
    /// Where each piece of the canvas starts in `text`.
    pieces: Vec<usize>,
}

impl Window {
    pub fn new(
        notes: &str,
        canvas: &[Piece],
        tokenise: Tokenise,
        specials: Specials,
    ) -> Result<Self> {
        let mut window = Self::default();
        window.add_special(specials.start);
        window.text.push_str(notes);
        window.add_text(0, 0, tokenise)?;
        window.add_special(specials.end);
        window.text.push('\n');
        let (mut start, mut label_end) = (window.text.len(), 0);
        for piece in canvas {
            window.pieces.push(window.text.len());
            match piece {
                Piece::Text(text) => window.text.push_str(text),
                Piece::Blank(label) => {
                    // A mask stands for a word with the space before it.
                    window.text.truncate(window.text.trim_end_matches(' ').len().max(start));
                    let end = window.text.len();
                    window.pieces.iter_mut().rev().take(2).for_each(|it| *it = end.min(*it));
                    window.add_text(start, label_end, tokenise)?;
                    window.masks.push(window.tokens.len());
                    window.add_special(specials.blank);
                    start = window.text.len();
                    window.options.push(Vec::new());
                    if let Some(choice) = Choice::of(label).filter(|_| label.contains(" / ")) {
                        window.add_choice(&choice, tokenise)?;
                    } else if !label.is_empty() {
                        window.text.extend([" (", label, ")"]);
                    }
                    label_end = window.text.len();
                }
            }
        }
        window.add_text(start, label_end, tokenise)?;
        window.add_special(specials.end);
        Ok(window)
    }

    fn add_special(&mut self, token: Token) {
        self.tokens.push(token);
        self.places.push(None);
    }

    /// An option is known by its first token that no other has in that place, as `not` in `is not`.
    fn add_choice(&mut self, choice: &Choice, tokenise: Tokenise) -> Result<()> {
        let tokens = |text: &str| -> Result<Vec<Token>> {
            Ok(tokenise(text)?.into_iter().map(|(token, _)| token).collect())
        };
        let options = choice.texts().map(|option| tokens(&format!(" {option}")));
        let options = options.collect::<Result<Vec<_>>>()?;
        let opener = choice.title.map_or(" (".to_owned(), |title| format!(" ({title}:"));
        for (index, own) in options.iter().enumerate() {
            let sign = tokens(if index == 0 { &opener } else { " /" })?;
            sign.into_iter().for_each(|token| self.add_special(token));
            let is_own = |at: &usize| {
                options.iter().filter(|other| other.get(*at) == own.get(*at)).count() == 1
            };
            let telling = (0..own.len()).find(is_own).unwrap_or(own.len().saturating_sub(1));
            self.options[self.masks.len() - 1].push(self.tokens.len() + telling);
            own.iter().for_each(|&token| self.add_special(token));
        }
        tokens(" )")?.into_iter().for_each(|token| self.add_special(token));
        Ok(())
    }

    /// Tokenises the text from `start` on. Up to `label_end` it is a label.
    fn add_text(&mut self, start: usize, label_end: usize, tokenise: Tokenise) -> Result<()> {
        for (token, range) in tokenise(&self.text[start..])? {
            let end = self.text.ceil_char_boundary(start + range.end);
            let typed =
                self.text[self.text.floor_char_boundary(start + range.start)..end].trim_start();
            let first = end - typed.len();
            self.tokens.push(token);
            self.places.push((first >= label_end).then_some(first..first + typed.trim_end().len()));
        }
        Ok(())
    }

    /// Whether a span may start with a token. None starts or ends inside a word.
    pub fn opens(&self, token: usize) -> bool {
        self.place(token).is_some_and(|place| self.is_boundary(place.start))
    }

    /// Whether a blank may point at a token: to start a span, or to choose one of its own options.
    pub fn is_open_to(&self, blank: usize, token: usize) -> bool {
        self.opens(token) || self.options[blank].contains(&token)
    }

    /// The tokens with which a span may end, if it starts with `first`.
    pub fn ends(&self, first: usize) -> impl Iterator<Item = usize> {
        let run = (first..self.tokens.len()).take(LONGEST_SPAN);
        run.take_while(|&token| self.places[token].is_some())
            .filter(|&token| self.place(token).is_some_and(|place| self.is_boundary(place.end)))
    }

    /// The piece that a span starts in, or `None` for the notes, and its bytes from there.
    pub(super) fn locate(&self, first: usize, last: usize) -> (Option<usize>, Range<usize>) {
        let [first, last] = [first, last].map(|it| self.places[it].clone().unwrap_or_default());
        let piece = self.pieces.partition_point(|&start| start <= first.start).checked_sub(1);
        let origin = piece.map_or(0, |piece| self.pieces[piece]);
        (piece, first.start - origin..last.end - origin)
    }

    /// The first and last token of each span that spells `value`, but for line breaks and for signs
    /// that share a token with it.
    pub fn mentions(&self, value: &str) -> Vec<(usize, usize)> {
        let holding = |at: usize| {
            move |token: &usize| self.place(*token).is_some_and(|place| place.contains(&at))
        };
        let span = |(start, found): (usize, &str)| {
            let (all, end) = (0..self.tokens.len(), start + found.len());
            let (first, last) =
                (all.clone().find(holding(start))?, all.rev().find(holding(end - 1))?);
            let is_whole = self.is_boundary(start) && self.is_boundary(end);
            (is_whole && self.opens(first) && self.ends(first).any(|it| it == last))
                .then_some((first, last))
        };
        self.text
            .replace('\n', " ")
            .match_indices(value)
            .filter(|_| !value.is_empty())
            .filter_map(span)
            .collect()
    }

    fn place(&self, token: usize) -> Option<&Range<usize>> {
        self.places[token].as_ref().filter(|place| !place.is_empty())
    }

    fn is_boundary(&self, at: usize) -> bool {
        // The scripts from Thai on put no spaces between words.
        let is_letter = |c: char| c.is_alphabetic() && c < '\u{E00}';
        let (before, after) = (&self.text[..at], &self.text[at..]);
        !(before.ends_with(is_letter) && after.starts_with(is_letter)
            || before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric))
    }
}
