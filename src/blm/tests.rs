//! The loss and the decoders against brute force, on a network small enough to enumerate.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use anyhow::Result;
use lacuna_onnx::Order;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::cancel::{Cancel, Cancelled};

/// An arbitrary but fixed distribution over the actions on every canvas.
struct Toy {
    words: Token,
}

impl Toy {
    fn distribution(&self, canvas: &Canvas) -> Vec<Proposal> {
        let mut all = Vec::new();
        for place in canvas.blanks() {
            for (word, sides) in
                (0..self.words).flat_map(|word| Sides::ALL.map(|sides| (word, sides)))
            {
                let (action, mut hasher) = (Action { place, word, sides }, DefaultHasher::new());
                (canvas, action).hash(&mut hasher);
                all.push(Proposal {
                    action,
                    log_probability: (hasher.finish() % 3000) as f64 / 1000.0,
                });
            }
        }
        let total = log_sum(all.iter().map(|proposal| proposal.log_probability));
        all.iter().map(|p| Proposal { log_probability: p.log_probability - total, ..*p }).collect()
    }

    fn loss(&mut self, example: &Example) -> f64 {
        -example.weight * self.score(std::slice::from_ref(example)).unwrap()[0].iter().sum::<f64>()
    }

    /// Every closed canvas with at most `limit` words in each gap, and its total probability.
    fn exhaust(
        &self,
        canvas: &Canvas,
        probability: f64,
        limit: usize,
        found: &mut HashMap<Canvas, f64>,
    ) {
        if canvas.gaps().iter().any(|cells| cells.len() > limit) {
            return;
        }
        if canvas.is_closed() {
            *found.entry(canvas.clone()).or_default() += probability;
        }
        for Proposal { action, log_probability } in self.distribution(canvas) {
            self.exhaust(&canvas.apply(action), probability * log_probability.exp(), limit, found);
        }
    }

    /// `log p(sentence, order)`, following the paper's definition and not [`Example`].
    fn follow(&self, sentence: &[Token], order: &[usize]) -> f64 {
        let (mut canvas, mut total) = (blank(), 0.0);
        // The words of the sentence that each cell stands for.
        let mut spans = vec![(0, sentence.len())];
        for &index in order {
            let cell =
                spans.iter().position(|&(start, end)| (start..end).contains(&index)).unwrap();
            let (start, end) = spans[cell];
            let sides = Sides::new(start < index, index + 1 < end);
            let action = Action { place: Place { gap: 0, cell }, word: sentence[index], sides };
            total += self
                .distribution(&canvas)
                .iter()
                .find(|p| p.action == action)
                .unwrap()
                .log_probability;
            canvas = canvas.apply(action);
            let pieces = [(start, index), (index, index + 1), (index + 1, end)];
            spans.splice(cell..=cell, pieces.into_iter().filter(|(start, end)| start < end));
        }
        assert!(canvas.is_closed() && canvas.words(0).eq(sentence.iter().copied()));
        total
    }
}

impl Network for Toy {
    fn propose(
        &mut self,
        canvases: &[&Canvas],
        allows: &dyn Fn(usize, Action) -> bool,
        count: usize,
    ) -> Result<Vec<Vec<Proposal>>> {
        let each = |(index, canvas): (usize, &&Canvas)| {
            keep_best(
                self.distribution(canvas).into_iter().filter(|p| allows(index, p.action)).collect(),
                count,
            )
        };
        Ok(canvases.iter().enumerate().map(each).collect())
    }
}

struct Anything;

impl Constraint for Anything {
    fn allows(&self, _: &Canvas, _: Action) -> bool {
        true
    }

    fn reading(&self, canvas: &Canvas) -> Option<String> {
        Some(format!("{:?}", canvas.gaps()))
    }
}

fn blank() -> Canvas {
    Canvas::new(vec![vec![], vec![]])
}

fn orders(n: usize) -> Vec<Vec<usize>> {
    let Some(last) = n.checked_sub(1) else { return vec![vec![]] };
    let insert =
        |order: Vec<usize>| (0..n).map(move |at| [&order[..at], &[last], &order[at..]].concat());
    orders(last).into_iter().flat_map(insert).collect()
}

