//! Org mode.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::blanks::lines::{self, lines};
use crate::blanks::markup::{BlockKind, Conventions, Markup, Role};
use crate::blanks::syntax::{Spot, Syntax, inline, overlays};

pub static SYNTAX: Syntax = Syntax {
    names: &["org"],
    language_ids: &["orgmode", "org-mode"],
    files: &[".org"],
    conventions: Conventions::MARKUP,
    scan,
    escape,
    line_break: |spot| {
        (!spot.before.trim_start().starts_with(['*', '|', '#', ':'])).then(|| {
            let indent = inline::list_marker(spot.before).unwrap_or(lines::indent(spot.before));
            format!("\\\\{}{}", spot.ending(), " ".repeat(indent))
        })
    },
    comment: |spot, words| (!spot.has_bar()).then(|| spot.line_above(&format!("# {words}"))),
};

/// What Org's manual advises for keeping a sign from being read as markup.
const ZERO_WIDTH_SPACE: char = '\u{200B}';

static HEADING: LazyLock<Regex> =
    pattern!(r"^\*+ +(?:(?:TODO|DONE) +)?(?:\[#\w\] +)?(.*?)(?:\s+:[\w@#%:]+:)?$");
static FIELD: LazyLock<Regex> =
    pattern!(r"(?i)^(?:#\+(?:title|subtitle|author|date|email|description|caption)|:[\w-]+): ");
static SPAN: LazyLock<Regex> = pattern!(
    r"(?x)
      \[\[ (?<target>[^\]]+) \] (?: \[ (?<text>[^\]]+) \] )? \]
    | (?:^|[\s({'\x22-]) (?<code> ~[^\s~](?:[^~\n]*[^\s~])?~ | =[^\s=](?:[^=\n]*[^\s=])?= ) (?:$|[\s.,;:!?')}\x22-])
    | \[(?:fn|cite[\w/]*):[^\]]*\] | [<\[]\d{4}-\d\d-\d\d[^>\]\n]*[>\]] | \[\d*(?:/\d*|%)\] | \[-\]
    | <<[^<>]+>> | \{\{\{[^{}]*\}\}\} | @@[\w-]+:.*?@@ | \\[a-z]+\{\}"
);

fn scan(markup: &mut Markup) {
    let text = markup.text;
    // The line that ends the open block, and the role of its content.
    let (mut fenced, mut in_table): (Option<(String, Role)>, bool) = (None, false);
    for whole in lines(text) {
        let line = lines::trim(text, whole.clone());
        let (typed, lower) = (&text[line.clone()], text[line.clone()].to_ascii_lowercase());
        let was_in_table = std::mem::replace(&mut in_table, typed.starts_with('|'));
        if let Some((_, role)) = &fenced {
            markup.paint(line, *role);
            fenced.take_if(|(end, _)| lower.starts_with(&**end));
        } else if let Some(name) =
            lower.strip_prefix("#+begin_").and_then(|it| it.split(' ').next())
        {
            let role = if name == "comment" { Role::Comment } else { Role::Literal };
            let is_prose = !["src", "example", "export", "comment"].contains(&name);
            fenced = (!is_prose).then(|| (format!("#+end_{name}"), role));
            markup.start(BlockKind::Paragraph);
        } else if let Some(title) =
            HEADING.captures(&text[whole.start..line.end.max(whole.start)]).and_then(|it| it.get(1))
        {
            markup.add_block(
                whole.start + title.start()..whole.start + title.end(),
                BlockKind::Heading,
            );
        } else if FIELD.is_match(typed) {
            let key = if typed.starts_with('#') { 2 } else { 1 };
            markup.add_block(line.start + key..line.end, BlockKind::Field);
        } else if in_table {
            if !was_in_table {
                markup.start_table();
            }
            row(markup, line);
        } else if typed == "#" || typed.starts_with("# ") {
            markup.paint(line, Role::Comment);
        } else if typed.is_empty()
            || typed.starts_with([':'])
            || typed.starts_with("#+")
            || typed.starts_with("-----")
        {
            markup.paint(line, Role::Literal);
            markup.start(BlockKind::Paragraph);
        } else {
            let marker = inline::list_marker(typed).inspect(|_| markup.start(BlockKind::Item));
            let end = line.start + typed.strip_suffix("\\\\").unwrap_or(typed).len();
            markup.add((line.start + marker.unwrap_or(0)).min(end)..end, Role::Prose);
        }
    }
    inline::each_block(markup, spans);
    overlays::math(markup);
}

fn row(markup: &mut Markup, line: Range<usize>) {
    let typed = &markup.text[line.clone()];
    let mut start = line.start + 1;
    for cell in typed[1..].split_terminator('|').filter(|_| !typed.starts_with("|-")) {
        markup.start_cell_at(start..start + cell.len());
        markup.add(start..start + cell.len(), Role::Prose);
        start += cell.len() + 1;
    }
    markup.end_row();
}

fn spans(markup: &mut Markup, block: Range<usize>) {
    for found in SPAN.captures_iter(&markup.text[block.clone()]) {
        let place = |it: regex::Match| block.start + it.start()..block.start + it.end();
        if let Some(code) = found.name("code").map(place) {
            markup.paint(code.clone(), Role::Syntax);
            markup.paint(code.start + 1..code.end - 1, Role::Code);
            continue;
        }
        markup.paint(place(found.get_match()), Role::Syntax);
        for (name, role) in [("target", Role::Target), ("text", Role::Prose)] {
            found.name(name).into_iter().for_each(|part| markup.paint(place(part), role));
        }
    }
    b"*/+".iter().for_each(|&mark| inline::emphasis(markup, block.clone(), mark));
}

/// Org has no backslash escape, so a sign that could open markup gets a zero-width space before it.
fn escape(spot: &Spot, fill: &str) -> Option<String> {
    static OPENER: LazyLock<Regex> = pattern!(
        r"(?:^|[\s({'\x22-])(?<sign>[*/_=~+])\S|\[(?<link>\[|fn:)|\\(?<entity>[\pL\\(\[])|\{(?<macro>\{\{)"
    );
    if spot.blank.verbatim {
        return (!spot.before.contains(['~', '=']) || !fill.contains(['~', '=']))
            .then(|| fill.to_owned());
    }
    let mut result = fill.to_owned();
    let openers = OPENER.captures_iter(fill).filter_map(|found| {
        let part = found.iter().skip(1).flatten().next()?;
        let is_closed =
            || fill[part.end()..].contains(part.as_str()) || spot.after.contains(part.as_str());
        (found.name("sign").is_none() || is_closed()).then_some(part.start())
    });
    Vec::from_iter(openers).into_iter().rev().for_each(|at| result.insert(at, ZERO_WIDTH_SPACE));
    let starts_block = fill.starts_with(['*', '#', ':', '|'])
        || spot.starts_item(fill)
        || fill.starts_with("-----");
    if spot.starts_line() && starts_block && !result.starts_with(ZERO_WIDTH_SPACE) {
        result.insert(0, ZERO_WIDTH_SPACE);
    }
    Some(if spot.before.trim_start().starts_with('|') {
        result.replace('|', "\\vert{}")
    } else {
        result
    })
}
