//! Reads a document as a source for its own blanks.

use super::{data, pairs::pairs, prose, tidy};
use crate::{
    blanks::{self, Blank, Passage},
    edit::{self, Edit},
    facts::{
        Fields,
        fields::{Field, Standing},
    },
    reader::Citation,
};

/// Stands for a blank in the text of a field.
const GAP: char = '\u{FFFC}';

impl Fields {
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
        Self::new(parsed.unwrap_or_else(|_| prose::read(inside).0))
    }

    pub fn of_body(text: &str, passages: &[Passage]) -> Self {
        let (mut fields, start) = (Vec::new(), blanks::front_matter_end(text));
        let mut lines = blanks::lines(text).enumerate().peekable();
        for passage in passages.iter().filter(|passage| passage.range.start >= start) {
            while lines.next_if(|(_, line)| line.end < passage.range.start).is_some() {}
            let Some((index, line)) = lines.peek() else { break };
            let prose = passage.parts.join(&GAP.to_string()).replace(['\n', '\r'], " ");
            let is_cell = text[line.start.min(passage.range.start)..passage.range.start]
                .trim_end()
                .ends_with('|');
            let (own, path) = match &passage.lead {
                Some(lead) if is_cell => (vec![(lead.as_str(), prose.as_str())], Vec::new()),
                lead => (pairs(&prose), Vec::from_iter(lead.clone())),
            };
            let field = |(key, text): (&str, &str)| Field {
                column: None,
                key: key.to_owned(),
                text: text.to_owned(),
                path: path.clone(),
                source: Citation::at(index + 1),
                standing: Standing::Listed,
            };
            // `Client: [Client]` is the question, and no answer.
            fields.extend(own.into_iter().map(field).filter(|field| !field.is_unknown()));
        }
        Self::new(fields)
    }
}
