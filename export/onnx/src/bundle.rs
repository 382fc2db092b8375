//! Turns a checkpoint into a bundle: a self-contained folder that ONNX Runtime can run.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{
    Architecture, Checkpoint, Digest, Encoder, Header, Manifest, Precision,
    graph::{Builder, adapter, paper},
};

pub struct Export<'a> {
    pub checkpoint: &'a Checkpoint,
    /// An adapter's encoder.
    pub encoder: Option<&'a Encoder>,
    pub precisions: &'a [Precision],
    /// The model card. Without one, a short card is made from the checkpoint.
    pub card: Option<&'a str>,
}

/// A whole bundle under a temporary name, removed unless it is published.
pub struct Staged {
    folder: PathBuf,
    target: PathBuf,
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
        // A fixed name, so that the next attempt clears what a killed one left.
        let staged = Staged { folder: target.with_added_extension("partial"), target };
        fs::remove_dir_all(&staged.folder).ok();
        self.write(&staged.folder)
            .with_context(|| format!("cannot write the bundle {}", staged.target.display()))?;
        Ok(staged)
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let header = &self.checkpoint.header;
        fs::create_dir_all(folder)?;
        let tokenizer = match (&header.tokenizer, self.encoder) {
            (_, Some(encoder)) => fs::read(&encoder.tokenizer)?,
            (tokenizer, None) => {
                tokenizer.clone().context("the checkpoint has no tokenizer")?.into_bytes()
            }
        };
        fs::write(folder.join(Manifest::TOKENIZER), tokenizer)?;
        fs::write(
            folder.join(Manifest::CARD),
            self.card.map_or_else(|| card(header), str::to_owned),
        )?;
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
            actions: order.actions().iter().map(|&action| action.to_owned()).collect(),
            specials: header.specials,
            precisions: self.precisions.to_vec(),
            files,
        };
        Ok(fs::write(folder.join(Manifest::FILE), serde_json::to_string_pretty(&manifest)? + "\n")?)
    }

    fn write_graphs(&self, folder: &Path, precision: Precision) -> Result<()> {
        let mut graph = Builder::new(&folder.join(precision.graph()), precision)?;
        match &self.checkpoint.header.architecture {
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
        }
        graph.finish()
    }
}

impl Staged {
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Gives the bundle its name, replacing an earlier bundle there.
    pub fn publish(self) -> Result<()> {
        let earlier = self.target.with_added_extension("replaced");
        let swap = || {
            fs::remove_dir_all(&earlier).ok();
            if self.target.exists() {
                fs::rename(&self.target, &earlier)?;
            }
            fs::rename(&self.folder, &self.target)
        };
        swap().with_context(|| format!("cannot write the bundle {}", self.target.display()))?;
        fs::remove_dir_all(earlier).ok();
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).ok();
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

fn card(header: &Header) -> String {
    let Header { name, language, step, .. } = header;
    let network = match &header.architecture {
        Architecture::Paper(spec) => {
            format!("{} layers of width {}, trained from scratch", spec.layers, spec.width)
        }
        Architecture::Adapter(spec) => {
            format!("rank-{} adapters on `{}`", spec.rank, spec.encoder.name)
        }
    };
    let actions = header.architecture.order().actions().join("`, `");
    let loss = header
        .validation_loss
        .map_or("not measured".to_owned(), |loss| format!("{loss:.3} nats a token"));
    format!(
        "# {name}\n\nA Blank Language Model for Lacuna.\n\n- Network: {network}\n- Language: {language}\n\
         - Actions: `{actions}`\n- Training steps: {step}\n- Validation loss: {loss}\n"
    )
}
