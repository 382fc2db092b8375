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
    #[should_panic(expected = "edits overlap")]
    fn overlapping_edits_are_a_bug() {
        apply("abcdef", &[edit(0..3, ""), edit(2..4, "")]);
    }
}
