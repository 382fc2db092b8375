//! Text to tokens and back. A token carries the space before it, so a fill's tokens say how it
//! joins the text on its left.

use std::{fs, ops::Range, path::Path, str::FromStr};

use anyhow::{Context, Result, anyhow};
use lacuna_onnx::Specials;
use tokenizers::Tokenizer;

use crate::{
    blm::Token,
    reader::{Piece, Window},
};

pub struct Vocabulary(Tokenizer);

impl Vocabulary {
    /// The start, end and blank tokens, which every vocabulary must have.
    pub const SPECIALS: [&str; 3] = ["[CLS]", "[SEP]", "[MASK]"];

    /// What a vocabulary of whole words or characters has for all others.
    pub const UNKNOWN: &str = "[UNK]";

    pub fn read(path: &Path) -> Result<Self> {
        let parse = || Self::parse(&fs::read_to_string(path)?);
        parse().with_context(|| format!("cannot read the tokenizer {}", path.display()))
    }

    pub fn parse(json: &str) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_str(json).map_err(|error| anyhow!(error))?;
        // "[MASK]" in a document is text, not a blank.
        tokenizer.set_encode_special_tokens(true);
        tokenizer.with_padding(None).with_truncation(None).map_err(|error| anyhow!(error))?;
        Ok(Self(tokenizer))
    }

    pub fn size(&self) -> usize {
        self.0.get_vocab_size(true)
    }

    pub fn specials(&self) -> Result<Specials> {
        let id = |name| {
            self.0.token_to_id(name).with_context(|| format!("the tokenizer has no {name} token"))
        };
        let [start, end, blank] = Self::SPECIALS;
        Ok(Specials { start: id(start)?, end: id(end)?, blank: id(blank)? })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<Token>> {
        let encoding =
            self.0.encode_fast(text, false).map_err(|error| anyhow!("cannot tokenise: {error}"))?;
        Ok(encoding.get_ids().to_vec())
    }

    /// The tokens of a text, each with the bytes that it stands for.
    pub(crate) fn spans(&self, text: &str) -> Result<Vec<(Token, Range<usize>)>> {
        let encoding =
            self.0.encode(text, false).map_err(|error| anyhow!("cannot tokenise: {error}"))?;
        let spans = encoding.get_offsets().iter().map(|&(start, end)| start..end);
        Ok(encoding.get_ids().iter().copied().zip(spans).collect())
    }

    /// What the reader reads in one pass.
    #[doc(hidden)]
    pub fn window(&self, notes: &str, canvas: &[Piece]) -> Result<Window> {
        Window::new(notes, canvas, &|text| self.spans(text), self.specials()?)
    }

    /// Whether a word is more to the vocabulary than its unknown token.
    pub(crate) fn knows(&self, word: &str) -> bool {
        let unknown = self.0.token_to_id(Self::UNKNOWN);
        self.encode(word).is_ok_and(|tokens| tokens.iter().all(|&token| Some(token) != unknown))
    }

    pub fn decode(&self, tokens: &[Token]) -> String {
        self.0.decode(tokens, false).unwrap_or_default()
    }

    /// The text of each token; empty for special and added tokens, which are never written.
    pub(crate) fn spellings(&self) -> Vec<String> {
        let added = self.0.get_added_vocabulary().get_added_tokens_decoder();
        let spell =
            |token| if added.contains_key(&token) { String::new() } else { self.decode(&[token]) };
        (0..self.size() as Token).map(spell).collect()
    }
}
