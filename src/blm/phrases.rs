//! A phrasebook: the wording of some documents, which a network does not know by heart. It is asked
//! what stood between the words around a gap.

use std::{ops::Range, sync::LazyLock};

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
/// The same where the network has been shown sentences from the books, and so counts them already.
const STRENGTH_IF_SHOWN: f64 = 1.4;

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
    placed_words(text).map(|(_, word)| word)
}

/// Each word after the byte that it starts at.
pub fn placed_words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"`[^`]*`?|[\pL\pM\pN]+(?:['’-][\pL\pM\pN]+)*|\S").expect("it is valid")
    });
    WORD.find_iter(text).map(|word| match word.as_str() {
        code if code.starts_with('`') => (word.start(), "`"),
        number if number.contains(char::is_numeric) => (word.start(), "0"),
        spelling => (word.start(), spelling),
    })
}

pub struct Phrasebook {
    /// All the lines, as indices into `spellings`.
    text: Vec<u32>,
    spellings: Vec<(Box<str>, Word)>,
    spelt: HashMap<Box<str>, u32>,
    words: HashMap<Box<str>, Word>,
    /// For each word, where `text` has it.
    places: Vec<Vec<u32>>,
}

/// What one book has around a gap.
pub struct Page<'a> {
    book: &'a Phrasebook,
    /// Places that do not count.
    hidden: &'a [Range<usize>],
    /// From the gap outwards, up to the first word that the book lacks.
    before: Vec<Word>,
    after: Vec<Word>,
}

/// What several books have around one gap.
pub struct Lookup<'a>(pub Vec<Page<'a>>);

impl Default for Phrasebook {
    fn default() -> Self {
        let (spellings, places) = (vec![("".into(), LINE_END)], vec![Vec::new()]);
        Self {
            text: Vec::new(),
            spellings,
            spelt: HashMap::default(),
            words: HashMap::default(),
            places,
        }
    }
}

impl Phrasebook {
    /// Takes one phrase on each line, with spaces between its [words](phrase_words).
    pub fn parse(lines: &str) -> Self {
        let mut book = Self::default();
        for line in lines.lines() {
            line.split_whitespace().for_each(|spelling| book.push(spelling));
            book.end_line();
        }
        book
    }

    pub fn push(&mut self, spelling: &str) {
        let index = self.spelt.get(spelling).copied().unwrap_or_else(|| self.add(spelling));
        let word = self.spellings[index as usize].1;
        self.places[word as usize].push(self.text.len() as u32);
        self.text.push(index);
    }

    /// No fill spans two lines.
    pub fn end_line(&mut self) {
        self.text.push(0);
    }

    /// The place of the next word.
    pub fn end(&self) -> usize {
        self.text.len()
    }

    /// Where the book has a word, in any case.
    pub fn places_of(&self, word: &str) -> &[u32] {
        &self.places[self.find(word).unwrap_or(LINE_END) as usize]
    }

    fn add(&mut self, spelling: &str) -> u32 {
        let word = *self.words.entry(spelling.to_lowercase().into()).or_insert_with(|| {
            self.places.push(Vec::new());
            self.places.len() as Word - 1
        });
        self.spelt.insert(spelling.into(), self.spellings.len() as u32);
        self.spellings.push((spelling.into(), word));
        self.spellings.len() as u32 - 1
    }

    /// For the gap between two texts. `opens` says whether the first starts its paragraph.
    pub fn around(&self, before: &str, opens: bool, after: &str) -> Page<'_> {
        let start = before.ceil_char_boundary(before.len().saturating_sub(REACH_BYTES));
        // A cut inside code must not turn the prose after it into code.
        let tick = if before[start..].matches('`').count() % 2 == 1 { "`" } else { "" };
        let before = format!("{tick}{}", &before[start..]);
        let before: Vec<_> = phrase_words(&before).skip(usize::from(!opens || start > 0)).collect();
        let after = words(&after[..after.floor_char_boundary(REACH_BYTES)]);
        Page {
            book: self,
            hidden: &[],
            before: before.iter().rev().take(REACH).map_while(|word| self.find(word)).collect(),
            after: after.take(REACH).map_while(|word| self.find(word)).collect(),
        }
    }

    fn find(&self, word: &str) -> Option<Word> {
        self.words.get(&*word.to_lowercase()).copied()
    }

    fn spelling(&self, place: usize) -> &(Box<str>, Word) {
        &self.spellings[self.text.get(place).map_or(0, |&index| index as usize)]
    }

    /// How many of `words` the book has at `places`, before the first that differs.
    fn matching(&self, words: &[Word], places: impl Iterator<Item = usize>) -> usize {
        places.zip(words).take_while(|&(place, &word)| self.spelling(place).1 == word).count()
    }
}

impl<'a> Page<'a> {
    pub fn without(self, hidden: &'a [Range<usize>]) -> Self {
        Self { hidden, ..self }
    }

