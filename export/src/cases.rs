//! Cuts cases for `lacuna eval` from held-out text.

use std::{io::Write, path::Path};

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
    let paragraphs = Corpus::open(corpus)?;
    let gaps = Gaps {
        rate: (blanks - 1) as f64 / 20.0,
        lengths: vec![2.0, 2.0, 1.0, 1.0],
        passage_words: [LEAST_WORDS, 24],
    };
    let (mut rng, mut written) = (ChaCha8Rng::seed_from_u64(seed), 0);
    for _ in 0..count.saturating_mul(ATTEMPTS_PER_CASE) {
        let Blanked { parts, fills } = blank_passage(paragraphs.draw(&mut rng), &gaps, &mut rng);
        let words = [parts.concat(), fills.concat()].concat().split(' ').count();
        let plain = fills.iter().all(|fill| fill.chars().all(|c| c.is_alphabetic() || c == ' '));
        if fills.len() != blanks || words < LEAST_WORDS || !plain || parts.concat().contains("___")
        {
            continue;
        }
        let blank = |(fill, after): (&String, &String)| {
            format!("{}___{after}", if fill.starts_with(' ') { " " } else { "" })
        };
        let text = parts[0].clone() + &fills.iter().zip(&parts[1..]).map(blank).collect::<String>();
        let answers: Vec<_> = fills.iter().map(|fill| fill.trim()).collect();
        written += 1;
        writeln!(output, "{}", json!({"id": written, "text": text, "answers": answers}))?;
        if written == count {
            break;
        }
    }
    ensure!(
        written == count,
        "{} has too few passages of {LEAST_WORDS} words or more",
        corpus.display()
    );
    Ok(())
}
