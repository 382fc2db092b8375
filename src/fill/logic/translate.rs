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
    Close,
    Set {
        name: String,
        value: String,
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
        "if" | "#if" | "IF" => open(format!("if {}", value(rest)), Block::If),
        "unless" | "#unless" => open(format!("if not ({})", value(rest)), Block::If),
        "elif" | "elsif" => Tag::Middle(format!("elif {}", value(rest))),
        "else" => Tag::Middle(
            rest.strip_prefix("if ").map_or("else".into(), |it| format!("elif {}", value(it))),
        ),
        "for" | "FOR"
            if let Some((names, list)) = rest.split_once(" in ").or(rest.split_once(" IN ")) =>
        {
            Tag::Open {
                jinja: format!("for {names} in {}", value(list)),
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
            Tag::Set { name: name.trim().to_owned(), value: value(text.trim()) }
        }
        "#each" | "#with" => section(rest),
        _ if word.starts_with(['/']) || word.starts_with("end") || word.starts_with("END-") => {
            Tag::Close
        }
        _ if let Some(name) = text.strip_prefix('#').map(str::trim).filter(|it| is_path(it)) => {
            section(name)
        }
        _ if let Some(name) = text.strip_prefix('^').map(str::trim).filter(|it| is_path(it)) => {
            open(format!("if not {}", value(name)), Block::If)
        }
        "raw" | "block" | "macro" | "call" | "filter" | "with" | "case" | "capture" | "set"
        | "for" | "tablerow" | "autoescape" => open(String::new(), Block::Other),
        _ if word.starts_with('#') => open(String::new(), Block::Other),
        _ => Tag::Unsupported,
    }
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
            return format!("_find({SCOPE}{outer}, '{name}'){rest}");
        }
        _ => {}
    }
    let text = CONTAINS.replace_all(text.trim_start_matches('$'), "$2 in $1");
    let text = LIQUID.replace_all(&text, |filter: &Captures| {
        // Jinja has filters of these names that do something else.
        let mark = if ["slice", "map", "truncate"].contains(&&filter[1]) { "_" } else { "" };
        format!("| {mark}{}({}) ", &filter[1], filter[2].trim())
    });
    let code = |piece: &Captures| match &piece[0] {
        string if string.starts_with(['"', '\'']) => string.to_owned(),
        code => SIZE
            .replace_all(code, "($1 | length)")
            .replace("forloop.", "loop.")
            .replace("&&", " and ")
            .replace("||", " or ")
            .replace("===", "=="),
    };
    STRING.replace_all(&text, code).into_owned()
}

/// Whether an expression calculates, so that `1.50` and `$5` are numbers to it.
pub fn calculates(jinja: &str) -> bool {
    static SIGN: LazyLock<Regex> = pattern!(
        r"[*/+<>]| - |[=!]= *-?\d|\| *(?:round|sum|abs|int|float|format|min|max|plus|minus|times|divided_by|modulo|ceil|floor)\b"
    );
    let code =
        STRING.find_iter(jinja).map(|it| it.as_str()).filter(|it| !it.starts_with(['"', '\'']));
    SIGN.is_match(&code.collect::<String>().replace(&format!("] + {SCOPE}"), ""))
}
