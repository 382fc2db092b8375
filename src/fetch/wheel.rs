//! Fetches ONNX Runtime from Microsoft's Python wheel, which holds the plain shared library. pip
//! does the download because it already knows the user's mirror, proxy and certificates.

use std::{
    env::consts::{ARCH, OS},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use lacuna_onnx::Digest;

use super::{Cause, Download, Progress, cache};
use crate::cancel::Cancel;

pub const OTHER_WAYS: &str = "Other ways to get ONNX Runtime 1.23 or later: install your system's onnxruntime \
    package (Homebrew and conda-forge have one), or unpack a release from Microsoft, and then put its library \
    beside the lacuna executable or name it in LACUNA_ONNXRUNTIME";

pub struct Wheel {
    /// The operating system and processor, as Rust names them.
    target: (&'static str, &'static str),
    package: &'static str,
    pub version: &'static str,
    platform: &'static str,
    bytes: u64,
    sha256: &'static str,
}

const CPU: &str = "onnxruntime";
const GPU: &str = "onnxruntime-gpu";

#[rustfmt::skip]
const WHEELS: [Wheel; 8] = [
    Wheel { target: ("linux", "x86_64"), package: CPU, version: "1.32.0", platform: "manylinux_2_28_x86_64",
        bytes: 27_780_211, sha256: "99e1074c4b2197accd5073052a465361be17b89c093b8ffb6e6bd8f986c52df8" },
    Wheel { target: ("linux", "aarch64"), package: CPU, version: "1.32.0", platform: "manylinux_2_28_aarch64",
        bytes: 23_196_724, sha256: "e36c187006e7a7c8b8d6d57f1a209dd63f52430dca6c282b177718ad6b841054" },
    Wheel { target: ("macos", "aarch64"), package: CPU, version: "1.32.0", platform: "macosx_14_0_arm64",
        bytes: 22_519_308, sha256: "d52510bbbcc880c13b826f7d75cdf33ac5cf0bb864d960000fc29ce73f0cb83e" },
    Wheel { target: ("macos", "x86_64"), package: CPU, version: "1.23.2", platform: "macosx_13_0_x86_64",
        bytes: 19_157_705, sha256: "218295a8acae83905f6f1aed8cacb8e3eb3bd7513a13fe4ba3b2664a19fc4a6b" },
    Wheel { target: ("windows", "x86_64"), package: CPU, version: "1.32.0", platform: "win_amd64",
        bytes: 16_698_767, sha256: "efe7456952c243a05a53d5b8732953625144642c2f3989094277f6217f0c0c40" },
    Wheel { target: ("windows", "aarch64"), package: CPU, version: "1.32.0", platform: "win_arm64",
        bytes: 16_030_610, sha256: "64d394c69d561af3efd4d4f49dcac8f11d0ce135a20701c16d53b74056cd4cf8" },
    Wheel { target: ("linux", "x86_64"), package: GPU, version: "1.32.0", platform: "manylinux_2_28_x86_64",
        bytes: 251_396_935, sha256: "09637f3e38a1addc308dec5ef825a36eeb786e9615f45ec76aa29909df5cdd36" },
    Wheel { target: ("windows", "x86_64"), package: GPU, version: "1.32.0", platform: "win_amd64",
        bytes: 157_765_830, sha256: "d8bc5d7668872889d605c1e7253581e021db7dea41a142ad2ab78d6d96f3f289" },
];

impl Wheel {
    pub fn for_this_machine(gpu: bool) -> Result<&'static Self> {
        let package = if gpu { GPU } else { CPU };
        let wheel =
            WHEELS.iter().find(|wheel| wheel.target == (OS, ARCH) && wheel.package == package);
        wheel.with_context(|| format!("Microsoft publishes no {package} wheel for {OS} on {ARCH}"))
    }

    pub fn name(&self) -> String {
        format!(
            "ONNX Runtime {}{}",
            self.version,
            if self.package == GPU { " for CUDA" } else { "" }
        )
    }

    pub fn download(&self) -> Download {
        let cause = if self.package == GPU { Cause::Device } else { Cause::FirstRun };
        Download { what: format!("{}, through pip", self.name()), bytes: Some(self.bytes), cause }
    }

    /// Where its libraries are once installed.
    pub fn folder(&self) -> Result<PathBuf> {
        Ok(cache::folder()?
            .join("runtimes")
            .join(format!("{}-{}-{ARCH}", self.package, self.version)))
    }

    /// Installs the wheel's libraries unless `is_usable` says that another process just has.
    pub fn install(
        &self,
        is_usable: impl Fn() -> bool,
        progress: &dyn Progress,
        cancel: &Cancel,
    ) -> Result<()> {
        let folder = self.folder()?;
        let _lock = cache::lock(&folder, progress, cancel)?;
        if is_usable() {
            return Ok(());
        }
        let staging = folder.with_added_extension("partial");
        fs::remove_dir_all(&staging).ok();
        let install = || -> Result<()> {
            let libraries = staging.join("libraries");
            fs::create_dir_all(&libraries)?;
            unpack(&self.fetch(&staging, progress, cancel)?, &libraries)?;
            fs::remove_dir_all(&folder).ok();
            Ok(fs::rename(libraries, &folder)?)
        };
        let result = install();
        fs::remove_dir_all(staging).ok();
        result
    }

    fn fetch(&self, staging: &Path, progress: &dyn Progress, cancel: &Cancel) -> Result<PathBuf> {
        let what = format!("Downloading {}", self.name());
        let log = staging.join("pip.log");
        let mut pip = find_pip(staging).context("pip is not installed")?;
        pip.args([
            "download",
            "--quiet",
            "--no-input",
            "--disable-pip-version-check",
            "--no-deps",
            "--dest",
            ".",
        ])
        .args(["--only-binary=:all:", "--python-version", "3.12", "--platform", self.platform])
        .arg(format!("{}=={}", self.package, self.version))
        // pip downloads into its temporary folder, where the progress can then be read off.
        .env("TMPDIR", std::path::absolute(staging)?)
        .stderr(File::create(&log)?);
        let mut child = pip.spawn()?;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if cancel.is_cancelled() {
                child.kill().and_then(|()| child.wait())?;
                cancel.check()?;
            }
            progress.report(
                &what,
                wheels_in(staging).map(|(_, bytes)| bytes).max().unwrap_or(0).min(self.bytes - 1),
                self.bytes,
            );
            thread::sleep(Duration::from_millis(100));
        };
        progress.report(&what, self.bytes, self.bytes);
        if !status.success() {
            let log = fs::read_to_string(log).unwrap_or_default();
            let cause = log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
            bail!("pip failed; check the network and pip's settings ({cause})");
        }
        let (wheel, _) = wheels_in(staging).next().context("pip downloaded no wheel")?;
        let found = Digest::of_file(&wheel)?.sha256;
        ensure!(
            found == self.sha256,
            "pip downloaded a different file: its SHA-256 is {found}, not {}",
            self.sha256
        );
        Ok(wheel)
    }
}

