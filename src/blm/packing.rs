//! Packs many states of a gap into one short sequence that attends to a context encoded once.
//! The trainer and the runtime share this layout.
//!
//! Each blank is read as one mask, as two, and for random orders as three. The pretrained word
//! head then answers at the single mask for `w`, at the first of two for `w ___`, at the second
//! for `___ w`, and at the middle of three for `___ w ___`.
//!
//! A gap that has grown pushes the context on its right away. Rotary attention depends only on
//! the distance between query and key, so the cached keys stay as they are and the query is
//! turned a second time, moved back by the growth.

use std::ops::Range;

use lacuna_onnx::{Order, Specials};

use super::{Canvas, Cell, Token};

/// How a token sees a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum View {
    Hidden = 0,
    /// From its own position.
    Plain = 1,
    /// From its shifted position.
    Shifted = 2,
}

/// Tokens that see the same keys.
struct Run {
    tokens: Range<usize>,
    /// Earlier tokens of the packing that the run sees, besides itself.
    shared: Range<usize>,
    /// The context's mask that this run replaces.
    mask: usize,
}

#[derive(Default)]
pub struct Packing {
    pub tokens: Vec<Token>,
    pub positions: Vec<i32>,
    pub shifted: Vec<i32>,
    /// For each blank, in the order added, its masks, indexed by the sides that they answer for.
    pub readings: Vec<Vec<usize>>,
    runs: Vec<Run>,
}

impl Packing {
    /// Adds the gap in focus, which stands at index `mask` of the context.
    pub fn add(&mut self, canvas: &Canvas, mask: usize, order: Order, specials: Specials) {
        let cells = &canvas.gaps()[canvas.focus().start];
        let base = self.tokens.len();
        self.run(cells.iter().copied(), base..base, mask, specials);
        for place in canvas.blanks() {
            // The cells on the left keep their positions, so wider readings share them.
            let mut widen = |masks: usize| {
                let wider = std::iter::repeat_n(Cell::Blank, masks)
                    .chain(cells[place.cell + 1..].iter().copied());
                self.run(wider, base..base + place.cell, mask, specials)
            };
            let two = widen(2);
            let mut reading = vec![base + place.cell, two, two + 1];
            if order == Order::Random {
                reading.push(widen(3) + 1);
            }
            self.readings.push(reading);
        }
    }

    fn run(
        &mut self,
        cells: impl Iterator<Item = Cell>,
        shared: Range<usize>,
        mask: usize,
        specials: Specials,
    ) -> usize {
        let start = self.tokens.len();
        self.tokens.extend(cells.map(|cell| cell.token(specials)));
        let length = shared.len() + self.tokens.len() - start;
        for cell in shared.len()..length {
            self.positions.push((mask + cell) as i32);
            self.shifted.push((mask + cell) as i32 - (length - 1) as i32);
        }
        self.runs.push(Run { tokens: start..self.tokens.len(), shared, mask });
        start
    }

    /// One row for each token, with a column for each of `context` keys, then `unused` hidden
    /// columns, then one for each token.
    pub fn views(&self, context: usize, unused: usize) -> Vec<View> {
        let own = context + unused;
        let mut views = Vec::with_capacity(self.tokens.len() * (own + self.tokens.len()));
        for run in &self.runs {
            let mut row = vec![View::Hidden; own + self.tokens.len()];
            row[..run.mask].fill(View::Plain);
            row[run.mask + 1..context].fill(View::Shifted);
            row[own..][run.shared.clone()].fill(View::Plain);
            row[own..][run.tokens.clone()].fill(View::Plain);
            for _ in run.tokens.clone() {
                views.extend_from_slice(&row);
            }
        }
        views
    }
}
