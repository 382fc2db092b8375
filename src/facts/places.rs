//! Keys that name a blank by the words around it, such as `You will start on ___, and`.

use std::collections::HashMap;

use super::label::Label;
use crate::blanks::{Blank, Passage};

const WORDS: [usize; 2] = [5, 3];

/// One for each blank. No two are alike.
pub fn place_keys(blanks: &[Blank], passages: &[Passage]) -> Vec<String> {
    let (mut keys, mut seen) = (vec![String::new(); blanks.len()], HashMap::new());
    for passage in passages {
        for (&blank, [before, after]) in passage.blanks.iter().zip(passage.parts.array_windows()) {
            let start = before.rmatch_indices(' ').nth(WORDS[0]).map_or(0, |(at, _)| at + 1);
            let end = after.match_indices(' ').nth(WORDS[1]).map_or(after.len(), |(at, _)| at);
            let (before, after) = (&before[start..], &after[..end]);
            let lead = passage.lead.as_ref().filter(|_| !before.contains(char::is_alphabetic));
            let lead = lead.map(|lead| format!("{} ", cut(lead))).unwrap_or_default();
            let label = blanks[blank]
                .label
                .as_deref()
                .map(|it| format!(" [{}]", cut(it)))
                .unwrap_or_default();
            let key = format!(
                "{lead}{}___{label}{}",
                &before[before.ceil_char_boundary(before.len().saturating_sub(60))..],
                cut(after)
            );
            let count = seen.entry(Label::new(&key).exact).or_insert(0);
            *count += 1;
            keys[blank] = if *count == 1 { key } else { format!("{key} ({count})") };
        }
    }
    keys
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(60)]
}
