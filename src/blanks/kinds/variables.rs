//! The variables of mail merges and scripts: `*|NAME|*`, `${name}`, `%NAME%`, and a bare
//! `YOUR_API_KEY` or `repo_name`.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use super::label::{self, Evidence};
use crate::blanks::markup::{Markup, Role};
use crate::blanks::{Blank, Kind, Rules, Words};

static MARKED: LazyLock<Regex> = pattern!(
    r"\*\|([A-Z]\w*)\|\*|\$\{([A-Za-z][\w.]*)\}|%%([A-Za-z]\w*)%%|%([A-Z][A-Z\d_]+|[a-z]+(?:_[a-z\d]+)+)%"
);
static BARE: LazyLock<Regex> =
    pattern!(r#"(?-u)\b([A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+)\b(["'*`]* *[:=(])?"#);
static BRACED: LazyLock<Regex> = pattern!(r"[^${]\{[A-Za-z][\w.]*\}");

/// The system's own variables, which a manual may mention.
static ENVIRONMENT: Words =
    Words::new("APPDATA HOME LANG LOCALAPPDATA PATH PWD SHELL TEMP TMP USERPROFILE");
/// A command or a path, in which a name in lower case is a value and no identifier.
static ARGUMENT: LazyLock<Regex> = pattern!(r"(?:/|\b(?:cd|clone|install|mkdir|run|pull) )$");

pub(super) fn find(markup: &Markup, rules: &Rules, blanks: &mut Vec<Blank>) {
    let (text, mut doubtful, others) = (markup.text, Vec::new(), blanks.len());
    // Among `{name}`s, the sign of `${fee}` is money.
    let has_braces = markup.conventions.is_word && BRACED.is_match(text);
    for found in MARKED.captures_iter(text) {
        let (range, (_, [name])) = (found.get_match().range(), found.extract());
        let (role, sign) = (markup.role(range.start + 2), &text[range.start..=range.start]);
        let has_key = rules.expects(Some(name));
        // Code shows the variables of other programs.
        let is_code = matches!(role, Role::Code | Role::Literal);
        let is_read = if is_code {
            has_key && (sign == "*" || rules.verbatim)
        } else {
            role == Role::Prose || role.is_verbatim()
        };
        if !is_read || sign == "$" && has_braces || ENVIRONMENT.has(name) && !rules.is_template {
            continue;
        }
        let blank = Blank {
            range,
            kind: Kind::Mustache,
            label: Some(name.into()),
            verbatim: role.is_verbatim(),
        };
        if has_key || sign == "*" || rules.is_template || markup.conventions.is_word {
            blanks.push(blank);
        } else if role == Role::Prose {
            doubtful.push(blank);
        }
    }
    let is_field =
        |it: &Blank| it.label.as_deref().and_then(label::evidence) == Some(Evidence::Field);
    let is_dense = super::is_dense(markup, doubtful.len() + blanks.len()) || text.len() < 300;
    if is_dense && (blanks.len() > others || rules.has_sources || doubtful.iter().any(is_field)) {
        blanks.extend(doubtful);
    }
    if rules.has_keys() || rules.is_template {
        bare(markup, rules, blanks);
    }
}

/// A name that the document also assigns or calls is one of its own, as in `api_key = …`.
fn bare(markup: &Markup, rules: &Rules, blanks: &mut Vec<Blank>) {
    let (text, mut own, mut found) = (markup.text, HashSet::new(), Vec::new());
    for token in BARE.captures_iter(text) {
        let Some(name) = token.get(1) else { continue };
        let (role, before) = (markup.role(name.start()), &text[..name.start()]);
        let yours = name.as_str().get(..5).filter(|it| it.eq_ignore_ascii_case("your_"));
        let names =
            [name.as_str(), name.as_str()[yours.map_or(0, str::len)..].trim_end_matches("_HERE")];
        let key = names.into_iter().find(|it| rules.expects(Some(it)));
        let is_marked = before.trim_end_matches(' ').ends_with(['$', '{', '[', '<', '%', '«'])
            || before.ends_with(['.', '-']);
        if token.get(2).is_some() && yours.is_none() {
            own.insert(name.as_str());
        } else if let Some(label) = key.or(yours.filter(|_| rules.is_template).and(Some(names[1])))
            && !is_marked
            && (role == Role::Prose || role.is_verbatim())
        {
            let (range, label) = (name.range(), Some(label.to_owned()));
            found.push(Blank { range, kind: Kind::Mustache, label, verbatim: role.is_verbatim() });
        }
    }
    // Code has names of its own in lower case, unless the document uses one as a value too.
    let is_value = |blank: &&Blank| {
        let before = &text
            [text.floor_char_boundary(blank.range.start.saturating_sub(10))..blank.range.start];
        !matches!(markup.role(blank.range.start), Role::Code | Role::Literal)
            || !text[blank.range.clone()].contains(char::is_lowercase)
            || blank.label.as_ref().is_some_and(|it| it.len() < blank.range.len())
            || ARGUMENT.is_match(before)
            || rules.is_template
    };
    let values =
        HashSet::<&str>::from_iter(found.iter().filter(is_value).map(|it| &text[it.range.clone()]));
    let counts = |name: &str| values.contains(name) && !own.contains(name);
    blanks.extend(found.into_iter().filter(|blank| counts(&text[blank.range.clone()])));
}
