//! Judges whether the words inside brackets ask to be replaced.

use std::sync::LazyLock;

use regex::Regex;

use crate::blanks::words::Words;

/// How sure it is that something is a placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// It is more often something else. It counts only in what is plainly a template.
    Faint,
    /// It could as well be an aside or a broken link. It counts only among sure placeholders.
    Weak,
    /// It names something that forms ask for.
    Field,
    /// It tells the writer what to do.
    Instruction,
}

/// What forms and templates ask for.
static FIELDS: Words = Words::new(
    "achievement address adjective adverb age agency amount applicant assignee attendees attorney
     audience author bank beneficiary benefit birthday birthplace borrower brand budget business
     buyer candidate category citizenship city client colleague college company competitor
     consultant contact contractor corporation cost country county course currency customer date
     dates day days deadline degree department deposit description destination discount district
     donor duration email employee employer entity event fee firm firstname fullname goal
     greeting guest heading headline holder hours industry initials institution investor item
     jurisdiction landlord lastname law lender lessee lessor licensee licensor location manager
     month months name names nationality noun number occupation offer organisation organization
     owner partner party patient payee payment percent percentage period phone place placeholder
     position postcode price product profession project property provider province purchaser
     purpose qualification quantity rate reason recipient region rent representative requester
     responsibilities role salary salesperson salutation school seller sender shareholder
     signature skill skills slogan speaker state street student subject subtitle sum summary
     supervisor supplier surname tagline teacher team telephone tenant term territory time
     timeframe title topic total town trustee university url username vendor venue verb website
     weeks witness year years zip",
);

/// Fields only after another word: `Zip Code`, but not `code`.
static QUALIFIED: Words = Words::new(
    "code details id info information line link method no plan range service type value version",
);

static INSTRUCTIONS: Words = Words::new(
    "add briefly choose clearly define describe detail enter explain fill give identify include
     indicate input insert list mention name outline paste provide put replace select specify state
     summarise summarize tbd todo type write your",
);

/// The first words of editors' remarks, tags and pointers.
static ASIDES: Words = Words::new(
    "also applause beta breaking cf changed ci citation click crosstalk default deprecated done
     draft edit editor emphasis erratum et experimental fig figure fix fixed footnote ibid
     illustration image inaudible internal laughs laughter music note obsolete ok omitted
     optional page patch pdf photo redacted removed required reserved rfc security see sic skip
     snip source toc translation unreleased unstable via video warning wip yanked",
);

/// The lower-case words of a label, also of `snake_case` and `camelCase`.
fn words(label: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for c in label.chars() {
        let starts = !previous.is_alphanumeric() || previous.is_lowercase() && c.is_uppercase();
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if !starts => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        previous = c;
    }
    words
}

pub(super) fn evidence(label: &str) -> Option<Evidence> {
    let start = label.trim_start_matches(['(', '$']);
    let start = start.strip_prefix("# ").unwrap_or(start);
    if !start.starts_with(char::is_alphanumeric) {
        return ["#", "%", "$", "€", "£"].contains(&label).then_some(Evidence::Faint);
    }
    let words = words(label);
    let (first, last) = (words.first()?.as_str(), words.last()?.as_str());
    // `name: value` and `add_item` are code; `TODO: add it` and `your_name` are not.
    let is_command = ["insert", "tbd", "todo", "your"].contains(&first)
        || label.get(first.len()..).is_some_and(|rest| rest.starts_with(' '));
    let has_example = [" e.g.", "(e.g.", "(for example"].iter().any(|it| label.contains(it))
        || label.starts_with("e.g.");
    let is_marked =
        ["REQUIRED: ", "Optional: ", "OPTIONAL: "].iter().any(|mark| label.starts_with(mark));
    let instructs = INSTRUCTIONS.has(first) && is_command
        || last == "here" && !label.contains(':') && !["click", "see"].contains(&first);
    if is_marked || has_example || instructs && words.len() > 1 && !label.contains(['=', '`']) {
        return Some(Evidence::Instruction);
    }
    if is_mask(label) {
        return Some(Evidence::Field);
    }
    let has_word = words
        .iter()
        .any(|word| word.len() >= 3 && word != "and" && word.contains(char::is_alphabetic));
    let is_short = label.trim_end_matches('.').chars().all(char::is_alphabetic)
        && !label.eq_ignore_ascii_case("x");
    if is_short && (!has_word || label.ends_with('.')) {
        return Some(Evidence::Faint);
    }
    if !has_word || label.contains('=') || !is_sentence(label) && (is_code(label) || cites(&words))
    {
        return None;
    }
    if names_field(label, &words) {
        return Some(Evidence::Field);
    }
    // "[Signature page follows]" and "[Remainder of page intentionally left blank]".
    let is_notice = last == "follows" || words.iter().any(|word| word == "intentionally");
    let is_aside = ASIDES.has(first) && !label.starts_with('(');
    match is_aside {
        _ if is_notice || ["sic", "emphasis", "ibid", "cf", "see"].contains(&first) => None,
        true => Some(Evidence::Faint),
        false => Some(Evidence::Weak),
    }
}

