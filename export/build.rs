//! Lets the binary find libtorch where it was built against, with no `LD_LIBRARY_PATH`.

use std::{env, path::PathBuf};

fn main() {
    println!("cargo::rerun-if-env-changed=LIBTORCH");
    let Some(root) = env::var_os("LIBTORCH").map(PathBuf::from) else { return };
    if env::var("CARGO_CFG_TARGET_FAMILY").as_deref() != Ok("unix") {
        return;
    }
    // Nothing calls libtorch_cuda by name, so the linker would drop it. It is linked only on
    // request because it needs all of NVIDIA's libraries to load.
    println!("cargo::rerun-if-env-changed=LACUNA_TORCH_CUDA");
    if env::var_os("LACUNA_TORCH_CUDA").is_some() {
        println!("cargo::rustc-link-arg=-Wl,--push-state,--no-as-needed,-ltorch_cuda,--pop-state");
    }
    // The pip wheel of libtorch needs two CUDA libraries from a sibling folder, even on a CPU.
    for folder in [root.join("lib"), root.join("../nvidia/cu13/lib")] {
        if folder.is_dir() {
            println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
        }
    }
}
