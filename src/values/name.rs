//! The parts of a person's name.

use std::sync::LazyLock;

use regex::Regex;

static TITLE: LazyLock<Regex> = pattern!(
    r"^(?:(?:Mrs?|Ms|Mx|Miss|Dr|Prof(?:essor)?|Sir|Dame|Revd?|Capt(?:ain)?|Cllr|Hon|Lt|Sgt|Cpl|Col|Gen|Maj|Cdr|Judge|Justice|Father|Fr|Sister|Rabbi|Imam|Pastor|Lord|Lady|Herr|Frau|Mme|Sra?|Eng|Doctor)\.? )+|(?:,? (?:Jr|Sr|II|III|IV|PhD|MD|Esq|[OMCK]BE|[QK]C|MP|JP|CPA|CFA|LL[BM]|MBA|JD|RN|DDS|[BM]Sc|FRCS)\b\.?)+$"
);
static PARTICLE: LazyLock<Regex> =
    pattern!(r"(?i)^(?:al|bin|d[aeiou]|d[ao]s|de[lnr]|della|el|l[ae]|te[nr]|v[ao]n)$");
static NO_PERSON: LazyLock<Regex> = pattern!(
    r"\b(?:and|Ltd|Limited|Inc|LLC|LLP|GmbH|Corp|Co|PLC|Group|Team|Traders|Trading|Partners|Associates|Services|Solutions|Systems|Studios?|Holdings|Industries|Company|Foundation|University|Council|Bank|Manager|Officer|Director|Department)\b"
);
/// Common family names of the countries where that comes first.
static FAMILY_FIRST: LazyLock<Regex> = pattern!(
    r"^(?:Wang|Li|Mao|Deng|Xi|Han|Tang|Feng|Cao|Peng|Song|Jiang|Zhang|Liu|Chen|Yang|Huang|Zhao|Wu|Zhou|Xu|Sun|Ma|Zhu|Hu|Guo|He|Lin|Gao|Luo|Zheng|Liang|Xie|Wong|Chan|Tan|Lim|Ng|Kim|Lee|Park|Choi|Jung|Kang|Cho|Yoon|Nguy[eễ]n|Tr[aầ]n|L[eê]|Ph[aạ]m|Ho[aà]ng|Sato|Suzuki|Takahashi|Tanaka|Watanabe|Ito|Yamamoto|Nakamura|Yamada|Kobayashi|Nagy|Kov[aá]cs|T[oó]th|Szab[oó])$"
);

/// Without titles, and without the letters of a degree or a profession.
fn bare(name: &str) -> String {
    let is_letters = |part: &&str| {
        part.chars().filter(|c| c.is_uppercase()).count() > 1
            && part.len() <= 6
            && !part.contains(' ')
    };
    let name = TITLE.replace_all(name.trim(), "");
    let mut parts = Vec::from_iter(name.split(", "));
    while parts.len() > 1 && parts[0].contains(' ') && parts.last().is_some_and(is_letters) {
        parts.pop();
    }
    Vec::from_iter(parts.iter().map(|part| TITLE.replace_all(part, ""))).join(", ")
}

/// Each way to part a name into the first name and the surname, likeliest first.
pub fn parts(name: &str) -> Vec<(String, String)> {
    let (plain, has_title) =
        (bare(name), TITLE.find(name.trim()).is_some_and(|it| it.start() == 0));
    if let Some((family, given)) = plain.split_once(", ") {
        return vec![(given.split(' ').next().unwrap_or(given).into(), family.into())];
    }
    let words = Vec::from_iter(plain.split_whitespace());
    let is_word = |word: &&str| word.chars().all(|c| c.is_alphabetic() || "-'’.".contains(c));
    if words.is_empty()
        || words.len() > 5
        || !words.iter().all(is_word)
        || NO_PERSON.is_match(&plain)
    {
        return Vec::new();
    } else if words.len() == 1 && has_title
        || PARTICLE.is_match(words[0]) && words[0].starts_with(char::is_lowercase)
    {
        return vec![(String::new(), plain)];
    }
    let [first, .., last] = &words[..] else { return Vec::new() };
    let from = |index: usize| ((*first).to_owned(), words[index..].join(" "));
    let reversed = (words[1..].join(" "), (*first).to_owned());
    let is_shouted = |word: &str| {
        word.len() > 2 && !word.contains(char::is_lowercase) && word.contains(char::is_uppercase)
    };
    let is_initial = |word: &&str| word.trim_end_matches('.').chars().count() == 1;
    let (end, middle) = (words.len() - 1, &words[1..words.len() - 1]);
    match middle.iter().position(|word| PARTICLE.is_match(word)) {
        _ if is_shouted(first) && !is_shouted(last) => vec![reversed],
        _ if is_shouted(last) && !is_shouted(first) => vec![from(end)],
        _ if FAMILY_FIRST.is_match(first) || first.starts_with(|c| c >= '\u{2E80}') => {
            vec![reversed, from(end)]
        }
        Some(particle) => vec![from(particle + 1)],
        None if middle.iter().all(is_initial) => vec![from(end)],
        None => vec![from(end), from(end - 1)],
    }
}

/// What stands between the first name and the likeliest surname.
pub fn middle(name: &str) -> Option<String> {
    let (plain, (first, last)) = (bare(name), parts(name).into_iter().next()?);
    let middle = plain.strip_prefix(&first)?.strip_suffix(&last)?.trim();
    (!middle.is_empty()).then(|| middle.to_owned())
}

/// Those of `Ada van Quill-Roe` are `AQR`.
pub fn initials(name: &str) -> Option<String> {
    let name = Some(bare(name)).filter(|it| !it.contains(" and ") && !it.starts_with("and "))?;
    let ordered = name
        .split_once(", ")
        .map_or(name.to_string(), |(family, given)| format!("{given} {family}"));
    let letters = ordered
        .split([' ', '-'])
        .filter_map(|word| word.chars().next().filter(|c| c.is_uppercase()));
    Some(letters.collect::<String>()).filter(|it| it.chars().count() > 1)
}
