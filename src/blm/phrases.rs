//! A model's phrasebook: wording from its training text, which a short run of training cannot
//! teach the network by heart. It is asked what stood between the words around a gap.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

/// How many words on each side of a gap are compared.
const REACH: usize = 6;
/// No more of a text than this is read for them.
const REACH_BYTES: usize = 600;
/// The most words in a fill that the book suggests, and the fewest that must match around it.
const LONGEST: usize = 5;
const LEAST_MATCH: usize = 3;

// These seven were fitted by likelihood; docs/teams.md says on what.
/// The log-weight of a place in the book: to start with, for each word that matches around it, and
/// for a match on both sides.
const PLACE: f64 = -5.0;
const PER_WORD: f64 = 1.9;
const BOTH_SIDES: f64 = 1.8;
/// The powers by which a fill's weight is divided: of how often the book has it anywhere, of its
/// probability, since the network has then learnt it, and of the weight of all rivals.
const COMMONNESS: f64 = 0.25;
const PROBABILITY: f64 = 0.4;
const RIVALRY: f64 = 0.82;
/// The power of the resulting factor on a fill's probability.
const STRENGTH: f64 = 1.9;

/// The least probability that is left for fills that nobody proposed.
const LEAST_REST: f64 = 0.01;

/// A word in lower case, by its index.
type Word = u32;
const LINE_END: Word = 0;

/// The words and signs of a paragraph, as a phrasebook has them. It opens with a full stop, as
/// other sentences do. Inline code is one backtick, and a word with a digit is `0`.
pub fn phrase_words(paragraph: &str) -> impl Iterator<Item = &str> {
    std::iter::once(".").chain(words(paragraph))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"`[^`]*`?|[\pL\pM\pN]+(?:['’-][\pL\pM\pN]+)*|\S").expect("it is valid")
    });
    WORD.find_iter(text).map(|word| match word.as_str() {
        code if code.starts_with('`') => "`",
        number if number.contains(char::is_numeric) => "0",
        word => word,
    })
}

pub struct Phrasebook {
    /// All the lines, as indices into `spellings`.
    text: Vec<u32>,
    spellings: Vec<(String, Word)>,
    words: HashMap<String, Word>,
    /// For each word, where `text` has it.
    places: Vec<Vec<u32>>,
}

/// The book's view of one gap.
pub struct Lookup<'a> {
    book: &'a Phrasebook,
    /// From the gap outwards, up to the first word that the book lacks.
    before: Vec<Word>,
    after: Vec<Word>,
}

impl Phrasebook {
    /// Takes one phrase on each line, with spaces between its [words](phrase_words).
    pub fn parse(lines: &str) -> Self {
        let mut book = Self {
            text: Vec::new(),
            spellings: vec![(String::new(), LINE_END)],
            words: HashMap::default(),
            places: vec![Vec::new()],
        };
        let mut known: HashMap<&str, u32> = HashMap::default();
        for line in lines.lines() {
            for spelling in line.split_whitespace() {
                let index = *known.entry(spelling).or_insert_with(|| book.add(spelling));
                let word = book.spellings[index as usize].1;
                book.places[word as usize].push(book.text.len() as u32);
                book.text.push(index);
            }
            book.text.push(0);
        }
        book
    }

    fn add(&mut self, spelling: &str) -> u32 {
        let word = *self.words.entry(spelling.to_lowercase()).or_insert_with(|| {
            self.places.push(Vec::new());
            self.places.len() as Word - 1
        });
        self.spellings.push((spelling.to_owned(), word));
        self.spellings.len() as u32 - 1
    }

