//! Fills in YAML and TOML values. A spelling is right if the format's parser gives the value back,
//! and all else as it was.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use yaml_rust2::{
    parser::{Event, Parser},
    scanner::TScalarStyle,
};

use crate::blanks::{Blank, Format, Rules, find, lines, syntax::front_matter};

/// Stands for the fill while the entry's shape is found out.
const WORD: &str = "zqfillqz";

/// What YAML 1.1 or 1.2 would read as something other than text.
static TYPED: LazyLock<Regex> = pattern!(
    r"(?xi) ^(?: ~ | = | << | null | true | false | yes | no | on | off | y | n | [-+]?\.(?:inf|nan)
        | [-+]? (?: 0[xob][\da-f_]+ | [\d_,]* \.? \d [\d_,:]* \.? [\d_]* (?:e[-+]?\d+)? )
        | \d{4}-\d\d?-\d\d? [t\ ] \d\d?:.* )$"
);
/// Numbers that are written again just as they were typed, and so may stay numbers.
static CANONICAL: LazyLock<Regex> =
    pattern!(r"^(?:0|-?[1-9][0-9]{0,14}|-?(?:0|[1-9][0-9]{0,7})\.[0-9]{0,3}[1-9])$");

/// `None` if no spelling will do, as in a part of a value that has no quotes.
pub(super) fn spell(text: &str, blank: &Blank, fill: &str) -> Option<String> {
    let is_toml = text.starts_with('+');
    let entry = entry(text, blank, is_toml);
    let [before, after] = masked(text, entry, blank);
    let parse = |typed: &str| {
        let entry = format!("{before}{typed}{after}\n");
        if is_toml { toml_scalars(&entry) } else { yaml_scalars(&entry) }
    };
    let quoted = serde_json::Value::from(fill).to_string();
    let line = &text[lines::start(text, blank.range.start)..];
    let indented = format!("{}{}", lines::ending(text), &line[..lines::indent(line)]);
    let inside = quoted[1..quoted.len() - 1].to_owned();
    let Some(shape) = parse(WORD).or_else(|| parse(&format!("\"{WORD}\""))) else {
        // The entry is not valid as it stands, so only what is harmless anywhere is written.
        return fill.chars().all(|c| c.is_alphanumeric() || " .-".contains(c)).then_some(inside);
    };
    let is_right = |typed: &String| {
        let same = |((old, _), (new, is_typed)): (&Scalar, &Scalar)| {
            old.replace(WORD, fill) == *new && !(*is_typed && old.contains(WORD))
        };
        parse(typed).is_some_and(|all| all.len() == shape.len() && shape.iter().zip(&all).all(same))
    };
    let spellings = [fill.replace('\n', &indented), fill.replace('\'', "''"), inside, quoted];
    spellings.into_iter().find(is_right)
}

/// The top-level key that a blank stands under, with all its lines.
fn entry(text: &str, blank: &Blank, is_toml: bool) -> Range<usize> {
    static TOML_KEY: LazyLock<Regex> = pattern!(r#"^\s*(?:[\w."'-]+ *=|\[[\w."'\[\]-]+\]\s*$)"#);
    let starts_entry = |line: &Range<usize>| match &text[line.clone()] {
        line if is_toml => TOML_KEY.is_match(line),
        line => line.starts_with(|c: char| !c.is_whitespace() && !"-#]}".contains(c)),
    };
    let all = &text[..lines::start(text, front_matter::end(text))];
    let first = lines::next_start(text, lines::end(text, 0));
    let starts = lines::lines(all).skip(1).filter(starts_entry).map(|line| line.start);
    let (earlier, later): (Vec<_>, Vec<_>) = starts.partition(|&start| start <= blank.range.start);
    let end = later.into_iter().find(|&start| start >= blank.range.end).unwrap_or(all.len());
    earlier.last().copied().unwrap_or(first).min(blank.range.start)..end.max(blank.range.end)
}

/// An entry before and after a blank, with a word in place of each other blank.
fn masked(text: &str, entry: Range<usize>, blank: &Blank) -> [String; 2] {
    let others = find(&text[entry.clone()], Format::Text, &Rules::default()).unwrap_or_default();
    [entry.start..blank.range.start, blank.range.end..entry.end].map(|side| {
        let (mut result, mut done) = (String::new(), side.start);
        for other in
            others.iter().map(|it| entry.start + it.range.start..entry.start + it.range.end)
        {
            if done <= other.start && other.end <= side.end {
                result.extend([&text[done..other.start], "x"]);
                done = other.end;
            }
        }
        (result + &text[done..side.end]).replace("\r\n", "\n").replace('\r', "\n")
    })
}

/// A scalar or a mark of structure, and whether it would not come back as it was typed.
type Scalar = (String, bool);

fn yaml_scalars(text: &str) -> Option<Vec<Scalar>> {
    let (mut parser, mut all) = (Parser::new_from_str(text), Vec::new());
    loop {
        all.push(match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(all),
            Event::Scalar(text, style, anchor, tag) => {
                let is_retyped = style == TScalarStyle::Plain
                    && TYPED.is_match(&text)
                    && !CANONICAL.is_match(&text);
                (format!("{anchor}{tag:?}{text}"), is_retyped)
            }
            mark => (format!("{mark:?}"), false),
        });
    }
}

fn toml_scalars(text: &str) -> Option<Vec<Scalar>> {
    fn flatten(value: &toml::Value) -> Vec<Scalar> {
        let (mark, inside): (&str, Vec<Scalar>) = match value {
            toml::Value::String(text) => return vec![(text.clone(), false)],
            toml::Value::Array(items) => ("[", items.iter().flat_map(flatten).collect()),
            toml::Value::Table(table) => {
                let entry = |(key, value): (&String, _)| {
                    [vec![(key.clone(), false)], flatten(value)].concat()
                };
                ("{", table.iter().flat_map(entry).collect())
            }
            other => return vec![(other.to_string(), true)],
        };
        [vec![(format!("{mark}{}", inside.len()), false)], inside].concat()
    }
    Some(flatten(&toml::Value::Table(text.parse().ok()?)))
}
