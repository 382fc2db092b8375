//! The instructions of mail merge fields.

use std::sync::LazyLock;

use num2words::Num2Words;
use regex::Regex;

use super::picture;

/// In an instruction, a MERGEFIELD inside it stands as its name between these.
pub const NESTED: char = '\u{1}';

static WORD: LazyLock<Regex> = pattern!(r#""[^"]*"|\x01[^\x01]*\x01|\\.|[^\s"\\\x01]+"#);

/// What the switches of a MERGEFIELD ask for.
#[derive(Default)]
pub struct Merge {
    before: String,
    after: String,
    case: String,
    /// How a number is spelled, such as `cardtext`.
    spelling: String,
    number: Option<String>,
    /// The picture of a date, such as `d MMMM yyyy`.
    pub date: Option<String>,
}

impl Merge {
    /// The name and the switches.
    pub fn parse(instruction: &str) -> Option<(String, Self)> {
        let mut words = WORD.find_iter(instruction).map(|it| it.as_str().trim_matches('"'));
        words.next().filter(|it| it.eq_ignore_ascii_case("MERGEFIELD"))?;
        let (name, mut merge) = (words.next()?.to_owned(), Self::default());
        for &[switch, argument] in Vec::from_iter(words).array_windows() {
            match &*switch.to_lowercase() {
                r"\b" => merge.before = argument.to_owned(),
                r"\f" => merge.after = argument.to_owned(),
                r"\#" => merge.number = Some(argument.to_owned()),
                r"\@" => merge.date = Some(argument.to_owned()),
                r"\*"
                    if argument.to_lowercase().ends_with("text")
                        || argument.eq_ignore_ascii_case("ordinal") =>
                {
                    merge.spelling = argument.to_lowercase()
                }
                r"\*" if !argument.to_uppercase().ends_with("FORMAT") => {
                    merge.case = argument.to_lowercase()
                }
                _ => {}
            }
        }
        Some((name, merge))
    }

    pub fn apply(&self, value: &str) -> String {
        let spelled = |words: Num2Words| words.to_words().ok();
        let whole = value.parse::<i64>().ok().map(Num2Words::new);
        let number = match (&*self.spelling, &self.number) {
            (_, Some(picture)) => picture::number(value, picture),
            ("cardtext", _) => whole.and_then(spelled),
            ("ordtext", _) => whole.and_then(|it| spelled(it.ordinal())),
            ("ordinal", _) => whole.and_then(|it| spelled(it.ordinal_num())),
            ("dollartext", _) => picture::number(value, "0.00").and_then(|figure| {
                let (units, cents) = figure.split_once('.')?;
                Some(format!(
                    "{} and {cents}/100",
                    spelled(Num2Words::new(units.parse::<i64>().ok()?))?
                ))
            }),
            _ => None,
        };

        let whole = format!("{}{}{}", self.before, number.as_deref().unwrap_or(value), self.after);
        let capitalised = |text: &str| {
            text.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(text.chars().skip(1))
                .collect::<String>()
        };
        match &*self.case {
            "upper" => whole.to_uppercase(),
            "lower" => whole.to_lowercase(),
            "caps" => whole.split_inclusive(' ').map(capitalised).collect(),
            "firstcap" => capitalised(&whole),
            _ => whole,
        }
    }
}

/// A field that holds a MERGEFIELD, as an expression of template logic. Any but a plain IF gets one
/// that is reported and stays.
pub fn expression(instruction: &str) -> String {
    let term = |word: &str| {
        let pieces =
            word.trim_matches('"').split(NESTED).enumerate().filter(|(_, piece)| !piece.is_empty());
        let piece = |(index, piece): (usize, &str)| match index % 2 {
            0 if piece.parse::<f64>().is_ok() => piece.to_owned(),
            0 => format!("{piece:?}"),
            _ => piece.replace(' ', "_"),
        };
        let all = Vec::from_iter(pieces.map(piece)).join(" ~ ");
        if all.is_empty() { "\"\"".to_owned() } else { all }
    };
    let words = Vec::from_iter(
        WORD.find_iter(instruction).map(|it| it.as_str()).take_while(|it| !it.starts_with('\\')),
    );
    match words[..] {
        [
            "IF" | "if",
            left,
            sign @ ("=" | "<>" | "<" | ">" | "<=" | ">="),
            right,
            yes,
            ref no @ ..,
        ] if no.len() < 2 && !right.contains(['*', '?']) => {
            let sign = if sign == "=" { "==" } else { &sign.replace("<>", "!=") };
            let [left, right, yes, no] = [left, right, yes, no.first().unwrap_or(&"")].map(term);
            format!("{{{{ ({yes}) if {left} {sign} {right} else ({no}) }}}}")
        }
        _ => format!("{{{{ = {} }}}}", instruction.replace([NESTED, '{', '}'], "").trim()),
    }
}
