//! Groups the blanks that stand for one value.

use std::collections::HashMap;

use super::label::Label;
use crate::blanks::{Blank, Choice, Kind};

pub struct Links {
    /// For each blank, its group.
    homes: Vec<usize>,
    groups: Vec<Vec<usize>>,
    /// For each blank, whether another has its label without being linked to it.
    ambiguous: Vec<bool>,
}

impl Links {
    pub fn new(text: &str, blanks: &[Blank]) -> Self {
        let mut labels: HashMap<&str, (Label, String)> = HashMap::new();
        let mut namesakes: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, blank) in blanks.iter().enumerate().filter(|(_, it)| it.kind != Kind::Signature)
        {
            let Some(typed) = blank.label.as_deref() else { continue };
            let (_, name) = labels.entry(typed).or_insert_with(|| {
                let label = Label::new(typed);
                // A bracket may be all that tells `[Name (buyer)]` from `[Name (seller)]`.
                let name = if typed.contains('(') { label.exact.clone() } else { label.loose() };
                (label, name)
            });
            namesakes.entry(name.clone()).or_default().push(index);
        }
        let mut links = Self {
            homes: (0..blanks.len()).collect(),
            groups: (0..blanks.len()).map(|blank| vec![blank]).collect(),
            ambiguous: vec![false; blanks.len()],
        };
        for members in namesakes.into_values().filter(|members| members.len() > 1) {
            let (label, _) = &labels[blanks[members[0]].label.as_deref().unwrap_or_default()];
            // A template engine gives a variable one value, whatever it is called.
            let is_variable = |blank: &Blank| match blank.kind {
                Kind::Brace => {
                    blank.label.as_deref().is_some_and(|it| !it.contains([' ', '|', '/']))
                }
                Kind::Angle => text[blank.range.clone()].starts_with('«'),
                kind => matches!(kind, Kind::Mustache | Kind::Pattern),
            };
            let are_variables = members.iter().all(|&it| is_variable(&blanks[it]));
            // An instruction or a choice is answered anew each time.
            let typed = blanks[members[0]].label.as_deref().and_then(Choice::of);
            let is_instruction = match typed {
                Some(choice) => choice.title.is_none(),
                None => label.words.len() > 6 || blanks[members[0]].kind == Kind::Marker,
            };
            if are_variables
                || !label.is_generic() && !is_instruction && !fill_a_column(text, blanks, &members)
            {
                members.iter().for_each(|&member| links.homes[member] = members[0]);
                let first = members[0];
                links.groups[first] = members;
            } else {
                members
                    .iter()
                    .for_each(|&member| links.ambiguous[member] = !is_variable(&blanks[member]));
            }
        }
        links
    }

    /// The blanks that share this one's value, itself included, in order.
    pub fn group(&self, blank: usize) -> &[usize] {
        &self.groups[self.homes[blank]]
    }

    pub fn is_ambiguous(&self, blank: usize) -> bool {
        self.ambiguous[blank]
    }
}

/// Whether the blanks are whole cells in successive rows of a table, and so in different records.
fn fill_a_column(text: &str, blanks: &[Blank], members: &[usize]) -> bool {
    let is_cell = |blank: &Blank| {
        text[..blank.range.start].trim_end_matches([' ', '$', '€', '£']).ends_with('|')
            && text[blank.range.end..].trim_start_matches(' ').starts_with('|')
    };
    members.windows(2).any(|pair| {
        let (upper, lower) = (&blanks[pair[0]], &blanks[pair[1]]);
        is_cell(upper)
            && is_cell(lower)
            && text[upper.range.end..lower.range.start].matches('\n').take(2).count() == 1
    })
}
