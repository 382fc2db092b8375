//! Tells the blanks that wait for a pen from those that wait for words.

use std::ops::Range;

use crate::blanks::markup::Markup;
use crate::blanks::words::Words;
use crate::blanks::{Blank, Kind, lines};

/// What is printed under a line to sign on.
static CAPTIONS: Words = Words::new(
    "applicant authorised authorized borrower buyer by client company contractor customer date
     dated director employee employer full guardian here landlord lender name notary of officer or
     parent party place president print printed public representative s secretary seller student
     tenant the title witness your",
);

static CLOSINGS: Words = Words::new("faithfully regards respectfully sincerely truly");

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn is_signing(word: &str) -> bool {
    matches!(word, "signature" | "signatures" | "signatory" | "signed" | "sign" | "initials")
}

/// Whether a blank's label, or the words beside it on its line, ask for a signature.
/// The blank before it ended at `from`.
pub(super) fn is_signature(markup: &Markup, blank: &Blank, from: usize) -> bool {
    if let Some(label) = &blank.label {
        let label = label.to_ascii_lowercase();
        let names_one = label.ends_with("signature") || label.starts_with("signature of ");
        return !blank.verbatim && (names_one || label == "sign here");
    }
    if !matches!(blank.kind, Kind::Underscores | Kind::Rule) {
        return false;
    }
    let text = markup.text;
    let line = lines::around(text, &blank.range);
    if blank.range.is_empty() {
        let prompt =
            text[line.start..blank.range.start].split('|').rfind(|it| !it.trim().is_empty());
        let words = Vec::from_iter(words(prompt.unwrap_or_default()));
        return words == ["by"]
            || words.iter().any(|it| is_signing(it)) && !words.iter().any(|it| it == "date");
    }
    let after = text[blank.range.end..line.end].trim_start().as_bytes();
    if after.get(..10).is_some_and(|after| after.eq_ignore_ascii_case(b"(signature")) {
        return true;
    }
    if blank.kind == Kind::Rule && line.start < blank.range.end && is_captioned(markup, &line) {
        return markup.prose(line).trim().is_empty();
    }
    let before = &text[from.max(line.start)..blank.range.start];
    let is_field = before
        .trim_end_matches(|c: char| c.is_whitespace() || "*_}~\\".contains(c))
        .ends_with([':', '：', '|', '&', '>']);
    if before.len() > 60 || !is_field && blank.range.len() < 8 && before.len() > 12 {
        return false;
    }
    let prompt = markup.prose(blank.range.start - before.len()..blank.range.start);
    let words: Vec<String> = words(&prompt).collect();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["by" | "witness"] | ["signed", "by"] => is_field,
        ["x" | "s"] => prompt.trim() == "X" || prompt.trim() == "/s/",
        ["date", ..] | [.., "date" | "name"] => false,
        [.., "sign", "here"] | ["signature", "of", ..] | ["signature"] => true,
        [.., last] => is_signing(last) && (is_field || blank.range.len() >= 8 && words.len() <= 2),
        [] => false,
    }
}

/// Whether a line has a caption such as `Signature` under it, or `Sincerely,` over it.
pub(super) fn is_captioned(markup: &Markup, line: &Range<usize>) -> bool {
    let text = markup.text;
    let is_caption = |below: Range<usize>| {
        let caption = markup.prose(below.clone());
        let words: Vec<String> = words(&caption).collect();
        let is_heading = text[below.clone()].starts_with('#')
            || lines::below(text, &below).take(1).any(|next| text[next] == text[line.clone()]);
        let signs = words.iter().any(|word| word.starts_with("signat"));
        // `Date: 3 May` under a rule is a header of a forwarded mail.
        let has_value =
            caption.split_once(':').is_some_and(|(_, value)| value.contains(char::is_numeric));
        (1..=6).contains(&words.len())
            && !is_heading
            && !has_value
            && (signs || words.iter().all(|word| CAPTIONS.has(word) || is_signing(word)))
    };
    let is_closing = |above: &str| {
        above.len() < 30 && above.ends_with(',') && words(above).any(|word| CLOSINGS.has(&word))
    };
    let mut above = lines::above(text, line).take(4).map(|line| text[line].trim());
    lines::below(text, line).next().is_some_and(is_caption)
        || above.find(|line| !line.is_empty()).is_some_and(is_closing)
}
