//! A left-to-right n-gram model with interpolated Kneser-Ney smoothing: the judge of fluency, and
//! the baseline for restoration.

use foldhash::{HashMap, HashMapExt};

const DISCOUNT: f64 = 0.75;
const BITS: usize = 24;

/// A word or a character, from 1 to below `2^24`.
pub type Symbol = u32;
/// What comes before and after a text.
pub const EDGE: Symbol = (1 << BITS) - 1;

/// The last few symbols, with the latest in the lowest bits.
pub type History = u128;

pub struct Ngrams {
    order: usize,
    /// For the longest n-grams, how often each occurs; for the others, after how many symbols.
    counts: HashMap<History, u32>,
    /// For each history, the sum of those counts, and how many symbols have followed it.
    histories: HashMap<History, (u32, u32)>,
}

fn last(history: History, symbols: usize) -> History {
    history & ((1 << (BITS * symbols)) - 1)
}

impl Ngrams {
    /// `order` is at most 5.
    pub fn train(order: usize, texts: impl Iterator<Item = Vec<Symbol>>) -> Self {
        let mut model = Self { order, counts: HashMap::new(), histories: HashMap::new() };
        for text in texts {
            let mut history = model.start();
            for symbol in text.into_iter().chain([EDGE]) {
                let gram = history << BITS | History::from(symbol);
                for n in (1..=order).rev() {
                    let count = model.counts.entry(last(gram, n)).or_default();
                    let (total, kinds) = model.histories.entry(last(history, n - 1)).or_default();
                    (*count, *total) = (*count + 1, *total + 1);
                    if *count > 1 {
                        break;
                    }
                    *kinds += 1;
                }
                history = model.after(history, symbol);
            }
        }
        model
    }

    pub fn start(&self) -> History {
        last(History::MAX, self.order - 1)
    }

    pub fn after(&self, history: History, symbol: Symbol) -> History {
        last(history << BITS | History::from(symbol), self.order - 1)
    }

    /// All the symbols that were never seen count as one more.
    pub fn probability(&self, history: History, symbol: Symbol) -> f64 {
        let mut probability = 1.0 / f64::from(self.histories.get(&0).map_or(0, |it| it.1) + 1);
        for length in 0..self.order {
            let history = last(history, length);
            let Some(&(total, kinds)) = self.histories.get(&history) else { break };
            let count = self.counts.get(&(history << BITS | History::from(symbol)));
            let own = count.map_or(0.0, |&count| f64::from(count) - DISCOUNT);
            probability = (own + DISCOUNT * f64::from(kinds) * probability) / f64::from(total);
        }
        probability
    }

    /// The log-probability of a text and its end.
    pub fn score(&self, text: &[Symbol]) -> f64 {
        let step = |history: &mut History, &symbol: &Symbol| {
            let before = std::mem::replace(history, self.after(*history, symbol));
            Some(self.probability(before, symbol).ln())
        };
        text.iter().chain(&[EDGE]).scan(self.start(), step).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_add_up_to_one_and_favour_what_was_seen() {
        let model = Ngrams::train(3, [vec![1, 2, 3, 1, 2, 3], vec![2, 2, 1]].into_iter());
        for before in [&[][..], &[1, 2], &[3, 3], &[9]] {
            let history = before.iter().fold(model.start(), |it, &symbol| model.after(it, symbol));
            let total: f64 =
                [1, 2, 3, EDGE, 9].map(|it| model.probability(history, it)).iter().sum();
            assert!((total - 1.0).abs() < 1e-12, "{before:?}: {total}");
        }
        assert!(model.score(&[1, 2, 3]) > model.score(&[3, 2, 1]));
    }
}
