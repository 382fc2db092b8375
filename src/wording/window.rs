//! Cuts from a cloze the canvas that fits the model's window around the gaps being written.

use std::ops::Range;

use anyhow::Result;

use super::{Cloze, Slot};
use crate::{
    blm::{Canvas, Token},
    runtime::{Ability, Model},
};

/// No token is longer in ordinary text, so no more of a part than this for each token is read.
const BYTES_PER_TOKEN: usize = 16;
/// The most gaps that a network which can do so fills at once.
const JOINT_GAPS: usize = 4;

/// A cloze as tokens.
pub struct Tokens {
    lead: Vec<Token>,
    /// Of a long part, only the two ends.
    parts: Vec<Vec<Token>>,
    /// The nearest of the paragraphs before the passage and after it.
    beside: [Vec<Token>; 2],
    blanks: [Token; 2],
    window: usize,
    joint: bool,
}

impl Tokens {
    /// A canvas has at most `window` tokens.
    pub fn new(
        cloze: &Cloze,
        [before, after]: [&str; 2],
        window: usize,
        model: &Model,
    ) -> Result<Self> {
        model.require(Ability::Fill)?;
        let reach = window * BYTES_PER_TOKEN;
        let encode = |text: &str| {
            if text.len() <= 2 * reach {
                return model.vocabulary.encode(text);
            }
            let (head, tail) =
                (text.floor_char_boundary(reach), text.ceil_char_boundary(text.len() - reach));
            Ok([model.vocabulary.encode(&text[..head])?, model.vocabulary.encode(&text[tail..])?]
                .concat())
        };
        // A model trained from scratch has only ever seen single paragraphs.
        let lead = cloze.lead.as_ref().filter(|_| !model.fills_jointly());
        let framed = |left, text: &str, right| match text {
            "" => Ok(Vec::new()),
            _ => encode(&[left, text, right].concat()),
        };
        Ok(Self {
            beside: [framed("", before, "\n\n")?, framed("\n\n", after, "")?],
            lead: lead.map_or(Ok(Vec::new()), |lead| encode(&format!("{lead}\n\n")))?,
            parts: (0..cloze.parts.len())
                .map(|index| encode(&cloze.model_part(index)))
                .collect::<Result<_>>()?,
            blanks: [model.manifest.specials.blank; 2],
            window,
            joint: model.fills_jointly(),
        })
    }

    /// The gaps to write together, starting at `first`.
    pub fn group(&self, slots: &[Slot], first: usize) -> Range<usize> {
        let (mut end, mut between) = (first + 1, 0);
        while self.joint
            && end - first < JOINT_GAPS
            && matches!(slots.get(end), Some(Slot::Write(_)))
        {
            between += self.parts[end].len();
            if between > self.window / 2 {
                break;
            }
            end += 1;
        }
        first..end
    }

    /// The canvas for `gaps`. Other gaps read as `written` has them, or as one or two `masks`.
    /// `preface` comes first, and on top of the window.
    pub fn canvas<'a>(
        &'a self,
        gaps: Range<usize>,
        masks: usize,
        preface: &[Token],
        written: impl Fn(usize) -> Option<&'a [Token]>,
    ) -> Canvas {
        let between = &self.parts[gaps.start + 1..gaps.end];
        let room = self
            .window
            .saturating_sub(2 + gaps.len() + between.iter().map(Vec::len).sum::<usize>());
        let gap = |gap: usize| written(gap).unwrap_or(&self.blanks[..masks]);
        let earlier = (0..gaps.start).rev().flat_map(|index| [gap(index), &self.parts[index]]);
        let leftwards = std::iter::once(&self.parts[gaps.start][..])
            .chain(earlier)
            .chain([&self.beside[0][..], &self.lead]);
        let mut left: Vec<Token> =
            leftwards.flat_map(|tokens| tokens.iter().rev()).take(room).copied().collect();
        let later =
            (gaps.end..self.parts.len() - 1).flat_map(|index| [gap(index), &self.parts[index + 1]]);
        let mut right: Vec<Token> = std::iter::once(&self.parts[gaps.end][..])
            .chain(later)
            .chain([&self.beside[1][..]])
            .flatten()
            .take(room)
            .copied()
            .collect();
        // Each side gets half of the room, and whatever the other cannot use.
        left.truncate(room - right.len().min(room / 2));
        right.truncate(room - left.len());
        left.reverse();
        Canvas::new([&[[preface, &left].concat()], between, &[right]].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_passage_is_cut_around_the_gap() {
        let parts = vec![vec![1, 2], (10..20).collect(), (20..30).collect(), vec![3]];
        let tokens = Tokens {
            lead: vec![9],
            parts,
            beside: Default::default(),
            blanks: [0; 2],
            window: 11,
            joint: false,
        };
        let cut = |gap: usize| tokens.canvas(gap..gap + 1, 1, &[], |_| None).parts().to_vec();
        assert_eq!(cut(0), [vec![9, 1, 2], vec![10, 11, 12, 13, 14]]);
        assert_eq!(cut(1), [vec![16, 17, 18, 19], vec![20, 21, 22, 23]]);
        assert_eq!(cut(2), [vec![23, 24, 25, 26, 27, 28, 29], vec![3]]);
    }

    #[test]
    fn other_gaps_read_as_their_fills_or_as_blanks() {
        let tokens = Tokens {
            lead: vec![],
            parts: vec![vec![1], vec![2], vec![3], vec![4]],
            beside: [vec![5], vec![6]],
            blanks: [0; 2],
            window: 64,
            joint: false,
        };
        assert_eq!(
            tokens.canvas(1..2, 2, &[9], |gap| (gap == 0).then_some(&[7, 8][..])).parts(),
            [vec![9, 5, 1, 7, 8, 2], vec![3, 0, 0, 4, 6]]
        );
    }
}
