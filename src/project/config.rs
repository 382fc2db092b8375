//! `lacuna.toml`: the settings that a project keeps beside its documents.
//!
//! The file arrives with a cloned repository, so it is not trusted: it cannot name a program or
//! a native library, its notes must lie in its own folder, and what it names is downloaded only
//! with the user's consent.

mod tasks;

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use crate::blanks::{Kind, Rules};
use crate::fetch;
use crate::files::TextFile;
use crate::fill;
use crate::runtime::Device;

pub const FILE_NAME: &str = "lacuna.toml";
const VERSION: i64 = 1;

/// The checked settings of one `lacuna.toml`.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// As [`model_in`] gives it.
    pub model: Option<String>,
    pub device: Option<Device>,
    pub threads: Option<usize>,
    /// The confidence from which a value that the reader finds is filled in.
    pub threshold: Option<f64>,
    /// How far the writer looks for wording.
    pub context: Option<fill::Context>,
    /// Settings for the language server, which checks them.
    pub editor: toml::Table,
    /// Values for labelled blanks.
    pub values: toml::Table,
    /// Absolute paths, all inside [`Config::root`].
    pub notes: Vec<PathBuf>,
    pub restore: tasks::Restore,
    /// `None` unless the file has the table.
    pub transfer: Option<tasks::Transfer>,
    root: Option<PathBuf>,
    rules: Rules,
    exclude: Option<Gitignore>,
}

/// The file as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    version: Option<i64>,
    model: Option<String>,
    device: Option<Device>,
    threads: Option<NonZeroUsize>,
    threshold: Option<f64>,
    context: Option<fill::Context>,
    exclude: Vec<String>,
    notes: Vec<String>,
    blanks: WrittenRules,
    editor: toml::Table,
    values: toml::Table,
    restore: tasks::Restore,
    transfer: Option<tasks::Transfer>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenRules {
    kinds: BTreeMap<Kind, bool>,
    patterns: Vec<String>,
    ignore: Vec<String>,
    verbatim: bool,
}

impl Config {
    /// The settings for a file or folder, which need not exist: those of the nearest
    /// `lacuna.toml` in or above it, or the defaults.
    pub fn nearest(path: &Path) -> Result<Self> {
        locate(path).map_or_else(|| Ok(Self::default()), |file| Self::read(&file))
    }

    /// Which blanks to look for.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The folder that holds the `lacuna.toml`, if there is one.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// Whether `exclude` matches this file or a folder above it.
    pub fn excludes(&self, path: &Path) -> bool {
        self.matches(&self.exclude, path)
    }

    /// Whether `restore.paths` matches this file or a folder above it.
    pub fn restores(&self, path: &Path) -> bool {
        self.matches(&self.restore.matcher, path)
    }

    /// The models for restoration and style transfer, if the file sets those up.
    pub fn other_models(&self) -> impl Iterator<Item = &String> {
        let restores = self.restore.matcher.as_ref().is_some_and(|paths| !paths.is_empty());
        let styles = self.transfer.iter().flat_map(|it| it.styles.values().chain([&it.classifier]));
        styles.chain(restores.then_some(&self.restore.model))
    }

    fn matches(&self, patterns: &Option<Gitignore>, path: &Path) -> bool {
        let (Some(root), Some(patterns)) = (&self.root, patterns) else { return false };
        absolute(path).strip_prefix(root).is_ok_and(|inside| {
            patterns.matched_path_or_any_parents(inside, path.is_dir()).is_ignore()
        })
    }

    fn read(file: &Path) -> Result<Self> {
        let source = TextFile::read(file)?;
        let root = file.parent().unwrap_or(file);
        Self::parse(source.text(), root).with_context(|| file.display().to_string())
    }

