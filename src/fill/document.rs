//! A document with its blanks: what to show the model, and how a fill goes back in.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{Origin, Reason, Suggestion};
use crate::{
    blanks::{self, Blank, Choice, Format, Kind, Outline, Passage},
    edit::Edit,
    facts::{Fields, Keyed, Links, Making, Names, Notes, Tree, Value, place_keys},
    reader::{Excerpts, Sections},
    values::{Frame, Mismatch, check_basis},
    wording::{Cloze, Shelf, Slot, Written, needs_space_after, needs_space_before},
};

/// More would crowd the passage itself out of the model's window.
const MAX_HINTS: usize = 4;
/// How many characters of another passage the model is shown.
const EXCERPT: usize = 200;

pub struct Document {
    text: String,
    format: Format,
    blanks: Vec<Blank>,
    notes: Arc<Notes>,
    // The rest is found on first use, so that a server pays nothing while the user only types.
    prose: OnceLock<Prose>,
    links: OnceLock<Links>,
    front_matter: OnceLock<Fields>,
    body: OnceLock<Fields>,
    sections: OnceLock<Sections>,
    excerpts: OnceLock<Excerpts>,
    fingerprint: OnceLock<u64>,
    outline: OnceLock<Outline>,
    place_keys: OnceLock<Vec<String>>,
    trees: OnceLock<Vec<Arc<Tree>>>,
    shelf: OnceLock<Arc<Shelf>>,
}

struct Prose {
    passages: Vec<Passage>,
    /// For each blank, the index of its passage.
    homes: Vec<usize>,
}

/// How a blank appears to the model.
pub enum Role {
    Gap(Slot),
    /// As text that is already known.
    Text(String),
}

