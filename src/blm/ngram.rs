//! A left-to-right n-gram model with interpolated Kneser-Ney smoothing: the judge of fluency, the
//! baseline for restoration, and what an inscription's parallels have to say.

use foldhash::{HashMap, HashMapExt};

const DISCOUNT: f64 = 0.75;

/// A word or a character, from 1. With an order of `n`, only its lowest `127 / n` bits count.
pub type Symbol = u32;
/// What comes before and after a text.
pub const EDGE: Symbol = Symbol::MAX;

/// The last few symbols, with the latest in the lowest bits.
pub type History = u128;

pub struct Ngrams {
    order: usize,
    /// For the longest n-grams, how often each occurs; for the others, after how many symbols.
    counts: HashMap<History, u32>,
    /// For each history, the sum of those counts, and how many symbols have followed it.
    histories: HashMap<History, (u32, u32)>,
}

impl Ngrams {
    pub fn train(order: usize, texts: impl Iterator<Item = Vec<Symbol>>) -> Self {
        let mut model = Self { order, counts: HashMap::new(), histories: HashMap::new() };
        for text in texts {
            let mut history = model.start();
            for symbol in text.into_iter().chain([EDGE]) {
                let gram = model.joined(history, symbol);
                for n in (1..=order).rev() {
                    let (gram, history) = (model.last(gram, n), model.last(history, n - 1));
                    let count = model.counts.entry(gram).or_default();
                    let (total, kinds) = model.histories.entry(history).or_default();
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

    fn bits(&self) -> usize {
        (127 / self.order).min(Symbol::BITS as usize)
    }

    fn last(&self, history: History, symbols: usize) -> History {
        history & ((1 << (self.bits() * symbols)) - 1)
    }

    fn joined(&self, history: History, symbol: Symbol) -> History {
        history << self.bits() | self.last(symbol.into(), 1)
    }

    pub fn start(&self) -> History {
        self.last(History::MAX, self.order - 1)
    }

    pub fn after(&self, history: History, symbol: Symbol) -> History {
        self.last(self.joined(history, symbol), self.order - 1)
    }

    /// All the symbols that were never seen count as one more.
    pub fn probability(&self, history: History, symbol: Symbol) -> f64 {
        let mut probability = 1.0 / f64::from(self.histories.get(&0).map_or(0, |it| it.1) + 1);
        for length in 0..self.order {
            let history = self.last(history, length);
            let Some(&(total, kinds)) = self.histories.get(&history) else { break };
            let count = self.counts.get(&self.joined(history, symbol));
            let own = count.map_or(0.0, |&count| f64::from(count) - DISCOUNT);
            probability = (own + DISCOUNT * f64::from(kinds) * probability) / f64::from(total);
        }
        probability
    }

    /// The probability of each symbol, after `history` and the symbols before it.
    pub fn probabilities(
        &self,
        history: History,
        symbols: impl Iterator<Item = Symbol>,
    ) -> impl Iterator<Item = f64> {
        symbols.scan(history, |history, symbol| {
            let before = std::mem::replace(history, self.after(*history, symbol));
            Some(self.probability(before, symbol))
        })
    }

    /// The log-probability of a text and its end.
    pub fn score(&self, text: &[Symbol]) -> f64 {
        self.probabilities(self.start(), text.iter().copied().chain([EDGE])).map(f64::ln).sum()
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
