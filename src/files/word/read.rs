//! Lays the parts of a Word document out as text: a paragraph or a table's row on each line, with
//! `#` before a heading, `-` before a list item, and `¶` between the lines of a cell.

use std::{collections::HashMap, ops::Range};

use super::{
    layout::{Block, Content, Field, value},
    paragraph::Paragraph,
};
use crate::files::xml::Element;

const IN_CELL: &str = " ¶ ";

#[derive(Default)]
pub struct Reader {
    pub text: String,
    pub fields: Vec<Field>,
    /// The text of each paragraph.
    pub paragraphs: Vec<Range<usize>>,
    /// The names of the styles in lower case, by their ids, which differ between languages.
    pub styles: HashMap<String, String>,
}

/// A text box, and its copy for older programs.
type TextBox<'x> = (Element<'x>, Option<Element<'x>>);

impl Reader {
    /// The block of a whole part, then those of its text boxes.
    pub fn part(&mut self, root: Element) -> Vec<Block> {
        let mut boxes = Vec::new();
        let (mut blocks, mut next) = (vec![self.container(root, false, &mut boxes)], 0);
        while let Some(&(own, copy)) = boxes.get(next) {
            let start = self.text.len();
            blocks.push(self.container(own, false, &mut boxes));
            next += 1;
            // The copy gets the same view, and so the same fills.
            let Some(copy) = copy else { continue };
            let (text, counts) =
                (self.text.split_off(start), (self.fields.len(), self.paragraphs.len()));
            let block = self.container(copy, false, &mut Vec::new());
            blocks.extend((self.text[start..] == text).then_some(block));
            self.text.replace_range(start.., &text);
            self.fields.truncate(counts.0);
            self.paragraphs.truncate(counts.1);
        }
        self.text.push('\n');
        blocks
    }

    fn container<'x>(
        &mut self,
        element: Element<'x>,
        in_cell: bool,
        boxes: &mut Vec<TextBox<'x>>,
    ) -> Block {
        let (start, name, mut blocks) = (self.text.len(), element.name(), Vec::<Block>::new());
        let is_drawn = !in_cell && ["tr", "tc"].contains(&name);
        self.text.push_str(if is_drawn && name == "tr" { "| " } else { "" });
        for child in element.children() {
            match child.name() {
                "p" => blocks.push(self.paragraph(child, in_cell || name == "tc", boxes)),
                "tr" if child.child("trPr").is_some_and(|it| it.child("del").is_some()) => {}
                "del" | "moveFrom" | "Fallback" => {}
                _ if child.all("p").next().is_none() => {}
                _ => blocks.push(self.container(child, in_cell || name == "tc", boxes)),
            }
        }
        if is_drawn && name == "tc" && self.text[start..].ends_with(IN_CELL) {
            let end = self.text.len() - IN_CELL.len();
            self.text.replace_range(end.., " | ");
            blocks.iter_mut().for_each(|block| shorten(block, self.text.len()));
        } else if is_drawn && name == "tr" {
            self.text.pop();
            self.text.push('\n');
        } else if name == "tbl" && !in_cell {
            self.text.push('\n');
        }
        Block {
            element: element.index,
            view: start..self.text.len(),
            content: Content::Blocks(blocks),
        }
    }

    fn paragraph<'x>(
        &mut self,
        element: Element<'x>,
        in_cell: bool,
        boxes: &mut Vec<TextBox<'x>>,
    ) -> Block {
        let (start, properties) = (self.text.len(), element.child("pPr"));
        let style = properties.and_then(|it| self.styles.get(&*value(it, "pStyle")?));
        let is = |kind: &str| style.is_some_and(|name| name.starts_with(kind));
        let numbering = properties.and_then(|it| value(it.child("numPr")?, "numId"));
        let marker = match numbering {
            _ if in_cell => "",
            _ if is("heading") || is("title") => "# ",
            Some(id) if id != "0" => "- ",
            None if is("list bullet") || is("list number") => "- ",
            _ => "",
        };
        self.text.push_str(marker);
        let line_break = if in_cell { IN_CELL } else { "\n" };
        let (text, fields) = (&mut self.text, &mut self.fields);
        let mut paragraph =
            Paragraph { text, fields, line_break, atoms: Vec::new(), drawings: Vec::new() };
        paragraph.read(element);
        let Paragraph { atoms, drawings, .. } = paragraph;
        for drawing in drawings {
            let inside = |holder: Option<Element<'x>>| {
                let all = holder.into_iter().flat_map(|it| it.all("txbxContent"));
                let is_outermost = move |it: &Element| {
                    it.ancestors()
                        .take_while(|it| it.index > drawing.index)
                        .all(|it| it.name() != "txbxContent")
                };
                all.filter(is_outermost)
            };
            let mut copies = inside(drawing.child("Fallback"));
            boxes.extend(
                inside(drawing.child("Choice").or(Some(drawing))).map(|it| (it, copies.next())),
            );
        }
        self.paragraphs.push(start + marker.len()..self.text.len());
        self.text.push_str(line_break);
        Block {
            element: element.index,
            view: start..self.text.len(),
            content: Content::Paragraph(atoms),
        }
    }
}

fn shorten(block: &mut Block, end: usize) {
    block.view.end = block.view.end.min(end);
    if let Content::Blocks(blocks) = &mut block.content {
        blocks.last_mut().into_iter().for_each(|last| shorten(last, end));
    }
}
