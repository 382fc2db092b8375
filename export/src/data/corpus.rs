//! Paragraphs drawn at random by weight. They and their index stay on disk, so memory does not
//! grow with the corpus.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use rand::{Rng, distr::Uniform};

use super::{
    lines::{each_case, each_paragraph},
    scratch::{Appender, Scratch},
};
use crate::recipe::{Data, Paths};

const HOLD_OUT_ONE_IN: u64 = 50;

/// The most text that [`Corpus::paragraphs`] gives.
const SAMPLE_BYTES: u64 = 64 << 20;

/// An entry of the index: where a paragraph starts and ends, and the sum of the weights up to it.
const ENTRY_BYTES: u64 = 24;

pub struct Corpus {
    text: Scratch,
    index: Scratch,
    size: Size,
    /// The stretch of the summed weights that each style has. Most corpora are one style.
    styles: Vec<Uniform<f64>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub paragraphs: u64,
    pub bytes: u64,
    weight: f64,
}

impl Corpus {
    /// The training and the validation corpus. With `by_length`, a paragraph is drawn in
    /// proportion to its length, which suits cutting a passage out of it.
    pub fn load(data: &Data, by_length: bool) -> Result<(Self, Self)> {
        let (mut train, mut validation) = (Builder::new(by_length)?, Builder::new(by_length)?);
        let mut styles: Vec<_> = data.styles.values().collect();
        styles.extend(styles.is_empty().then_some(&data.train));
        for Paths(paths) in styles {
            let mut count = 0;
            for path in paths {
                each_paragraph(path, &data.weights, |paragraph, weight| {
                    let held_out = data.validation.is_none() && count % HOLD_OUT_ONE_IN == 1;
                    count += 1;
                    if held_out { &mut validation } else { &mut train }.add(paragraph, weight)
                })?;
            }
            match &data.validation {
                Some(path) => each_paragraph(path, &data.weights, |text, weight| {
                    validation.add(text, weight)
                })?,
                None => ensure!(
                    count > 1,
                    "{} has one paragraph, so none can be held out; set `data.validation`",
                    paths[0].display()
                ),
            }
            train.end_style()?;
            validation.end_style()?;
        }
        Ok((train.finish()?, validation.finish()?))
    }

    /// As [`Self::load`], where the files hold the reader's cases.
    pub fn load_cases(data: &Data) -> Result<(Self, Self)> {
        let load = |paths: &[PathBuf]| {
            let mut corpus = Builder::new(false)?;
            for path in paths {
                each_case(path, &data.weights, |case, weight| corpus.add(case, weight))?;
            }
            corpus.end_style()?;
            corpus.finish()
        };
        Ok((load(&data.train.0)?, load(data.validation.as_slice())?))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let mut corpus = Builder::new(true)?;
        each_paragraph(path, &BTreeMap::new(), |text, weight| corpus.add(text, weight))?;
        corpus.end_style()?;
        corpus.finish()
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// All the paragraphs, or of a large corpus an even sample.
    pub fn paragraphs(&self) -> Result<Vec<String>> {
        let stride = self.size.bytes.div_ceil(SAMPLE_BYTES) as usize;
        (0..self.size.paragraphs).step_by(stride).map(|index| self.paragraph(index)).collect()
    }

    /// Draws as rand's `WeightedIndex` does, on which the resuming of older runs depends.
    pub fn draw(&self, rng: &mut impl Rng) -> Result<String> {
        self.draw_style(0, rng)
    }

    pub fn styles(&self) -> usize {
        self.styles.len()
    }

    pub fn draw_style(&self, style: usize, rng: &mut impl Rng) -> Result<String> {
        self.at_weight(rng.sample(self.styles[style]))
    }

    /// The paragraph for a turn. Steps of the golden ratio spread the turns evenly, so a small
    /// corpus is nearly all seen before any of it is seen again.
    pub fn in_turn(&self, turn: u64) -> Result<String> {
        let share = turn.wrapping_mul(0x9E37_79B9_7F4A_7C15) as f64 / u64::MAX as f64;
        self.at_weight(share * self.size.weight)
    }

    fn at_weight(&self, chosen: f64) -> Result<String> {
        let (mut low, mut high) = (0, self.size.paragraphs - 1);
        while low < high {
            let middle = low.midpoint(high);
            if self.entry(middle)?.1 <= chosen {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        self.paragraph(low)
    }

    fn paragraph(&self, index: u64) -> Result<String> {
        self.text.text(self.entry(index)?.0)
    }

    fn entry(&self, index: u64) -> Result<(Range<u64>, f64)> {
        let bytes = self.index.read(index * ENTRY_BYTES..(index + 1) * ENTRY_BYTES)?;
        let [start, end, weight] = [0, 1, 2].map(|at| u64::from_le_bytes(bytes.as_chunks().0[at]));
        Ok((start..end, f64::from_bits(weight)))
    }
}

struct Builder {
    text: Appender,
    index: Appender,
    size: Size,
    by_length: bool,
    styles: Vec<Uniform<f64>>,
    /// The summed weights at the end of the last style.
    ended: f64,
}

impl Builder {
    fn new(by_length: bool) -> Result<Self> {
        let (text, index) = (Appender::new()?, Appender::new()?);
        Ok(Self { text, index, size: Size::default(), by_length, styles: Vec::new(), ended: 0.0 })
    }

    fn add(&mut self, paragraph: &str, weight: f64) -> Result<()> {
        let Range { start, end } = self.text.append(paragraph.as_bytes())?;
        self.size.paragraphs += 1;
        self.size.bytes = end;
        self.size.weight += if self.by_length { weight * paragraph.len() as f64 } else { weight };
        let entry = [start, end, self.size.weight.to_bits()].map(u64::to_le_bytes);
        self.index.append(entry.as_flattened()).map(drop)
    }

    fn end_style(&mut self) -> Result<()> {
        self.styles.push(Uniform::new(self.ended, self.size.weight)?);
        self.ended = self.size.weight;
        Ok(())
    }

    fn finish(self) -> Result<Corpus> {
        Ok(Corpus {
            text: self.text.finish()?,
            index: self.index.finish()?,
            size: self.size,
            styles: self.styles,
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, distr::weighted::WeightedIndex};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn draws_are_those_of_a_weighted_index_in_memory() {
        for count in [1, 2, 37] {
            let paragraphs: Vec<_> = (1..=count).map(|length| "é".repeat(length)).collect();
            let mut builder = Builder::new(true).unwrap();
            paragraphs.iter().for_each(|text| builder.add(text, 0.3).unwrap());
            builder.end_style().unwrap();
            let corpus = builder.finish().unwrap();
            let weights = paragraphs.iter().map(|text| 0.3 * text.len() as f64);
            let index = WeightedIndex::new(weights).unwrap();
            let [mut ours, mut theirs] = [5; 2].map(ChaCha8Rng::seed_from_u64);
            for _ in 0..500 {
                assert_eq!(corpus.draw(&mut ours).unwrap(), paragraphs[theirs.sample(&index)]);
            }
            assert_eq!(corpus.paragraphs().unwrap(), paragraphs);
        }
    }
}
