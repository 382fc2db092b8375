//! Proxies, the hub's token file and cache, and the pinned revision.

use super::*;

const REVISION: &str = "8949b909ec900327062f0ebf497f51aef5e6f0c8";

#[test]
fn the_proxy_for_the_scheme_outranks_all_proxy_and_no_proxy_may_have_spaces() {
    let (host, proxy, other) = (Host::start(), Host::start(), Host::start());
    let bytes = fs::read(fixture("archive.zip")).unwrap();
    let url = host.publish("/m.zip", &bytes);
    proxy.put(&format!("{}/m.zip", host.url), Reply::File(bytes));
    for (exempt, requests) in [("", (0, 1)), ("a.example, 127.0.0.1", (1, 0))] {
        let folder = Folder::new();
        let mut command = folder.ready(&["model", "pull", &url]);
        for (name, value) in [
            ("HTTP_PROXY", &*proxy.url),
            ("ALL_PROXY", &other.url.replace("http", "socks5")),
            ("NO_PROXY", exempt),
        ] {
            command.env_remove(name.to_lowercase()).env(name, value);
        }
        run(&mut command).text();
        assert_eq!((host.asked().len(), proxy.asked().len()), requests);
    }
    assert!(other.asked().is_empty());
}

#[test]
#[cfg(unix)]
fn the_token_file_is_read_from_a_home_with_a_tilde() {
    let (folder, hub) = (Folder::new().with("home/hf/token", "stored\n"), Host::start());
    let archive = Reply::File(fs::read(fixture("archive.zip")).unwrap());
    hub.put("/team/tiny/resolve/main/m.zip", Reply::Private("stored", Box::new(archive)));
    let mut command = folder.ready(&["model", "pull", "hf://team/tiny/m.zip"]);
    run(command
        .env("HOME", folder.path("home"))
        .env("HF_HOME", "~/hf")
        .env("HF_ENDPOINT", &hub.url))
    .text();
    assert!(!folder.path("~").exists());
}

#[test]
fn the_encoder_is_asked_for_at_its_revision_first_and_shared_with_other_clients() {
    let header =
        lacuna_onnx::Header::parse(include_bytes!("../../../models/lacuna-en.safetensors"))
            .unwrap();
    let lacuna_onnx::Architecture::Adapter(spec) = header.architecture else {
        panic!("it has no encoder")
    };
    let tokenizer =
        lacuna::runtime::open_encoder(&spec.encoder, &(), &Default::default()).unwrap().tokenizer;
    let bytes = fs::read(&tokenizer).unwrap();
    let config = &spec.encoder.files["config.json"];

    let (folder, hub, repository) =
        (Folder::new(), Host::start(), "/answerdotai/ModernBERT-base/resolve");
    let cache = "hf/hub/models--answerdotai--ModernBERT-base";
    hub.put(&format!("{repository}/{REVISION}/config.json"), Reply::Status(404, String::new()));
    run(folder.ready(&["model", "pull"]).env("HF_ENDPOINT", &hub.url)).fails(&["404"]);
    let asked = Vec::from_iter(hub.asked().into_iter().map(|it| it.path));
    assert_eq!(asked, [REVISION, "main"].map(|it| format!("{repository}/{it}/config.json")));

    // The real cache has the config beside the tokenizer, under its checksum or its name.
    let beside = [&config.sha256, "config.json"]
        .into_iter()
        .find_map(|it| fs::read(tokenizer.with_file_name(it)).ok());
    hub.put(&format!("{repository}/{REVISION}/config.json"), Reply::File(beside.unwrap()));
    hub.put(&format!("{repository}/{REVISION}/tokenizer.json"), Reply::File(bytes.clone()));
    run(folder.ready(&["model", "pull"]).env("HF_ENDPOINT", &hub.url))
        .fails(&["model.safetensors"]);
    assert_eq!(
        fs::read(folder.path(&format!("{cache}/snapshots/{REVISION}/tokenizer.json"))).unwrap(),
        bytes
    );
    assert_eq!(fs::read_to_string(folder.path(&format!("{cache}/refs/main"))).unwrap(), REVISION);
}