/// A command that runs pip in `folder`: in the user's own folder, a `pip.py` would be run instead.
fn find_pip(folder: &Path) -> Option<Command> {
    let command = |line: &str| {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap_or_default());
        command
            .args(words)
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    };
    let works =
        |line: &&str| command(line).arg("--version").status().is_ok_and(|status| status.success());
    ["python3 -m pip", "python -m pip", "py -m pip", "pip3", "pip"]
        .into_iter()
        .find(works)
        .map(command)
}

fn wheels_in(folder: &Path) -> impl Iterator<Item = (PathBuf, u64)> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let wheels = entries
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "whl"));
    wheels.filter_map(|entry| Some((entry.path().to_owned(), entry.metadata().ok()?.len())))
}

/// Takes the shared libraries and their licences, and leaves the Python.
fn unpack(wheel: &Path, folder: &Path) -> Result<()> {
    let mut archive = zip::ZipArchive::new(File::open(wheel)?)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let path = entry.name()?.into_owned();
        let (parent, name) = path.rsplit_once('/').unwrap_or_default();
        let library = name.starts_with("libonnxruntime") || name.ends_with(".dll");
        let licence =
            parent == "onnxruntime" && ["LICENSE", "ThirdPartyNotices.txt"].contains(&name);
        if parent == "onnxruntime/capi" && library || licence {
            let mut file = File::create(folder.join(name))?;
            io::copy(&mut entry, &mut file)?;
            file.sync_all()?;
        }
    }
    Ok(())
}
