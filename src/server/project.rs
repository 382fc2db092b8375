//! Everything that applies to the documents of one folder: `lacuna.toml`, settings and notes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::SystemTime;

use tower_lsp::lsp_types::MessageType;

use super::Server;
use super::settings::Settings;
use crate::facts::Notes;
use crate::files::NotesFile;
use crate::fill::{self, Options};
use crate::project::config::{self, Config};
use crate::project::{self, Sources};
use crate::runtime;
use crate::wording::{Parallels, Search};

pub struct Project {
    /// Differs after any change of settings or notes.
    pub id: u64,
    pub folder: Option<PathBuf>,
    pub config: Arc<Config>,
    pub settings: Settings,
    pub sources: project::Project,
    pub model: runtime::Settings,
    /// Why the notes could not be read.
    pub notes_problem: Option<String>,
    pub parallels: Parallels,
    generation: u64,
    /// The text of each notes file as it was read, and whether the editor has changed one since.
    texts: Vec<(PathBuf, String)>,
    is_edited: AtomicBool,
    /// The files that were read, and those that would have been had they existed.
    stamps: Vec<(PathBuf, Stamp)>,
}

pub type Stamp = Option<(Option<SystemTime>, u64)>;

pub fn stamp(file: &Path) -> Stamp {
    file.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

impl Project {
    /// Reads the project. What is wrong with it is told to the user, and the rest still works.
    pub fn load(server: &Server, folder: Option<PathBuf>) -> Self {
        static LOADED: AtomicU64 = AtomicU64::new(0);
        let stamped = |file: PathBuf| (file.clone(), stamp(&file));
        let above = folder.iter().flat_map(|folder| folder.ancestors());
        let mut stamps: Vec<_> = above.map(|it| stamped(it.join(config::FILE_NAME))).collect();

        let mut problems = Vec::new();
        let config = folder.as_deref().map(Config::nearest).transpose();
        let is_broken = config.is_err();
        let mut config = or_report(config, &mut problems).unwrap_or_default();
        // A slip in the file must not cost the model that it named.
        if is_broken
            && let Some(earlier) = server.documents.iter().find(|it| it.project.folder == folder)
        {
            let Config { model, device, threads, .. } = &*earlier.project.config;
            (config.model, config.device, config.threads) = (model.clone(), *device, *threads);
        }
        let settings = server.settings.merge(&config.editor, &mut problems);

        let locate = |path: &str| locate(server.editor().root.as_deref(), path);
        let files: Vec<PathBuf> = settings.notes.iter().map(|file| locate(file)).collect();
        stamps.extend(files.iter().chain(&config.notes).cloned().map(stamped));
        let (mut chosen, config) = (config.clone(), Arc::new(config));
        let mut texts = Vec::new();
        let read = &mut |path: &Path| {
            let held = server.held(path).filter(|_| !NotesFile::is_converted(path));
            let name = path.display().to_string();
            let file = held.map_or_else(
                || NotesFile::read(path),
                |text| Ok(NotesFile { name, text, lines: Vec::new() }),
            )?;
            texts.extend(file.lines.is_empty().then(|| (path.to_owned(), file.text.clone())));
            Ok(file)
        };
        let sources =
            Sources { given: &files, documents: &[], base: server.editor().root.as_deref(), read };
        let sources = project::Project::open(config.clone(), sources);
        let notes_problem = sources.as_ref().err().map(|error| format!("{error:#}"));
        let sources =
            sources.unwrap_or_else(|_| project::Project::new(config.clone(), Notes::default()));
        problems.extend(notes_problem.iter().chain(sources.skipped.iter()).cloned());
        stamps.extend(sources.files.iter().map(|(_, path)| stamped(path.clone())));
        stamps.extend(config.restore.parallels.iter().cloned().map(stamped));
        let parallels = or_report(Parallels::read(&config.restore.parallels), &mut problems);

        if let Some(model) = &settings.model {
            let model = match model.starts_with("~/") || Path::new(model).is_absolute() {
                true => Ok(locate(model).display().to_string()),
                false => config::model_in(&locate(""), model),
            };
            chosen.model = or_report(model.map(Some), &mut problems);
        }
        chosen.device = settings.device.or(config.device);
        chosen.threads = settings.threads.map(usize::from).or(config.threads);
        let mut model = (server.choose_model)(&chosen);
        model.runtime = model.runtime.or(settings.runtime.as_deref().map(locate));

        for problem in problems {
            server.tell_once(MessageType::ERROR, &problem);
        }
        let (id, generation) =
            (LOADED.fetch_add(1, Ordering::Relaxed), server.settings.generation());
        let is_edited = AtomicBool::new(false);
        Self {
            id,
            folder,
            config,
            settings,
            sources,
            model,
            notes_problem,
            parallels,
            generation,
            texts,
            is_edited,
            stamps,
        }
    }

    /// How to fill here, unless a request says more.
    pub fn options(&self) -> Options {
        Options {
            threshold: self.settings.threshold.or(self.config.threshold).unwrap_or(fill::THRESHOLD),
            search: Search::Beam(self.settings.effort),
            context: self.settings.context.or(self.config.context).unwrap_or_default(),
            ..Options::default()
        }
    }

    /// Whether `lacuna.toml` chose the model, so that the user may know nothing of it.
    pub fn chose_the_model(&self) -> bool {
        self.settings.model.is_none() && self.model.model == self.config.model
    }

    /// Takes note if a notes file no longer has the text that was read. `held` gives the editor's.
    pub fn is_outdated_by(&self, path: &Path, held: &dyn Fn() -> Option<String>) -> bool {
        let is_changed =
            self.texts.iter().any(|(own, text)| own == path && held().as_ref() != Some(text));
        self.is_edited.fetch_or(is_changed, Ordering::Relaxed);
        is_changed
    }

    /// Not every editor watches files, and a few `stat` calls cost less than a keystroke.
    pub fn is_current(&self, server: &Server) -> bool {
        self.generation == server.settings.generation()
            && !self.is_edited.load(Ordering::Relaxed)
            && self.stamps.iter().all(|(file, seen)| stamp(file) == *seen)
    }
}

fn or_report<T: Default>(result: anyhow::Result<T>, problems: &mut Vec<String>) -> T {
    result.unwrap_or_else(|error| {
        problems.push(format!("{error:#}"));
        T::default()
    })
}

fn locate(root: Option<&Path>, path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => root.unwrap_or(Path::new("")).join(path),
    }
}
