//! One ONNX graph, loaded on a device.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    sync::{Mutex, PoisonError},
    thread,
};

use anyhow::{Context, Result, anyhow, ensure};
use ort::{
    ep::{CUDA, ExecutionProvider},
    memory::{AllocationDevice, AllocatorType, MemoryInfo, MemoryType},
    session::{
        Session,
        builder::{AutoDevicePolicy, SessionBuilder},
    },
    value::{DynValue, Tensor},
};

use super::{Device, Runtime};

/// Steps are small, and past this many threads they only wait for each other.
const MOST_THREADS: usize = 8;

pub struct Graph {
    session: Mutex<Session>,
    device: Device,
}

pub struct Outputs(HashMap<String, DynValue>);

/// Whether this build of the runtime has the CUDA provider. It says nothing of the GPU.
pub fn has_cuda_provider() -> bool {
    CUDA::is_available().unwrap_or(false)
}

/// Options for a device. This is where CUDA fails if its libraries are missing.
pub fn options(
    runtime: &Runtime,
    device: Device,
    threads: Option<usize>,
) -> Result<SessionBuilder> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.unwrap_or(MOST_THREADS).clamp(1, cores);
    let configure = || -> ort::Result<SessionBuilder> {
        let builder = Session::builder(&runtime.environment)?
            .with_intra_threads(threads)?
            // Sizes change at every step, so a remembered memory plan would never be used again.
            .with_memory_pattern(false)?
            // A hidden key's weight comes out as a denormal number, and products with those are slow.
            .with_config_entry("session.set_denormal_as_zero", "1")?
            // Threads spin between operators, which is fast, but must sleep between runs.
            .with_config_entry("session.force_spinning_stop", "1")?;
        Ok(match device {
            // Without `error_on_failure`, ONNX Runtime would silently use the CPU.
            Device::Cuda => {
                builder.with_execution_providers([CUDA::default().build().error_on_failure()])?
            }
            // Left to itself, `ort` would pick a device, such as CoreML on Apple Silicon.
            Device::Auto | Device::Cpu => builder.with_auto_device(AutoDevicePolicy::PreferCPU)?,
        })
    };
    configure().map_err(|error| anyhow!("{error}"))
}

/// Whether a graph has the fast 8-bit product. CUDA lacks it, and would silently leave it to the CPU.
fn needs_cpu(graph: &[u8]) -> bool {
    memchr::memmem::find(graph, b"DynamicQuantizeMatMul").is_some()
}

impl Graph {
    /// Loads a graph and checks that it takes `inputs`.
    pub fn load(
        mut options: SessionBuilder,
        device: Device,
        path: &Path,
        inputs: &[&str],
    ) -> Result<Self> {
        ensure!(
            device != Device::Cuda || !needs_cpu(&fs::read(path)?),
            "{} runs on a CPU only; for CUDA, export or pack the model with --precision fp16",
            path.display()
        );
        let session = options
            .commit_from_file(path)
            .with_context(|| format!("cannot load {}", path.display()))?;
        for name in inputs {
            let takes = session.inputs().iter().any(|input| input.name() == *name);
            ensure!(
                takes,
                "{} is not the graph that its manifest describes: it has no input `{name}`",
                path.display()
            );
        }
        Ok(Self { session: Mutex::new(session), device })
    }

    /// Whether a run may give this input, or leave it out.
    pub fn has_optional(&self, name: &str) -> bool {
        let session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        session.overridable_initializers().iter().any(|input| input.name() == name)
    }

    /// All the outputs of a graph that has no inputs. They stay on the device.
    pub fn constants(&self) -> Result<Vec<(String, DynValue)>> {
        let session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let names: Vec<String> = session.outputs().iter().map(|it| it.name().to_owned()).collect();
        drop(session);
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        Ok(self.run([], &[], &names)?.0.into_iter().collect())
    }

    /// An empty tensor for each input whose name starts with `prefix`.
    pub fn empty_inputs(&self, prefix: &str) -> Result<Vec<(String, DynValue)>> {
        let session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let mut inputs = Vec::new();
        for input in session.inputs().iter().filter(|input| input.name().starts_with(prefix)) {
            let shape = input.dtype().tensor_shape().context("an input is not a tensor")?;
            let shape: Vec<i64> = shape.iter().map(|&size| size.max(0)).collect();
            inputs.push((
                input.name().to_owned(),
                Tensor::<f32>::new(session.allocator(), shape)?.into_dyn(),
            ));
        }
        Ok(inputs)
    }

    /// Returns the outputs in `read`, and those in `keep`, which stay on the device.
    pub fn run<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a (String, DynValue)>,
        read: &[&str],
        keep: &[&str],
    ) -> Result<Outputs> {
        let memory =
            |device| MemoryInfo::new(device, 0, AllocatorType::Device, MemoryType::Default);
        let host = memory(AllocationDevice::CPU)?;
        let device = memory(if self.device == Device::Cuda {
            AllocationDevice::CUDA
        } else {
            AllocationDevice::CPU
        })?;
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let mut binding = session.create_binding()?;
        for (name, value) in inputs {
            binding.bind_input(name, value)?;
        }
        for (names, memory) in [(read, &host), (keep, &device)] {
            for name in names {
                binding.bind_output_to_device(*name, memory)?;
            }
        }
        let outputs = session.run_binding(&binding).context("ONNX Runtime failed")?;
        Ok(Outputs(outputs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()))
    }
}

impl Outputs {
    pub fn floats(&self, name: &str) -> Result<&[f32]> {
        Ok(self
            .0
            .get(name)
            .with_context(|| format!("the graph gave no `{name}`"))?
            .try_extract_tensor()?
            .1)
    }

    /// An output as `count` rows of equal length.
    pub fn rows(&self, name: &str, count: usize) -> Result<Vec<&[f32]>> {
        let floats = self.floats(name)?;
        ensure!(
            !floats.is_empty() && floats.len().is_multiple_of(count),
            "the graph's `{name}` has the wrong shape"
        );
        Ok(floats.chunks(floats.len() / count).collect())
    }

    pub fn take(&mut self, name: &str) -> Result<DynValue> {
        self.0.remove(name).with_context(|| format!("the graph gave no `{name}`"))
    }

    /// `log p(blank)` for each blank, where the canvases have `counts` blanks each.
    pub fn blank_log_probabilities(&self, counts: impl Iterator<Item = usize>) -> Result<Vec<f64>> {
        let mut scores = self.floats("blank_scores")?.iter().map(|&score| f64::from(score));
        let mut all = Vec::new();
        for count in counts {
            let own: Vec<f64> = scores.by_ref().take(count).collect();
            ensure!(own.len() == count, "the graph's `blank_scores` has the wrong shape");
            let total = crate::blm::log_sum(own.iter().copied());
            all.extend(own.iter().map(|score| score - total));
        }
        Ok(all)
    }
}

/// A named input of 32-bit integers.
pub fn integers(name: &str, shape: &[usize], values: Vec<i32>) -> Result<(String, DynValue)> {
    Ok((name.to_owned(), Tensor::from_array((shape.to_vec(), values))?.into_dyn()))
}
