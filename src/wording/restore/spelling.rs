//! Between a line as it is typed, in any case and normal form, and the model's characters.

use std::{collections::HashMap, ops::Range};

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark, is_nfc};

use super::LOST;
use crate::{blm::Token, runtime::Model};

const UNDERDOT: char = '\u{323}';

pub struct Alphabet {
    tokens: HashMap<char, Token>,
    letters: Vec<Option<char>>,
    mask: Token,
}

impl Alphabet {
    pub fn new(model: &Model) -> Self {
        let letters = model.vocabulary.spellings().iter().map(|it| it.parse().ok()).collect();
        Self::of(letters, model.manifest.specials.blank)
    }

    fn of(letters: Vec<Option<char>>, mask: Token) -> Self {
        let tokens = letters.iter().zip(0..).filter_map(|(c, token)| Some(((*c)?, token)));
        Self { tokens: tokens.collect(), letters, mask }
    }

    /// Letters and spaces can be lost; an editor's signs cannot.
    pub fn can_write(&self, token: Token) -> bool {
        let letter = self.letters.get(token as usize).copied().flatten();
        letter.is_some_and(|c| c.is_alphabetic() || c == ' ')
    }

    /// The line's tokens, with a mask for each lost character. Brackets, underdots and whatever
    /// else the model has not seen are passed over. `None` if that goes for most of the letters:
    /// a question mark in another language is only a question mark.
    pub fn read(&self, line: &str) -> Option<Vec<Token>> {
        // A lost letter may follow a capital sigma, which is then not a final one.
        let lower = line.replace("Σ?", "σ?").to_lowercase();
        let plain = lower.nfd().filter(|&c| c != UNDERDOT).nfc();
        let space = self.tokens.get(&' ').copied();
        let (mut tokens, mut known, mut unknown, mut skipped) = (Vec::new(), 0, 0, false);
        for c in plain.filter(|&c| !is_combining_mark(c)) {
            let token = match c {
                LOST => Some(self.mask),
                c if c.is_whitespace() => {
                    space.filter(|it| tokens.last().is_some_and(|last| last != it))
                }
                c => simpler(c).find_map(|c| self.tokens.get(&c).copied()),
            };
            if c.is_alphabetic() {
                *if token.is_some() { &mut known } else { &mut unknown } += 1;
            }
            // Two runs stay two, whatever stood between them.
            if c == LOST && skipped && tokens.last() == Some(&self.mask) {
                tokens.push(space.unwrap_or(self.mask ^ 1));
            }
            skipped = token.is_none();
            tokens.extend(token);
        }
        tokens.pop_if(|last| Some(*last) == space);
        (known >= unknown).then_some(tokens)
    }

    /// A reading for the `run` of a line, in the case of its neighbours and the line's normal form.
    pub fn write(&self, tokens: &[Token], line: &str, run: &Range<usize>) -> String {
        let is_cased = |c: &char| c.is_lowercase() || c.is_uppercase();
        let before = line[..run.start].chars().rev().filter(is_cased).take(3);
        let near: Vec<char> =
            before.chain(line[run.end..].chars().filter(is_cased).take(3)).collect();
        let capitals = near.len() > 1 && near.iter().all(|c| c.is_uppercase());
        let accented = line.nfd().any(|c| is_combining_mark(c) && c != UNDERDOT);
        let spell = |c: char| match capitals {
            true if accented => simpler(c).find_map(capital).unwrap_or(c),
            true => simpler(c).last().and_then(capital).unwrap_or(c),
            false => c,
        };
        let letters = tokens.iter().filter_map(|&token| *self.letters.get(token as usize)?);
        let text: String = letters.map(spell).collect();
        let decomposed = !is_nfc(line) && unicode_normalization::is_nfd(line);
        if decomposed { text.nfd().collect() } else { text }
    }
}

/// A letter, then the same with one mark fewer each time.
fn simpler(c: char) -> impl Iterator<Item = char> {
    let parts: Vec<char> = c.nfd().collect();
    (1..=parts.len()).rev().filter_map(move |count| parts[..count].iter().copied().nfc().next())
}

/// The capital, if it is one character.
fn capital(c: char) -> Option<char> {
    c.to_uppercase().nfc().collect::<String>().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LETTERS: &str = "_ θεοςσῶωάαν-";

    fn alphabet() -> Alphabet {
        Alphabet::of(LETTERS.chars().map(|c| (c != '_').then_some(c)).collect(), 0)
    }

    fn read(line: &str) -> Option<String> {
        let spell = |token: Token| LETTERS.chars().nth(token as usize).unwrap();
        Some(alphabet().read(line)?.into_iter().map(spell).collect())
    }

    #[test]
    fn case_normal_form_and_editors_signs_make_no_difference() {
        let nfd: String = "θεῶν θεος ά??".nfd().collect();
        for line in ["θεῶν θεος ά??", &nfd, &nfd.to_uppercase(), " θε̣ῶν\u{a0} θἐος, \u{1f71}[??] "]
        {
            assert_eq!(read(line).unwrap(), "θεῶν θεος ά__", "{line}");
        }
        assert_eq!(read("ΘΕΟΣ?[?]").unwrap(), "θεοσ_ _");
        assert_eq!(read("Is it θεος?"), Some("θεος_".into()));
        assert_eq!(read("Is that so?"), None);
    }

    #[test]
    fn a_reading_is_written_as_its_line_is() {
        let write = |line: &str| alphabet().write(&[7, 9, 5], line, &(line.len() - 3..line.len()));
        assert_eq!(write("Θεά ???"), "ῶάς");
        assert_eq!(write("ΘΕΑ ???"), "ΩΑΣ");
        assert_eq!(write("ΘΕΆ ???"), "ΩΆΣ");
        assert_eq!(write("θεα\u{301} ???"), "ω\u{342}α\u{301}ς");
    }
}
