//! The TOML file that says what to train, on what, and for how long.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use lacuna_onnx::{Architecture, ClassifierSpec};
use serde::Deserialize;

const FORMAT: i64 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// Checked before the rest is parsed.
    #[serde(default, rename = "format")]
    _format: i64,
    pub name: String,
    #[serde(default = "english")]
    pub language: String,
    /// Trains one of the systems that the paper compares with, on the encoder of `model`.
    pub baseline: Option<Baseline>,
    pub model: Architecture,
    pub data: Data,
    /// For a model trained from scratch.
    pub vocabulary: Option<VocabularyRecipe>,
    /// For adapters and length-aware models.
    #[serde(default)]
    pub gaps: Gaps,
    /// With this table, an adapter learns to read notes, and `data` names files of cases.
    pub reader: Option<Variety>,
    pub training: Training,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Baseline {
    BertLm,
    Pythia,
    Masked,
}

fn english() -> String {
    "en".to_owned()
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Data {
    /// Text files with one paragraph on each line, or folders of them.
    #[serde(default)]
    pub train: Paths,
    /// In place of `train`, for a classifier: the text of each style.
    #[serde(default)]
    pub styles: BTreeMap<String, Paths>,
    /// Without it, one training paragraph in fifty is held out.
    pub validation: Option<PathBuf>,
    /// How much more often to draw from the files whose names start with each key.
    #[serde(default)]
    pub weights: BTreeMap<String, f64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(from = "OneOrMany")]
pub struct Paths(pub Vec<PathBuf>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path or a list of paths")]
enum OneOrMany {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

impl From<OneOrMany> for Paths {
    fn from(paths: OneOrMany) -> Self {
        match paths {
            OneOrMany::One(path) => Self(vec![path]),
            OneOrMany::Many(paths) => Self(paths),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VocabularyRecipe {
    pub kind: VocabularyKind,
    pub size: usize,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VocabularyKind {
    Word,
    /// Whatever stands between spaces, for a corpus that is already tokenised.
    Tokenised,
    /// Words and signs in lower case, for a classifier. It cannot be written with.
    Uncased,
    Character,
    Bpe,
}

/// How passages are cut and blanked.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gaps {
    /// Gaps per word of a passage.
    pub rate: f64,
    /// The relative frequency of gaps of one word, of two, and so on.
    pub lengths: Vec<f64>,
    /// Sentences join a passage until it reaches a length drawn from this range, in words.
    pub passage_words: [usize; 2],
    /// Each paragraph is a whole passage, and shows its own gaps, `⟦like this⟧`.
    pub marked: bool,
}

impl Default for Gaps {
    fn default() -> Self {
        Self {
            rate: 0.1,
            lengths: vec![31.0, 29.0, 17.0, 14.0, 4.0, 2.5, 1.5, 1.0],
            passage_words: [8, 36],
            marked: false,
        }
    }
}

/// The share of a reader's cases that are changed in each way.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variety {
    /// Names, months and figures are replaced.
    pub swap: f64,
    /// Another case's notes are added.
    pub mix: f64,
    /// The notes are wrapped, as old mail is.
    pub wrap: f64,
    pub without_notes: f64,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Training {
    pub steps: u64,
    /// Passages in each step.
    pub batch: usize,
    /// The peak rate. It rises over `warmup` steps, then falls linearly to zero.
    pub learning_rate: f64,
    #[serde(default)]
    pub warmup: u64,
    #[serde(default)]
    pub weight_decay: f64,
    #[serde(default)]
    pub seed: u64,
    /// Multiplies the large matrices in bfloat16, where the hardware has it.
    #[serde(default)]
    pub bfloat16: bool,
    /// Moves the inner matrices of a model, or of its adapters, with Muon, not Adam.
    #[serde(default)]
    pub muon: bool,
    /// A checkpoint whose weights a new run starts from.
    pub start_from: Option<PathBuf>,
    #[serde(default = "number::<50>")]
    pub checkpoint_every: u64,
    #[serde(default = "number::<500>")]
    pub validate_every: u64,
    #[serde(default = "number::<16>")]
    pub validation_batches: u64,
}

fn number<const N: u64>() -> u64 {
    N
}

impl Recipe {
    /// Reads a recipe, whose paths are relative to its own folder.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            // TOML forbids lone carriage returns.
            let text = lacuna::read_text(path)?.replace("\r\n", "\n").replace('\r', "\n");
            let format = text
                .parse::<toml::Table>()?
                .get("format")
                .and_then(toml::Value::as_integer)
                .unwrap_or(FORMAT);
            ensure!(
                format <= FORMAT,
                "it has format {format}, and this trainer reads up to {FORMAT}"
            );
            let mut recipe: Self = toml::from_str(&text)?;
            recipe.check()?;
            recipe.anchor(&std::path::absolute(path)?.with_file_name(""));
            Ok(recipe)
        };
        read().with_context(|| format!("cannot use the recipe {}", path.display()))
    }

    fn anchor(&mut self, folder: &Path) {
        let Data { train, styles, validation, .. } = &mut self.data;
        let texts = styles.values_mut().chain([train]).flat_map(|paths| &mut paths.0);
        for path in texts.chain(validation).chain(&mut self.training.start_from) {
            *path = folder.join(&path);
        }
        if let Architecture::Adapter(spec) = &mut self.model
            && spec.encoder.name.starts_with('.')
        {
            spec.encoder.name = folder.join(&spec.encoder.name).to_string_lossy().into_owned();
        }
    }

    fn check(&self) -> Result<()> {
        let plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let named = self.name.starts_with(char::is_alphanumeric) && self.name.chars().all(plain);
        ensure!(named, "`name` names files, so it takes letters, digits, `-`, `_` and `.` only");
        let Training { steps, batch, checkpoint_every, validate_every, validation_batches, .. } =
            self.training;
        let mut positive = vec![
            ("training.steps", steps as f64),
            ("training.batch", batch as f64),
            ("training.learning_rate", self.training.learning_rate),
            ("training.checkpoint_every", checkpoint_every as f64),
            ("training.validate_every", validate_every as f64),
            ("training.validation_batches", validation_batches as f64),
            ("gaps.rate", self.gaps.rate),
            ("gaps.lengths", self.gaps.lengths.iter().sum()),
        ];
        positive.extend(self.data.weights.values().map(|&weight| ("data.weights", weight)));
        match &self.model {
            Architecture::Paper(spec)
            | Architecture::LengthAware(spec)
            | Architecture::Insertion(spec)
            | Architecture::Classifier(ClassifierSpec { encoder: spec, .. }) => {
                let vocabulary = self
                    .vocabulary
                    .context("a model trained from scratch needs a [vocabulary] table")?;
                let by_character = matches!(vocabulary.kind, VocabularyKind::Character);
                ensure!(
                    by_character || !matches!(self.model, Architecture::LengthAware(_)),
                    "a length-aware model counts characters; set `vocabulary.kind = \"character\"`"
                );
                positive.extend([
                    ("vocabulary.size", vocabulary.size as f64),
                    ("model.paper.width", spec.width as f64),
                    ("model.paper.heads", spec.heads as f64),
                    ("model.paper.feed_forward", spec.feed_forward as f64),
                ]);
                ensure!(
                    spec.width.is_multiple_of(2 * spec.heads),
                    "`width` must be a multiple of twice `heads`"
                );
                ensure!((0.0..1.0).contains(&spec.dropout), "`dropout` must be from 0 to below 1");
            }
            Architecture::Adapter(spec) => {
                ensure!(
                    self.vocabulary.is_none(),
                    "an adapter uses its encoder's vocabulary; remove [vocabulary]"
                );
                positive.push(("model.adapter.rank", spec.rank as f64));
                positive.push(("model.adapter.head_width", spec.head_width as f64));
            }
        }
        match (self.baseline, &self.model) {
            (None, _)
            | (Some(Baseline::Pythia), Architecture::LengthAware(_))
            | (Some(Baseline::BertLm | Baseline::Masked), Architecture::Paper(_)) => {}
            _ => bail!(
                "the baseline `pythia` needs [model.length_aware], and the others [model.paper]"
            ),
        }
        ensure!(
            !self.gaps.marked || matches!(self.model, Architecture::Adapter(_)),
            "`gaps.marked` needs [model.adapter]"
        );
        self.check_styles()?;
        self.check_reader()?;
        for (key, value) in positive {
            ensure!(value > 0.0 && value.is_finite(), "`{key}` must be above zero");
        }
        ensure!(self.model.window() >= 8, "`window` must be at least 8");
        ensure!(
            self.gaps.lengths.iter().all(|&share| share >= 0.0),
            "`gaps.lengths` cannot be negative"
        );
        ensure!(self.gaps.passage_words.is_sorted(), "`gaps.passage_words` must be [least, most]");
        Ok(())
    }

    fn check_reader(&self) -> Result<()> {
        let Some(Variety { swap, mix, wrap, without_notes }) = self.reader else { return Ok(()) };
        ensure!(matches!(self.model, Architecture::Adapter(_)), "a reader needs [model.adapter]");
        ensure!(self.data.validation.is_some(), "a reader needs `data.validation`");
        let are_shares = [swap, mix, wrap, without_notes].iter().all(|it| (0.0..=1.0).contains(it));
        ensure!(are_shares, "the values under [reader] must be from 0 to 1");
        Ok(())
    }

    fn check_styles(&self) -> Result<()> {
        let Data { train, styles, validation, .. } = &self.data;
        let uncased = self.vocabulary.is_some_and(|it| matches!(it.kind, VocabularyKind::Uncased));
        let Architecture::Classifier(spec) = &self.model else {
            ensure!(
                styles.is_empty() && !uncased,
                "only a classifier takes `data.styles` or an uncased vocabulary"
            );
            ensure!(!train.0.is_empty(), "`data.train` is missing");
            return Ok(());
        };
        ensure!(
            train.0.is_empty() && validation.is_none(),
            "a classifier's text goes under [data.styles], and some of it is held out"
        );
        ensure!(
            styles.len() > 1
                && styles.keys().eq(&spec.styles)
                && styles.values().all(|it| !it.0.is_empty()),
            "`model.classifier.styles` must list, in alphabetical order, two or more styles that have text under [data.styles]"
        );
        Ok(())
    }
}
