//! Answers a blank from a key that has its name.

use std::collections::HashSet;

use super::{
    Fields, Notes, Value,
    fields::{Field, Standing},
    label::{Label, words},
    read::is_key,
};
use crate::{
    blanks::{Blank, Choice, Kind, Passage},
    values::{Frame, is_same},
};

/// A key in other words is a little less sure, so that a blank with its very name comes first.
const LOOSE: f64 = 0.99;
/// A key that a log repeats is compared this many times, and a conflict quotes this many values.
const MAX_MATCHES: usize = 1000;
const MAX_QUOTED: usize = 5;

/// What a source might call a blank.
pub struct Names<'a> {
    label: Option<Label>,
    /// What a form calls it: `Due date` in `Due date: ___`, or the headers of its cell.
    field: Option<String>,
    /// Whether its label also stands for other things in the document.
    is_ambiguous: bool,
    /// A variable names a path, so `name` is not `customer.name`.
    is_variable: bool,
    frame: Frame<'a>,
}

/// What the keys with a blank's name say.
#[derive(Clone, Debug, Default)]
pub struct Keyed {
    /// None if the key is there and its value is not. Several are a conflict.
    pub values: Vec<Value>,
    /// Whether the reader should see if the notes take the value back.
    pub may_be_outdated: bool,
    /// Whether it takes the reader to tell that the key means this blank.
    pub is_doubtful: bool,
}

impl<'a> Names<'a> {
    pub fn new(blank: &Blank, passage: &Passage, frame: Frame<'a>, is_ambiguous: bool) -> Self {
        // A choice is known by its title, if it has one.
        let title = blank.label.as_deref().and_then(Choice::of).and_then(|choice| choice.title);
        let label = title.or(blank.label.as_deref()).map(Label::new);
        Self {
            label,
            field: field(&frame, passage),
            is_ambiguous,
            is_variable: blank.kind == Kind::Mustache,
            frame,
        }
    }

    /// The same blank under another label.
    pub fn with_label(self, label: &str) -> Self {
        Self { label: Some(Label::new(label)), ..self }
    }

    /// Whether a key with the blank's label is sure to be taken for it.
    pub fn is_label_enough(&self) -> bool {
        let is_telling = |it: &Label| {
            !it.is_mask() && it.words.len() <= 6 && (!it.is_generic() || self.field.is_none())
        };
        !self.is_ambiguous && self.label.as_ref().is_some_and(is_telling)
    }

    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    pub fn all(&self) -> impl Iterator<Item = String> + use<> {
        let label = self.label.as_ref().map(|label| label.words.join(" "));
        label.into_iter().chain(self.field.clone())
    }

