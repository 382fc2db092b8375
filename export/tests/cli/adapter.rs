//! Adapters, on a tiny encoder with random weights.

use lacuna_onnx::{Checkpoint, Manifest};
use serde_json::json;
use tch::{Device, Kind, Tensor};

use super::*;

const WIDTH: i64 = 32;
const LAYERS: usize = 3;

fn write_encoder(folder: &Path) {
    let tokenizer = include_str!("../../../tests/fixtures/v1/bundle/tokenizer.json");
    let words = lacuna::runtime::Vocabulary::parse(tokenizer).unwrap().size() as i64;
    let config = json!({
        "model_type": "modernbert", "hidden_size": WIDTH, "intermediate_size": 64, "num_attention_heads": 2,
        "num_hidden_layers": LAYERS, "norm_eps": 1e-5, "global_attn_every_n_layers": 2,
        "global_rope_theta": 160000.0, "local_rope_theta": 10000.0, "local_attention": 6,
    });
    let mut shapes = vec![
        ("model.embeddings.tok_embeddings".to_owned(), vec![words, WIDTH]),
        ("head.dense".to_owned(), vec![WIDTH; 2]),
    ];
    shapes.extend(
        ["model.embeddings.norm", "model.final_norm", "head.norm"]
            .map(|name| (name.to_owned(), vec![WIDTH])),
    );
    for layer in 0..LAYERS {
        let parts: [(&str, &[i64]); 6] = [
            ("attn_norm", &[WIDTH]),
            ("attn.Wqkv", &[3 * WIDTH, WIDTH]),
            ("attn.Wo", &[WIDTH, WIDTH]),
            ("mlp_norm", &[WIDTH]),
            ("mlp.Wi", &[128, WIDTH]),
            ("mlp.Wo", &[WIDTH, 64]),
        ];
        shapes.extend(
            parts.map(|(name, shape)| (format!("model.layers.{layer}.{name}"), shape.to_vec())),
        );
    }
    tch::manual_seed(0);
    let random = |shape: &[i64]| {
        Tensor::randn(shape, (Kind::Float, Device::Cpu)) * 0.2 + f64::from(shape.len() == 1)
    };
    let mut tensors: Vec<_> =
        shapes.iter().map(|(name, shape)| (format!("{name}.weight"), random(shape))).collect();
    tensors.push(("decoder.bias".to_owned(), random(&[words])));
    fs::create_dir(folder).unwrap();
    fs::write(folder.join("config.json"), config.to_string()).unwrap();
    fs::write(folder.join("tokenizer.json"), tokenizer).unwrap();
    Tensor::write_safetensors(&tensors, folder.join("model.safetensors")).unwrap();
}

#[test]
fn adapters_of_both_orders_learn_and_export() {
    for (order, actions) in [("left_to_right", 2), ("random", 4)] {
        // At a higher learning rate, the weights depend on how the processor rounds, and some are
        // too sharp for 8 bits.
        let project = Project::new(&format!(
            "name = 'a'\n[model.adapter]\norder = '{order}'\nrank = 8\nfirst_layer = 0\nhead_width = 32\nwindow = 32\n\
             encoder.name = './encoder'\n[data]\ntrain = 'tiny.txt'\nvalidation = 'tiny.txt'\n[gaps]\nlengths = [1, 1]\n\
             [training]\nsteps = 400\nbatch = 16\nlearning_rate = 2e-3\nwarmup = 10\nvalidation_batches = 2\n"
        ));
        write_encoder(&project.path("encoder"));
        project.build("fp32,int8");
        assert_eq!(Manifest::read(&project.path("run/bundle")).unwrap().actions.len(), actions);
        assert_eq!(
            project.fill("They also have ___ which is really good."),
            "They also have ice cream which is really good."
        );

        succeed(&mut project.export("slim run slim.safetensors"));
        let slim = Checkpoint::read(&project.path("slim.safetensors")).unwrap();
        assert!(
            slim.header.step == 400
                && slim.tensors.keys().all(|name| !name.starts_with(Checkpoint::OPTIMISER))
        );
    }
}

#[test]
fn a_reader_learns_resumes_and_exports() {
    let recipe = |steps: u32| {
        format!(
            "name = 'r'\n[model.adapter]\norder = 'random'\nrank = 4\nfirst_layer = 0\nhead_width = 8\nwindow = 64\n\
             encoder.name = './encoder'\n[reader]\nswap = 0.5\n[data]\ntrain = 'cases.txt'\nvalidation = 'cases.txt'\n\
             [training]\nsteps = {steps}\nbatch = 2\nlearning_rate = 1e-2\nvalidation_batches = 1\n"
        )
    };
    let project = Project::new(&recipe(1));
    write_encoder(&project.path("encoder"));
    let cases = include_str!("../../../tests/fixtures/reader-v1/cases.txt");
    fs::write(project.path("cases.txt"), cases.replace('⟧', "")).unwrap();
    let refusal = project.export("train recipe.toml -o run").output().unwrap().stderr;
    assert!(
        String::from_utf8(refusal).unwrap().contains("`@@ notes dessert`: a ⟦ is never closed")
    );

    fs::write(project.path("cases.txt"), cases).unwrap();
    let loss = |steps| {
        fs::write(project.path("recipe.toml"), recipe(steps)).unwrap();
        succeed(&mut project.export("train recipe.toml -o run"));
        Checkpoint::read(&project.path("run/checkpoint.safetensors"))
            .unwrap()
            .header
            .validation_loss
            .unwrap()
    };
    let (first, last) = (loss(1), loss(60));
    assert!(first > 1.0 && last < 0.1, "{first}, then {last}");
    let said = succeed(&mut project.export("onnx run --precision fp32,int8")).1;
    assert!(
        said.contains("fp32: log-probabilities differ") && said.contains("int8: log"),
        "{said}"
    );
    assert!(Manifest::read(&project.path("run/bundle")).unwrap().is_reader());
}