fn decode<T>(words: Token, limit: usize, run: impl FnOnce(&mut Decoder<'_>) -> Result<T>) -> T {
    run(&mut Decoder {
        network: &mut Toy { words },
        constraint: &Anything,
        limit,
        cancel: &Cancel::default(),
    })
    .unwrap()
}

const SENTENCE: [Token; 5] = [2, 0, 2, 1, 0];

/// `-log n! - mean over all orders of log p(sentence, order)`.
fn bound(toy: &Toy, sentence: &[Token]) -> f64 {
    let each: Vec<f64> =
        orders(sentence.len()).iter().map(|order| toy.follow(sentence, order)).collect();
    let bound = -(each.len() as f64).ln() - each.iter().sum::<f64>() / each.len() as f64;
    assert!(bound >= -log_sum(each) - 1e-9, "it must bound -log p from above");
    bound
}

#[test]
fn the_expected_loss_is_the_bound_averaged_over_all_orders() {
    let mut toy = Toy { words: 3 };
    for n in 1..=5 {
        // Each of the n steps is equally likely, and so is each set of kept words of that size.
        let mut expected = -log_factorial(n);
        for set in 0..(1_u32 << n) - 1 {
            let kept: Vec<bool> = (0..n).map(|index| set >> index & 1 == 1).collect();
            let t = set.count_ones() as usize;
            let sets = (log_factorial(n) - log_factorial(t) - log_factorial(n - t)).exp();
            let loss = n as f64 / (n - t) as f64
                * toy.loss(&Example::partial(&blank(), &SENTENCE[..n], &kept));
            expected += loss / n as f64 / sets;
        }
        assert!((expected - bound(&toy, &SENTENCE[..n])).abs() < 1e-9, "{n} words");
    }
}

#[test]
fn the_examples_that_training_draws_have_that_expectation() {
    let (mut toy, mut rng) = (Toy { words: 3 }, ChaCha8Rng::seed_from_u64(7));
    let mut mean = |draw: &dyn Fn(&mut ChaCha8Rng) -> Vec<Example>| {
        (0..2000).flat_map(|_| draw(&mut rng)).map(|example| toy.loss(&example)).sum::<f64>()
            / 2000.0
    };
    let paper = mean(&|rng| vec![Example::paper(&blank(), &SENTENCE, rng)]);
    let random = mean(&|rng| Example::stratified(&blank(), &SENTENCE, Order::Random, rng));
    let left_to_right =
        mean(&|rng| Example::stratified(&blank(), &SENTENCE, Order::LeftToRight, rng));
    let bound = bound(&toy, &SENTENCE) + log_factorial(5);
    assert!(
        (paper - bound).abs() < 0.25 && (random - bound).abs() < 0.25,
        "{paper} and {random}, not {bound}"
    );
    assert!((left_to_right + toy.follow(&SENTENCE, &[0, 1, 2, 3, 4])).abs() < 0.25);
}

#[test]
fn the_likelihood_is_the_sum_over_all_orders_and_its_estimate_comes_near() {
    let (mut toy, mut rng) = (Toy { words: 3 }, ChaCha8Rng::seed_from_u64(3));
    for n in 1..=5 {
        let sentence = &SENTENCE[..n];
        let each: Vec<f64> = orders(n).iter().map(|order| toy.follow(sentence, order)).collect();
        let sum = log_sum(each);
        let (found, exact) =
            log_likelihood(&mut toy, Order::Random, sentence, 10, &mut rng).unwrap();
        assert!(exact && (found - sum).abs() < 1e-9, "{n} words: {found}, not {sum}");
        let sampled = trajectories(&mut toy, sentence, 1500, &mut rng).unwrap();
        assert!((estimate(n, &sampled) - sum).abs() < 0.2, "{n} words");
    }
    let one_order = log_likelihood(&mut toy, Order::LeftToRight, &SENTENCE, 10, &mut rng).unwrap();
    assert!((one_order.0 - toy.follow(&SENTENCE, &[0, 1, 2, 3, 4])).abs() < 1e-9);
    assert!(!log_likelihood(&mut toy, Order::Random, &SENTENCE, 2, &mut rng).unwrap().1);
}

#[test]
fn an_insertion_transformer_sees_only_words_and_closes_the_slots_that_lack_none() {
    let example = Example::insertion(&blank(), &[5, 6, 7, 8], &[true, false, false, true], 1);
    let specials = lacuna_onnx::Specials { start: 0, end: 1, blank: 2 };
    assert_eq!(example.canvas.with_slots(specials), (vec![0, 5, 8, 1], vec![0, 1, 2]));
    let actions = example.actions.iter().map(|action| (action.place.cell, action.word));
    assert_eq!(Vec::from_iter(actions), [(0, 1), (2, 6), (2, 7), (4, 1)]);
}

#[test]
fn a_wide_beam_equals_exhaustive_search() {
    for (canvas, limit) in [(blank(), 5), (Canvas::new(vec![vec![1], vec![0], vec![]]), 2)] {
        let mut exact = HashMap::new();
        Toy { words: 2 }.exhaust(&canvas, 1.0, limit, &mut exact);
        let fills = decode(2, limit, |decoder| {
            decoder.beam(
                &canvas,
                Beam {
                    width: 10_000,
                    tries: 2,
                    top: 10_000,
                    margin: 0.0,
                    rivals: 0,
                    share: 0.0,
                    least: 0.0,
                    doubt: 0.0,
                },
            )
        });
        assert_eq!(fills.len(), exact.len());
        assert!(fills.is_sorted_by(|a, b| a.log_probability >= b.log_probability));
        for fill in fills {
            assert!((fill.log_probability - exact[&fill.canvas].ln()).abs() < 1e-9);
            assert_eq!(
                fill.trajectory.iter().fold(canvas.clone(), |canvas, &action| canvas.apply(action)),
                fill.canvas
            );
        }
    }
}

#[test]
fn a_beam_that_stops_once_the_best_is_decided_still_finds_it() {
    let search = |least| {
        let beam = Beam {
            width: 100,
            tries: 2,
            top: 1,
            margin: 0.0,
            rivals: 100,
            share: 0.0,
            least,
            doubt: 0.0,
        };
        decode(2, 4, |decoder| decoder.beam(&blank(), beam))
    };
    let (whole, decided) = (search(0.0), search(1.0));
    assert_eq!(decided[0].canvas, whole[0].canvas);
    assert!(decided.len() < whole.len());
}

#[test]
fn every_decoder_closes_every_blank_within_the_limit() {
    let canvas = Canvas::new(vec![vec![1], vec![0], vec![2, 2], vec![]]);
    for limit in 1..=6 {
        let mut fills = decode(3, limit, |decoder| {
            decoder.beam(
                &canvas,
                Beam {
                    width: 2,
                    tries: 2,
                    top: 3,
                    margin: 1.0,
                    rivals: 0,
                    share: 0.0,
                    least: 0.0,
                    doubt: 0.0,
                },
            )
        });
        fills.push(decode(3, limit, |decoder| decoder.greedy(&canvas)).unwrap());
        fills.push(
            decode(3, limit, |decoder| {
                decoder.sample(&canvas, 1.0, &mut ChaCha8Rng::seed_from_u64(0))
            })
            .unwrap(),
        );
        assert_eq!(fills.len(), 5);
        for Hypothesis { canvas: fill, .. } in fills {
            assert!(fill.is_closed() && fill.parts() == canvas.parts());
            assert!(fill.gaps().iter().all(|cells| (1..=limit).contains(&cells.len())));
        }
    }
}

#[test]
fn samples_repeat_with_their_seed_and_follow_the_network() {
    let draw = |seed| {
        decode(3, 1, |decoder| decoder.sample(&blank(), 1.0, &mut ChaCha8Rng::seed_from_u64(seed)))
            .unwrap()
            .canvas
    };
    assert!((0..20).all(|seed| draw(seed) == draw(seed)));
    let mut exact = HashMap::new();
    Toy { words: 3 }.exhaust(&blank(), 1.0, 1, &mut exact);
    for (canvas, probability) in &exact {
        let share = (0..1500).filter(|&seed| draw(seed) == *canvas).count() as f64 / 1500.0;
        assert!((share - probability / exact.values().sum::<f64>()).abs() < 0.04);
    }
}

#[test]
fn a_cancelled_decoder_stops() {
    let cancel = Cancel::default();
    cancel.cancel();
    let mut decoder = Decoder {
        network: &mut Toy { words: 2 },
        constraint: &Anything,
        limit: 4,
        cancel: &cancel,
    };
    assert!(decoder.greedy(&blank()).unwrap_err().is::<Cancelled>());
}
