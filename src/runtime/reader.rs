//! Runs the reader: its adapters on a writer's graph, so that the encoder is in memory once, and
//! then its heads.

use std::{
    collections::VecDeque,
    env,
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Result, ensure};
use lacuna_onnx::{Architecture, EncoderSource, Manifest, Precision, reader::ADAPTERS};
use ort::value::{DynValue, Tensor};

use super::{
    Model, Settings,
    graph::{self, Graph},
    library::ensure_runtime,
};
use crate::{
    cancel::Cancel,
    fetch::{Bundle, Progress, Source, builtin},
    reader::{self, Actions, Piece, Scores, Window},
};

const BUILT_IN: &str = "lacuna-reader";
/// How many passes are remembered.
const REMEMBERED: usize = 64;

/// All of a reader but the encoder.
#[doc(hidden)]
pub struct Heads {
    adapters: Vec<(String, DynValue)>,
    graph: Graph,
}

pub struct Reader {
    host: Arc<Model>,
    heads: Heads,
    /// The last passes, by the hash of their text.
    passes: Mutex<VecDeque<(u64, Arc<[Actions]>)>>,
}

/// The reader to use, if there is any.
pub fn chosen() -> Option<String> {
    let named = env::var("LACUNA_READER").ok().filter(|name| !name.is_empty());
    named.or_else(|| builtin().iter().any(|it| it.name == BUILT_IN).then(|| BUILT_IN.to_owned()))
}

pub fn bundle(name: &str, progress: &dyn Progress, cancel: &Cancel) -> Result<Bundle> {
    let bundle = Source::find(Some(name))?.ensure(&[Precision::Fp32], progress, cancel)?;
    ensure!(bundle.manifest.is_reader(), "{name} is not a reader");
    Ok(bundle)
}

fn encoder_of(manifest: &Manifest) -> Option<&EncoderSource> {
    let Architecture::Adapter(spec) = &manifest.architecture else { return None };
    Some(&spec.encoder)
}

impl Model {
    /// Whether a reader can run on this model's graph. Those of bundles from before there was a
    /// reader have no inputs for it.
    fn hosts(&self, reader: &Manifest) -> bool {
        let is_same = |(own, other): (&EncoderSource, &EncoderSource)| {
            own.files == other.files && (!own.files.is_empty() || own.name == other.name)
        };
        encoder_of(&self.manifest).zip(encoder_of(reader)).is_some_and(is_same)
            && self.graph.has_optional("kept")
    }
}

impl Heads {
    pub fn load(
        name: &str,
        settings: &Settings,
        host: &Model,
        progress: &dyn Progress,
        cancel: &Cancel,
    ) -> Result<Self> {
        Self::open(&bundle(name, progress, cancel)?, settings, host, progress, cancel)
    }

    fn open(
        Bundle { folder, manifest, precision }: &Bundle,
        settings: &Settings,
        host: &Model,
        progress: &dyn Progress,
        cancel: &Cancel,
    ) -> Result<Self> {
        let (reader, writer) = (&manifest.name, &host.manifest.name);
        ensure!(
            host.hosts(manifest),
            "the reader {reader} needs another encoder than {writer} has"
        );
        let runtime = ensure_runtime(settings, progress, cancel)?;
        let load = |file: &str, inputs: &[&str]| {
            let options = graph::options(&runtime, host.device, Some(1))?;
            Graph::load(options, host.device, &folder.join(file), inputs)
        };
        Ok(Self {
            adapters: load(ADAPTERS, &[])?.constants()?,
            graph: load(&precision.graph(), &["states", "attention", "masks"])?,
        })
    }

    pub fn scores(&self, host: &Model, window: &Window) -> Result<Scores> {
        let input = |name: &str, values: Vec<i64>| -> Result<_> {
            Ok((name.to_owned(), Tensor::from_array(([values.len()], values))?.into_dyn()))
        };
        let masks = input("masks", window.masks.iter().map(|&mask| mask as i64).collect())?;
        let (kept, read) = (input("kept", vec![1])?, ["states", "attention"]);
        let extra = self.adapters.iter().chain([&masks, &kept]);
        let mut encoded = host.adapter().encode(&window.tokens, extra, &read)?;
        let mut inputs = vec![masks];
        for name in read {
            inputs.push((name.to_owned(), encoded.take(name)?));
        }
        let outputs =
            self.graph.run(&inputs, &["starts", "declines", "ends", "spans", "wants"], &[])?;
        let floats = |name| outputs.floats(name).map(<[f32]>::to_vec);
        let scores = Scores {
            starts: floats("starts")?,
            declines: floats("declines")?,
            ends: floats("ends")?,
            spans: floats("spans")?,
            wants: floats("wants")?,
        };
        ensure!(scores.fit(window), "the reader's graph gives scores of the wrong shape");
        Ok(scores)
    }
}

impl Reader {
    /// Runs on `writer` or, if it cannot, on the default model beside it. It is `None` where that
    /// would have to be downloaded.
    pub fn load(writer: &Arc<Model>, settings: &Settings) -> Result<Option<Self>> {
        let (Some(name), cancel) = (chosen(), &Cancel::default()) else { return Ok(None) };
        let bundle = bundle(&name, &(), cancel)?;
        let host = if writer.hosts(&bundle.manifest) {
            writer.clone()
        } else {
            let (device, precision) = (writer.device, None);
            let settings = Settings { model: None, device, precision, ..settings.clone() };
            if !Source::find(None)?.is_at_hand(settings.precisions(device)[0]) {
                return Ok(None);
            }
            Arc::new(Model::load(&settings, &(), cancel)?)
        };
        let heads = Heads::open(&bundle, settings, &host, &(), cancel)?;
        Ok(Some(Self { host, heads, passes: Mutex::default() }))
    }

    /// A reader for another job than facts, on a `host` that has its encoder.
    pub fn on(name: &str, host: &Arc<Model>, settings: &Settings) -> Result<Self> {
        let heads = Heads::load(name, settings, host, &(), &Cancel::default())?;
        Ok(Self { host: host.clone(), heads, passes: Mutex::default() })
    }
}

impl reader::Reader for Reader {
    fn read(&self, notes: &str, canvas: &[Piece]) -> Result<Arc<[Actions]>> {
        let mut hasher = DefaultHasher::new();
        (notes, canvas).hash(&mut hasher);
        let key = hasher.finish();
        // Held during the pass, so that the blanks of one window wait for it and do not repeat it.
        let mut passes = self.passes.lock().unwrap_or_else(PoisonError::into_inner);
        let known = passes.iter().position(|(other, _)| *other == key);
        let actions = match known.and_then(|index| passes.remove(index)) {
            Some((_, actions)) => actions,
            None => {
                let window = self.host.vocabulary.window(notes, canvas)?;
                let scores = self.heads.scores(&self.host, &window)?;
                (0..window.masks.len()).map(|blank| scores.actions(&window, blank)).collect()
            }
        };
        passes.push_front((key, actions.clone()));
        passes.truncate(REMEMBERED);
        Ok(actions)
    }
}
