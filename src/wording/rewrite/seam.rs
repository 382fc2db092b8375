//! Keeps a sentence grammatical around words that are dropped or replaced: its capital, its commas,
//! and `a` or `an`.

use std::ops::Range;

use anyhow::Result;

use super::{Sentence, Word, opens};
use crate::{edit::Edit, runtime::Model};

/// A comma stays where the encoder gives it this probability.
const COMMA: f64 = 0.1;
const SPACES: [char; 2] = [' ', '\t'];

pub(super) struct Seam<'a> {
    /// The whole document.
    pub text: &'a str,
    pub sentence: &'a Sentence,
    pub gap: &'a Word,
    pub model: &'a Model,
}

impl Seam<'_> {
    /// The edits that drop the gap's words. There are none if that would harm the markup.
    pub fn without(&self) -> Result<Vec<Edit>> {
        let (prose, gap) = (&self.sentence.prose, &self.gap.in_prose);
        let (before, after) = (&prose[..gap.start], &prose[gap.end..]);
        let (head, tail) =
            (before.trim_end_matches([' ', ',']), after.trim_start_matches([' ', ',']));
        let is_first = opens(prose, gap.start);
        let is_last = tail.starts_with(['.', '!', '?', ':', ';', ')']) || tail.is_empty();
        if is_first && is_last {
            return Ok(Vec::new());
        }
        let has_comma = before[head.len()..].contains(',') || after.starts_with(',');
        let keeps_comma =
            has_comma && !is_first && !is_last && self.likelihood(head, ",", tail)? > COMMA;
        let Some(range) = cut(self.text, self.gap.in_document.clone(), keeps_comma) else {
            return Ok(Vec::new());
        };
        let mut edits = Vec::from_iter(self.article_before(tail)?);
        edits.push(Edit { range, text: String::new() });
        let next =
            self.sentence.words.iter().find(|it| it.in_prose.start == prose.len() - tail.len());
        if let Some(next) =
            next.filter(|_| is_first && prose[gap.clone()].starts_with(char::is_uppercase))
        {
            let (range, word) = (next.in_document.clone(), &prose[next.in_prose.clone()]);
            // `iPhone` keeps its spelling.
            if !word.contains(char::is_uppercase) {
                edits.push(Edit { range, text: capitalised(word) });
            }
        }
        Ok(edits)
    }

    /// The edit that suits an `a` or `an` before the gap to its new `fill`.
    pub fn article(&self, fill: &str) -> Result<Option<Edit>> {
        self.article_before(&[fill, &self.sentence.prose[self.gap.in_prose.end..]].concat())
    }

    fn article_before(&self, rest: &str) -> Result<Option<Edit>> {
        let prose = &self.sentence.prose;
        let previous =
            self.sentence.words.iter().find(|it| it.in_prose.end + 1 == self.gap.in_prose.start);
        let Some(Word { in_document, in_prose }) = previous else { return Ok(None) };
        let (before, old) = (prose[..in_prose.start].trim_end(), &prose[in_prose.clone()]);
        if !["a", "an", "A", "An"].contains(&old) {
            return Ok(None);
        }
        let takes_an =
            self.likelihood(before, " an", rest)? > self.likelihood(before, " a", rest)?;
        let text = [&old[..1], if takes_an { "n" } else { "" }].concat();
        Ok((text != old).then(|| Edit { range: in_document.clone(), text }))
    }

    /// The encoder's probability of one token between two texts.
    fn likelihood(&self, before: &str, token: &str, after: &str) -> Result<f64> {
        let encode = |text: &str| self.model.vocabulary.encode(text);
        let before = encode(before)?;
        let text = [&before[..], &encode(token)?, &encode(&format!(" {after}"))?].concat();
        let found = self.model.masked(&[(text, before.len())]).transpose()?;
        Ok(found.map_or(0.0, |it| it[0].exp()))
    }
}

pub(super) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// What goes with some words: their emphasis, the commas beside them and one space. No line is
/// joined to another or left empty, and no markup is left around nothing.
fn cut(text: &str, mut words: Range<usize>, keeps_comma: bool) -> Option<Range<usize>> {
    while ['*', '_']
        .into_iter()
        .any(|it| text[..words.start].ends_with(it) && text[words.end..].starts_with(it))
    {
        words = words.start - 1..words.end + 1;
    }
    let head = text[..words.start].trim_end_matches(SPACES);
    let has_comma = head.ends_with(',');
    let end =
        words.end + usize::from(text[words.end..].starts_with(',') && (has_comma || !keeps_comma));
    let tail = text[end..].trim_start_matches(SPACES);
    let follows_words =
        head.rsplit(['\n', '\r']).next().is_some_and(|it| it.contains(char::is_alphabetic));
    let (is_spaced, next) = (head.len() < words.start, text.len() - tail.len());
    if follows_words && is_spaced && (next == end || has_comma && !keeps_comma) {
        Some(head.len() - usize::from(has_comma && !keeps_comma)..end)
    } else {
        // At the start of a line, a figure or a sign could open a list.
        let may_lead =
            |c: char| c.is_alphabetic() || "`[*".contains(c) || follows_words && !c.is_whitespace();
        (next > end && tail.starts_with(may_lead) && !tail.starts_with("* "))
            .then_some(words.start..next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(text: &str, keeps_comma: bool) -> Option<String> {
        let start = text.find("just").unwrap();
        cut(text, start..start + 4, keeps_comma)
            .map(|it| [&text[..it.start], &text[it.end..]].concat())
    }

    #[test]
    fn words_go_with_their_commas_their_emphasis_and_one_space() {
        for (text, keeps_comma, expected) in [
            ("You just run it.", false, "You run it."),
            ("- just, run it.", false, "- run it."),
            ("It is, just, safe.", false, "It is safe."),
            ("If so, just, retry.", true, "If so, retry."),
            ("If so, just retry.", true, "If so, retry."),
            ("It works just, and ends.", true, "It works, and ends."),
            ("It works, just.", false, "It works."),
            ("You **just** run it.", false, "You run it."),
            ("> You just\r\n> run it.", false, "> You\r\n> run it."),
            ("> You\n> just run it.", false, "> You\n> run it."),
        ] {
            assert_eq!(without(text, keeps_comma).as_deref(), Some(expected));
        }
    }

    #[test]
    fn words_stay_where_dropping_them_would_harm_the_markup() {
        for text in [
            "You\njust\nrun it.",
            "You <b>just</b> run it.",
            "You \\emph{just} run.",
            "Add\njust 2. Go.",
        ] {
            assert_eq!(without(text, false), None, "{text}");
        }
    }
}
