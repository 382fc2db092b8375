//! A unified diff, made from the edits themselves, so that it takes time linear in the text.

use std::{fmt::Write, ops::Range};

use crate::edit::{self, Edit};

/// How many unchanged lines are shown around a change.
const CONTEXT: usize = 3;

/// Some lines of the old text, by their indices, and what they become.
struct Change {
    lines: Range<usize>,
    new: String,
}

/// Empty if the edits change nothing.
pub fn unified(name: &str, text: &str, edits: &[Edit]) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let changes = changes(text, &lines, edits);
    let mut diff =
        if changes.is_empty() { String::new() } else { format!("--- {name}\n+++ {name}\n") };
    let (mut old_done, mut new_done) = (0, 0);
    for hunk in changes.chunk_by(|a, b| b.lines.start - a.lines.end <= 2 * CONTEXT) {
        let start = hunk[0].lines.start.saturating_sub(CONTEXT);
        let end = lines.len().min(hunk[hunk.len() - 1].lines.end + CONTEXT);
        let (mut body, mut done) = (Vec::new(), start);
        for Change { lines: old, new } in hunk {
            body.extend(lines[done..old.start].iter().map(|&line| (' ', line)));
            body.extend(lines[old.clone()].iter().map(|&line| ('-', line)));
            body.extend(new.split_inclusive('\n').map(|line| ('+', line)));
            done = old.end;
        }
        body.extend(lines[done..end].iter().map(|&line| (' ', line)));
        let (new_start, count) =
            (new_done + start - old_done, body.iter().filter(|it| it.0 != '-').count());
        _ = writeln!(diff, "@@ -{} +{} @@", span(start, end - start), span(new_start, count));
        for (sign, line) in body {
            let end = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            _ = write!(diff, "{sign}{line}{end}");
        }
        (old_done, new_done) = (end, new_start + count);
    }
    diff
}

fn span(start: usize, count: usize) -> String {
    match count {
        0 => format!("{start},0"),
        1 => format!("{}", start + 1),
        _ => format!("{},{count}", start + 1),
    }
}

/// Edits on the same or on neighbouring lines make one change.
fn changes(text: &str, lines: &[&str], edits: &[Edit]) -> Vec<Change> {
    let ends = lines.iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let starts: Vec<usize> = std::iter::once(0).chain(ends).collect();
    let line = |at: usize| {
        (starts.partition_point(|&start| start <= at) - 1).min(lines.len().saturating_sub(1))
    };
    let touched = |edit: &Edit| line(edit.range.start)..lines.len().min(line(edit.range.end) + 1);
    let mut edits =
        Vec::from_iter(edits.iter().filter(|edit| text[edit.range.clone()] != edit.text));
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let change = |group: &[&Edit]| {
        let lines = touched(group[0]).start..touched(group[group.len() - 1]).end;
        let start = starts[lines.start];
        let inside = |edit: &&Edit| Edit {
            range: edit.range.start - start..edit.range.end - start,
            text: edit.text.clone(),
        };
        let new =
            edit::apply(&text[start..starts[lines.end]], &Vec::from_iter(group.iter().map(inside)));
        Change { lines, new }
    };
    edits.chunk_by(|a, b| touched(b).start <= touched(a).end).map(change).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hunks_count_the_lines_that_earlier_fills_added() {
        let text = format!("a _ _\n{}z _", "-\n".repeat(7));
        let edit = |at: usize, text: &str| Edit { range: at..at + 1, text: text.into() };
        let edits = [edit(text.len() - 1, "y"), edit(2, "b\nc"), edit(4, "d")];
        let expected = "--- f\n+++ f\n@@ -1,4 +1,5 @@\n-a _ _\n+a b\n+c d\n -\n -\n -\n\
            @@ -6,4 +7,4 @@\n -\n -\n -\n-z _\n\\ No newline at end of file\n+z y\n\\ No newline at end of file\n";
        assert_eq!(unified("f", &text, &edits), expected);
    }
}
