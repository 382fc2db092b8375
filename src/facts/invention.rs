//! Tells wording from words that state a name, a number or a date.

use super::{
    IsCommon, Store,
    lexicon::{CALENDAR, FUNCTION_WORDS, NUMERALS, unit, words},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Claim {
    /// A number or a date.
    Figure,
    Name,
}

/// What a word would state. Where it `opens` a sentence, its capital says nothing.
fn claim(word: &str, opens: bool, is_common: IsCommon) -> Option<Claim> {
    let (lower, is_capital) = (word.to_lowercase(), word.starts_with(char::is_uppercase));
    let is_date = is_capital && CALENDAR.has(&lower) && !(opens && lower == "may")
        || ["yesterday", "tomorrow", "noon", "midnight"].contains(&lower.as_str());
    if is_date
        || NUMERALS.has(&lower)
        || word.contains(|c: char| c.is_numeric() || "$€£¥".contains(c))
    {
        return Some(Claim::Figure);
    }
    let is_plain = FUNCTION_WORDS.has(&lower)
        || opens && !word.chars().skip(1).any(char::is_uppercase) && is_common(word);
    (is_capital && !is_plain).then_some(Claim::Name)
}

/// Whether a word is, or starts, a name, a number or a date.
pub fn is_factual(word: &str, opens: bool, is_common: IsCommon) -> bool {
    claim(word, opens, is_common).is_some()
}

/// Whether a fill states a number or a date, or a name that no source has. A number that a source
/// has for something else would still be made up here.
pub fn invents<'a, Sources: IntoIterator<Item = &'a Store>>(
    fill: &str,
    opens: bool,
    is_common: IsCommon,
    sources: impl Fn() -> Sources,
) -> bool {
    let is_address = |word: &str| {
        word.contains("//")
            || [".com", ".org", ".net", ".gov", "www."].iter().any(|it| word.contains(it))
    };
    let is_measure = |pair: &[(_, String)]| {
        ["a", "an", "one"].contains(&&*pair[0].1) && unit(&pair[1].1).is_some()
    };
    fill.split(' ').any(is_address)
        || words(fill).windows(2).any(is_measure)
        || words(fill).iter().any(|(range, lower)| {
            let opens = opens && range.start == 0 || fill[..range.start].ends_with(". ");
            match claim(&fill[range.clone()], opens, is_common) {
                Some(Claim::Figure) => true,
                Some(Claim::Name) => !sources().into_iter().any(|store| store.mentions(lower)),
                None => false,
            }
        })
}

/// Whether a fill says anything, as `the` or a lone letter does not.
pub fn has_substance(fill: &str) -> bool {
    words(fill).iter().any(|(_, word)| word.len() > 1 && !FUNCTION_WORDS.has(word))
}
