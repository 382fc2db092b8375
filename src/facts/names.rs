//! Finds proper names by their capitals.

use std::ops::Range;

use super::{
    IsCommon,
    lexicon::{FUNCTION_WORDS, HONORIFICS, Shape, place},
    spans::Span,
};
use crate::blanks::Words;

static LINKS: Words = Words::new("& al bin da de del della der di du la le of van von");
static OFFICES: Words = Words::new("CEO CFO CIO COO CTO PM VP");
pub static LEGAL_FORMS: Words = Words::new("AG BV Co Corp GmbH Inc LLC LLP Limited Ltd PLC Pty SA");

/// The names outside `taken`. Where a name's edge is in doubt, each reading is a span.
pub fn find(text: &str, taken: &[Span], is_common: IsCommon) -> Vec<Span> {
    let mut names = Vec::new();
    for run in runs(text, taken) {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let word = &text[first.clone()];
        let opens = !text[..first.start].contains(char::is_alphanumeric);
        let is_verb = word.len() > 5 && (word.ends_with("ed") || word.ends_with("ing"));
        let in_doubt =
            opens && !HONORIFICS.has(&word.to_lowercase()) && (is_verb || is_common(word));
        let rest = run[1..].iter().find(|word| !LINKS.has(&text[(*word).clone()]));
        let whole =
            (!in_doubt || run.get(1).is_some_and(|second| Some(second) == rest)).then_some(first);

        let is_abbreviated = text[last.end..].starts_with(". ")
            || ["Inc", "Corp", "Co"].contains(&&text[last.clone()])
                && text[last.end..].starts_with('.');
        let end = last.end + usize::from(is_abbreviated && LEGAL_FORMS.has(&text[last.clone()]));
        // `Debian 13` and `Room 4B` are names too.
        let numbered = taken.iter().find(|span| {
            matches!(span.shape, Shape::Number | Shape::Code)
                && text.get(end..span.range.start) == Some(" ")
                && span.range.len() <= 5
        });
        for start in whole.into_iter().chain(rest.filter(|_| in_doubt)).map(|word| word.start) {
            names.push(start..end);
            names.extend(numbered.map(|number| start..number.range.end));
        }
    }
    names.into_iter().map(|range| Span::plain(range, Shape::Name)).collect()
}

/// The runs of capitalised words, with the small words that link them.
fn runs(text: &str, taken: &[Span]) -> Vec<Vec<Range<usize>>> {
    let mut runs: Vec<Vec<Range<usize>>> = vec![Vec::new()];
    for word in text.split(|c: char| !c.is_alphanumeric() && !"&-'’".contains(c)) {
        let word = word.trim_matches(['-', '\'', '’']);
        let word = word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word);
        if word.is_empty() {
            continue;
        }
        let (range, run) = (place(text, word), runs.last_mut().expect("there is always a run"));
        let joins = run.last().is_some_and(|last| {
            let previous = &text[last.clone()];
            match &text[last.end..range.start] {
                " " | "\u{A0}" => !LEGAL_FORMS.has(previous) || LEGAL_FORMS.has(word),
                ". " | "." => previous.len() == 1 || HONORIFICS.has(&previous.to_lowercase()),
                ", " => LEGAL_FORMS.has(word),
                _ => false,
            }
        });
        let stem = word.split(['\'', '’']).next().unwrap_or(word).to_lowercase();
        let is_initial = word.len() == 1 && text[range.end..].starts_with('.');
        // `Will Tarrow` and `The Saltmarsh Inn`, but not `I` or the `The` that opens a sentence.
        let is_function = FUNCTION_WORDS.has(&stem)
            && !is_initial
            && (stem == "i" || !text[..range.start].contains(char::is_alphanumeric));
        let is_name = word.chars().take(2).any(char::is_uppercase)
            && !is_function
            && !OFFICES.has(word)
            && !taken.iter().any(|span| span.overlaps(&range));
        if joins && (is_name || LINKS.has(word)) {
            run.push(range);
        } else {
            runs.push(Vec::from_iter(is_name.then_some(range)));
        }
    }
    for run in &mut runs {
        while run.pop_if(|last| LINKS.has(&text[last.clone()])).is_some() {}
    }
    runs.retain(|run| !run.is_empty());
    runs
}
