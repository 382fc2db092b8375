//! Runs an adapter's graph. The first run on a context encodes it beside the first states; later
//! runs read only the states, against the keys and values that it left.

use anyhow::Result;
use lacuna_onnx::{Order, Specials};
use ort::value::DynValue;

use super::{
    graph::{Graph, Outputs, integers},
    scratch::Question,
};
use crate::blm::{
    Action, Canvas, Network, Packing, Proposal, Sides, Token, View, best_words, keep_best,
};

pub const INPUTS: [&str; 7] =
    ["tokens", "positions", "shifted", "adapted", "views", "key_positions", "readings"];
const PAST: &str = "past_";

/// A run takes no more states once it has this many tokens, since attention among them is quadratic.
const TOKEN_BUDGET: usize = 96;

pub struct Adapter<'a> {
    pub graph: &'a Graph,
    pub order: Order,
    pub specials: Specials,
    pub encoded: Option<Encoded>,
}

pub struct Encoded {
    context: Vec<Token>,
    past: Vec<(String, DynValue)>,
    /// The states of the first run are in `past` too. Hiding them is cheaper than cutting them out.
    unused: usize,
}

impl Network for Adapter<'_> {
    fn propose(
        &mut self,
        canvases: &[&Canvas],
        allows: &dyn Fn(usize, Action) -> bool,
        count: usize,
    ) -> Result<Vec<Vec<Proposal>>> {
        let mut all = Vec::new();
        while let Some(first) = canvases.get(all.len()) {
            let (context, mut packing, mut batch) =
                (first.context(self.specials).0, Packing::default(), Vec::new());
            for canvas in &canvases[all.len()..] {
                let (own, mask) = canvas.context(self.specials);
                if own != context || packing.tokens.len() >= TOKEN_BUDGET {
                    break;
                }
                packing.add(canvas, mask, self.order, self.specials);
                batch.push(*canvas);
            }
            let outputs = self.run(context, &packing)?;
            let answers = packing.readings.len() * self.order.actions().len();
            let mut blanks = outputs
                .blank_log_probabilities(batch.iter().map(|canvas| canvas.blanks().count()))?
                .into_iter();
            let mut rows = outputs.floats("sides")?.iter().zip(outputs.rows("words", answers)?);
            for canvas in batch {
                let mut proposals = Vec::new();
                for (place, blank) in canvas.blanks().zip(&mut blanks) {
                    for (&sides, (&side, words)) in
                        Sides::ALL[..self.order.actions().len()].iter().zip(&mut rows)
                    {
                        let action = |word| Action { place, word, sides };
                        let best = best_words(words, count, |word| allows(all.len(), action(word)));
                        let propose = |(word, value)| Proposal {
                            action: action(word),
                            log_probability: blank + f64::from(side + value),
                        };
                        proposals.extend(best.into_iter().map(propose));
                    }
                }
                all.push(keep_best(proposals, count));
            }
        }
        Ok(all)
    }
}

