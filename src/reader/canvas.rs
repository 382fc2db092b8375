//! A template as the reader is shown it: prose without markup, and a label beside each blank.

use crate::blanks::{self, Blank, Choice, Format, Passage};

/// A label is cut after this many words.
const LONGEST_LABEL: usize = 16;
/// Of a longer list, the reader is shown the title alone, and copies from the notes.
const MOST_OPTIONS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    /// A blank with its label, which may be empty.
    Blank(String),
}

/// The pieces of a whole document.
pub fn canvas(text: &str, format: Format, blanks: &[Blank]) -> Vec<Piece> {
    let passages = blanks::passages(text, format, blanks);
    (0..passages.len()).flat_map(|index| pieces(text, blanks, &passages, index)).collect()
}

/// The pieces of one passage, up to where the next one starts.
pub fn pieces(text: &str, blanks: &[Blank], passages: &[Passage], index: usize) -> Vec<Piece> {
    let shares_line = |earlier: usize| {
        let between = |next: &Passage| text.get(passages[earlier].range.end..next.range.start);
        passages.get(earlier + 1).and_then(between).is_some_and(|it| !it.contains(['\n', '\r']))
    };
    let passage = &passages[index];
    let is_cell = shares_line(index) || index.checked_sub(1).is_some_and(shares_line);
    // A column's header may be many rows away.
    let header = passage.lead.as_deref().filter(|_| is_cell).unwrap_or_default();
    let mut pieces = vec![Piece::Text(passage.parts[0].clone())];
    for (&blank, after) in passage.blanks.iter().zip(&passage.parts[1..]) {
        let label = blanks[blank].label.as_deref().map_or_else(|| spelled(header), shown);
        pieces.extend([Piece::Blank(label), Piece::Text(after.clone())]);
    }
    pieces.push(Piece::Text(if shares_line(index) { " | " } else { "\n" }.to_owned()));
    pieces
}

/// A label as the reader sees it. Every choice has one spelling, `title: this / that`.
fn shown(label: &str) -> String {
    let Some(choice) = Choice::of(label) else { return spelled(label) };
    let title = choice.title.map(spelled);
    if choice.options.len() > MOST_OPTIONS {
        return title.unwrap_or_default();
    }
    let options = Vec::from_iter(choice.texts().map(|it| spelled(it).replace(" / ", "/")));
    title.map(|title| title + ": ").unwrap_or_default() + &options.join(" / ")
}

/// A label in plain words: `due_date`, `dueDate` and `DUE DATE` are all `due date`.
pub fn spelled(label: &str) -> String {
    let (mut spaced, mut previous) = (String::new(), ' ');
    let is_name = !label.contains(' ');
    for c in label.chars() {
        if is_name && previous.is_lowercase() && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c == '_' || is_name && ".-".contains(c) { ' ' } else { c });
        previous = c;
    }
    spaced.split_whitespace().take(LONGEST_LABEL).collect::<Vec<_>>().join(" ").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        let blanks = blanks::find(text, Format::Markdown, &blanks::Rules::default()).unwrap();
        let show = |piece| match piece {
            Piece::Text(text) => text,
            Piece::Blank(label) => format!("<{label}>"),
        };
        canvas(text, Format::Markdown, &blanks).into_iter().map(show).collect()
    }

    #[test]
    fn markup_goes_and_labels_are_spelled_out() {
        assert_eq!(
            shown("# Order {{orderNumber}}\n\nPay **$___** to {{payee.bank_name}}.\n"),
            "Order <order number>\nPay $<> to <payee bank name>.\n"
        );
    }

    #[test]
    fn a_bare_cell_is_labelled_by_its_row_and_column() {
        assert_eq!(
            shown("| Item | Price |\n|---|---|\n| Desk | ___ |\n"),
            "Item | Price\nDesk | <desk, price>\n"
        );
    }
}
