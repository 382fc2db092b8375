//! A checkpoint's accuracy as a colleague would get it: from `lacuna` itself, as int8 on a CPU.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use lacuna_onnx::{Checkpoint, Export, Precision};

use super::state::{Accuracy, CASES};
use crate::models;

/// On the cases of the run in `output`, with the threads that train.
pub fn accuracy(checkpoint: &Checkpoint, output: &Path) -> Result<Accuracy> {
    let encoder = models::encoder_of(&checkpoint.header.architecture)?;
    let export = Export {
        checkpoint,
        encoder: encoder.as_ref(),
        precisions: &[Precision::Int8],
        card: None,
    };
    let (bundle, program) = (export.stage(&output.join("measured"))?, lacuna());
    let result = Command::new(&program)
        .args(["eval", "--json", "--device", "cpu", "--precision", "int8", "--threads"])
        .arg(tch::get_num_threads().min(8).to_string())
        .arg("--model")
        .arg(bundle.path())
        .arg(std::path::absolute(output.join(CASES))?)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run `lacuna`, which measures accuracy; install it, or pass --cases 0")?;
    ensure!(
        result.status.success(),
        "`{} eval` failed ({}); run this command again to go on",
        program.display(),
        result.status
    );
    serde_json::from_slice(&result.stdout).context("cannot read the figures of `lacuna eval`")
}

/// The one beside this program, or else the one on `PATH`.
fn lacuna() -> PathBuf {
    let name = format!("lacuna{}", env::consts::EXE_SUFFIX);
    let beside = env::current_exe().ok().map(|program| program.with_file_name(&name));
    beside.filter(|path| path.is_file()).unwrap_or_else(|| name.into())
}
