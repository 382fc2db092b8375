//! An editor's view of positions, written apart from the server's so that each checks the other.

use serde_json::{Value, json};

/// Every offset at which a cursor can stand, with its position.
fn positions(text: &str, encoding: &str) -> Vec<(usize, Value)> {
    let (mut line, mut character, mut all) = (0, 0, Vec::new());
    for (offset, c) in text.char_indices().chain([(text.len(), ' ')]) {
        if c == '\n' && text[..offset].ends_with('\r') {
            continue;
        }
        all.push((offset, json!({ "line": line, "character": character })));
        (line, character) = match (c, encoding) {
            ('\r' | '\n', _) => (line + 1, 0),
            (_, "utf-8") => (line, character + c.len_utf8()),
            (_, "utf-16") => (line, character + c.len_utf16()),
            _ => (line, character + 1),
        };
    }
    all
}

pub fn position(text: &str, offset: usize, encoding: &str) -> Value {
    positions(text, encoding).into_iter().find(|(at, _)| *at == offset).unwrap().1
}

pub fn offsets(text: &str, range: &Value, encoding: &str) -> std::ops::Range<usize> {
    let all = positions(text, encoding);
    let offset = |end| all.iter().find(|(_, it)| *it == range[end]).expect("a valid position").0;
    offset("start")..offset("end")
}

/// The text after a list of `TextEdit`s.
pub fn apply(text: &str, edits: &Value, encoding: &str) -> String {
    let edit = |it: &Value| {
        (offsets(text, &it["range"], encoding), it["newText"].as_str().unwrap().to_owned())
    };
    let mut edits: Vec<_> = list(edits).iter().map(edit).collect();
    edits.sort_by_key(|(range, _)| range.start);
    let mut text = text.to_owned();
    for (range, new) in edits.into_iter().rev() {
        text.replace_range(range, &new);
    }
    text
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// One text field of each item of a list.
#[track_caller]
pub fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    list(items).iter().map(|item| item[field].as_str().unwrap()).collect()
}
