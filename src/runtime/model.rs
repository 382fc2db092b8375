//! A bundle loaded on a device.

use std::{fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use lacuna_onnx::{Architecture, Manifest, Precision, Specials};

use super::{
    Device, Runtime, Settings, Vocabulary,
    adapter::{self, Adapter},
    graph::{self, Graph},
    has_nvidia_driver,
    library::ensure_runtime,
    paper::{self, Paper},
    scratch::{self, WordsOnly},
};
use crate::{
    blm::{Network, Phrasebook, Token},
    cancel::Cancel,
    fetch::{Bundle, Progress, Source},
};

pub struct Model {
    pub(crate) manifest: Manifest,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) phrasebook: Option<Phrasebook>,
    /// Never `Auto`.
    pub(crate) device: Device,
    pub(crate) precision: Precision,
    /// Why `auto` settled for the CPU on a machine that seemed to have a GPU.
    pub(crate) fallback: Option<String>,
    pub(super) graph: Graph,
    sides: Option<Graph>,
}

impl Model {
    pub fn load(settings: &Settings, progress: &dyn Progress, cancel: &Cancel) -> Result<Self> {
        let source = Source::find(settings.model.as_deref())?;
        settings.check_device()?;
        // A wrong model should be reported before anything else is downloaded for it.
        match &source {
            Source::Bundle(folder) => drop(Manifest::read(folder)?),
            Source::Remote(remote) => remote.ensure(progress, cancel)?,
            Source::Archive(_) | Source::Checkpoint { .. } => {}
        }
        let runtime = ensure_runtime(settings, progress, cancel)?;
        let on = |device| Self::load_on(device, &source, &runtime, settings, progress, cancel);
        // A missing library or an unsupported GPU shows only when a graph runs.
        let tried = |device| on(device).and_then(|model| model.warm_up().map(|()| model));
        match settings.device {
            Device::Auto if has_nvidia_driver() || graph::has_cuda_provider() => {
                tried(Device::Cuda).or_else(|error| {
                    cancel.check()?;
                    Ok(Self { fallback: Some(format!("{error:#}")), ..tried(Device::Cpu)? })
                })
            }
            Device::Auto | Device::Cpu => on(Device::Cpu),
            Device::Cuda => tried(Device::Cuda),
        }
    }

    /// Runs the graph once, on a text of one blank.
    fn warm_up(&self) -> Result<()> {
        let Specials { start, end, blank } = self.manifest.specials;
        let question = [(vec![start, blank, end], vec![1])];
        let ran = match self.manifest.architecture {
            Architecture::Adapter(_) => self.adapter().words(&question).map(drop),
            Architecture::Classifier(_) => self.classify(&[&[blank]]).map(drop),
            _ => scratch::words(&self.graph, &question).map(drop),
        };
        ran.with_context(|| {
            match self.manifest.architecture.convolves() && self.device == Device::Cuda {
                true => "the model does not run on CUDA, where it needs cuDNN 9".to_owned(),
                false => format!("the model does not run on the device `{}`", self.device),
            }
        })
    }