    fn parse(text: &str, root: &Path) -> Result<Self> {
        // TOML forbids the lone carriage returns of old Mac editors.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        // The version comes first: a newer file may well hold keys that are unknown here.
        match from_toml::<toml::Table>(&text)?.get("version").and_then(|v| v.as_integer()) {
            Some(newer) if newer > VERSION => {
                bail!("it has version {newer}, and this lacuna reads {VERSION}; upgrade lacuna")
            }
            _ => {}
        }
        let written: Written = from_toml(&text)?;
        ensure!(written.version.is_none_or(|v| v == VERSION), "`version` must be {VERSION}");
        let is_share = |threshold| (0.0..=1.0).contains(&threshold);
        ensure!(written.threshold.is_none_or(is_share), "`threshold` must be from 0 to 1");
        Ok(Self {
            model: written
                .model
                .map(|model| model_in(root, &model))
                .transpose()
                .context("`model`")?,
            device: written.device,
            threads: written.threads.map(NonZeroUsize::get),
            threshold: written.threshold,
            context: written.context,
            editor: written.editor,
            values: written.values,
            notes: written
                .notes
                .iter()
                .map(|name| file_in(root, name.as_ref(), "notes", "--notes"))
                .collect::<Result<_>>()?,
            root: Some(root.to_owned()),
            rules: written.blanks.check()?,
            exclude: Some(matcher(root, &written.exclude).context("`exclude`")?),
            restore: written.restore.anchor(root)?,
            transfer: written.transfer.map(|transfer| transfer.anchor(root)).transpose()?,
        })
    }
}

impl WrittenRules {
    fn check(self) -> Result<Rules> {
        let mut rules = Rules::default();
        rules.verbatim = self.verbatim;
        for (kind, on) in self.kinds {
            rules.set(kind, on);
        }
        for pattern in &self.patterns {
            rules.add_pattern(pattern).context("`blanks.patterns`")?;
        }
        for text in &self.ignore {
            rules.ignore(text);
        }
        Ok(rules)
    }
}

/// Reads each `lacuna.toml` once, for commands that go through many files.
#[derive(Default)]
pub struct Configs(HashMap<Option<PathBuf>, Arc<Config>>);

impl Configs {
    /// As [`Config::nearest`].
    pub fn nearest(&mut self, path: &Path) -> Result<Arc<Config>> {
        let file = locate(path);
        if let Some(config) = self.0.get(&file) {
            return Ok(config.clone());
        }
        let config = Arc::new(file.as_deref().map(Config::read).transpose()?.unwrap_or_default());
        self.0.insert(file, config.clone());
        Ok(config)
    }
}

/// Reads patterns as the lines of a `.gitignore` in `root`.
fn matcher(root: &Path, patterns: &[String]) -> Result<Gitignore> {
    let mut matcher = GitignoreBuilder::new(root);
    for pattern in patterns {
        matcher.add_line(None, pattern.trim_start_matches("./"))?;
    }
    Ok(matcher.build()?)
}

fn locate(path: &Path) -> Option<PathBuf> {
    absolute(path).ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file())
}

/// An absolute path without `..`, which would make `ancestors` visit folders that are not above it.
pub fn absolute(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in std::env::current_dir().unwrap_or_default().join(path).components() {
        match part {
            Component::ParentDir => _ = result.pop(),
            _ => result.push(part),
        }
    }
    result
}

fn from_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let message = error.message().trim().replace('\n', "; ");
        let Some(before) = error.span().and_then(|span| text.get(..span.start)) else {
            return anyhow!(message);
        };
        let number = before.matches('\n').count();
        let line: String = text.lines().nth(number).unwrap_or("").trim().chars().take(60).collect();
        // Pasted from a word processor or a web page, the line looks right.
        let is_pasted = line.contains(['\u{A0}', '“', '”', '‘', '’']);
        let hint = if is_pasted { "; retype its curly quotes or non-breaking spaces" } else { "" };
        anyhow!("line {} (`{line}`): {message}{hint}", number + 1)
    })
}

