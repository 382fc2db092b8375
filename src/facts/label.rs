//! Reads a blank's label or a source's key: its spellings, and what it asks for.

use super::{
    Want,
    lexicon::{FUNCTION_WORDS, Shape, TYPE_WORDS, key_words},
};
use crate::blanks::Words;

/// The first words of `Insert company name` and the like.
static COMMANDS: Words =
    Words::new("add enter fill give in include input insert optional provide put required specify");
static FILLERS: Words = Words::new("a an goes here of s the");

/// Labels that one document uses for different things.
static GENERIC: Words = Words::new(
    "answer blank cost days description details hours insert item location months percent period
     place placeholder price qty quantity rate tbd title todo total value weeks years",
);

static WORDING_VERBS: Words =
    Words::new("briefly describe discuss elaborate explain outline summarise summarize write");
static WORDING_NOUNS: Words = Words::new(
    "action activity adjective adverb advantage apology argument background benefit caption closing
     comment conclusion consequence context description detail disadvantage drawback explanation
     goal greeting heading headline intro introduction justification message motivation noun
     objective opening outcome overview paragraph phrase problem purpose rationale reason remark
     salutation sentence signoff slogan solution something step substep subtitle summary tagline
     text verb word wording",
);
/// What has a title that its writer makes up.
static TITLED: Words =
    Words::new("brief catchy chapter concise decision descriptive option page post section short");

/// A label with more words than this asks for sentences, which the model cannot write.
const MAX_HINT_WORDS: usize = 20;
/// So does an instruction or a question of more than this.
const MAX_INSTRUCTION_WORDS: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct Label {
    /// All its letters and digits, in lower case.
    pub exact: String,
    /// Its words, less commands, articles and examples.
    pub words: Vec<String>,
    is_essay: bool,
}

impl Label {
    pub fn new(text: &str) -> Self {
        let all = key_words(text);
        let example = ["e.g.", "i.e.", "for example", " ("].iter().filter_map(|it| text.find(it));
        let mut words =
            key_words(&text[..example.filter(|at| *at > 2).min().unwrap_or(text.len())]);
        let commands = words.iter().take_while(|word| COMMANDS.has(word)).count();
        words.drain(..commands.min(words.len().saturating_sub(1)));
        // The `A` of `Party A` is no article.
        let last = words.pop_if(|last| last == "a");
        words.retain(|word| !FILLERS.has(word) || word == "of");
        words.extend(last);
        let instructs =
            text.ends_with(['.', '?']) || all.first().is_some_and(|it| WORDING_VERBS.has(it));
        let is_essay = all.len() > if instructs { MAX_INSTRUCTION_WORDS } else { MAX_HINT_WORDS };
        Self { exact: all.concat(), words, is_essay }
    }

    /// The same for `Name of the customer`, `customer_name` and `Customer`.
    pub fn loose(&self) -> String {
        let mut words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        words.retain(|word| *word != "of");
        if words.iter().any(|word| {
            !["name", "your", "my", "first", "last", "full", "user", "host", "file"].contains(word)
        }) {
            words.retain(|word| *word != "name");
        }
        for word in &mut words {
            *word = if ["no", "num", "nr"].contains(word) { "number" } else { word };
        }
        if words.iter().any(|word| ["email", "phone", "telephone"].contains(word)) {
            words.retain(|word| !["address", "number"].contains(word));
        }
        // In `from A to B` the order matters.
        if !words.iter().any(|word| ["to", "from", "per"].contains(word)) {
            words.sort_unstable();
        }
        words.join(" ")
    }

    /// Whether it gives at most a shape, so that only the words around it tell its role.
    pub fn is_generic(&self) -> bool {
        let is_vague = |word: &String| TYPE_WORDS.has(word) || GENERIC.has(word) || word == "of";
        self.is_mask() || self.words.iter().all(is_vague)
    }

    /// `DD/MM/YYYY` or `x,xxx.yy`.
    pub fn is_mask(&self) -> bool {
        self.exact.chars().all(|c| "dmyxh".contains(c))
    }

    /// Whether it names a piece of wording that stays the same wherever it is used.
    pub fn is_title(&self) -> bool {
        self.words.iter().any(|word| word == "title")
    }

    /// What it asks for, if its words tell.
    pub fn want(&self) -> Option<Want> {
        let has = |list: &Words| self.words.iter().any(|word| list.has(word));
        let head = self.head().unwrap_or_default();
        let is_wording = self.words.first().is_some_and(|first| WORDING_VERBS.has(first))
            || WORDING_NOUNS.has(head.strip_suffix('s').unwrap_or(head))
            || self.is_title() && has(&TITLED);
        match self.shape() {
            _ if self.is_essay => Some(Want::Essay),
            _ if is_wording => Some(Want::Wording),
            Some(shape) => Some(Want::Fact(Some(shape))),
            None => {
                let asks = |word: &String| ["what", "why", "how"].contains(&word.as_str());
                let counts = self.words.iter().any(|word| word == "many" || word == "much");
                (self.words.first().is_some_and(asks) && !counts).then_some(Want::Wording)
            }
        }
    }

    fn shape(&self) -> Option<Shape> {
        if self.is_mask() {
            return Some(match &self.exact {
                mask if mask.contains('x') => return None,
                mask if mask.contains('h') => Shape::Time,
                mask if mask.contains('m') => Shape::Date,
                _ => Shape::Year,
            });
        }
        let contact =
            || self.words.iter().filter_map(|it| Shape::of_noun(it)).find(|it| it.is_contact());
        let has = |wanted: &[&str]| self.words.iter().any(|word| wanted.contains(&word.as_str()));
        match Shape::of_noun(self.head()?)? {
            Shape::Code if self.words.starts_with(&["number".into(), "of".into()]) => {
                Some(Shape::Number)
            }
            Shape::Address if has(&["ip", "web", "server", "mac"]) => Some(Shape::Code),
            shape @ (Shape::Code | Shape::Address) => Some(contact().unwrap_or(shape)),
            shape => Some(shape),
        }
    }

    /// The noun that the rest describes: `date` in `start date` and in `date of birth`.
    fn head(&self) -> Option<&str> {
        let words = self.words.iter().skip_while(|word| FUNCTION_WORDS.has(word));
        let phrase = words.take_while(|word| !FUNCTION_WORDS.has(word));
        phrase
            .filter(|word| word.len() > 1 && word.parse::<u32>().is_err())
            .last()
            .map(String::as_str)
    }
}
