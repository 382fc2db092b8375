//! Inscriptions like the one being restored. They repeat formulae and names that a small network
//! does not know by heart.

use std::{ops::Range, path::PathBuf, sync::OnceLock};

use anyhow::{Result, ensure};

use super::spelling::Alphabet;
use crate::{
    blanks,
    blm::{
        Token,
        ngram::{EDGE, Ngrams, Symbol},
    },
    files::TextFile,
};

/// The counts take up to about 200 bytes for each.
const MOST_CHARACTERS: usize = 2_000_000;
/// How many characters are counted together.
const ORDER: usize = 8;
/// From this many characters, the parallels count as much as the model. Fewer count less, by this
/// power of their share, or they would rule out every word that they happen to lack.
const AMPLE: f64 = 400_000.0;
const GROWTH: f64 = 0.2;
/// They count for more if they foresee this many characters on each side of a gap.
const NEAR: usize = 10;

/// Texts with one inscription on each line, for one model. They are counted when first asked.
#[derive(Default)]
pub struct Parallels {
    texts: Vec<String>,
    /// With the number of characters behind them.
    ngrams: OnceLock<(Ngrams, usize)>,
}

/// What the parallels make of readings.
#[derive(Clone, Copy)]
pub struct Usage<'a> {
    ngrams: &'a Ngrams,
    mask: Token,
    /// How far their size lets them be trusted, from 0 to 1.
    trust: f64,
}

impl Parallels {
    pub fn read<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let (mut texts, mut characters) = (Vec::new(), 0);
        for path in files {
            let file = TextFile::read(path)?;
            characters += file.text().chars().count();
            ensure!(
                characters <= MOST_CHARACTERS,
                "with {}, the parallels are past the limit of {MOST_CHARACTERS} characters; keep those of the same place or kind",
                file.name()
            );
            texts.push(file.text().to_owned());
        }
        Ok(Self { texts, ngrams: OnceLock::new() })
    }

    /// `None` if no line is in the model's script.
    pub(super) fn usage(&self, alphabet: &Alphabet, mask: Token) -> Option<Usage<'_>> {
        let (ngrams, size) = self.ngrams.get_or_init(|| {
            let lines = self.texts.iter().flat_map(|it| blanks::lines(it).map(|line| &it[line]));
            let lines = Vec::from_iter(lines.filter_map(|line| alphabet.read(line)));
            let known = lines.iter().flat_map(|line| line.split(|&token| token == mask));
            let known = known.filter(|it| !it.is_empty());
            let symbols = known.clone().map(|tokens| tokens.iter().map(symbol).collect());
            (Ngrams::train(ORDER, symbols), known.map(<[_]>::len).sum())
        });
        let trust = (*size as f64 / AMPLE).min(1.0).powf(GROWTH);
        (*size > 0).then_some(Usage { ngrams, mask, trust })
    }
}

impl Usage<'_> {
    /// Scores the readings of a gap. It mixes the model's log-probability with the parallels', which
    /// is for a reading's known cells and the text just after them.
    pub fn scorer(self, text: &[Token], gap: &Range<usize>) -> impl Fn(&[Token], f64) -> f64 {
        let (before, after) = (&text[..gap.start], &text[gap.end..]);
        let near = gap.start.saturating_sub(NEAR)..text.len().min(gap.end + NEAR);
        let known = self.probabilities(&text[..near.start], text[near].iter().map(symbol));
        let fit = known.iter().sum::<f64>() / known.len().max(1) as f64;
        let weight = (fit * fit).clamp(0.5 * self.trust, 0.5);
        move |reading, log_probability| {
            let after = after.iter().map(symbol).chain([EDGE]).take(ORDER - 1);
            let own = self.probabilities(before, reading.iter().map(symbol).chain(after));
            let own: f64 = own.into_iter().map(f64::ln).sum();
            weight * own + (1.0 - weight) * log_probability
        }
    }

    /// For each of the symbols that is not a mask. The parallels have none, so after one only
    /// shorter histories count.
    fn probabilities(
        self,
        before: &[Token],
        symbols: impl Iterator<Item = Symbol> + Clone,
    ) -> Vec<f64> {
        let Self { ngrams, mask, .. } = self;
        let before = before[before.len().saturating_sub(ORDER)..].iter().map(symbol);
        let history = before.fold(ngrams.start(), |history, it| ngrams.after(history, it));
        let all = symbols.clone().zip(ngrams.probabilities(history, symbols));
        all.filter(|(own, _)| *own != symbol(&mask)).map(|(_, probability)| probability).collect()
    }
}

fn symbol(token: &Token) -> Symbol {
    token + 1
}
