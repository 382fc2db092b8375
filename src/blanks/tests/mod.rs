//! A case is a scrap of text with `«` and `»` around each blank that it should have.

mod escape;
mod formats;
mod forms;
mod kinds;
mod passages;
mod properties;

use super::{Blank, Format, Rules, find};
use crate::edit::{self, Edit};

fn unmarked(marked: &str) -> String {
    marked.replace(['«', '»'], "")
}

fn blanks(text: &str, format: Format) -> Vec<Blank> {
    find(text, format, &Rules::default()).unwrap()
}

#[track_caller]
fn check(format: Format, cases: &[&str]) {
    check_with(&Rules::default(), format, cases);
}

/// Every case must hold with each kind of line end.
#[track_caller]
fn check_with(rules: &Rules, format: Format, cases: &[&str]) {
    let mut failures = Vec::new();
    for case in cases {
        let failure = ["\n", "\r\n", "\r"].iter().find_map(|line_end| {
            let expected = case.replace('\n', line_end);
            let text = unmarked(&expected);
            let mark = |blank: Blank| Edit {
                text: format!("«{}»", &text[blank.range.clone()]),
                range: blank.range,
            };
            let edits: Vec<Edit> =
                find(&text, format, rules).unwrap().into_iter().map(mark).collect();
            let found = edit::apply(&text, &edits);
            (found != expected).then(|| format!("expected {expected:?}\n   found {found:?}"))
        });
        failures.extend(failure);
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