    /// `None` if no key has one of these names. `body` gives the document's own fields.
    pub fn look_up<'f>(
        &self,
        notes: &'f Notes,
        front_matter: &'f Fields,
        body: impl Fn() -> &'f Fields,
    ) -> Option<Keyed> {
        let spellings = self.spellings();
        // A row speaks to every blank with a column's name, whatever its role.
        let own = self.label.iter().map(|label| (label.exact.clone(), 1.0));
        let row = with_key(&[spellings.clone(), own.collect()].concat(), &[&notes.row]);
        if let Some((mut cells, (_, confidence))) = row {
            cells.retain(|cell| !cell.is_unknown());
            return Some(Keyed { values: distinct(&cells, confidence), ..Keyed::default() });
        }
        // Another `Name:` in a form is another person's, so only a label is looked up in the body.
        let generic = self.label.as_ref().filter(|label| label.is_generic());
        let is_specific = self.field.is_none() && self.label.is_some() && generic.is_none();
        let sources =
            [&notes.shared.fields, front_matter].into_iter().chain(is_specific.then(body));
        let (mut found, (spelling, confidence)) =
            with_key(&spellings, &sources.collect::<Vec<_>>())?;

        // A key of its own outranks those inside the records of a list.
        if !found.iter().all(|field| field.is_in_record()) {
            found.retain(|field| !field.is_in_record());
        }

        if self.is_variable && found.iter().any(|field| field.path.is_empty()) {
            found.retain(|field| field.path.is_empty() || field.standing != Standing::Data);
        }
        // Of `buyer.name` and `seller.name`, the blank means the one that its sentence speaks of.
        let near: HashSet<String> =
            [self.frame.before, self.frame.after].into_iter().flat_map(words).collect();
        let mentions = |field: &Field| {
            field.path.iter().flat_map(|key| words(key)).filter(|word| near.contains(word)).count()
        };
        let best = found.iter().map(|field| mentions(field)).max();
        found.retain(|it| (Some(mentions(it)) == best || it.path.is_empty()) && !it.is_unknown());
        let standing = found.iter().map(|field| field.standing).max().unwrap_or_default();
        let is_by_shape =
            generic.is_some_and(|it| [&it.exact, &format!("~{}", it.loose())].contains(&&spelling));
        Some(Keyed {
            values: distinct(&found, confidence),
            may_be_outdated: standing == Standing::Amid,
            is_doubtful: standing == Standing::Doubtful || self.is_ambiguous && is_by_shape,
        })
    }

    /// The spellings to look for, most telling first, with the confidence that each gives.
    fn spellings(&self) -> Vec<(String, f64)> {
        let field = self.field.as_deref();
        let label = self.label.clone().filter(|label| !label.is_mask() || label.exact.len() < 4);
        let (generic, specific): (Vec<_>, Vec<_>) = label.into_iter().partition(Label::is_generic);
        let both =
            field.zip(generic.first()).map(|(field, it)| format!("{field} {}", it.words.join(" ")));
        // A cell's field is `row, column`.
        let row = field.and_then(|field| Some(field.split_once(", ")?.0));
        let fields = both.as_deref().into_iter().chain(field).chain(row).map(Label::new);
        let impersonal = specific.iter().filter(|it| it.words.len() > 1 && it.words[0] == "your");
        let impersonal = impersonal.map(|it| {
            (format!("~{}", Label::new(&it.words[1..].join(" ")).loose()), LOOSE * LOOSE)
        });
        let labels = specific.iter().cloned().chain(fields).chain(generic.iter().cloned());
        let spellings =
            labels.flat_map(|it| [(it.exact.clone(), 1.0), (format!("~{}", it.loose()), LOOSE)]);
        spellings.chain(impersonal).filter(|(it, _)| !it.is_empty() && it != "~").collect()
    }
}

/// The words before a blank's colon, or those that it stands under.
fn field(frame: &Frame, passage: &Passage) -> Option<String> {
    let before = frame.lead_in().rsplit(". ").next()?.trim_matches([' ', ',', ';', '|', '"', '#']);
    let after = frame.after.trim();
    let is_last = after.split(' ').count() <= 2 && !after.contains(char::is_uppercase);
    let key = match before.strip_suffix([':', '：', '=']) {
        Some(key) if is_last || !after.starts_with(char::is_lowercase) || after.ends_with(':') => {
            key.trim()
        }
        None if passage.blanks.len() == 1 && before.is_empty() && is_last => {
            passage.lead.as_deref()?.trim_end_matches(':')
        }
        // The `to` of `[Start] to [End]` only joins two blanks.
        None if passage.blanks.len() > 1 && before.starts_with(char::is_lowercase) => return None,
        // A form may leave the colon out.
        None if after.is_empty() && before.split(' ').count() <= 3 => before,
        _ => return None,
    };
    is_key(key).then(|| key.to_owned())
}

/// The fields under the first spelling that any has, and that spelling.
fn with_key<'a>(
    spellings: &[(String, f64)],
    sources: &[&'a Fields],
) -> Option<(Vec<&'a Field>, (String, f64))> {
    spellings.iter().find_map(|spelling| {
        let all = sources.iter().flat_map(|fields| fields.with_key(&spelling.0));
        let found: Vec<_> = all.filter(|it| !it.key.contains("___")).take(MAX_MATCHES).collect();
        (!found.is_empty()).then(|| (found, spelling.clone()))
    })
}

impl Keyed {
    /// What the fields with one key say. `None` if there are none.
    pub fn of<'a>(fields: impl Iterator<Item = &'a Field>) -> Option<Self> {
        let mut fields = Vec::from_iter(fields);
        fields.first()?;
        fields.retain(|field| !field.is_unknown());
        Some(Self { values: distinct(&fields, 1.0), ..Self::default() })
    }
}

fn distinct(fields: &[&Field], confidence: f64) -> Vec<Value> {
    let mut values: Vec<Value> = Vec::new();
    for field in fields {
        if values.len() < MAX_QUOTED && values.iter().all(|it| !is_same(&it.text, &field.text)) {
            values.push(field.value(confidence));
        }
    }
    values
}