/// Whether it lists options, as `is/is not` and `granted | refused` do.
pub(super) fn is_choice(label: &str) -> bool {
    static CHOICE: LazyLock<Regex> =
        pattern!(r"^(?:{0}(?:(?: ?/ ?| \| ){0}){{1,5}}|Y/N)$", r"\pL\p{Ll}*(?:[ '’-]\p{Ll}+){0,3}");
    CHOICE.is_match(label)
}

/// A sentence may quote some code or a number, and still be a hint.
fn is_sentence(label: &str) -> bool {
    let is_plain =
        |token: &&str| token.trim_end_matches([',', '.']).chars().all(char::is_alphabetic);
    let (all, plain) = (label.split(' ').count(), label.split(' ').filter(is_plain).count());
    plain >= 6 && 10 * plain >= 7 * all
}

/// `yyyy`, `DD/MM/YYYY` or `x,xxx.yy`.
fn is_mask(label: &str) -> bool {
    let lower = label.to_ascii_lowercase();
    lower.chars().all(|c| "ymdxh/-.,:$ ".contains(c))
        && ["yy", "xx", "hh:"].iter().any(|part| lower.contains(part))
}

fn is_code(label: &str) -> bool {
    // In prose, a space follows punctuation.
    let is_packed = |pair: &[u8]| b",:".contains(&pair[0]) && pair[1] != b' ';
    label.as_bytes().windows(2).any(is_packed)
        || !label.contains(' ') && label.trim_end_matches('.').contains(['.', '|'])
        || label.contains([';', '\\', '^', '@', '`', '<', '>', '*', '[', '"'])
        || ["()", "&&", "..", " + 1", " - 1"].iter().any(|sign| label.contains(sign))
}

/// `Knuth 1984`, `RFC2119` or `Smith et al.`
fn cites(words: &[String]) -> bool {
    let digits = |word: &String| word.chars().filter(char::is_ascii_digit).count();
    words
        .iter()
        .any(|word| digits(word) >= 3 || digits(word) == 2 && word.len() > 2 || word == "al")
}

/// Whether the label's head noun is a field: `Customer Name`, `name of owner`, `Party 2`.
fn names_field(label: &str, words: &[String]) -> bool {
    let links = ["of", "or", "and", "for", "to", "in", "on", "when", "if"];
    let phrase = words.split(|word| links.contains(&word.as_str())).next().unwrap_or_default();
    let before_comma =
        label.split([',', '(', ':']).next().map_or(0, |part| self::words(part).len());
    let phrase = &phrase[..phrase.len().min(before_comma)];
    let mut nouns =
        phrase.iter().rev().skip_while(|word| word.len() == 1 || word.parse::<u8>().is_ok());
    let Some(head) = nouns.next() else { return false };
    let is_qualified = QUALIFIED.has(head)
        && nouns.next().is_some_and(|word| {
            FIELDS.has(word)
                || ["postal", "order", "invoice", "payment", "account"].contains(&word.as_str())
        });
    phrase.len() <= 5
        && !["see", "default", "the"].contains(&phrase[0].as_str())
        && (FIELDS.has(head) || is_qualified)
}
