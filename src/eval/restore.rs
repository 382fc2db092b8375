//! Character error on inscriptions that lose one slot, or a share of their
//! text in many, beside a 5-gram that sees both sides of each.

use std::path::PathBuf;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashMapExt};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use unicode_normalization::UnicodeNormalization;

use super::{Row, Saved, lines, margin, median, percent, timed};
use crate::{
    blm::ngram::{EDGE, History, Ngrams, Symbol},
    cancel::Cancel,
    edit::{self, Edit},
    wording::{LOST, Parallels, Writer},
};

/// A slot has from one character to this many.
const LONGEST_SLOT: usize = 10;
/// How many times each text loses a single slot, since one is so few characters.
const SINGLE_SLOTS: usize = 5;
/// How many histories the 5-gram keeps at each character.
const BEAM: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// Whole texts in lower case, one on each line
    texts: PathBuf,
    /// The shares of each text to lose, in percent; 0 is one slot
    #[arg(long, value_delimiter = ',', default_value = "0,25,40,50", value_parser = clap::value_parser!(u8).range(0..=70))]
    lost: Vec<u8>,
    /// Also measure a character 5-gram trained on this file; several are mixed evenly
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    /// Give the model these inscriptions as parallels
    #[arg(long, value_name = "FILE")]
    parallels: Vec<PathBuf>,
    /// The seed of the slots
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Restore nothing, and write the damaged texts to this new file, for another system
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    save: Option<PathBuf>,
    /// Score another system's outputs: a line for each that --save writes
    #[arg(long, value_name = "FILE", conflicts_with = "save")]
    outputs: Option<PathBuf>,
}

pub fn run(args: &Args, load: impl FnOnce() -> Result<Writer>) -> Result<Vec<Row>> {
    let characters = |line: &String| Vec::from_iter(line.nfc().filter(|&c| c != LOST));
    let read = |path: &PathBuf| Ok(Vec::from_iter(lines(path)?.iter().map(characters)));
    let texts = read(&args.texts)?;
    let baseline = Baseline::train(&args.baseline.iter().map(read).collect::<Result<Vec<_>>>()?);
    // A restored space may stand anywhere, so these lines are taken as they are.
    let given = args.outputs.as_deref().map(crate::read_text).transpose()?;
    let mut given = given.as_deref().map(str::lines);
    let writer = (given.is_none() && args.save.is_none()).then(load).transpose()?;
    let parallels = Parallels::read(&args.parallels)?;
    let mut save = Saved::create(args.save.as_deref())?;
    let mut restore = |text: String| match (&writer, &mut given) {
        (Some(writer), _) => {
            let found =
                writer.restore(&text, &(0..text.len()), 1, &parallels, &Cancel::default())?;
            let edits: Vec<Edit> = found.iter().filter_map(|lacuna| lacuna.edit(0)).collect();
            Ok(edit::apply(&text, &edits))
        }
        (_, Some(given)) => {
            let fits = |line: &&str| line.chars().count() == text.chars().count();
            let line = given.next().filter(fits).map(str::to_owned);
            line.with_context(|| format!("--outputs has no line of the same length for `{text}`"))
        }
        _ => save.line(text),
    };
    let row = |&share: &u8| {
        let (mut rng, mut times) = (ChaCha8Rng::seed_from_u64(args.seed), Vec::new());
        // For each text, the characters that are lost, wrong, and wrong for the baseline.
        let mut counts = vec![[0; 3]; texts.len()];
        for (whole, [lost, errors, baseline_errors]) in texts.iter().zip(&mut counts) {
            let wrong =
                |restored: &[char]| whole.iter().zip(restored).filter(|(a, b)| a != b).count();
            for _ in 0..if share == 0 { SINGLE_SLOTS } else { 1 } {
                let damaged = damage(whole, share, &mut rng);
                let (restored, ms) = timed(|| restore(String::from_iter(&damaged)))?;
                *lost += wrong(&damaged);
                *errors += wrong(&Vec::from_iter(restored.chars()));
                *baseline_errors += baseline.as_ref().map_or(0, |it| wrong(&it.restore(&damaged)));
                times.push(ms);
            }
        }
        let sum = |counts: &[&[usize; 3]], column: usize| {
            counts.iter().map(|it| it[column]).sum::<usize>()
        };
        let (all, error) = (Vec::from_iter(&counts), |it: &[&[usize; 3]], column| {
            percent(sum(it, column), sum(it, 0))
        });
        let mut row = vec![
            ("lost", if share == 0 { "one slot".into() } else { format!("{share}%").into() }),
            ("characters", sum(&all, 0).into()),
        ];
        if args.save.is_none() {
            row.extend([
                ("error", error(&all, 1).into()),
                ("error_margin", margin(&counts, |it| error(it, 1)).into()),
                ("baseline_error", baseline.as_ref().map(|_| error(&all, 2)).into()),
                ("ms_max", times.iter().copied().reduce(f64::max).into()),
                ("ms_p50", median(times).into()),
            ]);
        }
        Ok(row)
    };
    args.lost.iter().map(row).collect()
}

