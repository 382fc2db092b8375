//! Prose with gaps, which is all that the model sees of a document, and the spaces at their edges.

/// What to do with a gap.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    Write(Demand),
    /// The gap stays blank, and the model reads it as one.
    Hold,
}

/// What the user asks of one fill.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Demand {
    /// How the fill starts.
    pub prefix: String,
    pub length: Length,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Length {
    #[default]
    Any,
    /// One word
    Shorter,
    /// Three words or more
    Longer,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cloze {
    /// A heading or a hint, which the model reads first.
    pub lead: Option<String>,
    /// The text around the gaps: one more part than there are slots.
    pub parts: Vec<String>,
    pub slots: Vec<Slot>,
}

/// Endings that belong to the word before them, as in `___s` or `___th`.
const SUFFIXES: [&str; 12] = ["s", "es", "d", "ed", "ing", "ly", "er", "st", "nd", "rd", "th", "x"];

impl Cloze {
    pub fn new(lead: Option<String>, first: &str) -> Self {
        Self { lead, parts: vec![first.to_owned()], slots: Vec::new() }
    }

    pub fn push_text(&mut self, text: &str) {
        self.parts.last_mut().expect("there is always a part").push_str(text);
    }

    /// Removes `end` from the last part, and returns it.
    pub fn take_back<'a>(&mut self, end: &'a str) -> &'a str {
        let last = self.parts.last_mut().expect("there is always a part");
        last.truncate(last.strip_suffix(end).map_or(last.len(), str::len));
        end
    }

    pub fn push_gap(&mut self, slot: Slot) {
        self.slots.push(slot);
        self.parts.push(String::new());
    }

    /// Whether a space comes between a gap's fill and what is before it.
    pub fn is_spaced(&self, gap: usize) -> bool {
        let before = &self.parts[gap];
        let first = gap == 0 && before.trim().is_empty();
        !first
            && (before.is_empty()
                || before.ends_with(char::is_whitespace)
                || needs_space_after(before))
    }

    /// A part as the model reads it. A gap stands for the space before it too.
    pub(super) fn model_part(&self, index: usize) -> String {
        let part = &self.parts[index];
        let spaced =
            index > 0 && (part.starts_with(char::is_whitespace) || needs_space_before(part));
        let words = part.split_whitespace().collect::<Vec<_>>().join(" ");
        match words.is_empty() {
            // At the very end of a text, the model would expect the gap to be the full stop.
            true if index == self.slots.len() => ".".to_owned(),
            false if spaced => format!(" {words}"),
            _ => words,
        }
    }
}

/// Whether a word put straight after `before` would run into it.
pub fn needs_space_after(before: &str) -> bool {
    let mut last = before.chars().rev();
    match last.next() {
        Some(',' | ';' | ':' | '.' | '!' | '?' | ')') => !last.next().is_some_and(char::is_numeric),
        other => other.is_some_and(char::is_alphabetic),
    }
}

/// Whether a word put straight before `after` would run into it.
pub fn needs_space_before(after: &str) -> bool {
    let word = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    !word.is_empty() && !SUFFIXES.contains(&word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_spaced_as_words() {
        let seen = |text: &str| {
            let parts: Vec<String> = text.split("___").map(String::from).collect();
            let cloze = Cloze { lead: None, slots: vec![Slot::Hold; parts.len() - 1], parts };
            let gap = |gap| {
                if cloze.is_spaced(gap) { " _" } else { "_" }.to_owned()
                    + &cloze.model_part(gap + 1)
            };
            cloze.model_part(0) + &(0..cloze.slots.len()).map(gap).collect::<String>()
        };
        assert_eq!(seen("have___which,___."), "have _ which, _.");
        assert_eq!(seen(" ___ ___\u{a0}and  (___) cost $___"), "_ _ and (_) cost $_.");
        assert_eq!(seen("the ___th, at 10:___ or non-___s"), "the _th, at 10:_ or non-_s");
    }
}
