//! The reader's cases: notes, and a template whose blanks carry their answers.
//!
//! ```text
//! @@ notes kiln-repair
//! quoted 310 for parts, but it is £342.50
//! @@ template
//! Parts cost £⟦___¦342.50⟧, with a guarantee of ⟦[Months]¦?⟧.
//! ```

use anyhow::{Context, Result, bail, ensure};
use lacuna::{
    blanks::{Blank, Kind},
    reader::Want,
};

const NOTES: &str = "@@ notes";
const TEMPLATE: &str = "@@ template\n";

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub notes: String,
    /// In Markdown.
    pub template: String,
    pub blanks: Vec<Blank>,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub want: Want,
    /// The values to point at, each in its accepted forms. With none, the blank declines.
    pub values: Vec<Vec<String>>,
    /// The option to choose. The values are then the evidence for it.
    pub option: Option<String>,
}

/// The text of each case in a file.
pub fn split(file: &str) -> Result<Vec<&str>> {
    ensure!(file.trim_start().starts_with(NOTES), "a file of cases must start with `{NOTES}`");
    let starts = file.match_indices(NOTES).map(|(at, _)| at);
    let starts: Vec<usize> = starts.filter(|&at| at == 0 || file[..at].ends_with('\n')).collect();
    let ends = starts.iter().skip(1).copied().chain([file.len()]);
    Ok(starts.iter().zip(ends).map(|(&start, end)| &file[start..end]).collect())
}

impl Case {
    pub fn parse(text: &str) -> Result<Self> {
        let (title, body) = text.split_once('\n').unwrap_or((text, ""));
        Self::parse_body(body).with_context(|| format!("in the case `{title}`"))
    }

    fn parse_body(body: &str) -> Result<Self> {
        let (notes, marked) =
            body.split_once(TEMPLATE).context("there is no `@@ template` line")?;
        let mut pieces = marked.split('⟦');
        let (notes, template) = (notes.to_owned(), pieces.next().unwrap_or_default().to_owned());
        let mut case = Self { notes, template, blanks: Vec::new(), answers: Vec::new() };
        for piece in pieces {
            let (inside, after) = piece.split_once('⟧').context("a ⟦ is never closed")?;
            let [typed, answer @ ..] = &inside.split('¦').collect::<Vec<_>>()[..] else {
                continue;
            };
            case.answers.push(Answer::parse(answer).with_context(|| format!("at {typed}"))?);
            let label = typed.trim_matches(|c| "[]{}<>«»_. ".contains(c));
            let is_bare = !label.contains(char::is_alphabetic) || ["TBD", "TODO"].contains(&label);
            let start = case.template.len();
            case.blanks.push(Blank {
                range: start..start + typed.len(),
                kind: if is_bare { Kind::Underscores } else { Kind::Bracket },
                label: (!is_bare).then(|| label.to_owned()),
                verbatim: false,
            });
            case.template.extend([*typed, after]);
        }
        ensure!(!case.blanks.is_empty(), "the template has no blank");
        Ok(case)
    }
}

impl Answer {
    fn parse(fields: &[&str]) -> Result<Self> {
        let each = |values: &[&str]| values.iter().map(|&value| vec![value.to_owned()]).collect();
        let (want, values) = match fields {
            [] | [""] => bail!("the blank has no answer"),
            ["?", ..] => (Want::Fact, Vec::new()),
            ["~", ..] => (Want::Wording, Vec::new()),
            ["=", _, sign, operands @ ..] if let Some(want) = operation(sign) => {
                (want, each(operands))
            }
            ["=", ..] => (Want::Calculation, Vec::new()),
            ["/", _, evidence @ ..] => (Want::Choice, each(evidence)),
            ["*", clauses @ ..] => (Want::Draft, each(clauses)),
            ["!", values @ ..] => (Want::Disputed, each(values)),
            forms => (Want::Fact, vec![forms.iter().map(|&form| form.to_owned()).collect()]),
        };
        let option = fields.get(1).filter(|_| want == Want::Choice).map(|&it| it.to_owned());
        Ok(Self { want, values, option })
    }
}

fn operation(sign: &str) -> Option<Want> {
    ["+", "-", "×", "÷", "#"].iter().position(|it| *it == sign).map(|it| Want::OPERATIONS[it])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_gives_a_plain_template_and_its_answers() {
        let file = "@@ notes a\nAda Quill\n@@ template\nDear ⟦[Name]¦Ada Quill¦Ada⟧, ⟦___¦~⟧.\n@@ notes b\n";
        let cases = split(file).unwrap();
        let case = Case::parse(cases[0]).unwrap();
        assert_eq!((&*case.notes, &*case.template), ("Ada Quill\n", "Dear [Name], ___.\n"));
        assert_eq!(case.blanks[0].label.as_deref(), Some("Name"));
        assert_eq!(case.answers[0].values, [["Ada Quill", "Ada"]]);
        assert_eq!((case.blanks[1].range.clone(), case.answers[1].want), (13..16, Want::Wording));
        let error = format!("{:#}", Case::parse(cases[1]).unwrap_err());
        assert_eq!(error, "in the case `@@ notes b`: there is no `@@ template` line");
    }
}
