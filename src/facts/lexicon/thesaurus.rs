//! Terms that name the same role, and terms that rule each other out.

use std::{collections::HashMap, sync::LazyLock};

use super::Term;

struct Group {
    terms: Vec<Term>,
    /// Groups on one line of the file are rivals.
    line: usize,
    is_party: bool,
}

struct Thesaurus {
    groups: Vec<Group>,
    homes: HashMap<Term, Vec<usize>>,
}

static THESAURUS: LazyLock<Thesaurus> = LazyLock::new(|| {
    let (mut groups, mut homes) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    let lines = include_str!("thesaurus.txt").lines().filter(|line| !line.starts_with('#'));
    for (line, text) in lines.enumerate() {
        for words in text.trim_start_matches('@').split('|') {
            let terms: Vec<Term> = words.split_whitespace().map(Term::of).collect();
            terms.iter().for_each(|&term| homes.entry(term).or_default().push(groups.len()));
            groups.push(Group { terms, line, is_party: text.starts_with('@') });
        }
    }
    Thesaurus { groups, homes }
});

impl Term {
    fn groups(self) -> &'static [usize] {
        THESAURUS.homes.get(&self).map_or(&[], Vec::as_slice)
    }

    pub fn synonyms(self) -> impl Iterator<Item = Self> {
        self.groups().iter().flat_map(|&group| &THESAURUS.groups[group].terms).copied()
    }

    /// 1 for the same stem, a little less for a synonym, else 0.
    pub fn likeness(self, other: Self) -> f64 {
        if self == other {
            1.0
        } else if self.groups().iter().any(|group| other.groups().contains(group)) {
            0.85
        } else {
            0.0
        }
    }

    /// Whether it names a side of a deal, as `buyer` does.
    pub fn is_party(self) -> bool {
        self.groups().iter().any(|&group| THESAURUS.groups[group].is_party)
    }

    /// Whether the two name different ends of one thing, as `start` and `expiry` do. Different
    /// parties count only for a value that `is_personal`.
    pub fn opposes(self, other: Self, is_personal: bool) -> bool {
        let groups = |term: Self| term.groups().iter().map(|&group| &THESAURUS.groups[group]);
        let mut own = groups(self).filter(|group| is_personal || !group.is_party);
        self.likeness(other) == 0.0 && own.any(|own| groups(other).any(|it| it.line == own.line))
    }
}
