//! A cloned repository downloads nothing without the user's word.

use lacuna_onnx::{Architecture, Checkpoint, EncoderSource};

use super::*;

/// The default adapter, without its weights, on an encoder that `change` may alter.
fn adapter(change: impl FnOnce(&mut EncoderSource)) -> Vec<u8> {
    let default = include_bytes!("../../../models/lacuna-en.safetensors");
    let mut header = lacuna_onnx::Header::parse(default).unwrap();
    let Architecture::Adapter(spec) = &mut header.architecture else { panic!("not an adapter") };
    change(&mut spec.encoder);
    let folder = Folder::new();
    Checkpoint { header, tensors: BTreeMap::new() }.write(&folder.path("m")).unwrap();
    fs::read(folder.path("m")).unwrap()
}

fn project(model: &str) -> Folder {
    Folder::new().with("lacuna.toml", format!("model = '{model}'"))
}

#[test]
fn without_a_terminal_only_pull_downloads_what_lacuna_toml_names() {
    let host = Host::start();
    let url =
        host.publish("/team/tiny/resolve/main/m.zip", &fs::read(fixture("archive.zip")).unwrap());
    for model in [&url, "hf://team/tiny/m.zip"] {
        let folder = project(model).with("a.md", KNOWN);
        let lacuna =
            |arguments: &[&str]| run(folder.ready(arguments).env("HF_ENDPOINT", &host.url));
        lacuna(&["fill", "a.md"]).fails(&[
            "lacuna.toml asks to download",
            "m.zip",
            "lacuna model pull",
        ]);
        lacuna(&["model", "verify"]).fails(&["not downloaded yet"]);
        assert_eq!([lacuna(&["doctor"]).status, lacuna(&["check", "a.md"]).status], [1, 1]);
        assert!(host.asked().is_empty());

        assert!(lacuna(&["model", "pull"]).stderr.contains("Lacuna will download"));
        assert_eq!((lacuna(&["fill", "a.md"]).text(), host.asked().len()), (MEMORISED, 1));
    }
}

#[test]
fn an_encoder_needs_consent_unless_it_is_the_built_in_one() {
    let hub = Host::start();
    let fill =
        |folder: &Folder| run(folder.fill().env("HF_ENDPOINT", &hub.url).env("HF_TOKEN", "t"));
    let renamed = adapter(|encoder| encoder.name = "someone/else".into());
    let repinned = adapter(|encoder| encoder.files.get_mut("config.json").unwrap().bytes = 0);
    for checkpoint in [renamed, repinned] {
        let folder = project("m").with("m", checkpoint);
        fill(&folder).fails(&["lacuna.toml asks to download the encoder"]);
        // A damaged bundle is rebuilt, and the encoder is then missed only on the way.
        let key = lacuna_onnx::Digest::of(&fs::read(folder.path("m")).unwrap()).sha256;
        let folder = folder.with(&format!("cache/models/{}-2-int8/manifest.json", &key[..16]), "");
        fill(&folder).fails(&["lacuna.toml asks to download the encoder"]);
        assert!(hub.asked().is_empty());
    }
    fill(&project("m").with("m", adapter(|_| {}))).fails(&["cannot download", "404"]);
    assert!(
        matches!(&hub.asked()[..], all @ [_, _] if all.iter().all(|it| it.path.contains("ModernBERT") && it.token.is_none()))
    );
}

#[test]
fn a_downloaded_adapter_cannot_name_a_folder_as_its_encoder() {
    let url = Host::start().publish("/m", &adapter(|encoder| encoder.name = "./private".into()));
    run(Folder::new().fill().args(["--model", &url])).fails(&["./private", "may not read folders"]);
}

#[cfg(unix)]
#[test]
fn a_terminal_is_asked() {
    use std::{
        io::{Read, Write},
        os::fd::FromRawFd,
        ptr::null_mut,
    };

    let host = Host::start();
    let folder = project(&host.publish("/m.zip", &fs::read(fixture("archive.zip")).unwrap()));
    for (answer, status, requests) in [("\n", 2, 0), ("y\n", 0, 1)] {
        let (mut user, mut program) = (0, 0);
        // SAFETY: the call fills in two new descriptors, which nothing else owns.
        let [mut user, program] = unsafe {
            assert_eq!(
                libc::openpty(&mut user, &mut program, null_mut(), null_mut(), null_mut()),
                0
            );
            [user, program].map(|descriptor| fs::File::from_raw_fd(descriptor))
        };
        user.write_all(answer.as_bytes()).unwrap();
        let outcome = run(folder
            .fill()
            .stdin(program.try_clone().unwrap())
            .stderr(program.try_clone().unwrap()));
        assert_eq!((outcome.status, host.asked().len()), (status, requests));
        let mut shown = String::new();
        while !shown.contains("Download? [y/N]") {
            let mut byte = [0];
            user.read_exact(&mut byte).unwrap();
            shown.push(byte[0].into());
        }
        assert!(shown.contains("lacuna.toml") && shown.contains(&host.url), "{shown}");
    }
}
