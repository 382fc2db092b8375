//! Paragraphs read from text files, and drawn at random by weight.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use liblzma::read::XzDecoder;
use rand::{
    Rng,
    distr::{Distribution, weighted::WeightedIndex},
};

use crate::recipe::Data;

const HOLD_OUT_ONE_IN: usize = 50;

pub struct Corpus {
    paragraphs: Vec<String>,
    weights: WeightedIndex<f64>,
}

impl Corpus {
    /// The training and the validation corpus. With `by_length`, a paragraph is drawn in
    /// proportion to its length, which suits cutting a passage out of it.
    pub fn load(data: &Data, by_length: bool) -> Result<(Self, Self)> {
        let mut train = read(&data.train, &data.weights)?;
        let validation = match &data.validation {
            Some(path) => read(path, &data.weights)?,
            None => {
                let path = data.train.display();
                ensure!(
                    train.len() > 1,
                    "{path} has one paragraph, so none can be held out; set `data.validation`"
                );
                let mut index = 0..;
                train
                    .extract_if(.., |_| index.next().is_some_and(|i| i % HOLD_OUT_ONE_IN == 1))
                    .collect()
            }
        };
        Ok((Self::new(train, by_length)?, Self::new(validation, by_length)?))
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::new(read(path, &BTreeMap::new())?, true)
    }

    fn new(paragraphs: Vec<(String, f64)>, by_length: bool) -> Result<Self> {
        let weigh = |(text, weight): &(String, f64)| {
            if by_length { weight * text.len() as f64 } else { *weight }
        };
        let weights = WeightedIndex::new(paragraphs.iter().map(weigh))?;
        Ok(Self { paragraphs: paragraphs.into_iter().map(|(text, _)| text).collect(), weights })
    }

    pub fn paragraphs(&self) -> &[String] {
        &self.paragraphs
    }

    pub fn draw(&self, rng: &mut impl Rng) -> &str {
        &self.paragraphs[self.weights.sample(rng)]
    }
}

fn read(path: &Path, weights: &BTreeMap<String, f64>) -> Result<Vec<(String, f64)>> {
    let mut paragraphs = Vec::new();
    for file in files(path).with_context(|| format!("cannot read the corpus {}", path.display()))? {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        // Keys sort with prefixes first, so the last match is the most specific.
        let weight = weights
            .iter()
            .rfind(|(key, _)| name.starts_with(*key))
            .map_or(1.0, |(_, weight)| *weight);
        let text = read_file(&file)
            .with_context(|| format!("cannot read the corpus {}", file.display()))?;
        let lines = text
            .split(['\n', '\r'])
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        paragraphs.extend(lines.filter(|line| !line.is_empty()).map(|line| (line, weight)));
    }
    let path = path.display();
    ensure!(
        !paragraphs.is_empty(),
        "the corpus {path} is empty; it needs .txt or .txt.xz files with a paragraph a line"
    );
    Ok(paragraphs)
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if !name.starts_with('.') && (name.ends_with(".txt") || name.ends_with(".txt.xz")) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

fn read_file(path: &Path) -> Result<String> {
    if path.extension().is_none_or(|extension| extension != "xz") {
        return lacuna::read_text(path);
    }
    let mut text = String::new();
    XzDecoder::new(File::open(path)?).read_to_string(&mut text)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
