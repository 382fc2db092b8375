//! Evaluates the expressions, conditions and loops of a template, where the sources have every value.

mod data;
mod engine;
mod program;
mod translate;

use std::{ops::Range, sync::Arc};

use self::{
    program::Program,
    translate::{Block, Tag},
};
use super::{
    Document,
    expansion::{Expansion, Unevaluated},
};
use crate::{
    blanks::{self, Blank, Format, MAX_BYTES},
    edit::{Edit, Stretch},
    facts::{Tree, Value, words},
    values::Frame,
};

/// The value of a blank with a filter, from the data or else from the value that was `found` for it.
pub fn filtered(document: &Document, blank: usize, found: Option<&Value>) -> Result<Value, String> {
    let typed = translate::inside(&document.text()[document.blanks()[blank].range.clone()]);
    let filters = &typed[typed.find('|').ok_or("its format is not one that Lacuna knows")?..];
    let named = if found.is_some() { format!("_given {filters}") } else { typed.clone() };
    let mut program = Program::default();
    program.piece(Some((&typed, &translate::expression(&named, false))));
    let run = program.run(document.trees(), found)?;
    // Prose may have what a default stands in for.
    let is_lacking = run.missing.is_some()
        && (document.notes().has_prose()
            || document.notes().is_empty()
            || !filters.contains("default"));
    let value = run.pieces.into_iter().next().and_then(|(_, value)| value);
    value.filter(|_| !is_lacking).ok_or_else(|| "it gives no single value".into())
}

/// A block, an assignment or an expression that is inside no other.
#[derive(Default)]
struct Unit<'a> {
    range: Range<usize>,
    first_tag: Range<usize>,
    program: Program,
    /// For each piece of the program, its text or its expression.
    pieces: Vec<(Range<usize>, Option<&'a Blank>)>,
    problem: Option<String>,
    is_comment: bool,
    /// The variables that it sets.
    sets: Vec<String>,
}

/// What the document's logic comes to, in order, and what of it stays.
pub fn expand(document: &Document) -> (Vec<Expansion>, Vec<Unevaluated>) {
    let (mut done, mut left, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
    if document.notes().is_empty() || !document.text().contains('{') {
        return (done, left);
    }
    let (units, trees) = (units(document), document.trees());
    for unit in units {
        let is_assignment = !unit.sets.is_empty() || unit.is_comment;
        match unit.problem.clone().map_or_else(|| evaluate(document, trees, &unit), Err) {
            Ok(expansion) if is_assignment => assignments.push(expansion),
            Ok(expansion) => done.push(expansion),
            // One pair of braces in Word may be anything.
            Err(_)
                if unit.first_tag == unit.range
                    && unit.pieces.len() == 1
                    && !document.text()[unit.range.start + 1..unit.range.end]
                        .contains(['{', '+', '*', '|', '$']) => {}
            Err(reason) => {
                left.push(Unevaluated { range: unit.first_tag, whole: unit.range, reason })
            }
        }
    }
    // What stays may need the assignments, and whoever mends it the comments.
    done.extend(assignments.into_iter().filter(|_| left.is_empty()));
    done.sort_by_key(|expansion| expansion.range.start);
    (done, left)
}

fn units(document: &Document) -> Vec<Unit<'_>> {
    let (text, outline) = (document.text(), document.outline());
    let statements = outline.statements.iter().map(|range| (range.clone(), None));
    let mut tags = Vec::from_iter(
        statements.chain(outline.expressions.iter().map(|it| (it.range.clone(), Some(it)))),
    );
    tags.sort_by_key(|(range, _)| range.start);
    let (mut units, mut prelude, mut names) =
        (Vec::<Unit>::new(), Program::default(), Vec::<String>::new());
    // The variables that outlast loops, and those whose value is not known.
    let (mut lasting, mut unknown) = (Vec::<String>::new(), Vec::<String>::new());
    // The open blocks, each with how many names were bound before it.
    let (mut open, mut done) = (Vec::<(Block, usize)>::new(), 0);
    for (index, (range, expression)) in tags.iter().enumerate() {
        let (typed, in_section) =
            (&text[range.clone()], open.iter().any(|it| it.0 == Block::Section));
        let inside = translate::inside(typed);
        let tag = expression.is_none().then(|| translate::tag(typed, in_section));
        let mentions = |names: &[String]| {
            inside
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|word| names.iter().any(|it| it == word))
        };
        let is_bound = mentions(&names) || mentions(&lasting);
        let is_blank = !document
            .blanks_in(&(range.start - usize::from(text[..range.start].ends_with('$'))..range.end))
            .is_empty();
        let is_own =
            is_bound || in_section && (!inside.contains(' ') || inside.contains('|')) || !is_blank;
        if range.start < done
            || expression.is_some() && (!is_own || words(&inside).is_empty() && inside != ".")
        {
            continue;
        }
        let next = tags.get(index + 1).map_or(text.len(), |(next, _)| next.start.max(range.end));
        let taken = if tag.is_some() { extent(text, range, done..next) } else { range.clone() };
        if open.is_empty() {
            units.push(Unit {
                range: taken.clone(),
                first_tag: range.clone(),
                program: prelude.clone(),
                ..Unit::default()
            });
        }
        let unit = units.last_mut().expect("one is open");
        if !open.is_empty() {
            unit.program.piece(None);
            unit.pieces.push((done..taken.start, None));
        }
        (done, unit.range.end) = (taken.end, taken.end);
        if mentions(&unknown) {
            unit.problem.get_or_insert_with(|| "it uses a variable that could not be set".into());
        }
        let mut refuse = || {
            _ = unit
                .problem
                .get_or_insert_with(|| format!("Lacuna does not evaluate `{typed}` there"))
        };
        let current = |jinja: &str| translate::lasting(jinja, &lasting);
        match tag {
            None => {
                unit.program
                    .piece(Some((&inside, &current(&translate::output(&inside, in_section)))));
                unit.pieces.push((range.clone(), *expression));
            }
            Some(Tag::Open { kind, jinja, names: bound }) => {
                if kind == Block::Other {
                    refuse()
                } else {
                    unit.program.statement(&current(&jinja))
                }
                open.push((kind, names.len()));
                names.extend(bound);
            }
            Some(Tag::Close(closed)) if let Some((kind, count)) = open.pop() => {
                if closed.is_some_and(|it| it != kind) {
                    refuse();
                }
                unit.program.statement(if kind == Block::If { "endif" } else { "endfor" });
                names.truncate(if kind == Block::If { names.len() } else { count });
            }
            Some(Tag::Middle(jinja)) if !open.is_empty() => {
                unit.program.statement(&current(&jinja))
            }
            Some(Tag::Set { name, value, is_lasting }) => {
                let owner =
                    if is_lasting { format!("{}.", translate::LASTING) } else { String::new() };
                unit.program
                    .statement(&format!("set {owner}{name} = ({}) | _bounded", current(&value)));
                unit.sets.push(name.split('.').next().unwrap_or_default().to_owned());
                if is_lasting { lasting.push(name) } else { names.push(name) }
            }
            Some(Tag::Comment) => unit.is_comment = open.is_empty(),
            Some(_) => refuse(),
        }
        if open.is_empty() && !unit.sets.is_empty() {
            match unit.problem.is_none() && unit.program.run(document.trees(), None).is_ok() {
                true => prelude = unit.program.sequel(),
                false => unknown.extend(unit.sets.clone()),
            }
        }
    }
    units
        .last_mut()
        .filter(|_| !open.is_empty())
        .into_iter()
        .for_each(|it| it.problem = Some("it is never closed".into()));
    units
}

