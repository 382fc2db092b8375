//! Turns a checkpoint into a bundle: a self-contained folder that ONNX Runtime can run.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{
    Architecture, Checkpoint, Digest, Encoder, Manifest, Precision, Staged,
    graph::{Builder, adapter, paper, reader, scratch},
    reader::ADAPTERS,
};

pub struct Export<'a> {
    pub checkpoint: &'a Checkpoint,
    /// An adapter's encoder.
    pub encoder: Option<&'a Encoder>,
    pub precisions: &'a [Precision],
    /// The model card. Without one, a short card is made from the checkpoint.
    pub card: Option<&'a str>,
}

impl Export<'_> {
    /// Writes the bundle beside `target`. The caller keeps other writers of `target` away.
    pub fn stage(&self, target: &Path) -> Result<Staged> {
        let target: PathBuf = std::path::absolute(target)?.components().collect();
        let is_empty = fs::read_dir(&target).is_ok_and(|mut entries| entries.next().is_none());
        let replaceable = !target.exists() || is_empty || holds_only_a_bundle(&target);
        ensure!(
            replaceable,
            "{} holds something other than a bundle; choose another folder",
            target.display()
        );
        let staged = Staged::beside(&target);
        fs::remove_dir_all(staged.path()).ok();
        self.write(staged.path())
            .with_context(|| format!("cannot write the bundle {}", target.display()))?;
        Ok(staged)
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let header = &self.checkpoint.header;
        fs::create_dir_all(folder)?;
        if !self.checkpoint.is_reader() {
            fs::write(folder.join(Manifest::TOKENIZER), self.tokenizer()?)?;
        }
        fs::write(
            folder.join(Manifest::CARD),
            self.card.map_or_else(|| header.card(), str::to_owned),
        )?;
        let phrases = self.checkpoint.phrases()?;
        if !phrases.is_empty() {
            fs::write(folder.join(Manifest::PHRASES), phrases)?;
        }
        for &precision in self.precisions {
            self.write_graphs(folder, precision)?;
        }
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            fs::File::options().append(true).open(entry.path())?.sync_all()?;
            files.insert(
                entry.file_name().to_string_lossy().into_owned(),
                Digest::of_file(&entry.path())?,
            );
        }
        let order = header.architecture.order();
        let manifest = Manifest {
            format: Manifest::FORMAT,
            name: header.name.clone(),
            language: header.language.clone(),
            architecture: header.architecture.clone(),
            order,
            actions: header
                .architecture
                .actions()
                .iter()
                .map(|&action| action.to_owned())
                .collect(),
            specials: header.specials,
            precisions: self.precisions.to_vec(),
            files,
        };
        Ok(fs::write(folder.join(Manifest::FILE), serde_json::to_string_pretty(&manifest)? + "\n")?)
    }

    fn tokenizer(&self) -> Result<Vec<u8>> {
        Ok(match (&self.checkpoint.header.tokenizer, self.encoder) {
            (_, Some(encoder)) => fs::read(&encoder.tokenizer)?,
            (own, None) => own.clone().context("the checkpoint has no tokenizer")?.into_bytes(),
        })
    }

    fn write_graphs(&self, folder: &Path, precision: Precision) -> Result<()> {
        let mut graph = Builder::new(&folder.join(precision.graph()), precision)?;
        match &self.checkpoint.header.architecture {
            Architecture::Adapter(spec) if self.checkpoint.is_reader() => {
                ensure!(precision == Precision::Fp32, "a reader's own graphs are fp32");
                reader::write(&mut graph, spec, self.checkpoint)?;
                let mut adapters = Builder::new(&folder.join(ADAPTERS), precision)?;
                reader::write_adapters(&mut adapters, spec, self.checkpoint)?;
                adapters.finish()?;
            }
            Architecture::Adapter(spec) => {
                let encoder = self.encoder.context("an adapter needs its encoder")?;
                adapter::write(&mut graph, spec, encoder, self.checkpoint)?;
            }
            Architecture::Paper(spec) => {
                paper::write(&mut graph, spec, self.checkpoint)?;
                let mut sides = Builder::new(&folder.join(precision.sides_graph()), precision)?;
                paper::write_sides(&mut sides, spec, self.checkpoint)?;
                sides.finish()?;
            }
            Architecture::LengthAware(spec) => {
                scratch::length_aware(&mut graph, spec, self.checkpoint)?
            }
            Architecture::Insertion(spec) => scratch::insertion(&mut graph, spec, self.checkpoint)?,
            Architecture::Classifier(spec) => {
                scratch::classifier(&mut graph, spec, self.checkpoint)?
            }
        }
        graph.finish()
    }
}

/// Whether replacing the folder would lose nothing but a bundle.
fn holds_only_a_bundle(folder: &Path) -> bool {
    let (Ok(manifest), Ok(entries)) = (Manifest::read(folder), fs::read_dir(folder)) else {
        return false;
    };
    let mut names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.all(|name| {
        name == Manifest::FILE || name == ".DS_Store" || manifest.files.contains_key(&name)
    })
}
