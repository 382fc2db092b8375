//! Chooses the phrases that a model keeps of its training text.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    io::Read,
    path::Path,
};

use anyhow::{Context, Result};
use lacuna::blm::phrase_words;
use serde::{Deserialize, Serialize};

/// No more text than this is read, or kept, so that the trainer's memory, the packed model and the
/// time to load it have a bound.
const MOST_BYTES: usize = 4 << 20;
/// The fewest and the most words and signs in a phrase that recurs.
const SHORTEST: usize = 3;
const LONGEST: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phrases {
    /// Wording that two paragraphs or more have in common
    #[default]
    Shared,
    /// Every paragraph: the best fills, but whoever has the model can read the documents
    All,
    /// Nothing but the weights
    None,
}

impl Phrases {
    /// The phrasebook of a file with a paragraph on each line.
    pub fn of_file(self, path: &Path) -> Result<String> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MOST_BYTES as u64).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {}", path.display()))?;
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').unwrap_or(0));
        Ok(self.of(&String::from_utf8_lossy(&bytes)))
    }

    /// The phrases are sorted, which hides their order in the documents and deflates well.
    fn of(self, text: &str) -> String {
        let paragraphs: Vec<Vec<&str>> =
            text.lines().map(|line| phrase_words(line).collect()).collect();
        let phrases = match self {
            Self::Shared => shared(&paragraphs),
            Self::All => paragraphs.iter().map(Vec::as_slice).collect(),
            Self::None => Vec::new(),
        };
        let (mut lines, mut size) = (BTreeMap::new(), 0);
        for line in phrases.into_iter().map(|phrase| phrase.join(" ") + "\n") {
            if size + line.len() <= MOST_BYTES {
                lines.entry(line.to_lowercase()).or_insert_with(|| {
                    size += line.len();
                    line
                });
            }
        }
        lines.into_values().collect()
    }
}

/// Each run of words that another paragraph has too, whatever its case, unless it lies inside a
/// longer one.
fn shared<'a>(paragraphs: &'a [Vec<&'a str>]) -> Vec<&'a [&'a str]> {
    let (mut phrases, lengths) = (Vec::new(), shared_lengths(paragraphs));
    for (words, lengths) in paragraphs.iter().zip(lengths) {
        let mut reached = 0;
        for (start, length) in lengths.into_iter().map(usize::from).enumerate() {
            if length >= SHORTEST && start + length > reached {
                reached = start + length;
                phrases.push(&words[start..reached]);
            }
        }
    }
    phrases
}

/// For each word, the length of the longest run from it that another paragraph has. With all runs
/// sorted, that is found in the nearest one above or below that is another paragraph's.
fn shared_lengths(paragraphs: &[Vec<&str>]) -> Vec<Vec<u8>> {
    let mut numbers: HashMap<String, u32> = HashMap::new();
    let mut number = |word: &&str| {
        let next = numbers.len() as u32;
        *numbers.entry(word.to_lowercase()).or_insert(next)
    };
    let texts: Vec<Vec<u32>> =
        paragraphs.iter().map(|words| words.iter().map(&mut number).collect()).collect();
    let run = |[paragraph, start]: [u32; 2]| {
        let rest = &texts[paragraph as usize][start as usize..];
        &rest[..rest.len().min(LONGEST)]
    };
    let starts = |(text, paragraph): (&Vec<u32>, u32)| {
        (0..text.len() as u32).map(move |start| [paragraph, start])
    };
    let mut starts: Vec<[u32; 2]> = texts.iter().zip(0..).flat_map(starts).collect();
    starts.sort_unstable_by_key(|&start| run(start));
    let mut lengths: Vec<Vec<u8>> = texts.iter().map(|text| vec![0; text.len()]).collect();
    for _upwards_and_downwards in 0..2 {
        let mut length = 0;
        for &[last, own] in starts.array_windows() {
            let common = run(last).iter().zip(run(own)).take_while(|(a, b)| a == b).count() as u8;
            length = if last[0] == own[0] { length.min(common) } else { common };
            let longest = &mut lengths[own[0] as usize][own[1] as usize];
            *longest = length.max(*longest);
        }
        starts.reverse();
    }
    lengths
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const TEXT: &str = "Ask the duty officer for `key1` now; it is swordfish, it is swordfish\n\
                        Then ask the Duty Officer for `key2` twice";

    #[test]
    fn what_one_paragraph_alone_says_is_kept_only_on_request() {
        assert_eq!(Phrases::Shared.of(TEXT), "Ask the duty officer for `\n");
        assert_eq!(
            Phrases::All.of(TEXT),
            ". Ask the duty officer for ` now ; it is swordfish , it is swordfish\n\
             . Then ask the Duty Officer for ` twice\n"
        );
        assert_eq!(Phrases::None.of(TEXT), "");
    }

    #[test]
    fn shared_lengths_are_those_of_a_plain_search() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for _ in 0..50 {
            let mut paragraph = |_| {
                let length = rng.random_range(0..30);
                Vec::from_iter((0..length).map(|_| if rng.random_bool(0.8) { "a" } else { "b" }))
            };
            let paragraphs: Vec<Vec<&str>> = (0..4).map(&mut paragraph).collect();
            for (own, lengths) in shared_lengths(&paragraphs).into_iter().enumerate() {
                for (start, length) in lengths.into_iter().enumerate() {
                    let rest = &paragraphs[own][start..];
                    let is_shared = |&n: &usize| {
                        let mut others = (0..4).filter(|&other| other != own);
                        others.any(|other| paragraphs[other].windows(n).any(|it| *it == rest[..n]))
                    };
                    let expected = (1..=rest.len().min(LONGEST)).take_while(is_shared).count();
                    assert_eq!(usize::from(length), expected);
                }
            }
        }
    }
}