impl Adapter<'_> {
    /// The log-probabilities of the vocabulary that the encoder alone gives at each index of each
    /// question.
    pub fn words(&self, mut questions: &[Question]) -> Result<Vec<Vec<f32>>> {
        let (empty, mut all) = (self.graph.empty_inputs(PAST)?, Vec::new());
        while !questions.is_empty() {
            let (mut feed, mut count) = (Feed::default(), 0);
            while let Some((text, indices)) = questions.first()
                && feed.tokens.len() < TOKEN_BUDGET
            {
                for index in indices {
                    let mask = (feed.tokens.len() + index) as i32;
                    feed.readings.extend(vec![mask; self.order.readings()]);
                }
                feed.add_text(text);
                (count, questions) = (count + indices.len(), &questions[1..]);
            }
            if count > 0 {
                let inputs = feed.inputs(self.order, 0)?;
                let outputs = self.graph.run(inputs.iter().chain(&empty), &["words"], &[])?;
                // The answers for all the sides are alike, as they read the same mask.
                let sides = self.order.actions().len();
                let rows = outputs.rows("words", count * sides)?.into_iter().step_by(sides);
                all.extend(rows.map(<[f32]>::to_vec));
            }
        }
        Ok(all)
    }

    /// Runs one text with other adapters on all its tokens, for the reader. `extra` are those, and
    /// the other optional inputs.
    pub fn encode<'a>(
        &self,
        text: &[Token],
        extra: impl IntoIterator<Item = &'a (String, DynValue)>,
        keep: &[&str],
    ) -> Result<Outputs> {
        let mut feed = Feed { readings: vec![0; self.order.readings()], ..Feed::default() };
        feed.add_text(text);
        feed.adapted.fill(1);
        let (inputs, empty) = (feed.inputs(self.order, 0)?, self.graph.empty_inputs(PAST)?);
        let mut all = Vec::from_iter(inputs.iter().chain(&empty));
        extra.into_iter().for_each(|input| all.push(input));
        self.graph.run(all, &[], keep)
    }

    fn run(&mut self, context: Vec<Token>, packing: &Packing) -> Result<Outputs> {
        const READ: [&str; 3] = ["blank_scores", "sides", "words"];
        let mut feed = Feed::default();
        if let Some(encoded) = self.encoded.as_ref().filter(|encoded| encoded.context == context) {
            feed.add_states(packing, context.len(), encoded.unused);
            let inputs = feed.inputs(self.order, context.len() + encoded.unused)?;
            return self.graph.run(inputs.iter().chain(&encoded.past), &READ, &[]);
        }
        self.encoded = None;
        feed.add_text(&context);
        feed.add_states(packing, context.len(), 0);
        let empty = self.graph.empty_inputs(PAST)?;
        let kept: Vec<&str> = empty.iter().map(|(name, _)| &name[PAST.len()..]).collect();
        let mut outputs =
            self.graph.run(feed.inputs(self.order, 0)?.iter().chain(&empty), &READ, &kept)?;
        let past = kept.iter().map(|name| Ok((format!("{PAST}{name}"), outputs.take(name)?)));
        self.encoded = Some(Encoded {
            context,
            past: past.collect::<Result<_>>()?,
            unused: packing.tokens.len(),
        });
        Ok(outputs)
    }
}

/// The inputs of one run, apart from the past keys and values.
#[derive(Default)]
struct Feed {
    tokens: Vec<i32>,
    positions: Vec<i32>,
    shifted: Vec<i32>,
    adapted: Vec<i32>,
    /// One row for each token. Keys past a row's end are hidden.
    views: Vec<Vec<View>>,
    readings: Vec<i32>,
}

impl Feed {
    /// Adds a text that the frozen encoder reads by itself.
    fn add_text(&mut self, text: &[Token]) {
        let row = [vec![View::Hidden; self.tokens.len()], vec![View::Plain; text.len()]].concat();
        self.views.extend(vec![row; text.len()]);
        self.tokens.extend(text.iter().map(|&token| token as i32));
        self.positions.extend(0..text.len() as i32);
        self.shifted.extend(0..text.len() as i32);
        self.adapted.resize(self.tokens.len(), 0);
    }

    /// Adds states whose context is the first `context` keys, with `unused` keys after it.
    fn add_states(&mut self, packing: &Packing, context: usize, unused: usize) {
        let keys = context + unused + packing.tokens.len();
        self.views.extend(packing.views(context, unused).chunks(keys).map(<[View]>::to_vec));
        self.readings.extend(
            packing.readings.iter().flatten().map(|token| (self.tokens.len() + token) as i32),
        );
        self.tokens.extend(packing.tokens.iter().map(|&token| token as i32));
        self.positions.extend(&packing.positions);
        self.shifted.extend(&packing.shifted);
        self.adapted.resize(self.tokens.len(), 1);
    }

    fn inputs(self, order: Order, past: usize) -> Result<Vec<(String, DynValue)>> {
        let (count, keys) = (self.tokens.len(), past + self.tokens.len());
        let mut views = vec![View::Hidden as i32; count * keys];
        for (row, seen) in views.chunks_mut(keys).zip(&self.views) {
            row.iter_mut().zip(seen).for_each(|(cell, &view)| *cell = view as i32);
        }
        let key_positions = (0..past as i32).chain(self.positions.iter().copied()).collect();
        let blanks = self.readings.len() / order.readings();
        Ok(vec![
            integers("tokens", &[count], self.tokens)?,
            integers("positions", &[count], self.positions)?,
            integers("shifted", &[count], self.shifted)?,
            integers("adapted", &[count], self.adapted)?,
            integers("views", &[count, keys], views)?,
            integers("key_positions", &[keys], key_positions)?,
            integers("readings", &[blanks, order.readings()], self.readings)?,
        ])
    }
}
