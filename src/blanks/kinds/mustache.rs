//! Tells a `{{name}}` that waits for a value from one that a template engine works out itself.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use crate::blanks::{Rules, words::Words};

static KEYWORDS: Words = Words::new(
    "block define else end endfor endif if include partial range template this with yield",
);

/// The objects that site generators and CI services supply.
static SUPPLIED: Words =
    Words::new("env forloop github inputs layout loop matrix page paginator secrets site steps");

/// The names that the document's own logic binds, as in `{% for item in items %}`.
pub(super) fn variables(text: &str) -> HashSet<&str> {
    let binding = |at: usize| {
        let tag = &text[at + 2..text.floor_char_boundary(at + 80)];
        let mut words = tag.split([' ', '\u{A0}', '-', '=', ',']).filter(|word| !word.is_empty());
        words.next().filter(|word| ["for", "set", "assign", "capture"].contains(word))?;
        words.next()
    };
    // Inside these, Go's dot is another value.
    static REBINDS: LazyLock<Regex> = pattern!(r"\{\{-? ?(?:range|with|define) ");
    let dot = REBINDS.is_match(text).then_some("");
    memchr::memmem::find_iter(text.as_bytes(), "{%").filter_map(binding).chain(dot).collect()
}

/// The label of what stands in double braces after `before`, without its filters or format.
pub(super) fn label(
    inside: &str,
    before: &str,
    variables: &HashSet<&str>,
    rules: &Rules,
) -> Option<String> {
    static NAME: LazyLock<Regex> =
        pattern!(r#"^\pL(?:[\w .,'’/#&%?:-]|\[(?:\d+|"[\w ]+"|'[\w ]+')\]| \([^()"'=]+\))*$"#);
    let name = inside.split('|').next()?.split(" as \"").next()?.replace("\\_", "_");
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let root = name.split(['.', ' ', '[']).next()?;
    // Go's templates start a name with a dot, and so do the pages that site generators fill.
    if let Some(field) = name
        .strip_prefix('.')
        .filter(|it| !it.contains(['.', ' ']) && NAME.is_match(it) && !variables.contains(root))
    {
        return Some(field.to_owned());
    }
    if is_worked_out(&name, rules) {
        return None;
    }
    if rules.expects(Some(&name)) && !variables.contains(root) && !KEYWORDS.has(root) {
        return Some(name.trim_start_matches('.').to_owned());
    }
    let is_plain = NAME.is_match(&name) && !name.contains("::");
    // `${{ matrix.os }}` is a workflow's expression; `${{price}}` is in dollars.
    let is_expression = before.ends_with('$') && name.contains('.');
    let is_logic = KEYWORDS.has(root) || name.contains('.') && SUPPLIED.has(root);
    (is_plain && !is_expression && !is_logic && !variables.contains(root)).then_some(name)
}

/// Keys are compared by their letters and digits, so `tags[-1]` would pass for `tags[1]`, and
/// `total / people` is a choice only if nothing has those names.
fn is_worked_out(name: &str, rules: &Rules) -> bool {
    static SIGN: LazyLock<Regex> = pattern!(r"^-|\[(?:-|[^\]]*:)|\(\)");
    static JOINT: LazyLock<Regex> = pattern!(r" (?:[-/%]|or) ");
    static PROPERTY: LazyLock<Regex> = pattern!(r"\.(?:size|length|first|last)$");
    let is_known =
        |it: &str| !it.contains(' ') && (it.parse::<f64>().is_ok() || rules.expects(Some(it)));
    let is_listed = |it: regex::Match| rules.expects(Some(&format!("{} 0", &name[..it.start()])));
    let operands = Vec::from_iter(JOINT.split(name));
    SIGN.is_match(name) && !name.contains(['"', '\''])
        || PROPERTY.find(name).is_some_and(is_listed)
        || operands.len() > 1
            && operands[usize::from(name.contains(" or "))..].iter().all(|it| is_known(it))
}

/// Whether a variable, as it is typed, asks for its value to be changed. Those filters that only
/// escape it, or stand in for a missing one, do not.
pub fn has_filter(typed: &str) -> bool {
    let harmless = ["default", "d", "e", "escape", "safe", "raw", "trim", "strip", "string"];
    let name = |filter: &str| {
        filter.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().map(String::from)
    };
    typed.contains(" as \"")
        || typed.starts_with('{')
            && typed
                .split('|')
                .skip(1)
                .any(|it| name(it).is_none_or(|name| !harmless.contains(&&*name)))
}
