//! One rank's model, and the parts of a step.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lacuna_onnx::{Architecture, Checkpoint, Hasher, Header};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Job, adam::Adam, batches::Share, start::start};
use crate::{
    data::Corpus,
    models::{Gradients, Learner},
    recipe::Recipe,
};

pub struct Trainer<'a> {
    pub job: &'a Job,
    /// Its step is the last that the weights have taken.
    pub header: Header,
    model: Box<dyn Learner>,
    adam: Adam,
    corpus: Corpus,
    held_out: Corpus,
    path: PathBuf,
}

/// The training and the validation corpus.
pub fn corpora(recipe: &Recipe) -> Result<(Corpus, Corpus)> {
    if recipe.reader.is_some() {
        return Corpus::load_cases(&recipe.data);
    }
    let cuts_passages =
        !matches!(recipe.model, Architecture::Paper(_) | Architecture::Insertion(_));
    Corpus::load(&recipe.data, cuts_passages)
}

impl<'a> Trainer<'a> {
    /// `path` is the checkpoint to resume from and to save to.
    pub fn open(
        recipe: &Recipe,
        (corpus, held_out): (Corpus, Corpus),
        path: &Path,
        job: &'a Job,
    ) -> Result<Self> {
        let (model, adam, header) = start(recipe, &corpus, path, job)?;
        if job.ranks.is_leader() && path.exists() {
            eprintln!("Resuming {} after step {}", path.display(), header.step);
        }
        let trainer = Self { job, header, model, adam, corpus, held_out, path: path.to_owned() };
        if job.ranks.size() > 1 {
            ensure!(
                job.ranks.agree(&trainer.fingerprint(recipe)?)?,
                "the ranks differ in their recipe, text or checkpoint; they must all see the same files, and {} too",
                job.output.display()
            );
        }
        Ok(trainer)
    }

    /// A hash of what the ranks must have in common.
    fn fingerprint(&self, recipe: &Recipe) -> Result<String> {
        let Checkpoint { header, tensors } = self.weights()?;
        let sizes = [&self.corpus, &self.held_out].map(Corpus::size);
        let mut hasher = Hasher::default();
        hasher.update(format!("{header:?}{sizes:?}{:?}", recipe.training).as_bytes());
        for weights in tensors.values() {
            let bytes: Vec<_> = weights.values.iter().flat_map(|x| x.to_le_bytes()).collect();
            hasher.update(&bytes);
        }
        Ok(hasher.finish().sha256)
    }

    /// This rank's share of a step's batch. Also seeds the step's dropout.
    pub fn draw(&self, recipe: &Recipe, step: u64) -> Result<Share> {
        let mut rng = ChaCha8Rng::seed_from_u64(recipe.training.seed);
        rng.set_stream(step);
        tch::manual_seed(rng.random::<i64>() ^ self.job.ranks.rank() as i64);
        Share::draw(&*self.model, recipe, &self.corpus, step, &self.job.ranks, &mut rng)
    }

    /// The whole batch's loss for each token, and its gradients, which last until the next call.
    pub fn differentiate(&self, share: &Share) -> Result<(f64, Gradients)> {
        let parameters: Vec<_> = self.model.parameters().iter().map(|(_, tensor)| tensor).collect();
        let (loss, gradients) = self.model.differentiate(&share.batch, share.tokens);
        self.job.ranks.sum_gradients(loss, gradients, &parameters)
    }

    /// Takes the next step.
    pub fn update(&mut self, gradients: &Gradients, rate: f64, weight_decay: f64) -> Result<()> {
        self.header.step += 1;
        self.adam.update(gradients, self.header.step, rate, weight_decay)
    }

    /// The loss on the same held-out examples every time, whatever the seed.
    pub fn validate(&mut self, recipe: &Recipe) -> Result<f64> {
        let (mut rng, ranks) = (ChaCha8Rng::seed_from_u64(0), &self.job.ranks);
        let (mut loss, mut tokens) = (0.0, 0);
        for step in 0..recipe.training.validation_batches {
            let share = Share::draw(&*self.model, recipe, &self.held_out, step, ranks, &mut rng)?;
            let own = (share.batch.tokens > 0)
                .then(|| tch::no_grad(|| self.model.loss(&share.batch, false)).double_value(&[]));
            loss += f64::from(ranks.sum(vec![own.unwrap_or(0.0) as f32])?[0]);
            tokens += share.tokens;
        }
        Ok(*self.header.validation_loss.insert(loss / tokens as f64))
    }

    /// The weights, without the optimiser's moments.
    pub fn weights(&self) -> Result<Checkpoint> {
        let mut tensors = self.adam.save()?;
        tensors.retain(|name, _| !name.starts_with(Checkpoint::OPTIMISER));
        Ok(Checkpoint { header: self.header.clone(), tensors })
    }

    /// The leader writes all that resuming needs.
    pub fn save(&self) -> Result<()> {
        if !self.job.ranks.is_leader() {
            return Ok(());
        }
        Checkpoint { header: self.header.clone(), tensors: self.adam.save()? }.write(&self.path)
    }
}