impl Document {
    pub fn new(text: String, format: Format, blanks: Vec<Blank>, notes: Arc<Notes>) -> Self {
        Self {
            text,
            format,
            blanks,
            notes,
            prose: OnceLock::new(),
            links: OnceLock::new(),
            sections: OnceLock::new(),
            excerpts: OnceLock::new(),
            front_matter: OnceLock::new(),
            body: OnceLock::new(),
            fingerprint: OnceLock::new(),
            outline: OnceLock::new(),
            place_keys: OnceLock::new(),
            trees: OnceLock::new(),
            shelf: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn blanks(&self) -> &[Blank] {
        &self.blanks
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// The blanks that start in a range.
    pub(super) fn blanks_in(&self, range: &Range<usize>) -> Range<usize> {
        let is_before = |it: &Blank| {
            it.range.start < range.end
                || it.range.end == range.end && !self.text[range.clone()].ends_with(['\n', '\r'])
        };
        self.blanks.partition_point(|it| it.range.start < range.start)
            ..self.blanks.partition_point(is_before)
    }

    pub(super) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(&self.text, self.format))
    }

    pub fn passages(&self) -> &[Passage] {
        &self.prose().passages
    }

    pub fn passage_of(&self, blank: usize) -> &Passage {
        &self.passages()[self.prose().homes[blank]]
    }

    /// The document's own prose.
    pub fn shelf(&self) -> &Arc<Shelf> {
        self.shelf.get_or_init(|| {
            let mut shelf = Shelf::default();
            shelf.add_document(None, &self.text, self.passages());
            Arc::new(shelf)
        })
    }

    /// Equal for two blanks, in any two documents, only if they get the same suggestions.
    pub fn context_key(&self, blank: usize) -> u64 {
        // Any line may hold the fact that a blank wants, or a rival to it.
        let whole = self.fingerprint.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            (&self.text, self.format, self.notes.fingerprint()).hash(&mut hasher);
            for Blank { range, kind, label, verbatim } in &self.blanks {
                (range, kind, label, verbatim).hash(&mut hasher);
            }
            hasher.finish()
        });
        whole.wrapping_add(blank as u64)
    }

    /// The blanks that share this one's value, itself included.
    pub fn linked(&self, blank: usize) -> &[usize] {
        self.links().group(blank)
    }

    /// The edit that puts a value into a blank as it is, unless that would break the markup there.
    pub fn put(&self, blank: usize, value: &str) -> Option<Edit> {
        let found = &self.blanks[blank];
        self.has_room(blank, value).then(|| Edit {
            range: found.range.clone(),
            text: blanks::escape(&self.text, self.format, found, value),
        })
    }

    /// The same for the fill of a linked blank. It does not suit both if either has a filter.
    pub fn put_like(&self, blank: usize, other: usize, fill: &str) -> Option<Edit> {
        self.put(blank, fill).filter(|_| !self.has_filter(blank) && !self.has_filter(other))
    }

    /// What a source might call the blanks: their labels, and the names of their fields.
    pub fn names(&self) -> Vec<String> {
        (0..self.blanks.len()).flat_map(|blank| self.names_of(blank).all()).collect()
    }

    /// Whether a key has the name of every blank.
    pub fn is_keyed(&self) -> bool {
        (0..self.blanks.len()).all(|blank| self.keyed(blank).is_some())
    }

    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    fn links(&self) -> &Links {
        self.links.get_or_init(|| Links::new(&self.text, &self.blanks))
    }

    pub(super) fn sections(&self) -> &Sections {
        self.sections.get_or_init(|| Sections::new(&self.text, &self.blanks, self.passages()))
    }

    /// The document as a source, piece by piece.
    pub(super) fn excerpts(&self) -> &Excerpts {
        self.excerpts.get_or_init(|| self.sections().excerpts())
    }

    pub(super) fn frame(&self, blank: usize) -> Frame<'_> {
        let passage = self.passage_of(blank);
        let gap = passage.blanks.partition_point(|&other| other < blank);
        Frame::new(&passage.parts[gap], &passage.parts[gap + 1])
    }

    /// Enough of a blank's passage to tell its language by.
    pub(super) fn surroundings(&self, blank: usize) -> String {
        let parts = &self.passage_of(blank).parts;
        parts.iter().flat_map(|part| part.chars().chain([' '])).take(4000).collect()
    }

    fn names_of(&self, blank: usize) -> Names<'_> {
        let is_ambiguous = self.links().is_ambiguous(blank);
        Names::new(&self.blanks[blank], self.passage_of(blank), self.frame(blank), is_ambiguous)
    }

    /// What a form calls a blank, as `Due date` in `Due date: ___`.
    pub(super) fn field(&self, blank: usize) -> Option<String> {
        self.names_of(blank).field().map(String::from)
    }

    /// Its label or its field, whichever says more.
    pub(super) fn name(&self, blank: usize) -> Option<String> {
        let label = self.blanks[blank].label.clone();
        let is_shape = label
            .as_deref()
            .is_none_or(|it| ["date", "amount", "time", "number"].contains(&&*it.to_lowercase()));
        is_shape.then(|| self.field(blank)).flatten().or(label)
    }

    /// The key that gives a value to this blank and its linked ones, and to no other.
    pub fn own_key(&self, blank: usize) -> &str {
        let is_enough = self.names_of(blank).is_label_enough() || self.linked(blank).len() > 1;
        let label = self.blanks[blank].label.as_deref().filter(|_| is_enough);
        let title = label.and_then(Choice::of).and_then(|choice| choice.title);
        title.or(label).unwrap_or_else(|| self.place_key(blank))
    }

    fn place_key(&self, blank: usize) -> &str {
        &self.place_keys.get_or_init(|| place_keys(&self.blanks, self.passages()))[blank]
    }

    pub fn keyed(&self, blank: usize) -> Option<Keyed> {
        let fields = self.notes.fields().into_iter().filter(|_| self.notes.has_places());
        let by_place = Keyed::of(
            fields
                .flat_map(|it| it.named(self.place_key(blank)))
                .filter(|it| it.key.contains("___")),
        );
        by_place.or_else(|| {
            self.names_of(blank).look_up(&self.notes, self.front_matter(), || self.body())
        })
    }

    /// What the keys would say if the blank had another label.
    pub(super) fn keyed_as(&self, blank: usize, label: &str) -> Option<Keyed> {
        self.names_of(blank)
            .with_label(label)
            .look_up(&self.notes, self.front_matter(), || self.body())
    }

    /// Those of the row, the notes and the front matter.
    pub(super) fn fields(&self) -> [&Fields; 3] {
        let [row, notes] = self.notes.fields();
        [row, notes, self.front_matter()]
    }

    /// The same as nested data.
    pub(super) fn trees(&self) -> &[Arc<Tree>] {
        let own = || Arc::new(Tree::new(self.front_matter().all.iter(), &[]));
        self.trees.get_or_init(|| self.notes.trees().into_iter().chain([own()]).collect())
    }

    /// Whether a blank is a list item, or asks for a list on a line of its own.
    pub(super) fn takes_items(&self, blank: usize) -> bool {
        let found = &self.blanks[blank];
        let asks = found.label.as_deref().is_some_and(|it| it.to_lowercase().starts_with("list "));
        blanks::is_item(&self.text, found)
            || asks && blanks::as_items(&self.text, self.format, found, &[]).is_some()
    }

    /// Whether the document or the notes have these words, in any case.
    pub(super) fn mentions(&self, phrase: &str) -> bool {
        let phrase = phrase.to_lowercase();
        let mut all = self.notes.excerpts().all().iter().chain(self.excerpts().all());
        all.any(|excerpt| excerpt.text.to_lowercase().contains(&phrase))
    }

    /// The model decides nothing here: a label, a marker or a sign beside a blank asks for a fact.
    pub(super) fn may_want_wording(&self, blank: usize) -> bool {
        let Blank { range, kind, label, verbatim } = &self.blanks[blank];
        label.is_none()
            && *kind != Kind::Marker
            && !verbatim
            && !range.is_empty()
            && !self.frame(blank).wants_figure()
    }

    /// Why nothing is copied into a blank, whatever the sources say.
    pub(super) fn obstacle(&self, blank: usize) -> Option<Reason> {
        match self.blanks[blank].kind {
            Kind::Signature => Some(Reason::Signature),
            _ => self.is_occupied(blank).then_some(Reason::Occupied),
        }
    }

    /// The part of a value that goes into a blank, or why it cannot go there without harm.
    pub fn fit(&self, blank: usize, value: &Value) -> Result<Value, Reason> {
        let name = (value.making == Making::Copied).then(|| self.name(blank)).flatten();
        let basis = name.map_or(Ok(()), |it| check_basis(&it, &value.text, &value.excerpt));
        match basis.and_then(|()| self.frame(blank).fit(&value.text)) {
            Ok(text) if self.has_room(blank, &text) => Ok(Value { text, ..value.clone() }),
            Ok(_) => Err(Reason::NoRoom(value.clone().into())),
            Err(Mismatch(unit)) => Err(Reason::OtherUnit(value.clone().into(), unit)),
        }
    }

    /// Whether a variable asks for its value to be changed, as `{{ card | slice: -4, 4 }}` does.
    pub(super) fn has_filter(&self, blank: usize) -> bool {
        let Blank { range, kind, .. } = &self.blanks[blank];
        *kind == Kind::Mustache && blanks::has_filter(&self.text[range.clone()])
    }

    /// Whether a variable says what stands in for a missing value.
    pub(super) fn has_default(&self, blank: usize) -> bool {
        let typed = &self.text[self.blanks[blank].range.clone()];
        typed.starts_with("{{")
            && typed.split('|').skip(1).any(|it| it.trim_start().starts_with("default"))
    }

    pub(super) fn has_room(&self, blank: usize, words: &str) -> bool {
        blanks::fits(&self.text, self.format, &self.blanks[blank], words)
    }

    /// A blank that is not being filled: its label says more to the model than a mask would.
    pub(super) fn bystander(&self, blank: usize) -> Role {
        self.blanks[blank]
            .label
            .as_ref()
            .map_or(Role::Gap(Slot::Hold), |label| Role::Text(format!("[{label}]")))
    }

    /// A passage as the model sees it, and the blank behind each of its gaps.
    pub(super) fn cloze(
        &self,
        passage: &Passage,
        role: impl Fn(usize) -> Role,
    ) -> (Cloze, Vec<usize>) {
        let (mut cloze, mut gaps) = (Cloze::new(None, &passage.parts[0]), Vec::new());
        for (&blank, after) in passage.blanks.iter().zip(&passage.parts[1..]) {
            match role(blank) {
                Role::Text(text) => cloze.push_text(&text),
                Role::Gap(mut slot) => {
                    if let Slot::Write(demand) = &mut slot {
                        demand.prefix.insert_str(0, cloze.take_back(self.stem(blank)));
                    }
                    cloze.push_gap(slot);
                    gaps.push(blank);
                }
            }
            cloze.push_text(after);
        }
        let open = gaps.iter().zip(&cloze.slots).filter(|(_, slot)| **slot != Slot::Hold);
        cloze.lead =
            self.lead(passage, &open.map(|(&blank, _)| blank).take(MAX_HINTS).collect::<Vec<_>>());
        // A gap with no words beside it would be read as the letter of a list item.
        if let ([blank], true) = (&gaps[..], cloze.parts.iter().all(String::is_empty))
            && let Some(label) = &self.blanks[*blank].label
        {
            cloze.parts[0] = format!("{label}: ");
        }
        (cloze, gaps)
    }

    /// Whether a blank has words in it that are no label, as LaTeX's `\gap{answer}` has.
    fn is_occupied(&self, blank: usize) -> bool {
        let Blank { range, label, .. } = &self.blanks[blank];
        let (typed, is_word) =
            (&self.text[range.clone()], |it: &str| it.starts_with(char::is_alphabetic));
        self.format == Format::Latex
            && label.is_none()
            && typed.split(['{', '[']).skip(1).any(|it| is_word(it) && !it.contains('='))
    }

    /// What the model reads before a passage: its heading, and the `open` blanks' labels.
    fn lead(&self, passage: &Passage, open: &[usize]) -> Option<String> {
        let mut lines = Vec::from_iter(passage.lead.clone());
        let hints: Vec<&str> =
            open.iter().filter_map(|&it| self.blanks[it].label.as_deref()).collect();
        if passage.blanks.len() > 1 || passage.parts.iter().any(|part| !part.is_empty()) {
            lines.extend((!hints.is_empty()).then(|| hints.join("; ")));
        } else if let ([blank], true) = (open, lines.is_empty()) {
            // A blank that stands alone can only be about what follows it.
            let next = self.passages().get(self.prose().homes[*blank] + 1);
            lines.extend(next.map(|it| it.parts[0].chars().take(EXCERPT).collect()));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub(super) fn suggestion(
        &self,
        blank: usize,
        words: &str,
        confidence: f64,
        origin: Origin,
    ) -> Suggestion {
        let (text, replacement) = (words.to_owned(), self.replacement(blank, words));
        Suggestion { text, replacement, confidence: confidence as f32, origin, precedent: None }
    }

    /// The letters that a bare blank is typed against, as in `un___`. The model writes the whole word
    /// from them, or goes on with another.
    fn stem(&self, blank: usize) -> &str {
        let (Blank { range, label, kind, .. }, frame) = (&self.blanks[blank], self.frame(blank));
        let stem =
            &frame.before[frame.before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..];
        let ends_word = !frame.after.starts_with(char::is_alphanumeric)
            && self.text[..range.start].ends_with(stem);
        if label.is_none() && *kind == Kind::Underscores && ends_word { stem } else { "" }
    }

    /// The model's words, which start with the blank's stem. `None` if they cannot go there.
    pub(super) fn wording(
        &self,
        blank: usize,
        fill: &Written,
        origin: Origin,
    ) -> Option<Suggestion> {
        let stem = self.stem(blank);
        let rest = fill
            .text
            .strip_prefix(stem)
            .filter(|rest| !rest.is_empty() && self.has_room(blank, rest))?;
        let mut suggestion = self.suggestion(blank, rest.trim_start(), fill.probability, origin);
        suggestion.precedent.clone_from(&fill.precedent);
        if !stem.is_empty() && !rest.starts_with(' ') {
            suggestion.replacement = suggestion.replacement.trim_start().to_owned();
        }
        Some(suggestion)
    }

    pub(super) fn copy(&self, blank: usize, value: &Value) -> Suggestion {
        self.suggestion(blank, &value.text, value.confidence, Origin::Found(value.clone()))
    }

    /// What to type in place of a blank so that `words` stay text and stand clear of their neighbours.
    pub(super) fn replacement(&self, index: usize, words: &str) -> String {
        let (blank, passage) = (&self.blanks[index], self.passage_of(index));
        let gap = passage.blanks.partition_point(|&other| other < index);
        let items = words
            .strip_prefix("- ")
            .map(|rest| Vec::from_iter(rest.split("\n- ")))
            .filter(|it| it.len() > 1);
        if let Some(list) =
            items.and_then(|it| blanks::as_items(&self.text, self.format, blank, &it))
        {
            return list;
        }
        let (before, after) = (&self.text[..blank.range.start], &self.text[blank.range.end..]);
        // A label marks its value's exact place, as in `v{{version}}` or `[Size]GB`.
        let is_bare = blank.label.is_none() && !blank.verbatim && !blank.range.is_empty();
        let touches_blank = index > 0 && self.blanks[index - 1].range.end == blank.range.start;
        // The prose must agree with the source, where the neighbour may be markup.
        let left =
            touches_blank || needs_space_after(before) && needs_space_after(&passage.parts[gap]);
        let right = needs_space_before(after) && needs_space_before(&passage.parts[gap + 1]);
        let space = |needed: bool| if needed && is_bare { " " } else { "" };
        format!(
            "{}{}{}",
            space(left),
            blanks::escape(&self.text, self.format, blank, words),
            if blank.range.is_empty() && after.starts_with('|') { " " } else { space(right) }
        )
    }

    fn front_matter(&self) -> &Fields {
        self.front_matter.get_or_init(|| Fields::of_front_matter(&self.text, &self.blanks))
    }

    fn body(&self) -> &Fields {
        self.body.get_or_init(|| Fields::of_body(&self.text, self.passages()))
    }

    fn prose(&self) -> &Prose {
        self.prose.get_or_init(|| {
            let passages = blanks::passages(&self.text, self.format, &self.blanks);
            let mut homes = vec![0; self.blanks.len()];
            for (index, passage) in passages.iter().enumerate() {
                passage.blanks.iter().for_each(|&blank| homes[blank] = index);
            }
            Prose { passages, homes }
        })
    }
}