/// What a model's name in the settings of the folder `root` means from anywhere. A URL, a
/// repository, and a bare word that is not in the folder stay as they are. The rest are paths.
pub fn model_in(root: &Path, model: &str) -> Result<String> {
    if model.is_empty() || fetch::is_remote(model) {
        return Ok(model.to_owned());
    }
    // Windows logs in to another machine just to see whether a file is there.
    let is_share = cfg!(windows) && model.replace('/', "\\").starts_with("\\\\");
    ensure!(!is_share, "{model} is on another machine; copy it here, or pass --model");
    let path = absolute(&root.join(model));
    let is_path = model.contains(['/', '\\', '.']) || path.exists();
    Ok(if is_path { path.display().to_string() } else { model.to_owned() })
}

/// A file that `key` names. One outside the project takes `flag` instead.
fn file_in(root: &Path, name: &Path, key: &str, flag: &str) -> Result<PathBuf> {
    let (path, name) = (absolute(&root.join(name)), name.display());
    // A missing file is reported by whoever reads it: `lacuna check` has no need of notes.
    let existing = path.ancestors().find(|above| above.symlink_metadata().is_ok()).unwrap_or(root);
    let real =
        dunce::canonicalize(existing).with_context(|| format!("`{key}`: cannot read {name}"))?;
    ensure!(
        real.canonicalize()?.starts_with(root.canonicalize()?),
        "`{key}`: {name} is outside the folder of {FILE_NAME}; move it there, or pass {flag}"
    );
    Ok(if existing == path { real } else { path })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn load(toml: &str) -> (tempfile::TempDir, Result<Config>) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(FILE_NAME), toml).unwrap();
        let config = Config::nearest(&folder.path().join("docs/new.md"));
        (folder, config)
    }

    #[test]
    fn paths_are_relative_to_the_file() {
        let (folder, config) = load(
            "\u{FEFF}version = 1\r\nmodel = './m'\rnotes = ['n.md']\nexclude = ['old/', '*.txt', '!a.txt']",
        );
        let (root, config) = (folder.path(), config.unwrap());
        assert_eq!(config.root(), Some(root));
        assert_eq!(config.model, Some(root.join("m").display().to_string()));
        assert_eq!(config.notes, [root.join("n.md")]);
        let excluded = ["old/a.md", "docs/../b.txt", "a.txt", "a.md", "../b.txt"];
        let excluded = excluded.map(|path| config.excludes(&root.join(path)));
        assert_eq!(excluded, [true, true, false, false, false]);
    }

    #[test]
    fn a_model_is_a_name_an_address_or_a_path() {
        for kept in ["default", "hf://team/docs", "https://example.com/m.zip#sha256=0"] {
            assert_eq!(load(&format!("model = '{kept}'")).1.unwrap().model.unwrap(), kept);
        }
        let (folder, config) = load("model = 'm.zip'\ndevice = 'CPU'");
        let config = config.unwrap();
        assert_eq!(config.model, Some(folder.path().join("m.zip").display().to_string()));
        assert_eq!(config.device, Some(Device::Cpu));
    }

    #[test]
    fn a_mistake_is_named() {
        let cases = [
            ("version = 2\nnew = 1", "it has version 2, and this lacuna reads 1; upgrade lacuna"),
            ("\nruntime = 'a.so'", "line 2 (`runtime = 'a.so'`): unknown field `runtime`"),
            ("[blanks.kinds]\nbraces = false", "unknown variant `braces`"),
            ("threads = 0", "line 1 (`threads = 0`)"),
            ("device = 'gpu'", "the device must be auto, cpu or cuda"),
            ("blanks.patterns = ['(']", "`(` is not a regular expression: unclosed group"),
            ("notes = ['../a.md']", "../a.md is outside the folder"),
            ("model = “a”", "retype its curly quotes"),
        ];
        for (toml, expected) in cases {
            let message = format!("{:#}", load(toml).1.unwrap_err());
            assert!(message.contains(FILE_NAME) && message.contains(expected), "{message}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn notes_cannot_leave_the_folder_through_a_link() {
        let (folder, _) = load("notes = ['link/a.md']");
        let outside = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(outside.path(), folder.path().join("link")).unwrap();
        let message = format!("{:#}", Config::nearest(folder.path()).unwrap_err());
        assert!(message.contains("link/a.md is outside the folder"), "{message}");
    }
}
