//! Cuts cases for `lacuna eval` from held-out text.

use std::{collections::HashSet, io::Write, path::Path};

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::{
    data::{Blanked, Corpus, blank_passage},
    recipe::Gaps,
};

const LEAST_WORDS: usize = 10;
const ATTEMPTS_PER_CASE: usize = 200;

/// Writes `count` passages, each with `blanks` gaps of one to four words.
pub fn write(
    corpus: &Path,
    count: usize,
    blanks: usize,
    seed: u64,
    output: &mut impl Write,
) -> Result<()> {
    ensure!(
        write_some(corpus, count, blanks, seed, output, |_| true)? == count,
        "{} has too few passages of {LEAST_WORDS} words or more",
        corpus.display()
    );
    Ok(())
}

/// Writes up to `most` passages with one gap, no two of which ask for the same words between the
/// same neighbours. Returns how many.
pub fn write_distinct(corpus: &Path, most: usize, output: &mut impl Write) -> Result<usize> {
    let mut asked = HashSet::new();
    write_some(corpus, most, 1, 0, output, |Blanked { parts, fills }| {
        let before = parts[0].rsplit(' ').next().unwrap_or_default();
        let after = parts[1].split_whitespace().next().unwrap_or_default();
        asked.insert([before, &fills[0], after].map(str::to_owned))
    })
}

fn write_some(
    corpus: &Path,
    most: usize,
    blanks: usize,
    seed: u64,
    output: &mut impl Write,
    mut keep: impl FnMut(&Blanked) -> bool,
) -> Result<usize> {
    let paragraphs = Corpus::open(corpus)?;
    let gaps = Gaps {
        marked: false,
        rate: (blanks - 1) as f64 / 20.0,
        lengths: vec![2.0, 2.0, 1.0, 1.0],
        passage_words: [LEAST_WORDS, 24],
    };
    let (mut rng, mut written) = (ChaCha8Rng::seed_from_u64(seed), 0);
    for _ in 0..most.saturating_mul(ATTEMPTS_PER_CASE) {
        let blanked = blank_passage(&paragraphs.draw(&mut rng)?, &gaps, &mut rng);
        if blanked.fills.len() != blanks || !is_fair(&blanked) || !keep(&blanked) {
            continue;
        }
        let Blanked { parts, fills } = blanked;
        let blank = |(fill, after): (&String, &String)| {
            format!("{}___{after}", if fill.starts_with(' ') { " " } else { "" })
        };
        let text = parts[0].clone() + &fills.iter().zip(&parts[1..]).map(blank).collect::<String>();
        let answers: Vec<_> = fills.iter().map(|fill| fill.trim()).collect();
        written += 1;
        writeln!(output, "{}", json!({"id": written, "text": text, "answers": answers}))?;
        if written == most {
            break;
        }
    }
    Ok(written)
}

/// Whether the passage is long enough, its answers are plain words, and nothing else in it reads
/// as a blank.
fn is_fair(Blanked { parts, fills }: &Blanked) -> bool {
    let (given, wanted) = (parts.concat(), fills.concat());
    given.matches(' ').count() + wanted.matches(' ').count() + 1 >= LEAST_WORDS
        && wanted.chars().all(|c| c.is_alphabetic() || c == ' ')
        && !["___", "<blank>"].iter().any(|blank| given.contains(blank))
}
