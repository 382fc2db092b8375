//! What makes a fill acceptable whatever the model thinks: whole words, correctly spaced, that
//! repeat no neighbour and start as the user asked.

use super::{Demand, Length};
use crate::{
    blanks::Words,
    blm::{Action, Canvas, Cell, Constraint, Hypothesis, Token, log_sum},
    runtime::Vocabulary,
};

/// In log-odds for each word.
const LENGTH_PRIOR: f64 = 0.2;

/// Words that make a phrase into a variant of itself.
pub static PADDING: Words = Words::new(
    "a all also an and any are as at be been being by can for from had has have her his in is it \
     its just more most much my of on our quite really so some that the their these this those to \
     too very was were will with would your",
);

/// Words that Lacuna never writes of its own accord, with or without a final `s`.
const SLURS: &str = include_str!("slurs.txt");

/// Takes a word in lower case.
pub fn is_slur(word: &str) -> bool {
    SLURS.lines().any(|slur| word.strip_prefix(slur).is_some_and(|rest| matches!(rest, "" | "s")))
}

/// The spelling of each token that may be part of a fill; empty for the others.
pub struct Lexicon(Vec<String>);

impl Lexicon {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        // Brackets and quotes could be left unbalanced, and the rest is markup or broken UTF-8.
        let is_prose = |c: char| c.is_alphanumeric() || "'’-,.%&/".contains(c);
        let mut spellings = vocabulary.spellings();
        for spelling in &mut spellings {
            if !spelling.strip_prefix(' ').unwrap_or(spelling).chars().all(is_prose) {
                spelling.clear();
            }
        }
        Self(spellings)
    }

    pub fn is_by_character(&self) -> bool {
        self.0.iter().all(|spelling| spelling.chars().nth(1).is_none())
    }

    /// Whether every word carries a space, the first of a text too, as in a tokenised corpus.
    pub fn is_always_spaced(&self) -> bool {
        self.0.iter().all(|spelling| spelling.is_empty() || spelling.starts_with(' '))
    }

    pub fn spell(&self, token: Token) -> &str {
        self.0.get(token as usize).map_or("", String::as_str)
    }

    /// A gap's text, with its open blanks as `___`.
    pub fn render(&self, cells: &[Cell]) -> String {
        let spell = |cell: &Cell| match cell {
            Cell::Word(token) => self.spell(*token),
            Cell::Blank => " ___",
        };
        cells.iter().map(spell).collect()
    }
}

/// What a token must keep when it is redrawn: whether a space comes before it, and its capital.
pub type Shape = (bool, bool);

/// The edges of one gap.
pub struct Seam<'a> {
    pub demand: &'a Demand,
    pub spaced: bool,
    /// Up to two words on each side, in lower case.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

pub struct Wording<'a> {
    pub lexicon: &'a Lexicon,
    pub seams: Vec<Seam<'a>>,
}

impl Constraint for Wording<'_> {
    fn allows(&self, canvas: &Canvas, Action { place, word, sides }: Action) -> bool {
        let (cells, seam, spelling) =
            (&canvas.gaps()[place.gap], &self.seams[place.gap], self.lexicon.spell(word));
        let first = place.cell == 0 && !sides.left();
        let last = place.cell + 1 == cells.len() && !sides.right();
        let starts_a_word = || {
            let bare = spelling.strip_prefix(' ').unwrap_or(spelling);
            seam.spaced == (bare != spelling)
                && bare.chars().next().is_none_or(char::is_alphanumeric)
        };
        let ends_a_word = || spelling.ends_with(|c: char| c.is_alphanumeric() || c == '%');
        if spelling.is_empty() || first && !starts_a_word() || last && !ends_a_word() {
            return false;
        }
        *seam.demand == Demand::default()
            || self.meets(seam.demand, canvas, Action { place, word, sides })
    }

    fn reading(&self, canvas: &Canvas) -> Option<String> {
        let fills: Vec<String> =
            canvas.gaps().iter().map(|cells| self.lexicon.render(cells).to_lowercase()).collect();
        let acceptable = fills.iter().zip(&self.seams).all(|(fill, seam)| seam.accepts(fill));
        acceptable.then(|| fills.join("\n"))
    }

    /// The starts of the words that carry the meaning: `is good` and `really good` are one kind.
    fn kind(&self, reading: &str) -> Option<String> {
        let words = reading.split_whitespace().filter(|word| !PADDING.has(word));
        let start = |word: &str| String::from_iter(word.trim_end_matches('s').chars().take(6));
        let kind = Vec::from_iter(words.map(start)).join(" ");
        (!kind.is_empty()).then_some(kind)
    }

    /// Models overrate short fills a little, so each word beyond two raises a fill's odds.
    fn weigh(&self, hypothesis: &Hypothesis) -> f64 {
        let extra = self.words(&hypothesis.canvas) as f64 - 2.0 * self.seams.len() as f64;
        let raised = hypothesis.log_probability + LENGTH_PRIOR * extra;
        let against = (-hypothesis.log_probability.exp_m1()).max(0.0).ln();
        raised - log_sum([raised, against])
    }
}

