//! Reads the tags of Jinja, Liquid, Handlebars, Mustache and Word's template engines as Jinja.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub enum Tag {
    /// It starts a block and binds these names. A section binds those of its record.
    Open {
        jinja: String,
        names: Vec<String>,
        kind: Block,
    },
    Middle(String),
    Close(Option<Block>),
    /// Liquid's `assign` outlasts a loop, and Jinja's `set` does not.
    Set {
        name: String,
        value: String,
        is_lasting: bool,
    },
    Comment,
    Unsupported,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Block {
    If,
    For,
    Section,
    /// It has an end, but is not evaluated.
    Other,
}

/// The variable that holds the records of the open sections, innermost first.
pub const SCOPE: &str = "_scope";

/// The namespace of the variables that outlast a loop.
pub const LASTING: &str = "_lasting";

static PATH: LazyLock<Regex> = pattern!(r"^[\pL_][\w-]*(?:\.[\w-]+|\[\d+\])*$");
static STRING: LazyLock<Regex> = pattern!(r#""[^"]*"|'[^']*'|[^"']+|."#);

/// Whether an expression only names a value.
pub fn is_path(expression: &str) -> bool {
    PATH.is_match(expression)
}

/// What stands between the delimiters, with the quotes and signs that editors and Markdown change.
pub fn inside(typed: &str) -> String {
    let inside = typed.trim_start_matches('{').trim_end_matches('}');
    let inside = inside.strip_prefix('%').and_then(|it| it.strip_suffix('%')).unwrap_or(inside);
    let plain =
        inside.trim_matches(['-', '+', '~']).replace(['“', '”'], "\"").replace(['‘', '’'], "'");
    plain.replace("\\_", "_").replace("\\|", "|").replace('\u{A0}', " ").trim().to_owned()
}

pub fn tag(typed: &str, in_section: bool) -> Tag {
    let text = inside(typed);
    // docxtpl says in the tag that it takes its paragraph or row along.
    let text = ["p ", "tr "].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(&text).trim();
    let (word, rest) = text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim()));
    let open = |jinja: String, kind| Tag::Open { jinja, names: Vec::new(), kind };
    let value = |text: &str| expression(text, in_section);
    let condition = |text: &str| condition(text, in_section);
    let section = |name: &str| {
        let jinja = format!(
            "for _record in _records({}) %}}{{% set {SCOPE} = [_record] + {SCOPE}",
            value(name)
        );
        open(jinja, Block::Section)
    };
    match word {
        _ if ["{# ", "{{!", "{{/*", "{% comment"].iter().any(|it| typed.starts_with(it)) => {
            Tag::Comment
        }
        _ if typed.contains("endraw") => Tag::Unsupported,
        "if" | "#if" | "IF" => open(format!("if {}", condition(rest)), Block::If),
        "unless" | "#unless" => open(format!("if not ({})", condition(rest)), Block::If),
        "elif" | "elsif" => Tag::Middle(format!("elif {}", condition(rest))),
        "else" => Tag::Middle(
            rest.strip_prefix("if ").map_or("else".into(), |it| format!("elif {}", condition(it))),
        ),
        "for" | "FOR"
            if let Some((names, list)) = rest.split_once(" in ").or(rest.split_once(" IN ")) =>
        {
            Tag::Open {
                jinja: format!("for {names} in {}", sequence(list, in_section)),
                names: names
                    .split(',')
                    .map(|it| it.trim().to_owned())
                    .chain(["loop".into(), "forloop".into()])
                    .collect(),
                kind: Block::For,
            }
        }
        "set" | "assign"
            if let Some((name, text)) = rest.split_once('=').filter(|it| is_path(it.0.trim())) =>
        {
            Tag::Set {
                name: name.trim().to_owned(),
                value: value(text.trim()),
                is_lasting: word == "assign",
            }
        }
        "#each"
            if let Some((list, name)) =
                rest.strip_suffix('|').and_then(|it| it.split_once(" as |"))
                && is_path(name) =>
        {
            let jinja = format!(
                "for {name} in _records({}) %}}{{% set {SCOPE} = [{{'{name}': {name}}}, {name}] + {SCOPE}",
                value(list)
            );
            open(jinja, Block::Section)
        }
        "#each" | "#with" => section(rest),
        "endif" | "endunless" | "/if" | "/unless" | "END-IF" => Tag::Close(Some(Block::If)),
        "endfor" | "END-FOR" => Tag::Close(Some(Block::For)),
        _ if word.starts_with('/') || word.starts_with("end") => Tag::Close(None),
        _ if let Some(name) = text.strip_prefix('#').map(str::trim).filter(|it| is_path(it)) => {
            section(name)
        }
        _ if let Some(name) = text.strip_prefix('^').map(str::trim).filter(|it| is_path(it)) => {
            open(format!("if not {}", condition(name)), Block::If)
        }
        "raw" | "block" | "macro" | "call" | "filter" | "with" | "case" | "capture" | "set"
        | "for" | "tablerow" | "autoescape" => open(String::new(), Block::Other),
        _ if word.starts_with('#') => open(String::new(), Block::Other),
        _ => Tag::Unsupported,
    }
}

