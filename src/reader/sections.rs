//! Cuts a document's canvas into the sections that the reader takes in one pass each.

use std::ops::Range;

use super::{
    Citation, Excerpt, Excerpts, Piece,
    canvas::pieces,
    excerpts::{cut, tokens},
};
use crate::blanks::{self, Blank, Passage};

/// In tokens: the most in a section, and the text that it has before its first blank and after its
/// last, unless it is the whole document.
const LARGEST: usize = 340;
const MARGIN: usize = 40;
/// How many words before a blank and after it tell whether it wants wording.
const NEAR: [usize; 2] = [12, 8];

pub struct Sections {
    pub pieces: Vec<Piece>,
    /// For each piece, the line that its passage starts on.
    lines: Vec<usize>,
    /// The tokens before each piece, and then in all.
    starts: Vec<usize>,
    /// The piece of each blank.
    blanks: Vec<usize>,
    sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Section {
    pub pieces: Range<usize>,
    /// All the blanks among those pieces.
    pub blanks: Range<usize>,
}

impl Sections {
    pub fn new(text: &str, blanks: &[Blank], passages: &[Passage]) -> Self {
        let mut all = Self {
            pieces: Vec::new(),
            lines: Vec::new(),
            starts: vec![0],
            blanks: Vec::new(),
            sections: Vec::new(),
        };
        let mut lines = (1..).zip(blanks::lines(text)).peekable();
        for (index, passage) in passages.iter().enumerate() {
            while lines.next_if(|(_, line)| line.end < passage.range.start).is_some() {}
            let line = lines.peek().map_or(1, |(number, _)| *number);
            for piece in pieces(text, blanks, passages, index) {
                match piece {
                    Piece::Text(text) => {
                        cut(&text).for_each(|it| all.add(Piece::Text(it.into()), line))
                    }
                    blank => all.add(blank, line),
                }
            }
        }
        all.divide();
        all
    }

    fn add(&mut self, piece: Piece, line: usize) {
        let cost = match &piece {
            Piece::Text(text) => tokens(text),
            Piece::Blank(label) => {
                self.blanks.push(self.pieces.len());
                if label.is_empty() { 1 } else { 3 + tokens(label) }
            }
        };
        self.starts.push(self.starts[self.pieces.len()] + cost);
        self.pieces.push(piece);
        self.lines.push(line);
    }

    fn divide(&mut self) {
        if self.starts[self.pieces.len()] <= LARGEST + 2 * MARGIN {
            return self.sections.push(self.section(0..self.pieces.len()));
        }
        let mut first = 0;
        while let Some(&piece) = self.blanks.get(first) {
            let limit = self.starts[piece] + LARGEST - 2 * MARGIN;
            let end = self.blanks.partition_point(|&it| self.starts[it] <= limit);
            let pieces = self.around(piece..self.blanks[end - 1] + 1).pieces;
            // The blanks in its margins belong to its neighbours.
            self.sections.push(Section { pieces, blanks: first..end });
            first = end;
        }
    }

    fn section(&self, pieces: Range<usize>) -> Section {
        let [start, end] =
            [pieces.start, pieces.end].map(|at| self.blanks.partition_point(|&it| it < at));
        Section { pieces, blanks: start..end }
    }

    fn around(&self, pieces: Range<usize>) -> Section {
        let from = self.starts[pieces.start].saturating_sub(MARGIN);
        let start = self.starts.partition_point(|&it| it <= from).saturating_sub(1);
        let end = self.starts.partition_point(|&it| it < self.starts[pieces.end] + MARGIN);
        self.section(start..end.min(self.pieces.len()))
    }

    pub fn count(&self) -> usize {
        self.sections.len()
    }

    /// The section that answers for a blank.
    pub fn of(&self, blank: usize) -> Section {
        let index = self.sections.partition_point(|section| section.blanks.end <= blank);
        self.section(self.sections[index].pieces.clone())
    }

    /// The section that a blank would have if no other were near.
    pub fn alone(&self, blank: usize) -> Section {
        self.around(self.blanks[blank]..self.blanks[blank] + 1)
    }

    /// The few words of its passage around a blank, and its index among the blanks there.
    pub fn near(&self, blank: usize) -> (Vec<Piece>, usize) {
        let piece = self.blanks[blank];
        let side = |pieces: &mut dyn Iterator<Item = usize>, mut room: usize, is_left: bool| {
            let mut taken = Vec::new();
            for at in pieces.take_while(|&at| self.lines[at] == self.lines[piece]) {
                let Piece::Text(text) = &self.pieces[at] else {
                    taken.extend((room > 0).then(|| self.pieces[at].clone()));
                    room = room.saturating_sub(1);
                    continue;
                };
                let words = Vec::from_iter(text.split_inclusive(' '));
                let count = words.len().min(room);
                let kept = if is_left { &words[words.len() - count..] } else { &words[..count] };
                taken.extend((count > 0).then(|| Piece::Text(kept.concat())));
                room -= count;
            }
            taken
        };
        let mut pieces = side(&mut (0..piece).rev(), NEAR[0], true);
        pieces.reverse();
        let own = pieces.iter().filter(|it| matches!(it, Piece::Blank(_))).count();
        pieces.push(self.pieces[piece].clone());
        pieces.extend(side(&mut (piece + 1..self.pieces.len()), NEAR[1], false));
        (pieces, own)
    }

    /// A blank's label and the words beside it, to retrieve notes by.
    pub fn query(&self, blank: usize) -> String {
        let piece = self.blanks[blank];
        let words =
            |at: usize| match self.pieces.get(at).filter(|_| self.lines[at] == self.lines[piece]) {
                Some(Piece::Text(text) | Piece::Blank(text)) => {
                    Vec::from_iter(text.split_whitespace())
                }
                None => Vec::new(),
            };
        let (before, after) = (words(piece.wrapping_sub(1)), words(piece + 1));
        [&before[before.len().saturating_sub(8)..], &words(piece), &after[..after.len().min(5)]]
            .concat()
            .join(" ")
    }

    /// A piece of text as a source.
    pub fn excerpt(&self, piece: usize) -> Excerpt {
        let text =
            if let Piece::Text(text) = &self.pieces[piece] { text.clone() } else { String::new() };
        Excerpt { text, source: Citation::at(self.lines[piece]) }
    }

    /// One for each piece.
    pub fn excerpts(&self) -> Excerpts {
        Excerpts::new((0..self.pieces.len()).map(|piece| self.excerpt(piece)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blanks::{Format, Rules};

    #[test]
    fn every_blank_of_a_long_document_is_in_a_section_of_bounded_size() {
        let text = format!(
            "{}\n\n{}",
            "Pay [Client Name] by ___. ".repeat(300),
            "No blank is here. ".repeat(900)
        );
        let blanks = blanks::find(&text, Format::Text, &Rules::default()).unwrap();
        let sections =
            Sections::new(&text, &blanks, &blanks::passages(&text, Format::Text, &blanks));
        assert_eq!(blanks.len(), 600);
        for blank in 0..blanks.len() {
            let (section, (near, own)) = (sections.of(blank), sections.near(blank));
            let size = sections.starts[section.pieces.end] - sections.starts[section.pieces.start];
            assert!(section.blanks.contains(&blank) && size < 2 * LARGEST);
            let mut blanks = near.iter().filter(|it| matches!(it, Piece::Blank(_)));
            assert_eq!(blanks.nth(own), Some(&sections.pieces[sections.blanks[blank]]));
            assert!(near.len() < 21);
        }
    }
}