    fn load_on(
        device: Device,
        source: &Source,
        runtime: &Runtime,
        settings: &Settings,
        progress: &dyn Progress,
        cancel: &Cancel,
    ) -> Result<Self> {
        let options = || graph::options(runtime, device, settings.threads);
        if device == Device::Cuda {
            let path = runtime.path.display();
            ensure!(
                graph::has_cuda_provider(),
                "{path} has no CUDA provider; run `lacuna model pull --device cuda` and restart"
            );
            options().context("cannot use CUDA, which needs CUDA 13")?;
        }
        let bundle = source.ensure(&settings.precisions(device), progress, cancel)?;
        let name = &bundle.manifest.name;
        ensure!(
            !bundle.manifest.is_reader(),
            "{name} is a reader; name it in LACUNA_READER instead"
        );
        let (folder, precision) = (&bundle.folder, bundle.precision);
        let load = |file: String, inputs: &[&str]| {
            Graph::load(options()?, device, &folder.join(file), inputs)
        };
        let (vocabulary, graphs) = thread::scope(|scope| {
            let vocabulary = scope.spawn(|| Vocabulary::read(&folder.join(Manifest::TOKENIZER)));
            let graphs = match bundle.manifest.architecture {
                Architecture::Adapter(_) => {
                    load(precision.graph(), &adapter::INPUTS).map(|graph| (graph, None))
                }
                Architecture::LengthAware(_) | Architecture::Insertion(_) => {
                    load(precision.graph(), &scratch::INPUTS).map(|graph| (graph, None))
                }
                Architecture::Classifier(_) => {
                    load(precision.graph(), &scratch::INPUTS[..2]).map(|graph| (graph, None))
                }
                Architecture::Paper(_) => {
                    load(precision.graph(), &scratch::INPUTS).and_then(|graph| {
                        Ok((graph, Some(load(precision.sides_graph(), &paper::SIDES_INPUTS)?)))
                    })
                }
            };
            (
                vocabulary
                    .join()
                    .unwrap_or_else(|_| Err(anyhow!("the bundle's tokenizer is damaged"))),
                graphs,
            )
        });
        let (vocabulary, (graph, sides)) = (vocabulary?, graphs?);
        Ok(Self {
            phrasebook: phrasebook(&bundle)?,
            manifest: bundle.manifest,
            vocabulary,
            device,
            precision,
            fallback: None,
            graph,
            sides,
        })
    }

    /// A network for one piece of work. It remembers the last context that it encoded.
    pub fn network(&self) -> Box<dyn Network + '_> {
        let (graph, specials) = (&self.graph, self.manifest.specials);
        match (&self.sides, &self.manifest.architecture) {
            (Some(sides), _) => Box::new(Paper { encoder: graph, sides, specials }),
            (_, Architecture::Adapter(_)) => Box::new(self.adapter()),
            (_, architecture) => {
                let slots = matches!(architecture, Architecture::Insertion(_));
                Box::new(WordsOnly { graph, specials, slots })
            }
        }
    }

    pub(super) fn adapter(&self) -> Adapter<'_> {
        let Manifest { order, specials, .. } = self.manifest;
        Adapter { graph: &self.graph, order, specials, encoded: None }
    }

    /// For each text, `log p(token at the index | the others)`, if the model has a masked
    /// language model inside.
    pub fn masked(&self, texts: &[(Vec<Token>, usize)]) -> Option<Result<Vec<f64>>> {
        let Specials { start, end, blank } = self.manifest.specials;
        let question = |(text, index): &(Vec<Token>, usize)| {
            let (before, after) = (&text[..*index], &text[index + 1..]);
            ([&[start], before, &[blank], after, &[end]].concat(), vec![index + 1])
        };
        let pick = |((text, index), row): (&(Vec<Token>, usize), Vec<f32>)| {
            row.get(text[*index] as usize).map_or(f64::NEG_INFINITY, |&value| value.into())
        };
        matches!(self.manifest.architecture, Architecture::Adapter(_)).then(|| {
            let rows = self.adapter().words(&Vec::from_iter(texts.iter().map(question)))?;
            Ok(texts.iter().zip(rows).map(pick).collect())
        })
    }

    /// Whether the network can work on several gaps of one canvas at once.
    pub(crate) fn fills_jointly(&self) -> bool {
        self.sides.is_some()
    }
}

fn phrasebook(bundle: &Bundle) -> Result<Option<Phrasebook>> {
    let Some(file) = bundle.manifest.files.get(Manifest::PHRASES) else { return Ok(None) };
    let (path, limit) = (bundle.folder.join(Manifest::PHRASES), Manifest::MOST_PHRASE_BYTES);
    ensure!(file.bytes <= limit, "{} is over {limit} bytes", path.display());
    let lines =
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Some(Phrasebook::parse(&lines)))
}
