//! Reads a document as a source for its own blanks.

use super::{data, fields, prose, tidy};
use crate::{
    blanks::{self, Blank, Passage},
    edit::{self, Edit},
    facts::{GAP, Store, store::Statement},
};

impl Store {
    /// The front matter alone, which is cheap to read however long the document is.
    pub fn of_front_matter(text: &str, blanks: &[Blank]) -> Self {
        let end = blanks::front_matter_end(text);
        let mask = |blank: &Blank| {
            let breaks = text[blank.range.clone()].matches('\n').count();
            Edit { range: blank.range.clone(), text: format!("{GAP}{}", "\n ".repeat(breaks)) }
        };
        let masks: Vec<Edit> =
            blanks.iter().take_while(|it| it.range.end <= end).map(mask).collect();
        let masked = tidy(&edit::apply(&text[..end], &masks));
        // Without the fences, but with the line of the first.
        let inside =
            masked.trim_end().get(3..masked.trim_end().len().saturating_sub(3)).unwrap_or_default();
        let parsed = if text.starts_with('+') { data::toml(inside) } else { data::yaml(inside) };
        let statements = parsed.unwrap_or_else(|_| prose::read(inside));
        Self::new(statements.into_iter().map(|it| Statement { is_note: true, ..it }).collect())
    }

    pub fn of_body(text: &str, passages: &[Passage]) -> Self {
        let (mut statements, start) = (Vec::new(), blanks::front_matter_end(text));
        let mut lines = blanks::lines(text).enumerate().peekable();
        for passage in passages.iter().filter(|passage| passage.range.start >= start) {
            while lines.next_if(|(_, line)| line.end < passage.range.start).is_some() {}
            let Some((index, line)) = lines.peek() else { break };
            let path = Vec::from_iter(passage.lead.clone());
            let template = Statement { path, line: index + 1, ..Statement::default() };
            let prose = passage.parts.join(&GAP.to_string()).replace(['\n', '\r'], " ");
            let is_cell = text[line.start.min(passage.range.start)..passage.range.start]
                .trim_end()
                .ends_with('|');
            let own = match &passage.lead {
                Some(lead) if is_cell => vec![Statement {
                    key: Some(lead.clone()),
                    text: prose,
                    path: Vec::new(),
                    ..template
                }],
                _ => fields::statements(&prose, &template),
            };
            let mut blank = passage.blanks.first().copied().unwrap_or(0);
            for statement in own {
                let blanks = blank..blank + statement.text.matches(GAP).count();
                blank = blanks.end;
                statements.push(Statement { blanks, ..statement });
            }
        }
        Self::new(statements)
    }
}