fn is_text(c: char) -> bool {
    c.is_alphabetic() || c == ' '
}

/// Loses slots that touch no other, as long as there is room for them.
fn damage(whole: &[char], share: u8, rng: &mut impl Rng) -> Vec<char> {
    let (mut damaged, size) = (whole.to_vec(), whole.iter().filter(|&&c| is_text(c)).count());
    let mut left = size * usize::from(share) / 100;
    for _ in 0..100 * size {
        let length = rng.random_range(1..=LONGEST_SLOT);
        let start = rng.random_range(0..whole.len());
        let end = start + if share == 0 { length } else { length.min(left) };
        let around = &damaged[start.saturating_sub(1)..whole.len().min(end + 1)];
        if end <= whole.len()
            && whole[start..end].iter().all(|&c| is_text(c))
            && !around.contains(&LOST)
        {
            damaged[start..end].fill(LOST);
            left = left.saturating_sub(end - start);
            if left == 0 {
                break;
            }
        }
    }
    damaged
}

struct Baseline {
    models: Vec<Ngrams>,
    letters: Vec<char>,
}

impl Baseline {
    fn train(corpora: &[Vec<Vec<char>>]) -> Option<Self> {
        let symbols = |text: &Vec<char>| text.iter().map(|&c| Symbol::from(c)).collect();
        let models = corpora.iter().map(|corpus| Ngrams::train(5, corpus.iter().map(symbols)));
        let letters = corpora.iter().flatten().flatten().copied().filter(|&c| is_text(c));
        let letters = Vec::from_iter(std::collections::BTreeSet::from_iter(letters));
        (!letters.is_empty()).then(|| Self { models: models.collect(), letters })
    }

    /// The likeliest whole text. The characters after a slot thus weigh on it as those before do.
    fn restore(&self, damaged: &[char]) -> Vec<char> {
        let score = |history: History, symbol: Symbol| {
            self.models.iter().map(|model| model.probability(history, symbol)).sum::<f64>().ln()
        };
        let mut beam = vec![(self.models[0].start(), 0.0, Vec::new())];
        for (at, known) in damaged.iter().enumerate() {
            let choices =
                if *known == LOST { &self.letters[..] } else { std::slice::from_ref(known) };
            // Of the ways to one history, only the best can win.
            let mut best = HashMap::<History, (f64, usize, char)>::new();
            for (from, &(history, sum, _)) in beam.iter().enumerate() {
                for &c in choices {
                    let next = self.models[0].after(history, c.into());
                    let end = if at + 1 == damaged.len() { score(next, EDGE) } else { 0.0 };
                    let way = (sum + score(history, c.into()) + end, from, c);
                    let old = best.entry(next).or_insert(way);
                    *old = if way.0 > old.0 { way } else { *old };
                }
            }
            let mut best = Vec::from_iter(best);
            best.sort_by(|a, b| b.1.0.total_cmp(&a.1.0).then(a.0.cmp(&b.0)));
            let grow = |(history, (sum, from, c)): (History, (f64, usize, char))| {
                (history, sum, [&beam[from].2[..], &[c]].concat())
            };
            beam = best.into_iter().take(BEAM).map(grow).collect();
        }
        beam.swap_remove(0).2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_baseline_uses_what_follows_a_slot() {
        let corpus =
            ["the cat sat", "the cat sat", "the dog ran"].map(|it| Vec::from_iter(it.chars()));
        let baseline = Baseline::train(&[corpus.into()]).unwrap();
        let restore =
            |text: &str| String::from_iter(baseline.restore(&Vec::from_iter(text.chars())));
        assert_eq!(
            [restore("the ??? sat"), restore("the ??? ran")],
            ["the cat sat", "the dog ran"]
        );
    }

    #[test]
    fn damage_takes_its_share_in_short_slots_and_spares_editors_signs() {
        let whole = Vec::from_iter("abcdefghi ".repeat(20).chars().chain(['-', '…']));
        for (share, lost) in [(0, 1..=10), (50, 100..=100)] {
            let damaged = damage(&whole, share, &mut ChaCha8Rng::seed_from_u64(1));
            assert!(lost.contains(&damaged.iter().filter(|&&c| c == LOST).count()));
            assert!(damaged.split(|&c| c != LOST).all(|slot| slot.len() <= LONGEST_SLOT));
            assert!(damaged.ends_with(&['-', '…']));
        }
    }
}