    /// For the gap between two texts. `opens` says whether the first starts its paragraph.
    pub fn around(&self, before: &str, opens: bool, after: &str) -> Lookup<'_> {
        let start = before.ceil_char_boundary(before.len().saturating_sub(REACH_BYTES));
        // A cut inside code must not turn the prose after it into code.
        let tick = if before[start..].matches('`').count() % 2 == 1 { "`" } else { "" };
        let before = format!("{tick}{}", &before[start..]);
        let before: Vec<_> = phrase_words(&before).skip(usize::from(!opens || start > 0)).collect();
        let after = words(&after[..after.floor_char_boundary(REACH_BYTES)]);
        Lookup {
            book: self,
            before: before.iter().rev().take(REACH).map_while(|word| self.find(word)).collect(),
            after: after.take(REACH).map_while(|word| self.find(word)).collect(),
        }
    }

    fn find(&self, word: &str) -> Option<Word> {
        self.words.get(&word.to_lowercase()).copied()
    }

    fn spelling(&self, place: usize) -> &(String, Word) {
        &self.spellings[self.text.get(place).map_or(0, |&index| index as usize)]
    }

    fn places(&self, word: Option<&Word>) -> impl Iterator<Item = usize> + use<'_> {
        self.places[*word.unwrap_or(&LINE_END) as usize].iter().map(|&place| place as usize)
    }

    /// How many of `words` the book has at `places`, before the first that differs.
    fn matching(&self, words: &[Word], places: impl Iterator<Item = usize>) -> usize {
        places.zip(words).take_while(|&(place, &word)| self.spelling(place).1 == word).count()
    }
}

impl Lookup<'_> {
    /// Up to `count` fills of plain words that the book has between the same neighbours, best first.
    pub fn suggest(&self, count: usize) -> Vec<String> {
        let book = self.book;
        // For each fill: its weight in all, and its weight and start where it matches best.
        let mut found: HashMap<Vec<Word>, (f64, f64, usize)> = HashMap::default();
        for start in book.places(self.before.first()).map(|place| place + 1) {
            let is_plain = |end: &usize| book.spelling(end - 1).0.starts_with(char::is_alphabetic);
            for end in (start + 1..=start + LONGEST).take_while(is_plain) {
                let [left, right] = self.matches(start, end);
                if right > 0 && left + right >= LEAST_MATCH {
                    let fill = (start..end).map(|place| book.spelling(place).1).collect();
                    let (sum, best, place) = found.entry(fill).or_default();
                    let weight = weight([left, right]);
                    *sum += weight;
                    if weight > *best {
                        (*best, *place) = (weight, start);
                    }
                }
            }
        }
        let mut found: Vec<_> =
            found.into_iter().map(|(fill, (sum, _, at))| (sum, at, at + fill.len())).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        let spell = |&(_, start, end): &(f64, usize, usize)| {
            Vec::from_iter((start..end).map(|place| book.spelling(place).0.as_str())).join(" ")
        };
        found.iter().take(count).map(spell).collect()
    }

    /// New log-probabilities for rival fills, from those that the network gives them. Where the
    /// book has none of them beside these words, nothing changes.
    pub fn weigh(&self, fills: &[(String, f64)]) -> Vec<f64> {
        let supports: Vec<_> = fills.iter().map(|(fill, _)| self.support(fill)).collect();
        let rivalry = (1.0 + supports.iter().map(|it| it.0).sum::<f64>()).powf(RIVALRY);
        let raise = |(&(weight, count), &(_, log_probability)): (&(f64, f64), &(String, f64))| {
            let known = (1.0 + count).powf(COMMONNESS) * (PROBABILITY * log_probability).exp();
            log_probability + STRENGTH * (weight / rivalry / known.max(1e-30)).ln_1p()
        };
        let raised: Vec<f64> = supports.iter().zip(fills).map(raise).collect();
        let before: f64 = fills.iter().map(|fill| fill.1.exp()).sum();
        let after: f64 = raised.iter().map(|value| value.exp()).sum();
        let rest = (1.0 - before).max(LEAST_REST);
        raised.iter().map(|value| value - ((rest + after) / (rest + before)).ln()).collect()
    }

    /// The summed weights of the places where the book has a fill, and their number.
    fn support(&self, fill: &str) -> (f64, f64) {
        let book = self.book;
        let fill: Vec<_> = words(fill).map(|word| book.find(word)).collect();
        let fill = fill.into_iter().collect::<Option<Vec<Word>>>().unwrap_or_default();
        let places = book.places(fill.first());
        places
            .filter(|&start| book.matching(&fill, start..) == fill.len())
            .map(|start| weight(self.matches(start, start + fill.len())))
            .fold((0.0, 0.0), |(sum, count), weight| (sum + weight, count + 1.0))
    }

    /// How many words match on the left and on the right of a stretch of the book.
    fn matches(&self, start: usize, end: usize) -> [usize; 2] {
        [self.book.matching(&self.before, (0..start).rev()), self.book.matching(&self.after, end..)]
    }
}

