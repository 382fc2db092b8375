//! First runs, and what is said when something is missing or damaged.

mod archives;
mod consent;
mod downloads;
#[path = "../support/host.rs"]
mod host;
mod network;
mod removal;

use std::{collections::BTreeMap, net::TcpListener, sync::OnceLock, thread};

use self::host::{Host, Reply};
use super::*;

fn runtime() -> String {
    static PATH: OnceLock<String> = OnceLock::new();
    let find = || {
        Folder::new().tiny(&["--text", KNOWN]).text();
        let doctor =
            run(&mut Folder::new().lacuna(&["doctor", "--json", "--model", &fixture("bundle")]));
        doctor.json()[0]["runtime"]["path"].as_str().unwrap().to_owned()
    };
    PATH.get_or_init(find).clone()
}

impl Folder {
    /// A command on a machine whose caches are empty.
    fn fresh(&self, arguments: &[&str]) -> Command {
        let mut command = self.lacuna(arguments);
        command.env("LACUNA_CACHE", self.path("cache")).env("HF_HOME", self.path("hf"));
        for name in [
            "HF_HUB_CACHE",
            "HF_HUB_OFFLINE",
            "HF_TOKEN",
            "HF_TOKEN_PATH",
            "LACUNA_ONNXRUNTIME",
            "ORT_DYLIB_PATH",
        ] {
            command.env_remove(name);
        }
        command
    }

    /// As [`Self::fresh`], but with ONNX Runtime.
    fn ready(&self, arguments: &[&str]) -> Command {
        let mut command = self.fresh(arguments);
        command.env("LACUNA_ONNXRUNTIME", runtime()).env("NO_PROXY", "127.0.0.1");
        command
    }

    fn fill(&self) -> Command {
        self.ready(&["fill", "--text", KNOWN, "--threads", "1"])
    }

    fn bundles(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("cache/models")).into_iter().flatten();
        // All but the reader's.
        let paths = entries.map(|entry| entry.unwrap().path());
        paths.filter(|path| path.is_dir() && !path.join("fp32.adapters.onnx").exists()).collect()
    }
}

#[test]
fn a_missing_or_damaged_model_is_named() {
    let fill = |folder: Folder| run(&mut folder.lacuna(&["fill", "--text", KNOWN, "--model", "m"]));
    let bundle = || Folder::new().with_copy("m", &fixture("bundle"));
    let read = |name: &str| fs::read(fixture(name)).unwrap();
    let manifest = String::from_utf8(read("bundle/manifest.json")).unwrap();
    let mut altered = read("bundle/int8.onnx");
    altered[100] ^= 1;

    fill(Folder::new()).fails(&["the model m does not exist", "lacuna-en"]);
    fill(Folder::new().with("m/other", "")).fails(&["not a bundle", "manifest.json"]);
    fill(Folder::new().with("m", &read("checkpoint.safetensors")[..999]))
        .fails(&["checkpoint m", "cut short"]);
    fill(bundle().with("m/int8.onnx", &altered[..50])).fails(&["int8.onnx is truncated"]);
    fill(bundle().with("m/int8.onnx", altered)).fails(&["int8.onnx is corrupt"]);
    fill(bundle().with("m/manifest.json", "{")).fails(&["manifest.json", "not valid JSON"]);
    fill(bundle().with("m/manifest.json", manifest.replace("\"format\": 1", "\"format\": 99")))
        .fails(&["newer format 99"]);
    fill(bundle().with("m/manifest.json", manifest.replace("README.md", "../a")))
        .fails(&["not a plain file name"]);
}

#[test]
fn doubled_first_runs_build_one_bundle_and_a_damaged_one_is_rebuilt() {
    let (folder, runtime, model) = (Folder::new(), runtime(), fixture("checkpoint.safetensors"));
    let fill = || {
        run(&mut folder.fresh(&["fill", "--text", KNOWN, "--model", &model, "--runtime", &runtime]))
    };
    let outcomes = thread::scope(|scope| {
        [scope.spawn(fill), scope.spawn(fill)].map(|thread| thread.join().unwrap())
    });
    assert!(outcomes.iter().all(|outcome| outcome.text().trim_end() == MEMORISED));
    assert_eq!(outcomes.iter().filter(|outcome| outcome.stderr.contains("Building")).count(), 1);

    let [bundle] = &folder.bundles()[..] else { panic!("{:?}", folder.bundles()) };
    assert!(run(&mut folder.fresh(&["model", "list"])).text().contains(bundle.to_str().unwrap()));
    fs::write(bundle.join("int8.onnx"), "").unwrap();
    run(&mut folder.fresh(&["model", "verify", &model])).fails(&["int8.onnx is truncated"]);
    assert!(fill().stderr.contains("Rebuilding"));
    assert!(run(&mut folder.fresh(&["model", "verify", &model])).text().contains("intact"));
}

