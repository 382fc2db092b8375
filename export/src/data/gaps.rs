//! Cuts a passage from a paragraph and blanks runs of whole words in it, as a writer would:
//! punctuation at a gap's edges and inline code stay in the text.

use std::ops::Range;

use rand::{
    Rng,
    distr::{Distribution, weighted::WeightedIndex},
    seq::IndexedRandom,
};

use crate::recipe::Gaps;

/// A passage with gaps. A fill holds the space before it.
#[derive(Debug)]
pub struct Blanked {
    pub parts: Vec<String>,
    pub fills: Vec<String>,
}

struct Word {
    /// The word with its punctuation.
    whole: Range<usize>,
    /// The word alone; empty if it cannot be blanked.
    core: Range<usize>,
}

pub fn blank_passage(paragraph: &str, recipe: &Gaps, rng: &mut impl Rng) -> Blanked {
    if recipe.marked {
        return marked(paragraph);
    }
    let text = cut_passage(paragraph, recipe.passage_words, rng);
    let words = words(&text);
    let lengths = WeightedIndex::new(&recipe.lengths).expect("the recipe was checked");
    let count = (recipe.rate * words.len() as f64 + rng.random::<f64>()) as usize;
    // Lengths come first, and the longest is placed first, so that crowding does not shorten them.
    let mut wanted: Vec<usize> =
        (0..count.clamp(1, words.len())).map(|_| lengths.sample(rng) + 1).collect();
    wanted.sort_by(|a, b| b.cmp(a));
    let mut gaps: Vec<Range<usize>> = Vec::new();
    for length in wanted {
        let free = |gap: &Range<usize>| {
            gaps.iter().all(|other| gap.end < other.start || other.end < gap.start)
        };
        let places = (length..=words.len()).map(|end| end - length..end);
        let places: Vec<_> =
            places.filter(|gap| free(gap) && can_blank(&text, &words[gap.clone()])).collect();
        gaps.extend(places.choose(rng).cloned());
    }
    gaps.sort_by_key(|gap| gap.start);
    let (mut parts, mut fills, mut from) = (Vec::new(), Vec::new(), 0);
    for gap in gaps {
        let start = text[..words[gap.start].core.start].trim_end().len();
        parts.push(text[from..start].to_owned());
        from = words[gap.end - 1].core.end;
        fills.push(text[start..from].to_owned());
    }
    parts.push(text[from..].to_owned());
    Blanked { parts, fills }
}

fn marked(mut rest: &str) -> Blanked {
    let (mut parts, mut fills) = (Vec::new(), Vec::new());
    while let Some((before, inside)) = rest.split_once('⟦')
        && let Some((fill, after)) = inside.split_once('⟧').filter(|(fill, _)| !fill.is_empty())
    {
        let part = before.trim_end();
        parts.push(part.to_owned());
        fills.push(before[part.len()..].to_owned() + fill);
        rest = after;
    }
    parts.push(rest.to_owned());
    Blanked { parts, fills }
}

pub fn cut_passage(paragraph: &str, [least, most]: [usize; 2], rng: &mut impl Rng) -> String {
    let words: Vec<&str> = paragraph.split(' ').collect();
    let sentences: Vec<&[&str]> = words.chunk_by(|word, next| !ends_sentence(word, next)).collect();
    let target = rng.random_range(least..=most);
    let first = rng.random_range(0..sentences.len());
    let mut taken = first..first + 1;
    while sentences[taken.clone()].iter().map(|sentence| sentence.len()).sum::<usize>() < target {
        match (taken.start > 0, taken.end < sentences.len()) {
            (false, false) => break,
            (true, later) if !later || rng.random() => taken.start -= 1,
            _ => taken.end += 1,
        }
    }
    let mut passage = sentences[taken].concat();
    passage.truncate(3 * most.max(1));
    passage.join(" ")
}

fn ends_sentence(word: &str, next: &str) -> bool {
    let word = word.trim_end_matches(['"', '”', ')']);
    let abbreviation =
        word.len() <= 4 && word.starts_with(char::is_uppercase) || word.matches('.').count() > 1;
    word.ends_with(['.', '?', '!']) && !abbreviation && !next.starts_with(char::is_lowercase)
}

fn words(text: &str) -> Vec<Word> {
    let (mut start, mut in_code) = (0, false);
    let word = |word: &str| {
        let whole = start..start + word.len();
        start = whole.end + 1;
        let ticks = word.matches('`').count();
        let code = in_code || ticks > 0;
        in_code ^= ticks % 2 == 1;
        let rest = word.trim_start_matches(|c: char| !c.is_alphanumeric());
        let core = rest.trim_end_matches(|c: char| !c.is_alphanumeric());
        let plain = !code && core.chars().all(|c| c.is_alphanumeric() || "'’-.,".contains(c));
        let core_start = whole.end - rest.len();
        Word { core: core_start..core_start + if plain { core.len() } else { 0 }, whole }
    };
    text.split(' ').map(word).collect()
}

/// Whether the words are plain and joined by spaces, or in a longer run also by commas.
fn can_blank(text: &str, words: &[Word]) -> bool {
    let joined = |pair: &[Word]| {
        let joint = &text[pair[0].core.end..pair[0].whole.end];
        pair[1].core.start == pair[1].whole.start
            && (joint.is_empty() || joint == "," && words.len() > 3)
    };
    words.iter().all(|word| !word.core.is_empty()) && words.windows(2).all(joined)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn marked_gaps_take_the_space_before_them() {
        let Blanked { parts, fills } = marked("⟦Hello⟧, ⟦all of you⟧. An open ⟦ stays.");
        assert_eq!(parts, ["", ",", ". An open ⟦ stays."]);
        assert_eq!(fills, ["Hello", " all of you"]);
    }

    #[test]
    fn gaps_are_whole_words_and_put_the_passage_back_together() {
        let paragraph = "Run `cargo build --release` first (it’s slow). Café owners, however, say \"no\" to Dr. Who.";
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..300 {
            let Blanked { parts, fills } = blank_passage(paragraph, &Gaps::default(), &mut rng);
            let mut whole = parts[0].clone();
            for (fill, after) in fills.iter().zip(&parts[1..]) {
                assert!(
                    !whole.ends_with(' ') && !after.starts_with(char::is_alphanumeric),
                    "{parts:?}"
                );
                assert!(
                    fill.trim_start().starts_with(char::is_alphanumeric)
                        && fill.ends_with(char::is_alphanumeric)
                );
                assert!(
                    !fill.contains(['`', '(', ')', '"', '.']) && !fill.contains("build"),
                    "{fill:?}"
                );
                whole = whole + fill + after;
            }
            assert!(paragraph.contains(&whole), "{whole:?}");
        }
    }
}
