//! Turns a known fill into training examples: a canvas part of the way along its trajectories,
//! and the actions that could come next.

use lacuna_onnx::Order;
use rand::{Rng, seq::index};

use super::{Action, Canvas, Cell, Place, Sides, Token};

/// Contributes `-weight * sum of log p(action | canvas)` to the loss.
#[derive(Clone, Debug)]
pub struct Example {
    pub canvas: Canvas,
    pub actions: Vec<Action>,
    pub weight: f64,
}

impl Example {
    /// The gap in focus holding the `kept` words of `fill`, with each run of missing words
    /// collapsed into a blank, and every action that adds one more word of `fill`.
    pub fn partial(canvas: &Canvas, fill: &[Token], kept: &[bool]) -> Self {
        let gap = canvas.focus().start;
        let missing =
            |index: Option<usize>| index.and_then(|index| kept.get(index)) == Some(&false);
        let (mut cells, mut actions) = (Vec::new(), Vec::new());
        for (index, &word) in fill.iter().enumerate() {
            if kept[index] {
                cells.push(Cell::Word(word));
                continue;
            }
            let sides = Sides::new(missing(index.checked_sub(1)), missing(Some(index + 1)));
            if !sides.left() {
                cells.push(Cell::Blank);
            }
            actions.push(Action { place: Place { gap, cell: cells.len() - 1 }, word, sides });
        }
        Self { canvas: canvas.with_gap(gap, cells), actions, weight: 1.0 }
    }

    /// The gap in focus holding the first `t` words of `fill`, and the action that adds the next.
    pub(crate) fn left_to_right(canvas: &Canvas, fill: &[Token], t: usize) -> Self {
        let kept = Vec::from_iter((0..fill.len()).map(|index| index < t));
        let mut example = Self::partial(canvas, fill, &kept);
        example.actions.truncate(1);
        example
    }

    /// As [`Self::partial`], where a blank carries its length. A blank of length `t` is `t` cells,
    /// so the action at cell `k` is `[t] -> [k] w [t-1-k]`.
    pub fn length_aware(canvas: &Canvas, fill: &[Token], kept: &[bool]) -> Self {
        let gap = canvas.focus().start;
        let cell = |(&word, &kept)| if kept { Cell::Word(word) } else { Cell::Blank };
        let action =
            |cell| Action { place: Place { gap, cell }, word: fill[cell], sides: Sides::Neither };
        Self {
            canvas: canvas.with_gap(gap, fill.iter().zip(kept).map(cell).collect()),
            actions: (0..fill.len()).filter(|&cell| !kept[cell]).map(action).collect(),
            weight: 1.0,
        }
    }

    /// As [`Self::partial`], for an Insertion Transformer. There is a blank, its slot, on each side
    /// of every word, and one that lacks nothing is closed by the word `end`.
    pub fn insertion(canvas: &Canvas, fill: &[Token], kept: &[bool], end: Token) -> Self {
        let gap = canvas.focus().start;
        let (mut cells, mut actions) = (vec![Cell::Blank], Vec::<Action>::new());
        for (&word, &kept) in fill.iter().zip(kept).chain([(&end, &true)]) {
            let place = Place { gap, cell: cells.len() - 1 };
            if !kept {
                actions.push(Action { place, word, sides: Sides::Both });
                continue;
            }
            if actions.last().is_none_or(|last| last.place != place) {
                actions.push(Action { place, word: end, sides: Sides::Neither });
            }
            cells.extend([Cell::Word(word), Cell::Blank]);
        }
        cells.truncate(cells.len() - 2);
        Self { canvas: canvas.with_gap(gap, cells), actions, weight: 1.0 }
    }

    /// A text for a classifier, whose one action names the text's style as its word.
    pub fn labelled(text: Vec<Token>, style: usize) -> Self {
        let place = Place { gap: 0, cell: 0 };
        let actions = vec![Action { place, word: style as Token, sides: Sides::Neither }];
        Self { canvas: Canvas::new(vec![text]), actions, weight: 1.0 }
    }

    /// Step `t` of a trajectory drawn from `order`. Summed over every `t`, and less
    /// [`log_factorial`] for random orders, the expected loss bounds `-log p(fill)` from above.
    pub fn at_step(
        canvas: &Canvas,
        fill: &[Token],
        t: usize,
        order: Order,
        rng: &mut impl Rng,
    ) -> Self {
        let example = match order {
            Order::LeftToRight => Self::left_to_right(canvas, fill, t),
            Order::Random => {
                let mut kept = vec![false; fill.len()];
                index::sample(rng, fill.len(), t).iter().for_each(|index| kept[index] = true);
                Self::partial(canvas, fill, &kept)
            }
        };
        Self { weight: 1.0 / example.actions.len() as f64, ..example }
    }

    /// The paper's loss: one step, drawn uniformly, stands for all `n`.
    pub fn paper(canvas: &Canvas, fill: &[Token], rng: &mut impl Rng) -> Self {
        let t = rng.random_range(0..fill.len());
        Self::at_step(canvas, fill, t, Order::Random, rng).times(fill.len())
    }

    /// The same expectation with less noise: the first step always, and one of each three after.
    pub fn stratified(
        canvas: &Canvas,
        fill: &[Token],
        order: Order,
        rng: &mut impl Rng,
    ) -> Vec<Self> {
        let later: Vec<usize> = (1..fill.len()).collect();
        let strata = std::iter::once(&[0][..]).chain(later.chunks(3));
        strata
            .map(|steps| {
                let t = steps[rng.random_range(0..steps.len())];
                Self::at_step(canvas, fill, t, order, rng).times(steps.len())
            })
            .collect()
    }

    fn times(self, factor: usize) -> Self {
        Self { weight: self.weight * factor as f64, ..self }
    }
}

/// The log of the number of orders in which `n` words can be written.
pub fn log_factorial(n: usize) -> f64 {
    (2..=n).map(|k| (k as f64).ln()).sum()
}
