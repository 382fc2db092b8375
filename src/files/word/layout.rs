//! Ties the text of a Word document to its XML. A `view` is a range of that text, and an `element`
//! an index into the XML of a part.

use std::{borrow::Cow, ops::Range};

use super::merge::Merge;
use crate::files::xml::Element;

/// A paragraph, or what holds some: a body, a table, a row, a cell, a note or a text box.
pub struct Block {
    pub element: usize,
    /// With the separator after it.
    pub view: Range<usize>,
    pub content: Content,
}

pub enum Content {
    Blocks(Vec<Block>),
    Paragraph(Vec<Atom>),
}

/// Some of a paragraph's text.
pub struct Atom {
    pub view: Range<usize>,
    /// The children of runs that go when it is replaced.
    pub elements: Vec<usize>,
    /// The run, or other element, whose `rPr` a fill takes.
    pub format: usize,
    pub shown: Shown,
}

pub enum Shown {
    /// The text of one `t`, which can be cut anywhere.
    Text,
    /// A tab, a break, or a line to write on.
    Sign,
    /// A picture or the mark of a note, which has no text and goes only with text that is dropped.
    Object,
    Merge(Merge),
    /// A content control that shows its placeholder.
    Control(usize),
    /// A legacy text field, with its closing `fldChar` and whether it has a result yet.
    TextInput {
        end: usize,
        has_result: bool,
    },
    /// A legacy drop-down's `ddList`.
    DropDown(usize),
}

/// A blank that Word itself marks.
#[derive(Clone, Debug, Default)]
pub struct Field {
    pub range: Range<usize>,
    /// What it is called, most telling first.
    pub names: Vec<String>,
    pub options: Vec<String>,
    /// The picture of its date, such as `d MMMM yyyy`.
    pub picture: Option<String>,
    /// Whether it is only a paragraph in italics, which may be an instruction.
    pub is_aside: bool,
}

/// The `val` of a child.
pub fn value<'a>(element: Element<'a>, child: &str) -> Option<Cow<'a, str>> {
    element.child(child)?.attribute("val")
}

/// Whether a property is there, and not switched off.
pub fn is_on(properties: Option<Element>, name: &str) -> bool {
    let is_off = |value: Cow<str>| ["0", "false", "off", "none"].contains(&&*value);
    properties
        .and_then(|it| it.child(name))
        .is_some_and(|it| !it.attribute("val").is_some_and(is_off))
}

/// The options of a content control: the text that each shows, and the value that it stores.
pub fn options(control: Element<'_>) -> Vec<(Cow<'_, str>, Cow<'_, str>)> {
    let items = control.child("sdtPr").into_iter().flat_map(|it| it.all("listItem"));
    // The item without a value is the prompt.
    let valued =
        items.filter_map(|it| Some((it, it.attribute("value").filter(|it| !it.is_empty())?)));
    valued
        .map(|(item, value)| (item.attribute("displayText").unwrap_or(value.clone()), value))
        .collect()
}

/// The picture of a date picker.
pub fn picture_of(control: Element<'_>) -> Option<Cow<'_, str>> {
    value(control.child("sdtPr")?.child("date")?, "dateFormat")
}
