//! The considerate style: a reader points at the words that are rude, condescending or needlessly
//! exclusive, and each becomes a blank that is dropped or filled anew.

use std::ops::Range;

use anyhow::Result;

use super::{Selection, Sentence, Word, opens, seam::Seam};
use crate::{
    blanks,
    cancel::Cancel,
    edit::Edit,
    reader::{Piece, Reader},
    runtime::{self, Ability, Settings},
    wording::{Search, Writer},
};

const MARKER: &str = "lacuna-inconsiderate";
/// How sure the marker must be that a sentence has something to mend, and then of each mark. Two
/// marks share the probability.
const INCONSIDERATE: f64 = 0.8;
const MARKED: f64 = 0.3;
/// How many fills are considered, and how likely the one that is written must be. Less likely ones
/// often change the meaning.
const CANDIDATES: usize = 3;
const LIKELY: f64 = 0.3;
/// A longer run of text, in bytes, is not a sentence that the marker has learnt to judge.
const LONGEST: usize = 1000;

pub struct Considerate<'a> {
    marker: runtime::Reader,
    writer: &'a Writer,
}

/// Some bytes of a sentence, and the probabilities that they should be dropped and replaced.
struct Mark {
    range: Range<usize>,
    remedies: [f64; 2],
}

impl Mark {
    fn probability(&self) -> f64 {
        self.remedies.iter().sum()
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

impl<'a> Considerate<'a> {
    pub const STYLE: &'static str = "considerate";
    pub const WRITER: &'static str = "lacuna-considerate";

    /// `settings` are those that the writer was loaded with.
    pub fn new(writer: &'a Writer, settings: &Settings) -> Result<Self> {
        writer.model.require(Ability::Mask)?;
        Ok(Self { marker: runtime::Reader::on(MARKER, &writer.model, settings)?, writer })
    }

    pub fn run(&self, selection: &Selection<'_>, cancel: &Cancel) -> Result<Vec<Edit>> {
        let mut edits: Vec<Edit> = Vec::new();
        for sentence in
            selection.sentences(self.writer).iter().filter(|it| it.prose.len() <= LONGEST)
        {
            cancel.check()?;
            let earlier = edits.len();
            for mark in self.marks(&sentence.prose)? {
                let own = self.mend(selection, sentence, &mark, cancel)?;
                let is_free =
                    |new: &Edit| edits[earlier..].iter().all(|it| !overlap(&it.range, &new.range));
                if own.iter().all(is_free) {
                    edits.extend(own);
                }
            }
        }
        edits.sort_by_key(|edit| edit.range.start);
        Ok(edits)
    }

    /// Surest first. `models/considerate/prepare.py` asks the same question in training.
    fn marks(&self, prose: &str) -> Result<Vec<Mark>> {
        let ask =
            |label: &str, after: &str| [Piece::Blank(label.into()), Piece::Text(after.into())];
        let answers =
            self.marker.read(prose, &[ask("drop", " "), ask("replace", "\n")].concat())?;
        if answers.iter().map(|it| 1.0 - it.declines).sum::<f64>() < INCONSIDERATE {
            return Ok(Vec::new());
        }
        let mut all: Vec<Mark> = Vec::new();
        for (remedy, answer) in answers.iter().enumerate() {
            for span in answer.copies.iter().filter(|span| span.piece.is_none()) {
                let at = all.iter().position(|it| it.range == span.range).unwrap_or_else(|| {
                    all.push(Mark { range: span.range.clone(), remedies: [0.0; 2] });
                    all.len() - 1
                });
                all[at].remedies[remedy] += span.probability;
            }
        }
        all.sort_by(|a, b| b.probability().total_cmp(&a.probability()));
        let mut marks: Vec<Mark> = Vec::new();
        for mark in all.into_iter().filter(|it| it.probability() >= MARKED) {
            if marks.iter().all(|it| !overlap(&it.range, &mark.range)) {
                marks.push(mark);
            }
        }
        Ok(marks)
    }

    /// No edits, if the words cannot be changed safely.
    fn mend(
        &self,
        selection: &Selection<'_>,
        sentence: &Sentence,
        mark: &Mark,
        cancel: &Cancel,
    ) -> Result<Vec<Edit>> {
        let Some(gap) = gap(selection.text, sentence, &mark.range) else { return Ok(Vec::new()) };
        let seam = Seam { text: selection.text, sentence, gap: &gap, model: &self.writer.model };
        if mark.remedies[0] > mark.remedies[1] {
            return seam.without();
        }
        let Some(fill) = self.fill(&sentence.prose, &gap.in_prose, cancel)? else {
            return Ok(Vec::new());
        };
        let blank = Selection::as_blank(gap.in_document.clone());
        let text = blanks::escape(selection.text, selection.format, &blank, &fill);
        Ok(seam.article(&fill)?.into_iter().chain([Edit { range: blank.range, text }]).collect())
    }

    /// The likeliest other words that state no fact, and that the marker accepts.
    fn fill(&self, prose: &str, gap: &Range<usize>, cancel: &Cancel) -> Result<Option<String>> {
        let (before, old, after) = (&prose[..gap.start], &prose[gap.clone()], &prose[gap.end..]);
        let parts = vec![format!("Instead of \"{old}\": {before}"), after.to_owned()];
        let is_first = opens(prose, gap.start);
        for (mut fills, probability) in
            self.writer.guess(parts, CANDIDATES, Search::default(), cancel)?
        {
            let mut fill = fills.remove(0);
            if is_first && old.starts_with(char::is_uppercase) {
                fill = super::seam::capitalised(&fill);
            }
            let is_fact =
                |(at, word): (usize, &str)| self.writer.states_fact(word, is_first && at == 0);
            if probability < LIKELY
                || fill.eq_ignore_ascii_case(old)
                || fill.split(' ').enumerate().any(is_fact)
            {
                continue;
            }
            let own = gap.start..gap.start + fill.len();
            if self
                .marks(&[before, &fill, after].concat())?
                .iter()
                .all(|it| !overlap(&it.range, &own))
            {
                return Ok(Some(fill));
            }
        }
        Ok(None)
    }
}

/// The words that a mark touches, if all may change and no markup stands between them.
fn gap(text: &str, sentence: &Sentence, mark: &Range<usize>) -> Option<Word> {
    let words = Vec::from_iter(sentence.words.iter().filter(|it| overlap(&it.in_prose, mark)));
    let (first, last) = (words.first()?, words.last()?);
    let in_document = first.in_document.start..last.in_document.end;
    let in_prose = first.in_prose.start..last.in_prose.end;
    let rest =
        [mark.start..in_prose.start, in_prose.end..mark.end].map(|it| sentence.prose.get(it));
    let is_whole = !rest.into_iter().flatten().any(|it| it.contains(char::is_alphanumeric));
    let is_plain = text[in_document.clone()]
        .split_whitespace()
        .eq(sentence.prose[in_prose.clone()].split(' '))
        && sentence.prose[in_prose.clone()].split([' ', '/']).count() == words.len();
    (is_whole && is_plain).then_some(Word { in_document, in_prose })
}