/// A statement takes along a line or a row that it is alone on, and the space that its `-` trims.
fn extent(text: &str, tag: &Range<usize>, room: Range<usize>) -> Range<usize> {
    let (before, after, typed) =
        (&text[room.start..tag.start], &text[tag.end..room.end], &text[tag.clone()]);
    let is_layout = |c: char| " \t|".contains(c);
    let (lead, rest) = (before.trim_end_matches(is_layout), after.trim_start_matches(is_layout));
    let starts_line =
        text[..room.start + lead.len()].chars().next_back().is_none_or(|c| "\n\r".contains(c));
    let ending = ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|it| rest.starts_with(it))
        .or((room.end == text.len() && rest.is_empty()).then_some(""));
    if let (true, Some(ending)) = (starts_line, ending) {
        return room.start + lead.len()..room.end - rest.len() + ending.len();
    }
    let start =
        if typed.starts_with("{%-") { room.start + before.trim_end().len() } else { tag.start };
    start..if typed.ends_with("-%}") { room.end - after.trim_start().len() } else { tag.end }
}

fn evaluate(document: &Document, trees: &[Arc<Tree>], unit: &Unit) -> Result<Expansion, String> {
    let (text, run) = (document.text(), unit.program.run(trees, None)?);
    let (mut stretches, mut values) = (Vec::new(), Vec::new());
    let length = |(piece, value): &(usize, Option<Value>)| {
        unit.pieces[*piece].0.len() + value.as_ref().map_or(0, |it| it.text.len())
    };
    if run.pieces.iter().map(length).sum::<usize>() > MAX_BYTES {
        return Err(format!("it would write more than the limit of {} MiB", MAX_BYTES >> 20));
    }
    for (piece, value) in run.pieces {
        let (range, expression) = unit.pieces[piece].clone();
        // A blank that no record has a key for is the same in each.
        let is_plain = |blank: usize| document.keyed(blank).is_none();
        let edit = match (expression, value) {
            (Some(blank), Some(value)) => {
                let (edit, value) = write(text, document.format(), blank, value)?;
                values.push((edit.clone(), value));
                Some(edit)
            }
            (Some(_), None) if !document.blanks_in(&range).next().is_some_and(is_plain) => {
                return Err(format!(
                    "no source has a value for `{}`",
                    translate::inside(&text[range])
                ));
            }
            _ => None,
        };
        stretches.push(Stretch { range, edits: edit.into_iter().collect() });
    }
    if let Some(name) =
        run.missing.filter(|_| document.notes().has_prose() && unit.program.allows_missing())
    {
        return Err(format!("no key is called `{name}`, and the notes may have it in other words"));
    }
    Ok(Expansion { range: unit.range.clone(), stretches, values, inputs: run.read })
}

fn write(text: &str, format: Format, blank: &Blank, value: Value) -> Result<(Edit, Value), String> {
    let before = text[..blank.range.start].rsplit(['\n', '{', '}']).next().unwrap_or_default();
    let after = text[blank.range.end..].split(['\n', '\r', '{']).next().unwrap_or_default();
    let fitted = Frame::new(before, after)
        .fit(&value.text)
        .ok()
        .filter(|it| blanks::fits(text, format, blank, it));
    let fitted =
        fitted.ok_or_else(|| format!("\"{}\" does not fit the text around it", value.text))?;
    let edit =
        Edit { range: blank.range.clone(), text: blanks::escape(text, format, blank, &fitted) };
    Ok((edit, Value { text: fitted, ..value }))
}
