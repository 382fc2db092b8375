//! What a blank asks for, as far as its label and the words around it tell.

use super::{
    Frame, GAP,
    cues::Cues,
    label::Label,
    lexicon::{FUNCTION_WORDS, HONORIFICS, Shape, TYPE_WORDS, Term, words},
    read::{is_key, sentences},
    spans::currency_before,
};
use crate::blanks::{Blank, Kind, Passage, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// A fact, of this shape if that is known.
    Fact(Option<Shape>),
    Wording,
    /// More wording than the model can write.
    Essay,
    /// Only the model can tell.
    Open,
}

/// Words that a number or a code follows directly.
static NUMBERED: Words = Words::new("ext extension port room suite unit v version");
static GREETINGS: Words = Words::new("dear hello hi");
static COPULAS: Words = Words::new("are be is now shall was were will");
static CLOCKS: Words = Words::new("am cet est gmt o pm pst utc");

/// No more of the prose on each side than this many bytes is read.
const REACH: usize = 240;

#[derive(Clone, Debug)]
pub struct Question {
    pub want: Want,
    pub frame: Frame,
    /// The blank's sentence. Another blank in it reads as its label, or as a [`GAP`].
    pub before: String,
    pub after: String,
    pub(super) blank: usize,
    pub(super) label: Option<Label>,
    /// What a form calls the blank: `Due date` in `Due date: ___`, or the headers of its cell.
    pub(super) field: Option<String>,
    /// Whether its label also stands for other things in the document.
    pub(super) is_ambiguous: bool,
    pub(super) cues: Cues,
    /// The noun that the blank completes, as in `The branch is ___.`
    pub(super) noun: Option<Term>,
}

impl Question {
    pub fn new(blanks: &[Blank], passage: &Passage, blank: usize, is_ambiguous: bool) -> Self {
        let gap = passage.blanks.partition_point(|&other| other < blank);
        let (text, at) = sentence(passage, gap);
        let (before, after) = (&text[..at], &text[at + GAP.len_utf8()..]);
        let frame = Frame {
            before: before.rsplit(GAP).next().unwrap_or_default().to_owned(),
            after: after.split(GAP).next().unwrap_or_default().to_owned(),
        };
        let label = blanks[blank].label.as_deref().map(Label::new);
        let field = field(&frame, passage);
        let field_label = field.as_deref().map(Label::new);
        let named = || label.iter().chain(&field_label).find_map(Label::want);
        let want = match (frame.unit(), named()) {
            (Some((shape, _)), _) if is_counted(&frame) => Want::Fact(Some(shape)),
            (_, Some(want)) => want,
            _ => match shape_from(&frame) {
                Some(shape) => Want::Fact(shape),
                None if label.is_some()
                    || field.is_some()
                    || blanks[blank].kind == Kind::Marker =>
                {
                    Want::Fact(None)
                }
                None => Want::Open,
            },
        };
        let names = [label.as_ref(), field_label.as_ref()];
        let cues = Cues::of_blank(&text, at, names, passage.lead.as_deref());

        let mut others =
            passage.blanks[gap - before.matches(GAP).count()..].iter().filter(|it| **it != blank);
        let mut spell = |text: &str| {
            let mut pieces = text.split(GAP);
            let first = pieces.next().unwrap_or_default().to_owned();
            pieces.fold(first, |done, piece| {
                match others.next().and_then(|&it| blanks[it].label.as_ref()) {
                    Some(label) => format!("{done}[{label}]{piece}"),
                    None => format!("{done}{GAP}{piece}"),
                }
            })
        };
        let (before, after) = (spell(before), spell(after));
        let next = words(&frame.after).into_iter().next().filter(|(range, _)| range.start <= 1);
        let noun = noun_before(&frame.before)
            .filter(|_| ends_phrase(next.as_ref().map_or("", |(_, it)| it)));
        Self { want, noun, frame, before, after, blank, label, field, is_ambiguous, cues }
    }

    /// The names that a source could have for the blank.
    pub fn names(&self) -> Vec<String> {
        self.label.iter().map(|label| label.words.join(" ")).chain(self.field.clone()).collect()
    }

    /// The text before and after a gap, in each of the ways in which a model is asked.
    pub fn prompts(&self) -> Vec<(String, String)> {
        let is_alone =
            !self.before.contains(char::is_alphabetic) && !self.after.contains(char::is_alphabetic);
        let mut prompts = vec![(self.before.clone(), self.after.clone())];
        let Some(name) = self.names().into_iter().next() else { return prompts };
        let mut letters = name.chars();
        let name: String =
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        if is_alone {
            prompts[0].0.insert_str(0, &format!("{name}: "));
        } else if self.label.as_ref().is_some_and(|label| !label.is_generic())
            && matches!(self.want, Want::Fact(None | Some(Shape::Name)))
        {
            // A sentence does not tell a city from a company, and a label does.
            prompts.push((format!("{name}: "), String::new()));
        }
        prompts
    }

    /// Whether the thing that the document is about could stand here, as it can after a verb.
    pub(super) fn may_want_subject(&self) -> bool {
        let last = words(&self.frame.before).pop().map(|(_, word)| word).unwrap_or_default();
        let wants_another = ["at", "by", "from", "in", "on", "than"].contains(&last.as_str());
        self.want == Want::Open && !wants_another && !COPULAS.has(&last)
    }

    /// Whether the blank starts its sentence.
    pub fn opens(&self) -> bool {
        let before = self.before.trim_end();
        !before.contains(|c: char| c.is_alphanumeric() || c == GAP)
            || before.ends_with([':', '"', '“'])
    }
}