fn weight([left, right]: [usize; 2]) -> f64 {
    let both = if left > 0 && right > 0 { BOTH_SIDES } else { 0.0 };
    if left + right == 0 { 0.0 } else { (PLACE + PER_WORD * (left + right) as f64 + both).exp() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn book() -> Phrasebook {
        let paragraphs = [
            "Set `PATH` before you call the Duty Officer, at 10 or so.",
            "Ask before you call a friend, at once.",
            "Ask before you call 112, at once.",
            "Always restart the server.",
            "See the logs",
            "before it stops.",
        ];
        let line = |paragraph| Vec::from_iter(phrase_words(paragraph)).join(" ");
        Phrasebook::parse(&paragraphs.map(line).join("\n"))
    }

    #[test]
    fn code_and_numbers_are_not_spelt_out() {
        let words = Vec::from_iter(phrase_words("Don’t re-run `a b` on db2 (café), or `this"));
        assert_eq!(words.join(" "), ". Don’t re-run ` on 0 ( café ) , or `");
    }

    #[test]
    fn the_longest_match_is_suggested_first() {
        let book = book();
        let suggest =
            |before: &str, opens, after: &str| book.around(before, opens, after).suggest(4);
        let both = ["the Duty Officer", "a friend"];
        assert_eq!(suggest("SET `HOME` before you call ", true, ", at 5."), both);
        assert_eq!(suggest("Ask before you call ", true, ", at once."), [both[1], both[0]]);
        let long = format!("`{}` before you call ", "é ".repeat(1000));
        assert_eq!(suggest(&long, true, &format!(", at 5{}", "é".repeat(1000))), both);

        assert_eq!(suggest("", true, " restart the server."), ["Always"]);
        assert!(suggest("", false, " restart the server.").is_empty());
        assert!(suggest("We call ", true, ", too").is_empty(), "two words match by chance");
        assert!(suggest("See the ", true, " it stops.").is_empty(), "no fill spans two phrases");
        assert!(Phrasebook::parse("").around("See the ", true, " now.").suggest(4).is_empty());
    }

    #[test]
    fn a_phrase_outweighs_the_network_only_where_it_matches_well() {
        let book = book();
        let weigh = |before: &str, after: &str| {
            let fills = [("us".to_owned(), 0.6_f64.ln()), ("a friend".to_owned(), 0.001_f64.ln())];
            let weighed = book.around(before, true, after).weigh(&fills);
            [weighed[0].exp(), weighed[1].exp()]
        };
        let [usual, phrase] = weigh("Ask before you call ", ", at once.");
        assert!(phrase > 0.5 && usual + phrase < 1.0, "{usual} {phrase}");
        let [usual, phrase] = weigh("Please call ", " today.");
        assert!(usual > 0.55 && (0.001..0.01).contains(&phrase), "{usual} {phrase}");
        let [usual, phrase] = weigh("Please tell ", " today.");
        assert!((usual - 0.6).abs() < 1e-9 && (phrase - 0.001).abs() < 1e-9);
    }
}
