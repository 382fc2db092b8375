//! The tables of `lacuna.toml` that name the models for restoration and style transfer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::gitignore::Gitignore;
use serde::Deserialize;

use super::{file_in, matcher, model_in};
use crate::wording::Considerate;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Restore {
    pub model: String,
    /// Absolute paths, all inside the project.
    pub parallels: Vec<PathBuf>,
    /// The files in which the editor offers to restore.
    paths: Vec<String>,
    #[serde(skip)]
    pub(super) matcher: Option<Gitignore>,
}

impl Default for Restore {
    fn default() -> Self {
        Self { model: "lacuna-grc".into(), parallels: Vec::new(), paths: Vec::new(), matcher: None }
    }
}

impl Restore {
    pub(super) fn anchor(self, root: &Path) -> Result<Self> {
        let inside = |name: &PathBuf| file_in(root, name, "restore.parallels", "--parallels");
        Ok(Self {
            parallels: self.parallels.iter().map(inside).collect::<Result<_>>()?,
            model: model_in(root, &self.model).context("`restore.model`")?,
            matcher: Some(matcher(root, &self.paths).context("`restore.paths`")?),
            ..self
        })
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Transfer {
    pub classifier: String,
    /// The model that writes in each of the classifier's styles.
    pub styles: BTreeMap<String, String>,
}

impl Default for Transfer {
    fn default() -> Self {
        let styles = ["conversational", "formal"].map(|it| (it.into(), format!("lacuna-{it}")));
        Self { classifier: "lacuna-style".into(), styles: styles.into() }
    }
}

impl Transfer {
    pub(super) fn anchor(mut self, root: &Path) -> Result<Self> {
        for model in self.styles.values_mut().chain([&mut self.classifier]) {
            *model = model_in(root, model).context("`transfer`")?;
        }
        Ok(self)
    }

    /// Whether a style is the built-in one that needs no classifier. A team's own of that name wins.
    pub fn is_considerate(&self, style: &str) -> bool {
        style == Considerate::STYLE && !self.styles.contains_key(style)
    }

    pub fn writer(&self, style: &str) -> Result<&str> {
        self.styles.get(style).map(String::as_str).with_context(|| {
            let known = BTreeSet::from_iter(
                self.styles.keys().map(String::as_str).chain([Considerate::STYLE]),
            );
            let known = Vec::from_iter(known).join(", ");
            format!(
                "there is no style `{style}`; choose one of {known}, or add it to \
                 `transfer.styles` in lacuna.toml"
            )
        })
    }
}