/// A value that stands alone in a condition is false if it is `no`.
fn condition(text: &str, in_section: bool) -> String {
    static ALONE: LazyLock<Regex> = pattern!(r"^(not )?([^ ]+)$");
    static JOINT: LazyLock<Regex> = pattern!(r" (?:and|or) ");
    let part =
        |text: &str| match ALONE.captures(text).filter(|it| is_path(&it[2]) || &it[2] == "this") {
            Some(found) => format!(
                "{}_is_true({})",
                found.get(1).map_or("", |it| it.as_str()),
                expression(&found[2], in_section)
            ),
            None => expression(text, in_section),
        };
    if JOINT.split(text).any(|it| it.matches(['"', '\'']).count() % 2 == 1) {
        return expression(text, in_section);
    }
    let mut joints = JOINT.find_iter(text).map(|it| it.as_str());
    JOINT.split(text).map(|it| part(it) + joints.next().unwrap_or_default()).collect()
}

/// Makes the `names` that were assigned to last mean what they hold now.
pub fn lasting(jinja: &str, names: &[String]) -> String {
    static NAME: LazyLock<Regex> = pattern!(r#""[^"]*"|'[^']*'|[.|]? ?\b\w+"#);
    let current = |found: &Captures| match found[0].trim_start() {
        name if names.iter().any(|it| it == name) => {
            format!(" ({LASTING}.{name} if {LASTING}.{name} is defined else {name})")
        }
        _ => found[0].to_owned(),
    };
    NAME.replace_all(jinja, current).into_owned()
}

/// An expression that is printed. Jinja prints nothing for an `if` that fails, and passes over a
/// missing value before `or`.
pub fn output(text: &str, in_section: bool) -> String {
    let jinja = expression(text, in_section);
    match text.split_once(" or ") {
        Some((first, other)) if is_path(first) && is_path(other) => {
            format!("{first} | default({other}, true)")
        }
        _ if text.contains(" if ") && !text.contains(" else ") => format!("{jinja} else ''"),
        _ => jinja,
    }
}

/// What a loop goes through, with Liquid's `offset:`, `limit:` and `reversed`.
fn sequence(text: &str, in_section: bool) -> String {
    static OPTION: LazyLock<Regex> = pattern!(r" +(?:(offset|limit): *(\d+)|reversed\b)");
    let mut jinja = expression(&OPTION.replace_all(text, ""), in_section);
    let figure = |name: &str| {
        OPTION
            .captures_iter(text)
            .find_map(|it| Some(it.get(2).filter(|_| &it[1] == name)?.as_str()))
    };
    for cut in figure("offset")
        .map(|it| format!("[{it}:]"))
        .into_iter()
        .chain(figure("limit").map(|it| format!("[:{it}]")))
    {
        jinja = format!("({jinja}){cut}");
    }
    if text.contains(" reversed") { format!("({jinja}) | reverse") } else { jinja }
}

/// Liquid's `a | f: 1, 2` is `a | f(1, 2)`. In a section, a name is first looked for in the record.
pub fn expression(text: &str, in_section: bool) -> String {
    static LIQUID: LazyLock<Regex> = pattern!(r#"\|\s*(\w+)\s*:((?:"[^"]*"|'[^']*'|[^|"'])*)"#);
    static CONTAINS: LazyLock<Regex> = pattern!(r#"([\w.]+) contains ("[^"]*"|'[^']*'|[\w.]+)"#);
    static SIZE: LazyLock<Regex> = pattern!(r"([\w.]+)\.(?:size|length)\b");
    let path = text.trim_start_matches("../").trim_start_matches("this.");
    match text {
        "this" | "." if in_section => return format!("{SCOPE}[0]"),
        "@index" => return "loop.index0".into(),
        "@first" | "@last" => return format!("loop.{}", &text[1..]),
        _ if in_section && is_path(path) => {
            let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
            let outer = if text.starts_with("../") { "[1:]" } else { "" };
            return match rest {
                ".length" | ".size" => format!("(_find({SCOPE}{outer}, '{name}') | length)"),
                _ => format!("_find({SCOPE}{outer}, '{name}'){rest}"),
            };
        }
        _ => {}
    }
    let text = CONTAINS.replace_all(text.trim_start_matches('$'), "$2 in $1");
    let text = LIQUID.replace_all(&text, |filter: &Captures| {
        // Jinja has filters of these names that do something else.
        let mark = if ["slice", "map", "truncate", "default", "sort"].contains(&&filter[1]) {
            "_"
        } else {
            ""
        };
        format!("| {mark}{}({}) ", &filter[1], filter[2].trim())
    });
    let code = |piece: &Captures| match &piece[0] {
        string if string.starts_with(['"', '\'']) => string.to_owned(),
        code => SIZE
            .replace_all(code, "($1 | length)")
            .replace("forloop.", "loop.")
            .replace("&&", " and ")
            .replace("||", " or ")
            .replace("===", "==")
            .replace("= nil", "= none")
            .replace("= blank", "= ''")
            .replace("= empty", "= ''"),
    };
    STRING.replace_all(&text, code).into_owned()
}

/// Whether an expression calculates, so that `1.50` and `$5` are numbers to it.
pub fn calculates(jinja: &str) -> bool {
    static SIGN: LazyLock<Regex> = pattern!(
        r"[*/+<>]| - |\.format\(|[=!]= *-?\d|\| *(?:round|sum|_?sort|abs|int|float|format|min|max|plus|minus|times|divided_by|modulo|ceil|floor)\b"
    );
    let code =
        STRING.find_iter(jinja).map(|it| it.as_str()).filter(|it| !it.starts_with(['"', '\'']));
    SIGN.is_match(&code.collect::<String>().replace(&format!("] + {SCOPE}"), ""))
}
