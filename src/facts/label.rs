//! The spellings of a blank's label or a source's key.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::blanks::Words;

/// The first words of `Insert company name` and the like.
static COMMANDS: Words =
    Words::new("add enter fill give in include input insert optional provide put required specify");
static FILLERS: Words = Words::new("a an goes here of s the");

/// Labels that one document uses for different things.
static GENERIC: Words = Words::new(
    "action address amount answer blank code comment cost date dates day days description details
     email figure hours id insert item link location months name names no num number of percent
     percentage period phone place placeholder price qty quantity rate reason step tbd tel telephone
     text time title todo total url value weeks year years",
);

#[derive(Clone, Debug, Default)]
pub struct Label {
    /// All its letters and digits, in lower case.
    pub exact: String,
    /// Its words, less commands, articles and examples.
    pub words: Vec<String>,
}

impl Label {
    pub fn new(text: &str) -> Self {
        let all = words(text);
        let example = ["e.g.", "i.e.", "for example", " ("].iter().filter_map(|it| text.find(it));
        let mut words =
            self::words(&text[..example.filter(|at| *at > 2).min().unwrap_or(text.len())]);
        let commands = words.iter().take_while(|word| COMMANDS.has(word)).count();
        words.drain(..commands.min(words.len().saturating_sub(1)));
        // The `A` of `Party A` is no article.
        let last = words.pop_if(|last| last == "a");
        words.retain(|word| !FILLERS.has(word) || word == "of");
        words.extend(last);
        Self { exact: all.concat(), words }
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
        self.is_mask() || self.words.iter().all(|word| GENERIC.has(word))
    }

    /// `DD/MM/YYYY` or `x,xxx.yy`.
    pub fn is_mask(&self) -> bool {
        self.exact.chars().all(|c| "dmyxh".contains(c))
    }
}

/// The words of a key or a label in lower case. It may be in `camelCase` or `snake_case`.
pub fn words(key: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> = pattern!(r"[\w&&[^_]]+");
    let (mut spaced, mut previous) = (String::new(), ' ');
    for c in key.nfc() {
        let is_hump = previous.is_lowercase() && c.is_uppercase();
        if is_hump || previous.is_alphabetic() && c.is_ascii_digit() {
            spaced.push(' ');
        }
        spaced.push(c);
        previous = c;
    }
    let spaced = spaced.to_lowercase().replace('#', " number ").replace("e-mail", "email");
    WORD.find_iter(&spaced).map(|word| word.as_str().to_owned()).collect()
}