#[test]
fn a_new_bundle_replaces_its_older_revisions_and_nothing_else() {
    let (folder, runtime, model) = (Folder::new(), runtime(), fixture("checkpoint.safetensors"));
    let fill = ["fill", "--text", KNOWN, "--model", &model, "--runtime", &runtime];
    run(&mut folder.fresh(&fill)).text();
    let bundle = folder.bundles().remove(0);
    let key = bundle.file_name().unwrap().to_str().unwrap().split('-').next().unwrap();
    let [older, newer, other] =
        [format!("{key}-1-int8"), format!("{key}-999-int8"), "0123456789abcdef-1-int8".into()]
            .map(|name| bundle.with_file_name(name));
    fs::rename(&bundle, &older).unwrap();
    [&newer, &other].into_iter().for_each(|path| fs::create_dir(path).unwrap());
    run(&mut folder.fresh(&fill)).text();
    assert_eq!([bundle, older, newer, other].map(|path| path.exists()), [true, false, true, true]);
}

#[test]
fn a_missing_runtime_names_the_ways_to_get_one() {
    let folder = Folder::new().with("fake.so", "not a library");
    let fill = || folder.fresh(&["fill", "--text", KNOWN, "--model", &fixture("bundle")]);
    run(fill().env("LACUNA_ONNXRUNTIME", "fake.so"))
        .fails(&["cannot load ONNX Runtime from fake.so"]);
    if run(&mut folder.fresh(&["doctor", "--json"])).json()[0]["runtime"]["ok"] == true {
        return eprintln!("skipped the rest: this system has an ONNX Runtime of its own");
    }
    let no_pip = run(fill().env("PATH", folder.path("nowhere")));
    no_pip.fails(&["pip is not installed", "LACUNA_ONNXRUNTIME", "beside the lacuna executable"]);
    assert!(no_pip.stderr.starts_with("Lacuna will download, once:\n  - ONNX Runtime 1."));
    run(fill().env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", folder.path("")))
        .fails(&["pip failed", "onnxruntime"]);
    assert!(
        fs::read_dir(folder.path("cache/runtimes"))
            .unwrap()
            .all(|entry| entry.unwrap().path().is_file())
    );
}

#[test]
fn with_no_network_the_first_run_says_so_and_leaves_no_bundle() {
    let (folder, runtime) = (Folder::new(), runtime());
    let pull = || folder.fresh(&["model", "pull", "--runtime", &runtime]);
    run(pull().env("HF_HUB_OFFLINE", "1")).fails(&["HF_HUB_OFFLINE", "ModernBERT-base"]);

    let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", hangs_up.local_addr().unwrap());
    thread::spawn(move || hangs_up.incoming().for_each(drop));
    let outcome = run(pull().env("HF_ENDPOINT", &endpoint).env("NO_PROXY", "127.0.0.1"));
    outcome.fails(&["cannot download", &endpoint, "check the network"]);
    assert!(
        outcome.stderr.contains("ModernBERT-base, from Hugging Face (601 MB)")
            && folder.bundles().is_empty()
    );
}

#[test]
fn doctor_says_what_was_found_and_what_to_do() {
    let runtime = runtime();
    let healthy = run(&mut Folder::new().lacuna(&["doctor", "--model", &fixture("bundle")]));
    assert!(
        healthy.text().contains(&runtime) && healthy.text().contains("a test fill ran"),
        "{healthy:?}"
    );

    let folder = Folder::new();
    let fresh = run(&mut folder.fresh(&["doctor", "--json"]));
    assert!(
        fresh.status == 1
            && fresh.json()[0]["model"]["message"].as_str().unwrap().contains("lacuna model pull")
    );
    assert!(!folder.path("cache").exists() && !folder.path("hf").exists());
}

#[test]
fn cuda_never_falls_back_silently() {
    let on = |device| Folder::new().tiny(&["--text", KNOWN, "--device", device]);
    let auto = on("auto");
    assert_eq!(auto.text().trim_end(), MEMORISED);
    if auto.stderr.contains("CUDA needs an NVIDIA driver") {
        on("cuda").fails(&["cannot use CUDA", "no NVIDIA driver"]);
    }
    assert_eq!(on("cpu").stderr, "");
}

#[test]
fn shells_and_man_learn_the_commands() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(run(&mut folder.lacuna(&["completions", shell])).text().contains("verify"));
    }
    run(&mut folder.lacuna(&["man", "pages"])).text();
    assert!(fs::read_to_string(folder.path("pages/lacuna-fill.1")).unwrap().contains("notes"));
}
