//! The conditional BLM. A blank points at the start of a span or declines, then at the span's end,
//! and says what it wants.

use std::{collections::BTreeMap, sync::Mutex, thread};

use anyhow::{Result, ensure};
use lacuna::{
    reader::{LONGEST_SPAN, Scores, Window},
    runtime::Vocabulary,
};
use lacuna_onnx::{
    AdapterSpec, Encoder,
    reader::{ATTENTION_GAIN, LENGTH_GAIN, PRODUCT_GAIN, WANTS},
};
use rand_chacha::ChaCha8Rng;
use tch::{Device, Kind, Tensor};

use super::{Batch, Gradients, Learner, Parameters, indices, modernbert::ModernBert, pick};
use crate::{
    data::{Lesson, Target},
    recipe::Recipe,
};

/// What a blank wants is easier to learn than where its value is.
const WANT_WEIGHT: f64 = 0.5;
const IMPOSSIBLE: f64 = -1e9;

pub struct Reader {
    encoder: ModernBert,
    parameters: Parameters,
    vocabulary: Vocabulary,
    window: usize,
    threads: i32,
}

// SAFETY: through a shared reference its tensors are only read, which libtorch allows from any thread.
unsafe impl Sync for Reader {}

/// As [`lacuna::reader::Scores`].
struct Tensors {
    starts: Tensor,
    declines: Tensor,
    ends: Tensor,
    spans: Tensor,
    wants: Tensor,
}

impl Reader {
    pub fn new(spec: &AdapterSpec, files: &Encoder, device: Device, frozen: Kind) -> Result<Self> {
        let (config, width) = (&files.config, spec.head_width);
        let (layers, size) = (config.reader_layers(), config.hidden_size);
        ensure!(
            spec.first_layer < layers,
            "`first_layer` is {}, but the reader uses {layers} layers",
            spec.first_layer
        );
        let encoder = ModernBert::new(files, device, frozen)?;
        let mut parameters = Parameters::new(device);
        encoder.add_adapters(&mut parameters, spec.rank, spec.first_layer..layers);
        let heads = config.watched_layers().len() * config.num_attention_heads;
        parameters.constant("reader.attention.weight", &[6, heads], 0.0);
        parameters.linear("reader.blank", size, 3 * width);
        parameters.linear("reader.verdict", width, 1 + WANTS);
        parameters.linear("reader.first", size, 2 * width);
        parameters.linear("reader.last", 2 * size, 2 * width);
        parameters.constant("reader.lengths", &[LONGEST_SPAN], 0.0);
        let vocabulary = Vocabulary::read(&files.tokenizer)?;
        Ok(Self {
            encoder,
            parameters,
            vocabulary,
            window: spec.window,
            threads: tch::get_num_threads(),
        })
    }

    pub fn scores(&self, window: &Window) -> Result<Scores> {
        let Tensors { starts, declines, ends, spans, wants } = tch::no_grad(|| self.run(window));
        let flat = |tensor: Tensor| Vec::try_from(tensor.flatten(0, -1));
        Ok(Scores {
            starts: flat(starts)?,
            declines: flat(declines)?,
            ends: flat(ends)?,
            spans: flat(spans)?,
            wants: flat(wants)?,
        })
    }

    fn run(&self, window: &Window) -> Tensors {
        let (parameters, count) = (&self.parameters, window.tokens.len() as i64);
        let masks = indices(window.masks.iter().copied(), parameters.device);
        // [T, D] and [B, T, heads]
        let (states, attention) = self.encoder.read_window(&window.tokens, &masks, parameters);
        let parts =
            |name: &str, x: &Tensor, count| parameters.apply_linear(name, x).chunk(count, 1);
        let blanks = parts("reader.blank", &states.index_select(0, &masks), 3);
        let firsts = parts("reader.first", &states, 2);
        // Whether a span ends depends on the token after it.
        let lasts = parts("reader.last", &Tensor::cat(&[&states, &states.roll([-1], [0])], 1), 2);
        let product = |a: &Tensor, b: &Tensor| a.mm(&b.tr()) / a.size()[1] as f64 * PRODUCT_GAIN;

        // A head may look at the token before or after the one that it means.
        let attention = &attention - attention.mean_dim(1, true, None);
        let looks = attention.matmul(&parameters["reader.attention.weight"].tr()) * ATTENTION_GAIN;
        let look = |first: i64| {
            let shifted = |by: i64| looks.select(2, first + by + 1).roll([by], [1]);
            shifted(-1) + shifted(0) + shifted(1)
        };
        let verdicts = parameters.apply_linear("reader.verdict", &blanks[2].gelu("none"));
        let all = Tensor::arange(count, (Kind::Int64, parameters.device)).unsqueeze(1);
        let reach = all + Tensor::arange(LONGEST_SPAN as i64, (Kind::Int64, parameters.device));
        Tensors {
            starts: product(&blanks[0], &firsts[0]) + look(0),
            declines: verdicts.slice(1, 0, 1, 1),
            ends: product(&blanks[1], &lasts[0]) + look(3),
            spans: product(&firsts[1], &lasts[1]).gather(1, &reach.clamp_max(count - 1), false)
                + &parameters["reader.lengths"] * LENGTH_GAIN,
            wants: verdicts.slice(1, 1, None, 1),
        }
    }

