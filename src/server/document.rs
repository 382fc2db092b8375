//! A snapshot of an open document. An edit makes a new one and outdates this one.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use tokio::sync::watch;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{self as lsp, Url};

use super::lines::Lines;
use super::project::Project;
use crate::blanks::{Blank, Format, LimitError};
use crate::edit::Edit;
use crate::fill;

pub struct Document {
    pub uri: Url,
    pub version: i32,
    pub format: Format,
    pub lines: Lines,
    pub project: Arc<Project>,
    /// Where the last edit ended.
    pub edited: Option<usize>,
    /// The last fills of several blanks: some editors ask for them at every move of the cursor.
    pub outcomes: Mutex<HashMap<Option<Range<usize>>, Arc<fill::Outcome>>>,
    /// Where earlier versions had the empty fields of a form. A form that is partly filled in no
    /// longer looks like one, but the user still means to fill the rest.
    fields: Vec<Blank>,
    outdated: watch::Sender<bool>,
    /// Found on first use, so that a burst of edits is searched once.
    analysis: OnceLock<(Arc<fill::Document>, Option<LimitError>)>,
}

impl Document {
    pub fn new(
        uri: Url,
        version: i32,
        format: Format,
        lines: Lines,
        project: Arc<Project>,
    ) -> Self {
        let (outcomes, fields, outdated, analysis) = Default::default();
        Self {
            uri,
            version,
            format,
            lines,
            project,
            edited: None,
            outcomes,
            fields,
            outdated,
            analysis,
        }
    }

    /// The same text under other settings. Requests that are under way stay valid.
    pub fn in_project(&self, project: Arc<Project>) -> Self {
        let new =
            Self::new(self.uri.clone(), self.version, self.format, self.lines.clone(), project);
        Self {
            edited: self.edited,
            fields: self.empty_fields(),
            outdated: self.outdated.clone(),
            ..new
        }
    }

    pub fn changed(&self, version: i32, changes: &[lsp::TextDocumentContentChangeEvent]) -> Self {
        let mut lines = self.lines.clone();
        let (mut edited, mut fields) = (None, self.empty_fields());
        for change in changes {
            let old = change.range.map_or(0..usize::MAX, |range| lines.offsets(range));
            let end = *edited.insert(lines.replace(change.range, &change.text));
            fields.retain(|it| it.range.end < old.start || old.end < it.range.start);
            for field in fields.iter_mut().filter(|it| old.end < it.range.start) {
                let at = field.range.start - old.end + end;
                field.range = at..at;
            }
        }
        let new = Self::new(self.uri.clone(), version, self.format, lines, self.project.clone());
        Self { edited, fields, ..new }
    }

    fn empty_fields(&self) -> Vec<Blank> {
        let all = self.analysis.get().map_or(&self.fields[..], |(it, _)| it.blanks());
        all.iter().filter(|it| it.range.is_empty()).cloned().collect()
    }

    pub fn outdate(&self) {
        self.outdated.send_replace(true);
    }

    /// Drops `work`, and with it any inference that it started, as soon as the text changes.
    pub async fn while_current<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut outdated = self.outdated.subscribe();
        tokio::select! {
            biased;
            _ = outdated.wait_for(|&outdated| outdated) => Err(text_changed()),
            result = work => result,
        }
    }

    /// Finds the blanks of this document's text, or of a variant of it.
    pub fn analyse(&self, text: String) -> (Arc<fill::Document>, Option<LimitError>) {
        self.analyse_with(text, &[])
    }

    fn analyse_with(
        &self,
        text: String,
        fields: &[Blank],
    ) -> (Arc<fill::Document>, Option<LimitError>) {
        let config = &self.project.config;
        let excluded = self.uri.to_file_path().is_ok_and(|path| config.excludes(&path));
        let found = if excluded || self.is_restorable() {
            Ok(Vec::new())
        } else {
            self.project.sources.find_blanks(&text, self.format).map(|mut all| {
                for field in fields {
                    let at = all.partition_point(|it| it.range.end + 1 < field.range.start);
                    if all.get(at).is_none_or(|next| next.range.start > field.range.end + 1) {
                        all.insert(at, field.clone());
                    }
                }
                all
            })
        };
        let error = found.as_ref().err().cloned();
        (
            Arc::new(self.project.sources.document(text, self.format, found.unwrap_or_default())),
            error,
        )
    }

    /// Whether runs of `?` are lost characters here. Such a document has no other blanks.
    pub fn is_restorable(&self) -> bool {
        let config = &self.project.config;
        self.uri.to_file_path().is_ok_and(|path| config.restores(&path) && !config.excludes(&path))
    }

    fn analysed(&self) -> &(Arc<fill::Document>, Option<LimitError>) {
        self.analysis.get_or_init(|| self.analyse_with(self.lines.text(), &self.fields))
    }

    pub fn analysis(&self) -> &Arc<fill::Document> {
        &self.analysed().0
    }

    /// Why the document was not searched.
    pub fn error(&self) -> Option<&LimitError> {
        self.analysed().1.as_ref()
    }

    pub fn text(&self) -> &str {
        self.analysis().text()
    }

    pub fn blanks(&self) -> &[Blank] {
        self.analysis().blanks()
    }

    /// A blank as it is typed.
    pub fn blank_text(&self, blank: usize) -> &str {
        &self.text()[self.blanks()[blank].range.clone()]
    }

    pub fn blank_range(&self, blank: usize) -> lsp::Range {
        self.lines.range(&self.blanks()[blank].range)
    }

    /// The blanks that overlap a range. An empty range takes the one blank that it touches.
    pub fn blanks_in(&self, range: &Range<usize>) -> Range<usize> {
        let blanks = self.blanks();
        if range.is_empty() {
            let end = blanks.partition_point(|blank| blank.range.start <= range.start);
            let touches = end > 0 && blanks[end - 1].range.end >= range.start;
            return end - usize::from(touches)..end;
        }
        // The room after `Date:` is at the very end of its line.
        let is_room = |blank: &Blank| blank.range.is_empty() && blank.range.start == range.end;
        blanks.partition_point(|blank| blank.range.end <= range.start)
            ..blanks.partition_point(|blank| blank.range.start < range.end || is_room(blank))
    }

    pub fn blank_at(&self, position: lsp::Position) -> Option<usize> {
        let offset = self.lines.offset(position);
        self.blanks_in(&(offset..offset)).next()
    }

    pub fn text_edit(&self, edit: &Edit) -> lsp::TextEdit {
        lsp::TextEdit::new(self.lines.range(&edit.range), edit.text.clone())
    }

    /// The edits as one undo step, which an editor that checks versions refuses once it is stale.
    pub fn workspace_edit(&self, edits: &[Edit], versioned: bool) -> lsp::WorkspaceEdit {
        let edits = edits.iter().map(|edit| self.text_edit(edit));
        if !versioned {
            return lsp::WorkspaceEdit::new(HashMap::from([(self.uri.clone(), edits.collect())]));
        }
        let edit = lsp::TextDocumentEdit {
            text_document: lsp::OptionalVersionedTextDocumentIdentifier::new(
                self.uri.clone(),
                self.version,
            ),
            edits: edits.map(lsp::OneOf::Left).collect(),
        };
        let document_changes = Some(lsp::DocumentChanges::Edits(vec![edit]));
        lsp::WorkspaceEdit { document_changes, ..Default::default() }
    }
}

pub fn text_changed() -> Error {
    Error { message: "the text changed, so nothing was filled".into(), ..Error::content_modified() }
}
