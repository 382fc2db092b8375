//! From what the network gives to the probabilities of a blank's actions.

use super::{Actions, LONGEST_SPAN, Span, WANTS, Want, Window};
use crate::blm::log_sum;

/// An action less likely than this is never offered.
const UNLIKELY: f64 = 0.0003;
const MOST_SPANS: usize = 48;

/// For B blanks among T tokens, row by row. None of it is normalised.
#[derive(Clone, Debug)]
pub struct Scores {
    /// `[B, T]`
    pub starts: Vec<f32>,
    /// `[B]`: it competes with the starts.
    pub declines: Vec<f32>,
    /// `[B, T]`
    pub ends: Vec<f32>,
    /// `[T, LONGEST_SPAN]`: how well the spans that start with a token hold together, for any blank.
    pub spans: Vec<f32>,
    /// `[B, WANTS]`
    pub wants: Vec<f32>,
}

impl Scores {
    /// `log p(start | blank)` by token. Token 0 stands for declining.
    pub fn starts(&self, window: &Window, blank: usize) -> Vec<(usize, f64)> {
        let row = &self.starts[blank * window.tokens.len()..];
        let open = (1..window.tokens.len()).filter(|&token| window.is_open_to(blank, token));
        normalised([(0, self.declines[blank])].into_iter().chain(open.map(|it| (it, row[it]))))
    }

    /// `log p(end | blank, start)` by token.
    pub fn ends(&self, window: &Window, blank: usize, first: usize) -> Vec<(usize, f64)> {
        let (ends, spans) = (blank * window.tokens.len(), first * LONGEST_SPAN);
        let score = |last: usize| (last, self.ends[ends + last] + self.spans[spans + last - first]);
        normalised(window.ends(first).map(score))
    }

    /// `log p(want | blank)`
    pub fn wants(&self, blank: usize) -> [f64; WANTS] {
        let row = self.wants[blank * Want::ALL.len()..].iter().copied().take(Want::ALL.len());
        let all = normalised(row.enumerate());
        Want::ALL.map(|want| all[want as usize].1)
    }

    /// Whether there are as many scores as the window needs.
    pub(crate) fn fit(&self, window: &Window) -> bool {
        let (blanks, tokens) = (window.masks.len(), window.tokens.len());
        [&self.starts, &self.declines, &self.ends, &self.spans, &self.wants].map(Vec::len)
            == [
                blanks * tokens,
                blanks,
                blanks * tokens,
                tokens * LONGEST_SPAN,
                blanks * Want::ALL.len(),
            ]
    }

    /// A blank's likely actions, best first.
    pub(crate) fn actions(&self, window: &Window, blank: usize) -> Actions {
        let mut copies = Vec::new();
        let mut starts = self.starts(window, blank).into_iter();
        let declines = starts.next().map_or(1.0, |(_, none)| none.exp());
        let (starts, options): (Vec<_>, Vec<_>) = starts.partition(|(it, _)| window.opens(*it));
        let options = options.into_iter().map(|(_, option)| option.exp()).collect();
        for (first, start) in starts.into_iter().filter(|(_, start)| start.exp() >= UNLIKELY) {
            for (last, end) in self.ends(window, blank, first) {
                let (piece, range) = window.locate(first, last);
                copies.push(Span { piece, range, probability: (start + end).exp() });
            }
        }
        copies.retain(|span| span.probability >= UNLIKELY);
        copies.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        copies.truncate(MOST_SPANS);
        Actions { wants: self.wants(blank).map(f64::exp), declines, options, copies }
    }
}

fn normalised(scores: impl Iterator<Item = (usize, f32)>) -> Vec<(usize, f64)> {
    let scores: Vec<(usize, f64)> = scores.map(|(index, score)| (index, score.into())).collect();
    let total = log_sum(scores.iter().map(|(_, score)| *score));
    scores.into_iter().map(|(index, score)| (index, score - total)).collect()
}