/// The last word of a text, if it is a noun or the like with at most `is` after it.
pub fn noun_before(text: &str) -> Option<Term> {
    let clause = text.rsplit([',', ';', '(']).next()?;
    let mut earlier = words(clause).into_iter().rev().map(|(_, word)| word);
    let noun = earlier.find(|word| !COPULAS.has(word) && !TYPE_WORDS.has(word))?;
    (!FUNCTION_WORDS.has(&noun)).then(|| Term::of(&noun))
}

fn ends_phrase(next: &str) -> bool {
    next.is_empty() || FUNCTION_WORDS.has(next) && next != "than"
}

/// The sentence of a passage that holds a gap, and the gap's place in it.
fn sentence(passage: &Passage, gap: usize) -> (String, usize) {
    let clean = |c: char| if c == GAP || c.is_whitespace() { ' ' } else { c };
    let leftwards = passage.parts[..=gap]
        .iter()
        .rev()
        .flat_map(|part| part.chars().rev().map(clean).chain([GAP]));
    let rightwards = passage.parts[gap + 1..]
        .iter()
        .flat_map(|part| [GAP].into_iter().chain(part.chars().map(clean)));
    let mut left: Vec<char> = leftwards.take(REACH).collect();
    // It is cut short, or is the mark before the first part.
    left.pop();
    let mut text: String = left.into_iter().rev().collect();
    let at = text.len();
    text.extend(rightwards.take(REACH));
    let range =
        sentences(&text).into_iter().find(|range| range.contains(&at)).unwrap_or(0..text.len());
    (text[range.clone()].to_owned(), at - range.start)
}

fn field(frame: &Frame, passage: &Passage) -> Option<String> {
    let before =
        currency_before(&frame.before).map_or(&*frame.before, |(at, _)| &frame.before[..at]);
    let before = before.trim_matches([' ', ',', ';', '|', '"', '#']);
    let after = frame.after.trim();
    let goes_on =
        after.starts_with(char::is_lowercase) && frame.unit().is_none() && !after.ends_with(':');
    let key = match before.strip_suffix([':', '：', '=']) {
        Some(key) => key.trim(),
        None if passage.parts.iter().take(40).map(String::len).sum::<usize>() > 40 => return None,
        None if before.is_empty()
            && passage.blanks.len() == 1
            && (after.len() <= 1 || frame.unit().is_some()) =>
        {
            passage.lead.as_deref()?.trim_end_matches(':')
        }
        // A form may leave the colon out.
        None if after.is_empty()
            && before.split(' ').count() <= 3
            && before
                .rsplit(' ')
                .next()
                .is_some_and(|it| Shape::of_noun(&it.to_lowercase()).is_some()) =>
        {
            before
        }
        None => return None,
    };
    (is_key(key) && !goes_on).then(|| key.to_owned())
}

/// Whether a unit after the blank wants a number, as it does not in `the ___ day` or `a ___ year`.
fn is_counted(frame: &Frame) -> bool {
    let next = words(&frame.after).into_iter().next().filter(|(range, _)| range.start <= 1);
    let is_noun = next.is_some_and(|(_, word)| {
        let is_singular =
            word.len() > 2 && !word.ends_with('s') && !["percent", "feet"].contains(&word.as_str());
        let previous = words(&frame.before).pop().map(|(_, word)| word).unwrap_or_default();
        is_singular && !frame.after.starts_with('-')
            || ["the", "these", "those"].contains(&previous.as_str())
    });
    !is_noun || currency_before(&frame.before).is_some()
}

/// The fact, and perhaps its shape, that the words beside a blank call for.
fn shape_from(frame: &Frame) -> Option<Option<Shape>> {
    let (before, after) = (words(&frame.before), words(&frame.after));
    let next = after.first().filter(|(range, _)| range.start <= 1).map_or("", |(_, word)| word);
    let earlier: Vec<&str> = before.iter().rev().map(|(_, word)| word.as_str()).collect();
    let last = earlier.first().copied().unwrap_or_default();
    let ends_phrase = ends_phrase(next);
    let touches = frame.before.trim_end().ends_with(char::is_alphabetic);
    if CLOCKS.has(next) && (next != "am" || last != "i") {
        Some(Some(Shape::Time))
    } else if frame.before.ends_with('#') || touches && NUMBERED.has(last) && ends_phrase {
        Some(Some(Shape::Code))
    } else if HONORIFICS.has(last)
        || GREETINGS.has(last) && earlier.len() == 1
        || matches!(last, "named" | "called") && ends_phrase
    {
        Some(Some(Shape::Name))
    } else if matches!(earlier[..], ["dated", ..] | ["on", "born" | "due", ..]) && ends_phrase {
        Some(Some(Shape::Date))
    } else if matches!(
        earlier[..],
        [
            "at" | "in",
            "located" | "based" | "born" | "live" | "lives" | "residing" | "headquartered",
            ..
        ]
    ) && ends_phrase
    {
        Some(None)
    } else if earlier == ["i"] && frame.after.starts_with(',') {
        Some(Some(Shape::Name))
    } else if COPULAS.has(last) && ends_phrase {
        // `The customer is ___ with it` wants `happy`.
        let noun = earlier.iter().find(|word| !COPULAS.has(word))?;
        Shape::of_noun(noun)
            .filter(|shape| *shape != Shape::Name || *noun == "name" || after.is_empty())
            .map(Some)
    } else {
        None
    }
}
