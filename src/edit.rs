//! Replacements of byte ranges in a text.

use std::ops::Range;

/// Puts `text` in place of the bytes in `range`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// Returns `text` with the edits made. They may come in any order.
///
/// # Panics
///
/// If two edits overlap, or a range does not lie on character boundaries of `text`.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut sorted: Vec<&Edit> = edits.iter().collect();
    sorted.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for edit in sorted {
        assert!(done <= edit.range.start, "edits overlap at byte {}", edit.range.start);
        result.push_str(&text[done..edit.range.start]);
        result.push_str(&edit.text);
        done = edit.range.end;
    }
    result + &text[done..]
}

/// A part of a text, with the edits in it in order. A changed text is a list of these, which may
/// leave parts out and go over others again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub range: Range<usize>,
    pub edits: Vec<Edit>,
}

impl Stretch {
    /// What it has of `range`, with the edits that start there.
    pub fn clip(&self, range: &Range<usize>) -> Option<Self> {
        let range = self.range.start.max(range.start)..self.range.end.min(range.end);
        let before = |at: usize| self.edits.partition_point(|edit| edit.range.start < at);
        let end = if range.end == self.range.end { self.edits.len() } else { before(range.end) };
        let edits = (!range.is_empty()).then(|| self.edits[before(range.start)..end].to_vec())?;
        Some(Self { range, edits })
    }

    /// What it makes of its part of `whole`.
    pub fn text(&self, whole: &str) -> String {
        let inside = |edit: &Edit| Edit {
            range: edit.range.start - self.range.start..edit.range.end - self.range.start,
            text: edit.text.clone(),
        };
        apply(&whole[self.range.clone()], &Vec::from_iter(self.edits.iter().map(inside)))
    }
}

/// The edits, in order, that turn the `range` of `text` into the stretches.
pub fn flatten(text: &str, range: &Range<usize>, stretches: &[Stretch]) -> Vec<Edit> {
    let (mut edits, mut done) = (Vec::<Edit>::new(), range.start);
    let mut again = String::new();
    for stretch in stretches {
        again.extend(stretch.clip(&(0..done)).map(|seen| seen.text(text)));
        if let Some(new) = stretch.clip(&(done..range.end)) {
            if done < new.range.start || !again.is_empty() {
                edits.push(Edit { range: done..new.range.start, text: std::mem::take(&mut again) });
            }
            edits.extend(new.edits);
            done = new.range.end;
        }
    }
    let rest = Edit { range: done..range.end, text: again };
    edits.extend((!rest.range.is_empty() || !rest.text.is_empty()).then_some(rest));
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(range: Range<usize>, text: &str) -> Edit {
        Edit { range, text: text.into() }
    }

    #[test]
    fn edits_apply_in_any_order() {
        let edits = [edit(7..10, "two"), edit(3..6, "one"), edit(3..3, ">")];
        assert_eq!(apply("é ___ ___.", &edits), "é >one two.");
    }

    #[test]
    fn stretches_drop_and_repeat_parts() {
        let text = "a(b_)c!d";
        let stretch = |range, edits: &[Edit]| Stretch { range, edits: edits.to_vec() };
        let stretches = [
            stretch(0..1, &[]),
            stretch(2..4, &[edit(3..4, "1")]),
            stretch(2..6, &[edit(3..4, "2"), edit(4..5, "")]),
            stretch(7..8, &[edit(8..8, ".")]),
        ];
        assert_eq!(apply(text, &flatten(text, &(0..8), &stretches)), "ab1b2cd.");
    }

    #[test]
    #[should_panic(expected = "edits overlap")]
    fn overlapping_edits_are_a_bug() {
        apply("abcdef", &[edit(0..3, ""), edit(2..4, "")]);
    }
}