    fn places(&self, word: Option<&Word>) -> impl Iterator<Item = usize> + use<'a> {
        let (all, hidden) = (&self.book.places[*word.unwrap_or(&LINE_END) as usize], self.hidden);
        all.iter()
            .map(|&it| it as usize)
            .filter(move |it| !hidden.iter().any(|own| own.contains(it)))
    }

    /// Each run of plain words between the same neighbours, with its weight.
    fn fills(&self) -> impl Iterator<Item = (String, f64)> {
        let book = self.book;
        let is_plain = |end: &usize| book.spelling(end - 1).0.starts_with(char::is_alphabetic);
        let runs = self.places(self.before.first()).map(|place| place + 1).flat_map(move |start| {
            (start + 1..=start + LONGEST).take_while(is_plain).map(move |end| start..end)
        });
        let runs = runs.filter(|run| self.after.first() == Some(&book.spelling(run.end).1));
        let matched = runs.map(|run| (self.matches(&run), run));
        matched.filter(|([left, right], _)| left + right >= LEAST_MATCH).map(|(matches, run)| {
            (Vec::from_iter(run.map(|it| &*book.spelling(it).0)).join(" "), weight(matches))
        })
    }

    /// Each place where the book has a fill, with the words that match around it.
    fn uses(&self, fill: &str) -> impl Iterator<Item = (usize, [usize; 2])> + use<'_, 'a> {
        let fill: Option<Vec<Word>> = words(fill).map(|word| self.book.find(word)).collect();
        let (fill, book) = (fill.unwrap_or_default(), self.book);
        let (places, length) = (self.places(fill.first()), fill.len());
        places
            .filter(move |&start| book.matching(&fill, start..) == length)
            .map(move |start| (start, self.matches(&(start..start + length))))
    }

    /// How many words match on the left and on the right of a stretch of the book.
    fn matches(&self, run: &Range<usize>) -> [usize; 2] {
        let book = self.book;
        [book.matching(&self.before, (0..run.start).rev()), book.matching(&self.after, run.end..)]
    }
}

impl Lookup<'_> {
    /// Up to `count` fills of plain words that the books have between the same neighbours, best first.
    pub fn suggest(&self, count: usize) -> Vec<String> {
        // For each fill: its weight in all, and its weight and spelling where it matches best.
        let mut found: HashMap<String, (f64, f64, String)> = HashMap::default();
        for (fill, weight) in self.0.iter().flat_map(Page::fills) {
            let (sum, best, spelling) = found.entry(fill.to_lowercase()).or_default();
            *sum += weight;
            if weight > *best {
                (*best, *spelling) = (weight, fill);
            }
        }
        let mut found = Vec::from_iter(found.into_values());
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.2.cmp(&b.2)));
        found.into_iter().take(count).map(|(_, _, spelling)| spelling).collect()
    }

    /// New log-probabilities for rival fills, from those that the network gives them. Where the
    /// books have none of them beside these words, nothing changes.
    pub fn weigh(&self, fills: &[(String, f64)], is_shown: bool) -> Vec<f64> {
        let strength = if is_shown { STRENGTH_IF_SHOWN } else { STRENGTH };
        let supports: Vec<_> = fills.iter().map(|(fill, _)| self.support(fill)).collect();
        let rivalry = (1.0 + supports.iter().map(|it| it.0).sum::<f64>()).powf(RIVALRY);
        let raise = |(&(weight, count), &(_, log_probability)): (&(f64, f64), &(String, f64))| {
            let known = (1.0 + count).powf(COMMONNESS) * (PROBABILITY * log_probability).exp();
            log_probability + strength * (weight / rivalry / known.max(1e-30)).ln_1p()
        };
        let raised: Vec<f64> = supports.iter().zip(fills).map(raise).collect();
        let before: f64 = fills.iter().map(|fill| fill.1.exp()).sum();
        let after: f64 = raised.iter().map(|value| value.exp()).sum();
        let rest = (1.0 - before).max(LEAST_REST);
        raised.iter().map(|value| value - ((rest + after) / (rest + before)).ln()).collect()
    }

    /// The page and the place where a fill stands between the most of the same words, if those are
    /// too many for chance.
    pub fn precedent(&self, fill: &str) -> Option<(usize, usize)> {
        let pages = self.0.iter().enumerate();
        let all = pages.flat_map(|(index, page)| page.uses(fill).map(move |it| (index, it)));
        all.filter(|(_, (_, [left, right]))| left * right > 0 && left + right >= LEAST_MATCH)
            .min_by_key(|(_, (_, [left, right]))| std::cmp::Reverse(left + right))
            .map(|(page, (place, _))| (page, place))
    }

    /// The summed weights of the places where the books have a fill, and their number.
    fn support(&self, fill: &str) -> (f64, f64) {
        let weights = self.0.iter().flat_map(|page| page.uses(fill)).map(|(_, it)| weight(it));
        weights.fold((0.0, 0.0), |(sum, count), weight| (sum + weight, count + 1.0))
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
        let suggest = |before: &str, opens, after: &str| {
            Lookup(vec![book.around(before, opens, after)]).suggest(4)
        };
        let both = ["the Duty Officer", "a friend"];
        assert_eq!(suggest("SET `HOME` before you call ", true, ", at 5."), both);
        assert_eq!(suggest("Ask before you call ", true, ", at once."), [both[1], both[0]]);
        let long = format!("`{}` before you call ", "é ".repeat(1000));
        assert_eq!(suggest(&long, true, &format!(", at 5{}", "é".repeat(1000))), both);

        assert_eq!(suggest("", true, " restart the server."), ["Always"]);
        assert!(suggest("", false, " restart the server.").is_empty());
        assert!(suggest("We call ", true, ", too").is_empty(), "two words match by chance");
        assert!(suggest("See the ", true, " it stops.").is_empty(), "no fill spans two phrases");
        assert!(
            Lookup(vec![Phrasebook::parse("").around("See the ", true, " now.")])
                .suggest(4)
                .is_empty()
        );
    }

    #[test]
    fn a_phrase_outweighs_the_network_only_where_it_matches_well() {
        let book = book();
        let weigh = |before: &str, after: &str| {
            let fills = [("us".to_owned(), 0.6_f64.ln()), ("a friend".to_owned(), 0.001_f64.ln())];
            let weighed = Lookup(vec![book.around(before, true, after)]).weigh(&fills, false);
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
