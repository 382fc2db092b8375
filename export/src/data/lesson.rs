//! Turns a case into what the reader trains on, a little differently each time.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::Result;
use lacuna::{
    blanks::{Blank, Choice, Format},
    reader::{self, Want, Window},
    runtime::Vocabulary,
};
use rand::{
    Rng,
    seq::{IndexedRandom, SliceRandom},
};
use regex::{Captures, Regex};

use super::case::{self, Case};
use crate::recipe::Variety;

const MONTHS: [&str; 11] = [
    "January",
    "February",
    "March",
    "April",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{L}+|\d+").expect("it is valid"));

pub struct Lesson {
    pub window: Window,
    pub targets: Vec<Target>,
}

pub struct Target {
    pub want: Want,
    /// For each value, the first and last token of each of its mentions.
    pub values: Vec<Vec<(usize, usize)>>,
    /// The token of the option to choose.
    pub option: Option<usize>,
}

impl Lesson {
    /// `cases` holds two: the one to learn, and another that lends it names and notes.
    pub fn draw(
        cases: &str,
        variety: Variety,
        vocabulary: &Vocabulary,
        rng: &mut impl Rng,
    ) -> Result<Self> {
        let texts = case::split(cases)?;
        let (mut case, other) = (Case::parse(texts[0])?, Case::parse(texts[texts.len() - 1])?);
        if rng.random_bool(variety.swap) {
            case = Case::parse(&swapped(texts[0], &case, &other, rng))?;
        }
        if rng.random_bool(variety.without_notes) {
            case.notes.clear();
            let needed_notes = |want| !matches!(want, Want::Choice | Want::Draft | Want::Wording);
            let answers = case.answers.iter_mut().filter(|answer| needed_notes(answer.want));
            for answer in answers.filter(|answer| answer.want != Want::Fact) {
                (answer.want, answer.values) = (Want::Fact, Vec::new());
            }
            case.answers.iter_mut().for_each(|answer| answer.option = None);
        } else if rng.random_bool(variety.mix) && texts[0] != texts[texts.len() - 1] {
            let at = if rng.random() { 0 } else { case.notes.len() };
            case.notes.insert_str(at, &other.notes);
        }
        if rng.random_bool(variety.wrap) {
            case.notes = wrapped(&case.notes, rng.random_range(64..=100));
        }
        case.blanks.iter_mut().for_each(|blank| shuffle_options(blank, rng));
        Self::new(&case, vocabulary)
    }

    fn new(case: &Case, vocabulary: &Vocabulary) -> Result<Self> {
        let canvas = reader::canvas(&case.template, Format::Markdown, &case.blanks);
        let window = vocabulary.window(&plain(&case.notes), &canvas)?;
        let target = |(blank, answer): (usize, &case::Answer)| {
            let mentions = |forms: &Vec<String>| {
                let mut all: Vec<_> = forms.iter().flat_map(|it| window.mentions(it)).collect();
                all.sort_unstable();
                all.dedup();
                (!all.is_empty()).then_some(all)
            };
            let choice = case.blanks[blank].label.as_deref().and_then(Choice::of);
            let option = choice.zip(answer.option.as_ref()).and_then(|(choice, option)| {
                let index = choice.texts().position(|it| it.eq_ignore_ascii_case(option))?;
                window.options[blank].get(index).copied()
            });
            let mut values: Vec<_> = answer.values.iter().filter_map(mentions).collect();
            // Evidence without its option, or half of a sum, would teach a wrong answer.
            let is_partial =
                Want::OPERATIONS.contains(&answer.want) && values.len() < answer.values.len();
            if is_partial || answer.want == Want::Choice && option.is_none() {
                values.clear();
            }
            Target {
                want: if is_partial { Want::Calculation } else { answer.want },
                values,
                option,
            }
        };
        Ok(Self { targets: case.answers.iter().enumerate().map(target).collect(), window })
    }
}

/// So that an option's place says nothing.
fn shuffle_options(blank: &mut Blank, rng: &mut impl Rng) {
    let Some(choice) = blank.label.as_deref().and_then(Choice::of) else { return };
    let mut options: Vec<&str> = choice.texts().collect();
    options.shuffle(rng);
    let title = choice.title.map(|title| format!("{title}: ")).unwrap_or_default();
    blank.label = Some(title + &options.join(" | "));
}

/// Notes as the product shows them: without empty lines or runs of spaces.
fn plain(notes: &str) -> String {
    let lines = notes.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn wrapped(notes: &str, width: usize) -> String {
    let (mut result, mut column) = (String::new(), 0);
    for word in notes.split_inclusive([' ', '\n']) {
        if column + word.len() > width {
            result.push('\n');
            column = 0;
        }
        result.push_str(word);
        column = if word.ends_with('\n') { 0 } else { column + word.len() };
    }
    result
}

/// The text of a case with other people, months and figures. What swapping would make untrue, such
/// as a sum, is never copied.
fn swapped(text: &str, case: &Case, other: &Case, rng: &mut impl Rng) -> String {
    let mut swaps: HashMap<String, String> = HashMap::new();
    let mut swap = |from: &str, to: &str| {
        swaps.insert(from.to_lowercase(), to.to_lowercase());
        swaps.insert(from.to_owned(), to.to_owned());
    };
    for (from, to) in names(case).into_iter().zip(names(other)) {
        if !text.contains(to) {
            swap(from, to);
        }
    }
    // `May` is also a verb. Months keep their order where it cannot be in the way.
    if !text.to_lowercase().contains("may") {
        let by = *[1, 2, 3, 4, 5].choose(rng).unwrap_or(&1);
        for (index, month) in MONTHS.iter().enumerate() {
            let to = MONTHS[(index + by) % MONTHS.len()];
            swap(month, to);
            swap(&month[..3], &to[..3]);
        }
    }
    let replace = |word: &Captures| {
        let (word, key) = (&word[0], word[0].to_owned());
        // The first digit stays, so that larger stays larger. Years, times and round figures stay.
        let is_figure = word.len() >= 3 && word.bytes().all(|it| it.is_ascii_digit());
        if is_figure && !word.ends_with('0') && !word.starts_with("20") && !word.starts_with("19") {
            let digit = |_| char::from(rng.random_range(b'1'..=b'9'));
            let fresh = || word.chars().take(1).chain((1..word.len()).map(digit)).collect();
            swaps.entry(key.clone()).or_insert_with(fresh);
        }
        swaps.get(word).cloned().unwrap_or(key)
    };
    WORD.replace_all(text, replace).into_owned()
}

/// The words of the answers that look like a person's name: two capitalised words, of which one is
/// accepted alone.
fn names(case: &Case) -> Vec<&str> {
    let is_name = |word: &&str| {
        word.len() > 3
            && word.starts_with(char::is_uppercase)
            && word.chars().all(char::is_alphabetic)
    };
    let mut names = Vec::new();
    for forms in case.answers.iter().flat_map(|answer| &answer.values) {
        let words: Vec<&str> = forms[0].split(' ').collect();
        if words.len() == 2 && words.iter().all(is_name) && forms.iter().any(|it| it == words[0]) {
            names.extend(words.into_iter().filter(|word| !MONTHS.contains(word)));
        }
    }
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(*name));
    names
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn swapping_changes_the_notes_and_the_answers_alike() {
        let text = "@@ notes a\nIlka Brandt owes 4715, due 3 March\n@@ template\n\
                    ⟦[Name]¦Ilka Brandt¦Ilka⟧ pays ⟦___¦4715⟧ on ⟦___¦3 March⟧\n";
        let other = "@@ notes b\nOmar Tesfay\n@@ template\n⟦[Name]¦Omar Tesfay¦Omar⟧\n";
        let [case, other] = [text, other].map(|it| Case::parse(it).unwrap());
        let fresh = swapped(text, &case, &other, &mut ChaCha8Rng::seed_from_u64(1));
        let fresh = Case::parse(&fresh).unwrap();
        assert!(fresh.notes.starts_with("Omar Tesfay owes 4"), "{}", fresh.notes);
        for (new, old) in fresh.answers.iter().zip(&case.answers) {
            assert_ne!(new.values, old.values);
            assert!(fresh.notes.contains(&new.values[0][0]), "{fresh:?}");
        }
    }
}
