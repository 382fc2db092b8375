//! `lacuna doctor`: what was found, and what to do about what was not. It downloads nothing.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::json;

use super::{ModelArgs, print, printable};
use crate::fetch;
use crate::{
    cancel::Cancel,
    fetch::{Download, Progress, Source},
    project::Config,
    runtime::{self, Device, Settings},
    wording::{Search, Writer},
};

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Serialize)]
struct Check {
    ok: bool,
    message: String,
    path: Option<PathBuf>,
}

impl Check {
    fn of(result: Result<(String, Option<PathBuf>)>) -> Self {
        match result {
            Ok((message, path)) => Self { ok: true, message, path },
            Err(error) => Self { ok: false, message: format!("{error:#}"), path: None },
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let config = Config::nearest(".".as_ref());
    let settings = args.model.settings(config.as_ref().unwrap_or(&Config::default()));
    let config = config.map(|config| match config.root() {
        Some(root) => {
            ("lacuna.toml is valid".to_owned(), Some(root.join(crate::project::config::FILE_NAME)))
        }
        None => ("no lacuna.toml, so the defaults apply".to_owned(), None),
    });
    let mut checks = vec![
        ("config", Check::of(config)),
        (
            "cache",
            Check::of(
                fetch::cache::folder()
                    .map(|folder| ("holds downloads and bundles".to_owned(), Some(folder))),
            ),
        ),
        ("runtime", Check::of(library(&settings))),
        ("model", Check::of(bundle(&settings))),
    ];
    if checks.iter().all(|(_, check)| check.ok) && runtime::downloads(&settings).is_empty() {
        checks.push(("device", Check::of(try_a_fill(&settings))));
    } else if let Err(error) = settings.check_device() {
        checks.push(("device", Check::of(Err(error))));
    }

    let ok = checks.iter().all(|(_, check)| check.ok);
    let mut output = format!("lacuna {}\n", env!("CARGO_PKG_VERSION"));
    let mut object = json!({"version": env!("CARGO_PKG_VERSION"), "ok": ok});
    for (name, check) in checks {
        let path =
            check.path.as_ref().map(|path| format!(" ({})", path.display())).unwrap_or_default();
        let mark = if check.ok { "ok" } else { "PROBLEM" };
        output +=
            &format!("{name:<8} {mark:<8} {}\n", printable(&format!("{}{path}", check.message)));
        object[name] = serde_json::to_value(check)?;
    }
    print(if args.json { format!("{object:#}\n") } else { output }.as_bytes())?;
    Ok(ExitCode::from(u8::from(!ok)))
}

fn library(settings: &Settings) -> Result<(String, Option<PathBuf>)> {
    let missing = || {
        format!(
            "ONNX Runtime was not found; `lacuna model pull` fetches it through pip. {}",
            fetch::OTHER_WAYS
        )
    };
    let found = runtime::find_runtime(settings)?.with_context(missing)?;
    let telemetry = match cfg!(windows) {
        true => "off, though Windows may record that it started",
        false => "off",
    };
    Ok((format!("ONNX Runtime loads, with telemetry {telemetry}"), Some(found.path)))
}

fn bundle(settings: &Settings) -> Result<(String, Option<PathBuf>)> {
    let source = Source::find(settings.model.as_deref())?;
    // `auto` builds the bundle of whichever device it finds.
    let is_built = |device: &Device| {
        source.folder(settings.precisions(*device)[0]).is_ok_and(|it| it.exists())
    };
    let devices =
        if settings.device == Device::Auto { &[Device::Cpu, Device::Cuda][..] } else { &[] };
    let precisions =
        settings.precisions(devices.iter().copied().find(is_built).unwrap_or(settings.device));
    let downloads: Vec<_> = runtime::downloads(settings)
        .iter()
        .map(|download| format!("; it downloads {download}"))
        .collect();
    ensure!(
        source.folder(precisions[0])?.exists(),
        "the bundle is not built yet; run `lacuna model pull`{}",
        downloads.concat()
    );
    let remedy = if matches!(source, Source::Bundle(_)) {
        "export or copy it again"
    } else {
        "`lacuna model pull` rebuilds it"
    };
    let bundle =
        source.open(&precisions).map_err(|error| anyhow::anyhow!("{error:#}; {remedy}"))?;
    Ok((format!("{} ({}) is intact", bundle.manifest.name, bundle.precision), Some(bundle.folder)))
}

struct Offline;

impl Progress for Offline {
    fn report(&self, _: &str, _: u64, _: u64) {}

    fn permit(&self, download: &Download) -> Result<()> {
        bail!("it needs {download}; run `lacuna model pull`")
    }
}

fn try_a_fill(settings: &Settings) -> Result<(String, Option<PathBuf>)> {
    let writer = Writer::load(settings, &Offline, &Cancel::default())?;
    writer.guess(
        vec!["Thank you very ".to_owned(), ".".to_owned()],
        1,
        Search::default(),
        &Cancel::default(),
    )?;
    let why = match &writer.model.fallback {
        Some(cause) => format!(", because {cause}"),
        None if !runtime::has_nvidia_driver() => "; there is no NVIDIA driver for CUDA".to_owned(),
        None => String::new(),
    };
    Ok((
        format!("a test fill ran on the {}{why}", writer.model.device.to_string().to_uppercase()),
        None,
    ))
}
