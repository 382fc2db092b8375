//! How much a model's sentence vectors know: the accuracy of a linear classifier on them.

use std::{num::NonZeroU32, path::PathBuf};

use anyhow::{Result, ensure};
use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::{Row, lines, percent, share_margin};
use crate::wording::Writer;

/// Of the stochastic gradient descent, whose rate falls to zero.
const EPOCHS: usize = 20;
const RATE: f64 = 0.01;

#[derive(clap::Args)]
pub struct Args {
    /// Sentences of each of two classes, one on each line, to fit the classifier to
    #[arg(long, num_args = 2, required = true, value_name = "FILE", action = clap::ArgAction::Set)]
    train: Vec<PathBuf>,
    /// Other sentences of the same two classes, to measure it on
    #[arg(long, num_args = 2, required = true, value_name = "FILE", action = clap::ArgAction::Set)]
    test: Vec<PathBuf>,
    /// Take at most this many lines of each file
    #[arg(long, default_value = "2000")]
    count: NonZeroU32,
}

/// A sentence's vector, and whether it is of the second class.
type Point = (Vec<f64>, bool);

pub fn run(args: &Args, load: impl FnOnce() -> Result<Writer>) -> Result<Vec<Row>> {
    let read = |paths: &[PathBuf]| paths.iter().map(|it| lines(it)).collect::<Result<Vec<_>>>();
    let (train, test, writer) = (read(&args.train)?, read(&args.test)?, load()?);
    ensure!(
        writer.model.fills_jointly(),
        "{} is not the paper's network; train models/research/yahoo.toml",
        writer.name()
    );
    let points = |classes: Vec<Vec<String>>| {
        let mut points = Vec::new();
        for (class, lines) in classes.iter().enumerate() {
            for line in lines.iter().filter(|it| !it.is_empty()).take(args.count.get() as usize) {
                points.push((writer.model.sentence_vector(line)?, class == 1));
            }
        }
        anyhow::Ok(points)
    };
    let (train, test) = (points(train)?, points(test)?);
    let (sentences, classify) = (train.len(), fit(train));
    let right = Vec::from_iter(test.iter().map(|(vector, class)| classify(vector) == *class));
    Ok(vec![vec![
        ("train", sentences.into()),
        ("test", test.len().into()),
        ("accuracy", percent(right.iter().filter(|it| **it).count(), right.len()).into()),
        ("accuracy_margin", share_margin(&right).into()),
    ]])
}

/// Logistic regression on standardised features.
fn fit(mut points: Vec<Point>) -> impl Fn(&[f64]) -> bool {
    let count = points.len() as f64;
    let scale = |feature: usize| {
        let mean = points.iter().map(|it| it.0[feature]).sum::<f64>() / count;
        let variance = points.iter().map(|it| (it.0[feature] - mean).powi(2)).sum::<f64>() / count;
        (mean, variance.sqrt().max(1e-9))
    };
    let scales = Vec::from_iter((0..points[0].0.len()).map(scale));
    let (mut weights, mut rng) = (vec![0.0; scales.len() + 1], ChaCha8Rng::seed_from_u64(0));
    let features = move |vector: &[f64]| {
        let each =
            vector.iter().zip(&scales).map(|(it, (mean, deviation))| (it - mean) / deviation);
        Vec::from_iter(each.chain([1.0]))
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for left in (1..=EPOCHS).rev() {
        points.shuffle(&mut rng);
        for (vector, class) in &points {
            let features = features(vector);
            let error = f64::from(*class) - 1.0 / (1.0 + (-dot(&weights, &features)).exp());
            let step = error * RATE * (left as f64 / EPOCHS as f64).powi(2);
            weights.iter_mut().zip(features).for_each(|(weight, it)| *weight += step * it);
        }
    }
    move |vector| dot(&weights, &features(vector)) > 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_feature_that_tells_the_classes_apart_outweighs_a_large_one() {
        let point =
            |at: i32| (vec![f64::from(at * 37 % 101), 5.0 + f64::from(at % 2) / 1e3], at % 2 == 1);
        let classify = fit((0..200).map(point).collect());
        assert!((200..240).map(point).all(|(vector, class)| classify(&vector) == class));
    }
}
