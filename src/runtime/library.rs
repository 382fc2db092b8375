//! Finds ONNX Runtime's shared library and loads it, once for the process.

use std::{
    env::{self, consts::DLL_SUFFIX},
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow};
use ort::{environment::Environment, logging::LogLevel};

use super::{Device, Settings, has_nvidia_driver};
use crate::{
    cancel::Cancel,
    fetch::{OTHER_WAYS, Progress, Wheel, cache::env_path},
};

#[derive(Clone)]
pub struct Runtime {
    pub path: PathBuf,
    pub(super) environment: Environment,
}

static LOADED: Mutex<Option<Runtime>> = Mutex::new(None);

/// Microsoft's builds report usage unless this variable is set before the library loads.
///
/// # Safety
///
/// It changes the environment, so no other thread may be running.
pub unsafe fn disable_telemetry() {
    // SAFETY: the caller vouches for it.
    unsafe { env::set_var("ORT_DISABLE_TELEMETRY", "1") };
}

/// Loads the runtime that the user named, or else the first usable one on this machine.
pub fn find_runtime(settings: &Settings) -> Result<Option<Runtime>> {
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if loaded.is_none() {
        *loaded = match named(settings) {
            Some(path) => Some(
                load_named(&path)
                    .with_context(|| format!("cannot load ONNX Runtime from {}", path.display()))?,
            ),
            None => candidates(settings.device).iter().find_map(|path| load(path).ok()),
        };
    }
    Ok(loaded.clone())
}

/// The wheel that [`ensure_runtime`] would fetch.
pub(super) fn wanted_wheel(settings: &Settings) -> Result<Option<&'static Wheel>> {
    if settings.device == Device::Cuda && named(settings).is_none() {
        let wheel = Wheel::for_this_machine(true)?;
        return Ok(library_in(&wheel.folder()?).is_none().then_some(wheel));
    }
    if find_runtime(settings)?.is_some() {
        return Ok(None);
    }
    Wheel::for_this_machine(false).map(Some).map_err(|error| anyhow!("{error}. {OTHER_WAYS}"))
}

pub(super) fn ensure_runtime(
    settings: &Settings,
    progress: &dyn Progress,
    cancel: &Cancel,
) -> Result<Runtime> {
    if let Some(wheel) = wanted_wheel(settings)? {
        progress.permit(&wheel.download())?;
        let installed =
            wheel.install(|| matches!(wanted_wheel(settings), Ok(None)), progress, cancel);
        cancel.check()?;
        installed
            .map_err(|error| anyhow!("cannot fetch {}: {error:#}. {OTHER_WAYS}", wheel.name()))?;
        if find_runtime(settings)?.is_none() {
            let cause = load_named(&wheel.folder()?)
                .err()
                .map(|error| format!("{error:#}"))
                .unwrap_or_default();
            return Err(anyhow!(
                "{} does not load on this system: {cause}. {OTHER_WAYS}",
                wheel.name()
            ));
        }
    }
    find_runtime(settings)?.with_context(|| format!("ONNX Runtime was not found. {OTHER_WAYS}"))
}

fn named(settings: &Settings) -> Option<PathBuf> {
    settings
        .runtime
        .clone()
        .or_else(|| env_path("LACUNA_ONNXRUNTIME"))
        .or_else(|| env_path("ORT_DYLIB_PATH"))
}

fn candidates(device: Device) -> Vec<PathBuf> {
    let cached = |gpu| Wheel::for_this_machine(gpu).and_then(Wheel::folder).ok();
    let beside =
        env::current_exe().and_then(fs::canonicalize).ok().map(|path| path.with_file_name(""));
    let wants_gpu = device == Device::Cuda || device == Device::Auto && has_nvidia_driver();
    let folders = [cached(true).filter(|_| wants_gpu), beside, cached(false), cached(true)];
    // Bare names leave the search to the system's loader. Windows ships an old runtime of its own.
    let system: &[&str] = match env::consts::OS {
        "windows" => &[],
        "macos" => {
            &["/opt/homebrew/lib/libonnxruntime.dylib", "/usr/local/lib/libonnxruntime.dylib"]
        }
        _ => &["libonnxruntime.so.1", "libonnxruntime.so"],
    };
    folders
        .iter()
        .flatten()
        .filter_map(|folder| library_in(folder))
        .chain(system.iter().map(PathBuf::from))
        .collect()
}

fn library_in(folder: &Path) -> Option<PathBuf> {
    let is_library = |name: &str| {
        name.trim_start_matches("lib").starts_with("onnxruntime.") && name.contains(DLL_SUFFIX)
    };
    let entries = fs::read_dir(folder).ok()?.flatten();
    entries
        .filter(|entry| is_library(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .max()
}

fn load_named(path: &Path) -> Result<Runtime> {
    let path = std::path::absolute(path)?;
    match fs::metadata(&path)?.is_dir() {
        true => load(&library_in(&path).context("the folder holds no onnxruntime library")?),
        false => load(&path),
    }
}

fn load(path: &Path) -> Result<Runtime> {
    let environment = ort::init_from(path)
        .map_err(|error| explain(path, error.into()))?
        .with_telemetry(false)
        .build()?;
    // Its errors come back as values; logged too, they would be said twice.
    environment.set_log_level(LogLevel::Fatal);
    Ok(Runtime { path: path.to_owned(), environment })
}

/// `ort` keeps only the top of the loader's error, and on Windows the reason is under that.
fn explain(path: &Path, error: anyhow::Error) -> anyhow::Error {
    // SAFETY: `ort` has just tried to load the same library.
    let Err(reason) = (unsafe { libloading::Library::new(path) }) else { return error };
    let reason = anyhow::Error::new(reason);
    match cfg!(windows) {
        true => {
            anyhow!("{reason:#}; it needs Microsoft's Visual C++ Redistributable, so install that")
        }
        false => reason,
    }
}