impl Wording<'_> {
    /// The written words in all gaps, with each open blank as one more.
    pub fn words(&self, canvas: &Canvas) -> usize {
        canvas
            .gaps()
            .iter()
            .map(|cells| self.lexicon.render(cells).split_whitespace().count())
            .sum()
    }

    /// How many longer tokens of the first gap also stand close by in the text.
    pub fn echoes(&self, canvas: &Canvas) -> usize {
        let near =
            || canvas.parts()[0].iter().rev().take(12).chain(canvas.parts()[1].iter().take(12));
        canvas
            .words(0)
            .filter(|word| self.lexicon.spell(*word).len() > 4 && near().any(|other| other == word))
            .count()
    }

    fn meets(&self, demand: &Demand, canvas: &Canvas, action: Action) -> bool {
        let (cells, at) = (&canvas.gaps()[action.place.gap], action.place.cell);
        let fixed = cells.iter().take_while(|cell| **cell != Cell::Blank).count();
        let left = self.lexicon.render(&cells[..fixed]);
        // Until the prefix is written, the fill grows from the left alone.
        if left.trim_start().len() < demand.prefix.len() {
            let grown = left + self.lexicon.spell(action.word);
            let grown = grown.trim_start();
            let fits = grown.starts_with(&demand.prefix)
                || action.sides.right() && demand.prefix.starts_with(grown);
            if !fits || at != fixed || action.sides.left() {
                return false;
            }
        }
        let after = canvas.apply(action);
        let cells = &after.gaps()[action.place.gap];
        let words =
            || self.lexicon.render(cells).split_whitespace().filter(|word| *word != "___").count();
        match demand.length {
            Length::Any => true,
            Length::Shorter => words() <= demand.prefix.split_whitespace().count().max(1),
            Length::Longer => cells.contains(&Cell::Blank) || words() >= 3,
        }
    }
}

impl Seam<'_> {
    /// Judges a whole fill, in lower case.
    fn accepts(&self, fill: &str) -> bool {
        let words: Vec<&str> = fill.split(' ').skip(usize::from(self.spaced)).collect();
        let typed = self.demand.prefix.split_whitespace().count();
        let whole = |word: &&str| word.contains(char::is_alphanumeric) || *word == "&";
        let [before, after] =
            [&self.before, &self.after].map(|side| side.iter().map(String::as_str));
        let run: Vec<&str> = before.chain(words.iter().copied()).chain(after).collect();
        let written = self.before.len() + typed..self.before.len() + words.len();
        let stutters = [1, 2].into_iter().any(|n| {
            let mut twice =
                run.windows(2 * n).enumerate().filter(|(_, both)| both[..n] == both[n..]);
            twice.any(|(start, _)| start.max(written.start) < (start + 2 * n).min(written.end))
        });
        let mut pieces = words
            .iter()
            .skip(typed.saturating_sub(1))
            .flat_map(|word| word.split(|c: char| !c.is_alphabetic()));
        words.iter().all(whole) && !stutters && !pieces.any(is_slur)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blm::{Place, Sides};

    const WORDS: [&str; 9] = ["", " kn", "ow", " know", ",", " the", " us", " ", " retards"];

    /// Whether the tokens, written from left to right, fill "know us ___ the".
    fn passes(tokens: &[&str], prefix: &str, length: Length) -> bool {
        let (lexicon, demand) =
            (Lexicon(WORDS.map(String::from).to_vec()), Demand { prefix: prefix.into(), length });
        let seam = Seam {
            demand: &demand,
            spaced: true,
            before: vec!["know".into(), "us".into()],
            after: vec!["the".into()],
        };
        let wording = Wording { lexicon: &lexicon, seams: vec![seam] };
        let mut canvas = Canvas::new(vec![vec![], vec![]]);
        for (cell, token) in tokens.iter().enumerate() {
            let word = WORDS.iter().position(|word| word == token).unwrap() as Token;
            let action = Action {
                place: Place { gap: 0, cell },
                word,
                sides: Sides::new(false, cell + 1 < tokens.len()),
            };
            if !wording.allows(&canvas, action) {
                return false;
            }
            canvas = canvas.apply(action);
        }
        wording.reading(&canvas).is_some()
    }

    #[test]
    fn a_fill_is_whole_words_that_repeat_no_neighbour() {
        assert!(
            passes(&[" kn", "ow"], "", Length::Any)
                && passes(&[" know", ",", " us"], "", Length::Any)
        );
        let bad: [&[&str]; 10] = [
            &[" know", " us"],
            &[""],
            &["ow"],
            &[","],
            &[" "],
            &[" know", ","],
            &[" ", " know"],
            &[" us", " know"],
            &[" know", " the"],
            &[" retards"],
        ];
        for tokens in bad {
            assert!(!passes(tokens, "", Length::Any), "{tokens:?}");
        }
    }

    #[test]
    fn variants_of_one_phrase_are_of_one_kind() {
        let wording = Wording { lexicon: &Lexicon(Vec::new()), seams: Vec::new() };
        let kinds =
            [" is good", " are really good", " a new user", " the new users", " is bad", " of the"];
        let kinds = kinds.map(|fill| wording.kind(fill).unwrap_or_default());
        assert_eq!(kinds, ["good", "good", "new user", "new user", "bad", ""]);
    }

    #[test]
    fn a_fill_starts_and_is_as_long_as_asked() {
        assert!(
            passes(&[" know"], "kno", Length::Any)
                && passes(&[" kn", "ow"], "kno", Length::Shorter)
        );
        assert!(
            !passes(&[" kn"], "kno", Length::Any)
                && !passes(&[" the", " know"], "kno", Length::Any)
        );
        assert!(
            !passes(&[" kn", " us"], "", Length::Shorter)
                && !passes(&[" kn", " us"], "", Length::Longer)
        );
        assert!(passes(&[" the", " know", " us"], "", Length::Longer));
    }
}
