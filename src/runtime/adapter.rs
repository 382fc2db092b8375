//! Runs an adapter's graph. The first run on a context encodes it beside the first states; later
//! runs read only the states, against the keys and values that it left.

use anyhow::Result;
use lacuna_onnx::{Order, Specials};
use ort::value::DynValue;

use super::graph::{Graph, Outputs, integers};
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
    fn run(&mut self, context: Vec<Token>, packing: &Packing) -> Result<Outputs> {
        const READ: [&str; 3] = ["blank_scores", "sides", "words"];
        if let Some(encoded) = self.encoded.as_ref().filter(|encoded| encoded.context == context) {
            let inputs = self.inputs(&[], packing, context.len(), encoded.unused)?;
            return self.graph.run(inputs.iter().chain(&encoded.past), &READ, &[]);
        }
        self.encoded = None;
        let empty = self.graph.empty_inputs(PAST)?;
        let kept: Vec<&str> = empty.iter().map(|(name, _)| &name[PAST.len()..]).collect();
        let inputs = self.inputs(&context, packing, context.len(), 0)?;
        let mut outputs = self.graph.run(inputs.iter().chain(&empty), &READ, &kept)?;
        let past = kept
            .iter()
            .map(|name| Ok((format!("{PAST}{name}"), outputs.take(name)?)))
            .collect::<Result<_>>()?;
        self.encoded = Some(Encoded { context, past, unused: packing.tokens.len() });
        Ok(outputs)
    }

    /// The inputs for `fresh`, which is the whole context or nothing, followed by the packing.
    fn inputs(
        &self,
        fresh: &[Token],
        packing: &Packing,
        context: usize,
        unused: usize,
    ) -> Result<Vec<(String, DynValue)>> {
        let (count, keys) =
            (fresh.len() + packing.tokens.len(), context + unused + packing.tokens.len());
        let after =
            |first: usize, rest: &[i32]| (0..first as i32).chain(rest.iter().copied()).collect();
        let context_row =
            (0..keys).map(|key| if key < context { View::Plain } else { View::Hidden });
        let views =
            context_row.cycle().take(fresh.len() * keys).chain(packing.views(context, unused));
        let readings = packing.readings.iter().flatten().map(|token| (fresh.len() + token) as i32);
        Ok(vec![
            integers(
                "tokens",
                &[count],
                fresh.iter().chain(&packing.tokens).map(|&token| token as i32).collect(),
            )?,
            integers("positions", &[count], after(fresh.len(), &packing.positions))?,
            integers("shifted", &[count], after(fresh.len(), &packing.shifted))?,
            integers(
                "adapted",
                &[count],
                (0..count).map(|token| i32::from(token >= fresh.len())).collect(),
            )?,
            integers("views", &[count, keys], views.map(|view| view as i32).collect())?,
            integers("key_positions", &[keys], after(context + unused, &packing.positions))?,
            integers(
                "readings",
                &[packing.readings.len(), self.order.readings()],
                readings.collect(),
            )?,
        ])
    }
}
