//! The server's settings: the editor's, over those of `[editor]` in `lacuna.toml`, over defaults.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::watch;

use super::lock;
use crate::fill::Context;
use crate::runtime::Device;
use crate::wording::Effort;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub severity: Severity,
    pub suggestions: usize,
    pub effort: Effort,
    pub min_confidence: f32,
    pub threshold: Option<f64>,
    pub context: Option<Context>,
    pub inlay_hints: bool,
    pub ghost_text: bool,
    pub prefetch: usize,
    pub notes: Vec<String>,
    pub model: Option<String>,
    pub device: Option<Device>,
    pub threads: Option<NonZeroUsize>,
    pub runtime: Option<String>,
    pub download: Download,
}

/// A cloned repository may not choose a library, allow a download, or reach outside itself.
const PROJECT_MAY_SET: [&str; 7] =
    ["severity", "suggestions", "effort", "minConfidence", "inlayHints", "ghostText", "prefetch"];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    #[serde(alias = "info")]
    Information,
    Hint,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Download {
    Ask,
    Always,
    Never,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            severity: Severity::Information,
            suggestions: 5,
            effort: Effort::default(),
            min_confidence: 0.15,
            threshold: None,
            context: None,
            inlay_hints: true,
            ghost_text: true,
            prefetch: 8,
            notes: Vec::new(),
            model: None,
            device: None,
            threads: None,
            runtime: None,
            download: Download::Ask,
        }
    }
}

/// The ways that an editor gives settings. A later one wins.
#[derive(Clone, Copy)]
pub enum Layer {
    Initial,
    Pulled,
    Pushed,
}

#[derive(Default)]
pub struct Layers {
    values: Mutex<[Value; 3]>,
    generation: AtomicU64,
    /// Whether the editor has had its chance to answer the first `workspace/configuration`.
    pub settled: watch::Sender<bool>,
}

impl Layers {
    /// Takes the settings either bare or under `lacuna`. True if they changed.
    pub fn set(&self, layer: Layer, value: &Value) -> bool {
        let value = value.get("lacuna").unwrap_or(value);
        let changed =
            std::mem::replace(&mut lock(&self.values)[layer as usize], value.clone()) != *value;
        self.generation.fetch_add(changed.into(), Ordering::Relaxed);
        changed
    }

    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::Relaxed)
    }

    /// The settings in force. A bad one is added to `problems`, and costs no other.
    pub fn merge(&self, project: &toml::Table, problems: &mut Vec<String>) -> Settings {
        let (project, editor) = (json!(project), lock(&self.values));
        let layers = editor.iter().map(|layer| (layer, true));
        let mut merged = Map::new();
        for (layer, trusted) in [(&project, false)].into_iter().chain(layers) {
            let given = layer.as_object().into_iter().flatten();
            for (written, value) in given.filter(|(_, value)| !value.is_null() && *value != "") {
                let name = camel_case(written);
                let place = if trusted { "" } else { " under [editor] in lacuna.toml" };
                match check(&name, value, trusted) {
                    Ok(()) => _ = merged.insert(name, value.clone()),
                    Err(why) => {
                        problems.push(format!("ignoring the setting `{written}`{place}: {why}"))
                    }
                }
            }
        }
        Settings::deserialize(Value::Object(merged)).unwrap_or_default()
    }
}

/// Whether a setting of this name exists.
pub fn is_known(name: &str) -> bool {
    let error = Settings::deserialize(json!({ camel_case(name): null })).err();
    error.is_none_or(|error| !error.to_string().starts_with("unknown field"))
}

fn check(name: &str, value: &Value, trusted: bool) -> Result<(), String> {
    let alone = Settings::deserialize(json!({ name: value })).map_err(|error| error.to_string())?;
    if !trusted && !PROJECT_MAY_SET.contains(&name) {
        Err("it cannot be set there".into())
    } else if !(1..=20).contains(&alone.suggestions) {
        Err("it must be from 1 to 20".into())
    } else if ![alone.min_confidence.into(), alone.threshold.unwrap_or(0.0)]
        .iter()
        .all(|it| (0.0..=1.0).contains(it))
    {
        Err("it must be from 0 to 1".into())
    } else {
        Ok(())
    }
}

/// TOML and Lua are written with `min_confidence`, JSON with `minConfidence`.
fn camel_case(name: &str) -> String {
    let mut words = name.split(['_', '-']);
    let mut result = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        result.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        result.extend(letters);
    }
    result
}
