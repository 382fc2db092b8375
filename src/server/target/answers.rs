//! Gets a target's fills, and decides how long they hold. Any line of a document may give a fact,
//! so strictly every keystroke outdates every fill. But typing must not keep the model running:
//! wording holds while its passage does, and of the previews only copied values are checked again.

use std::hash::{DefaultHasher, Hash, Hasher};

use tower_lsp::jsonrpc::Result;

use super::Target;
use crate::fill::{self, Options, Origin, Suggestion};
use crate::server::model::{self, Fills, Patience, Urgency};
use crate::server::{Server, lock, present};
use crate::wording::Demand;

/// More bytes than the model reads on either side of a blank.
const REACH: usize = 2000;

fn is_copied(fills: &Fills) -> bool {
    fills.first().is_some_and(|best| matches!(best.origin, Origin::Found(_)))
}

impl Target {
    fn key(&self, context: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        (context, &self.prefix, self.rewording, self.length).hash(&mut hasher);
        hasher.finish()
    }

    /// Differs after a change of the settings, the notes, or the prose that wording follows.
    fn version(&self, server: &Server) -> [u64; 2] {
        [self.document.project.id, server.indexes.version(&self.document.uri)]
    }

    fn exact_key(&self, server: &Server) -> u64 {
        self.key((self.variant.context_key(self.blank), self.version(server)))
    }

    /// In one version, or in any.
    fn passage_key(&self, version: Option<[u64; 2]>) -> u64 {
        let (blank, passage) =
            (&self.variant.blanks()[self.blank], self.variant.passage_of(self.blank));
        let start =
            passage.range.start.clamp(blank.range.start.saturating_sub(REACH), blank.range.start);
        let end = passage.range.end.clamp(blank.range.end, blank.range.end + REACH);
        let text = &self.variant.text().as_bytes()[start..end];
        self.key((
            version,
            text,
            blank.range.start - start,
            blank.verbatim,
            &passage.lead,
            self.document.format,
        ))
    }

    /// The last fills for this passage, which an edit elsewhere may have outdated.
    fn latest(&self, server: &Server) -> Option<Fills> {
        lock(&server.loaded(&self.document.project)?.latest)
            .get(&self.passage_key(Some(self.version(server))))
    }

    /// The fills, if they have been computed and still hold.
    pub fn cached(&self, server: &Server) -> Option<Fills> {
        let exact = server.loaded(&self.document.project)?.scheduler.cached(self.exact_key(server));
        let bare = self.variant.blanks()[self.blank].label.is_none();
        let is_wording =
            |fills: &Fills| bare && fills.first().is_some_and(|it| it.origin == Origin::Written);
        exact.or_else(|| self.latest(server).filter(is_wording))
    }

    /// The best fill, if it is known and may be shown unasked.
    pub fn preview(&self, server: &Server) -> Option<Suggestion> {
        // After a change of the notes, a preview stands until it has been computed again.
        let earlier =
            || lock(&server.loaded(&self.document.project)?.latest).get(&self.passage_key(None));
        let fills = self.cached(server).or_else(|| self.latest(server)).or_else(earlier)?;
        fills
            .first()
            .filter(|best| present::is_sure(best, &self.document.project.settings))
            .cloned()
    }

    /// Whether the preview has yet to be computed, or its source checked.
    pub fn preview_is_due(&self, server: &Server) -> bool {
        self.cached(server).is_none() && self.latest(server).as_ref().is_none_or(is_copied)
    }

    /// The ranked fills for something the user did. Their neighbours are computed next.
    pub async fn ask(&self, server: &Server, patience: Patience) -> Result<Fills> {
        server.prefetch.look_at(&self.document.uri, self.range.start);
        let fills = self.fills(server, patience, Urgency::Asked).await?;
        let edits = |fill: &Suggestion| {
            let origin = fill.origin.clone();
            [self.edit(fill)]
                .into_iter()
                .chain(self.linked_edits(fill))
                .map(move |edit| (edit, origin.clone()))
        };
        server.trail.add(
            &self.document,
            fills.iter().filter(|it| it.origin.value().is_some()).flat_map(edits),
        );
        Ok(fills)
    }

    pub async fn fills(
        &self,
        server: &Server,
        patience: Patience,
        urgency: Urgency,
    ) -> Result<Fills> {
        let fills = match self.cached(server) {
            Some(fills) => fills,
            None => self.document.while_current(self.compute(server, patience, urgency)).await?,
        };
        if !self.rewording {
            return Ok(fills);
        }
        // Other words must not bring another fact.
        let old = self.text().to_lowercase();
        let other =
            |fill: &&Suggestion| fill.origin == Origin::Written && fill.text.to_lowercase() != old;
        Ok(fills.iter().filter(other).cloned().collect())
    }

    async fn compute(
        &self,
        server: &Server,
        patience: Patience,
        urgency: Urgency,
    ) -> Result<Fills> {
        let loaded = server.load(&self.document.project, patience).await?;
        let (shown, version) = (self.preview(server), self.version(server));
        let top = self.document.project.settings.suggestions + usize::from(self.rewording);
        let demand = Demand { prefix: self.prefix.clone(), length: self.length };
        let reworded = self.rewording.then(|| self.text().to_owned());
        let options = Options { top, demand, reworded, ..server.options(&self.document) };
        let (model, variant, blank) = (loaded.clone(), self.variant.clone(), self.blank);
        let answer = loaded.scheduler.answer(self.exact_key(server), urgency, move |cancel| {
            Ok(fill::suggest(&model.filler, &variant, blank, &options, cancel)?.into())
        });
        let fills = answer.await.map_err(model::to_error)?;
        for version in [Some(version), None] {
            lock(&loaded.latest).insert(self.passage_key(version), fills.clone());
        }
        if self.prefix.is_empty()
            && !self.rewording
            && (shown.is_some() || self.preview(server).is_some())
        {
            server.refresh_previews(&self.document.uri);
        }
        Ok(fills)
    }
}
