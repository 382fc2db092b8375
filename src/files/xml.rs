//! An index of the elements of an XML text by their bytes, so that it can be edited in place.

use std::{borrow::Cow, iter::successors, ops::Range};

use anyhow::{Result, anyhow, bail, ensure};
use quick_xml::{
    Reader,
    escape::unescape,
    events::{Event, attributes::Attributes},
};

use crate::edit::Edit;

const MAX_DEPTH: usize = 200;

pub struct Xml {
    pub text: String,
    /// In document order.
    nodes: Vec<Node>,
}

struct Node {
    range: Range<usize>,
    content: Range<usize>,
    name_end: usize,
    parent: usize,
    /// The index after its last descendant.
    next: usize,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    xml: &'a Xml,
    pub index: usize,
}

impl Xml {
    pub fn parse(text: String) -> Result<Self> {
        let (mut reader, mut nodes) = (Reader::from_str(&text), Vec::<Node>::new());
        let mut open: Vec<usize> = Vec::new();
        loop {
            let start = reader.buffer_position() as usize;
            // The parser's error repeats its own source.
            let event = reader.read_event().map_err(|error| anyhow!("{error}"))?;
            let end = reader.buffer_position() as usize;
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    ensure!(open.len() < MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
                    let (index, parent) = (nodes.len(), open.last().copied().unwrap_or(0));
                    let name_end = start + 1 + tag.name().into_inner().len();
                    let (range, content) = (start..end, end..end);
                    nodes.push(Node { range, content, name_end, parent, next: index + 1 });
                    open.extend(matches!(event, Event::Start(_)).then_some(index));
                }
                Event::End(_) => {
                    let next = nodes.len();
                    let Some(node) = open.pop().map(|it| &mut nodes[it]) else { continue };
                    (node.content.end, node.range.end, node.next) = (start, end, next);
                }
                Event::DocType(_) => bail!("it declares a document type, which is never read"),
                Event::GeneralRef(_) => _ = unescape(&text[start..end])?,
                Event::Eof => break,
                _ => {}
            }
        }
        ensure!(open.is_empty() && !nodes.is_empty(), "it ends too early");
        Ok(Self { text, nodes })
    }

    pub fn root(&self) -> Element<'_> {
        self.at(0)
    }

    pub fn at(&self, index: usize) -> Element<'_> {
        Element { xml: self, index }
    }
}

fn local(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, local)| local)
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node {
        &self.xml.nodes[self.index]
    }

    /// With its prefix.
    pub fn full_name(self) -> &'a str {
        &self.xml.text[self.node().range.start + 1..self.node().name_end]
    }

    pub fn name(self) -> &'a str {
        local(self.full_name())
    }

    pub fn range(self) -> Range<usize> {
        self.node().range.clone()
    }

    /// All of it, as it is typed.
    pub fn source(self) -> &'a str {
        &self.xml.text[self.range()]
    }

    pub fn start_tag(self) -> &'a str {
        &self.xml.text[self.node().range.start..self.node().content.start]
    }

    /// By its name without a prefix.
    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        let tag = self.start_tag().trim_end_matches(['/', '>']);
        let mut all = Attributes::new(tag, 1 + self.full_name().len()).flatten();
        match all.find(|it| local(it.key.into_inner()) == name)?.value {
            Cow::Borrowed(value) => unescape(value).ok(),
            Cow::Owned(value) => Some(unescape(&value).ok()?.into_owned().into()),
        }
    }

    /// The text that is directly in it, in pieces: the one before each child, and the last.
    pub fn texts(self) -> impl Iterator<Item = Cow<'a, str>> {
        let content = &self.node().content;
        let starts = [content.start].into_iter().chain(self.children().map(|it| it.range().end));
        let ends = self.children().map(|it| it.range().start).chain([content.end]);
        starts.zip(ends).map(move |(start, end)| {
            let typed = &self.xml.text[start..end];
            match typed.strip_prefix("<![CDATA[").and_then(|it| it.strip_suffix("]]>")) {
                Some(literal) => literal.into(),
                None => unescape(typed).unwrap_or(typed.into()),
            }
        })
    }

    /// The text before its first child.
    pub fn text(self) -> Cow<'a, str> {
        self.texts().next().unwrap_or_default()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside = move |index: usize| (index < self.node().next).then(|| self.xml.at(index));
        successors(inside(self.index + 1), move |child| inside(child.node().next))
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.children().find(|it| it.name() == name)
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.node().next).map(move |index| self.xml.at(index))
    }

    /// The descendants of this name.
    pub fn all(self, name: &'a str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |it| it.name() == name)
    }

    /// The root is its own.
    pub fn parent(self) -> Self {
        self.xml.at(self.node().parent)
    }

    /// Nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |it| (it.index > 0).then(|| it.parent())).skip(1)
    }

    pub fn replace(self, text: impl Into<String>) -> Edit {
        Edit { range: self.range(), text: text.into() }
    }

    pub fn set_content(self, xml: &str) -> Edit {
        self.put(self.node().content.clone(), xml)
    }

    pub fn prepend(self, xml: &str) -> Edit {
        self.put(self.node().content.start..self.node().content.start, xml)
    }

    pub fn append(self, xml: &str) -> Edit {
        self.put(self.node().content.end..self.node().content.end, xml)
    }

    pub fn add_attribute(self, attribute: &str) -> Edit {
        let at = self.node().name_end;
        Edit { range: at..at, text: format!(" {attribute}") }
    }

    /// An element without an end tag gets one.
    fn put(self, range: Range<usize>, xml: &str) -> Edit {
        let end = self.range().end;
        if range.end < end {
            return Edit { range, text: xml.to_owned() };
        }
        Edit { range: end - 2..end, text: format!(">{xml}</{}>", self.full_name()) }
    }
}

/// Text as XML, without the characters that XML cannot hold.
pub fn escape(text: &str) -> String {
    let is_illegal = |c: char| c < ' ' && !"\t\n".contains(c) || "\u{FFFE}\u{FFFF}".contains(c);
    quick_xml::escape::escape(text.replace(is_illegal, "")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit;

    #[test]
    fn elements_are_edited_where_they_stand() {
        let xml = Xml::parse("<?xml?><a:r x='1&amp;'><a:e/> <t>é&lt;</t></a:r>".into()).unwrap();
        let (root, children) = (xml.root(), Vec::from_iter(xml.root().children()));
        assert_eq!((root.name(), root.attribute("x").unwrap()), ("r", "1&".into()));
        assert_eq!(children[1].text(), "é<");
        let edits = [children[0].append("<b/>"), children[1].set_content(&escape("\0&"))];
        let expected = "<?xml?><a:r x='1&amp;'><a:e><b/></a:e> <t>&amp;</t></a:r>";
        assert_eq!(edit::apply(&xml.text, &edits), expected);
    }

    #[test]
    fn entities_and_torn_text_are_refused() {
        for text in ["<!DOCTYPE a [<!ENTITY e 'x'>]><a/>", "<a>&e;</a>", "<a><b></a>", "<a>", ""] {
            assert!(Xml::parse(text.into()).is_err(), "{text}");
        }
    }
}
