//! A recurrent decoder on the encoder, which writes a run of tokens from left to right.

use std::cmp::Reverse;

use lacuna::blm::Token;
use tch::Tensor;

use crate::models::{Encoded, Transformer, indices};

/// A tensor that only this network has.
pub const TELLTALE: &str = "speller.output.weight";

pub struct Speller {
    pub encoder: Transformer,
}

/// Tokens that are written one after another.
pub struct Run {
    /// Which of the encoded texts they are for.
    pub text: usize,
    /// Each token, after the index in that text whose vector its step reads.
    pub steps: Vec<(usize, Token)>,
}

impl Speller {
    pub fn new(mut encoder: Transformer) -> Self {
        let width = encoder.spec.width;
        encoder.add_word_head();
        encoder.parameters.linear("speller.input", 2 * width, 3 * width);
        encoder.parameters.linear("speller.state", width, 3 * width);
        encoder.parameters.linear("speller.output", width, width);
        Self { encoder }
    }

    /// The next states `[N, D]`, and the vectors that predict the next tokens. The first vectors
    /// that are read also start the states.
    fn step(&self, read: &Tensor, previous: &[Token], state: Option<Tensor>) -> (Tensor, Tensor) {
        let parameters = &self.encoder.parameters;
        let previous = indices(previous.iter().map(|&token| token as usize), parameters.device);
        let state = Tensor::cat(&[read, &self.encoder.embed(&previous)], 1).gru_cell(
            &state.unwrap_or_else(|| read.tanh()),
            &parameters["speller.input.weight"],
            &parameters["speller.state.weight"],
            parameters.get("speller.input.bias"),
            parameters.get("speller.state.bias"),
        );
        let vectors = read + parameters.apply_linear("speller.output", &state);
        (state, vectors)
    }

    /// `-log p` of all the runs.
    pub fn loss(&self, encoded: &Encoded, mut runs: Vec<Run>) -> Tensor {
        // The runs that go on are then always the first ones.
        runs.sort_by_key(|run| Reverse(run.steps.len()));
        let (mut state, mut vectors, mut written) = (None::<Tensor>, Vec::new(), Vec::new());
        for step in 0..runs[0].steps.len() {
            let open = &runs[..runs.partition_point(|run| run.steps.len() > step)];
            let read = encoded.at(open.iter().map(|run| (run.text, run.steps[step].0)));
            let before = |run: &Run| {
                step.checked_sub(1).map_or(self.encoder.specials.start, |last| run.steps[last].1)
            };
            let kept = state.map(|all| all.narrow(0, 0, open.len() as i64));
            let (next, own) = self.step(&read, &Vec::from_iter(open.iter().map(before)), kept);
            state = Some(next);
            vectors.push(own);
            written.extend(open.iter().map(|run| run.steps[step].1 as usize));
        }
        let words = self.encoder.words(&Tensor::cat(&vectors, 0));
        -words.gather(1, &indices(written, words.device()).unsqueeze(1), false).sum(None)
    }

    /// Greedily, a token for each index of the first encoded text, or fewer if the end token comes.
    /// `barred` is added to the log-probabilities.
    pub fn write(&self, encoded: &Encoded, at: &[usize], barred: &Tensor) -> Vec<Token> {
        let (specials, mut state, mut tokens) = (self.encoder.specials, None, Vec::new());
        for &index in at {
            let previous = [tokens.last().copied().unwrap_or(specials.start)];
            let (next, vector) = self.step(&encoded.at([(0, index)]), &previous, state);
            let best = (self.encoder.words(&vector) + barred).argmax(None, false);
            match best.int64_value(&[]) as Token {
                token if token == specials.end => break,
                token => tokens.push(token),
            }
            state = Some(next);
        }
        tokens
    }

    /// For [`Self::write`]: it rules out the tokens that `allows` does not.
    pub fn barring(&self, allows: impl Fn(Token) -> bool) -> Tensor {
        let each = |token| if allows(token) { 0.0 } else { f32::NEG_INFINITY };
        Tensor::from_slice(&Vec::from_iter((0..self.encoder.vocabulary.size() as Token).map(each)))
    }
}