    /// `-log p` of the right actions, summed over a window's blanks.
    fn lesson_loss(&self, Lesson { window, targets }: &Lesson) -> Tensor {
        let (device, count) = (self.parameters.device, window.tokens.len());
        let Tensors { starts, declines, ends, spans, wants } = self.run(window);
        // Declining takes the place of `[CLS]`.
        let starts = Tensor::cat(&[declines, starts.slice(1, 1, None, 1)], 1);
        let closed = |blank| (0..count).map(move |it| it > 0 && !window.is_open_to(blank, it));
        let closed = Tensor::from_slice(&Vec::from_iter((0..targets.len()).flat_map(closed)));
        let starts = starts.masked_fill(&closed.view([-1, count as i64]).to(device), IMPOSSIBLE);
        let starts = starts.log_softmax(1, None);
        let copy = |blank: i64, &(first, last): &(usize, usize)| {
            let lasts: Vec<usize> = window.ends(first).collect();
            let lengths = indices(lasts.iter().map(|last| last - first), device);
            let scores = ends.get(blank).index_select(0, &indices(lasts.iter().copied(), device))
                + spans.get(first as i64).index_select(0, &lengths);
            let chosen = lasts.partition_point(|&other| other < last) as i64;
            starts.get(blank).get(first as i64) + scores.log_softmax(0, None).get(chosen)
        };
        let action = |(blank, Target { values, option, .. }): (i64, &Target)| {
            // Any mention of a value will do. Where there are several values, each counts alike.
            let any = |mentions: &Vec<_>| {
                let each: Vec<_> = mentions.iter().map(|span| copy(blank, span)).collect();
                Tensor::stack(&each, 0).logsumexp(0, false)
            };
            let chosen = option.map(|token| starts.get(blank).get(token as i64));
            match values.iter().map(any).chain(chosen).collect::<Vec<_>>() {
                none if none.is_empty() => starts.get(blank).get(0),
                each => Tensor::stack(&each, 0).mean(None),
            }
        };
        let actions: Vec<_> = (0..).zip(targets).map(action).collect();
        let wanted = indices(targets.iter().map(|target| target.want as usize), device);
        let wanted = pick(&wants.log_softmax(1, None), &indices(0..targets.len(), device), &wanted);
        -(Tensor::stack(&actions, 0).sum(None) + wanted.sum(None) * WANT_WEIGHT)
    }
}

impl Learner for Reader {
    fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    fn sample(
        &self,
        cases: &str,
        recipe: &Recipe,
        rng: &mut ChaCha8Rng,
        batch: &mut Batch,
    ) -> Result<()> {
        let variety = recipe.reader.unwrap_or_default();
        let lesson = Lesson::draw(cases, variety, &self.vocabulary, rng)?;
        if lesson.window.tokens.len() <= self.window {
            batch.tokens += lesson.targets.len();
            batch.lessons.push(lesson);
        }
        Ok(())
    }

    fn loss(&self, batch: &Batch, _train: bool) -> Tensor {
        let each: Vec<_> = batch.lessons.iter().map(|lesson| self.lesson_loss(lesson)).collect();
        Tensor::stack(&each, 0).sum(None)
    }

    /// A lesson's products are too small to share well, so each thread takes whole lessons.
    fn differentiate(&self, batch: &Batch, count: usize) -> (f64, Gradients) {
        let mut lessons = Vec::from_iter(batch.lessons.iter().enumerate());
        lessons.sort_by_key(|(_, lesson)| lesson.window.tokens.len());
        let (waiting, done) = (Mutex::new(lessons), Mutex::new(BTreeMap::new()));
        let next = || waiting.lock().expect("a failed thread ends the step").pop();
        let work = || {
            tch::set_num_threads(1);
            let parameters = Vec::from_iter(self.parameters.iter().map(|(_, tensor)| tensor));
            while let Some((index, lesson)) = next() {
                let loss = self.lesson_loss(lesson) / count as f64;
                let gradients = Tensor::run_backward(&[&loss], &parameters, false, false);
                let own = (loss.double_value(&[]), gradients);
                done.lock().expect("a failed thread ends the step").insert(index, own);
            }
        };
        thread::scope(|scope| (0..self.threads).for_each(|_| drop(scope.spawn(work))));
        // In the lessons' order, so that the sum does not depend on which thread was quicker.
        let (mut loss, mut sums) =
            (0.0, Gradients::from_iter(self.parameters.iter().map(|_| None)));
        for (own, gradients) in done.into_inner().expect("no thread failed").into_values() {
            loss += own;
            for (sum, gradient) in sums.iter_mut().zip(gradients).filter(|(_, it)| it.defined()) {
                *sum = Some(sum.take().into_iter().fold(gradient, |a, b| a + b));
            }
        }
        (loss, sums)
    }
}
