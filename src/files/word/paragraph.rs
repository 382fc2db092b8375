//! Reads one paragraph: its text as Word shows it, and the fields and controls that are blanks.

use std::sync::LazyLock;

use regex::Regex;

use super::layout::{Atom, Field, Shown, is_on, options, picture_of, value};
use super::merge::{self, Merge, NESTED};
use crate::files::xml::Element;

/// How a blank without a name, or an underlined tab, appears in the text.
const LINE: &str = "________";

/// Names that Word makes up, and its prompts for controls that nobody has named.
static NAMELESS: LazyLock<Regex> = pattern!(
    r"(?i)^(?:(?:texte?|texto|dropdown|goog_rdk_) ?\d*|[\d_ -]*|(?:click|tap) .*(?:text|date)\.?|choose an item\.?)$"
);

static PROMPT: LazyLock<Regex> = pattern!(r"(?i)^(?:[\[<]|(?:enter|type|insert|click|your) )");

pub struct Paragraph<'a, 'x> {
    pub text: &'a mut String,
    pub fields: &'a mut Vec<Field>,
    /// What stands for a line break.
    pub line_break: &'a str,
    pub atoms: Vec<Atom>,
    /// The drawings, which may hold text boxes.
    pub drawings: Vec<Element<'x>>,
}

/// Whether a content control stands for one value, and shows its prompt in place of it.
fn is_placeholder(element: &Element) -> bool {
    let properties = (element.name() == "sdt").then(|| element.child("sdtPr")).flatten();
    let is_other = |it: Element| {
        ["sdt", "tr", "picture", "checkbox", "docPartObj", "docPartList", "equation"]
            .contains(&it.name())
    };
    is_on(properties, "showingPlcHdr")
        && !element.descendants().any(is_other)
        && element.all("tc").count() < 2
        && element.all("r").next().is_some()
}

/// The children of the runs that Word shows, with the fields and controls that are one blank each.
fn leaves<'x>(parent: Element<'x>, found: &mut Vec<Element<'x>>) {
    for child in parent.children() {
        match child.name() {
            "r" if is_on(child.child("rPr"), "vanish") => {}
            "r" => found.extend(child.children().filter(|it| it.name() != "rPr")),
            "sdt" if is_placeholder(&child) => found.push(child),
            "fldSimple"
                if child.attribute("instr").is_some_and(|it| Merge::parse(&it).is_some()) =>
            {
                found.push(child);
            }
            "del" | "moveFrom" | "pPr" | "sdtPr" | "oMath" | "oMathPara" | "Fallback" => {}
            _ => leaves(child, found),
        }
    }
}

fn text_of(leaves: &[Element]) -> String {
    leaves.iter().filter(|it| it.name() == "t").map(|it| it.text()).collect()
}

fn is_underlined(leaf: &Element) -> bool {
    is_on(leaf.parent().child("rPr"), "u")
}

fn is_space(leaf: &Element) -> bool {
    leaf.name() == "tab" || leaf.name() == "t" && leaf.text().trim().is_empty()
}

fn mark(leaf: &Element, kind: &str) -> bool {
    leaf.name() == "fldChar" && leaf.attribute("fldCharType").is_some_and(|it| it == kind)
}

impl<'x> Paragraph<'_, 'x> {
    pub fn read(&mut self, paragraph: Element<'x>) {
        let mut above = paragraph.ancestors().take_while(|it| it.name() != "txbxContent");
        if let Some(control) = above.find(is_placeholder) {
            if control.all("p").next().is_some_and(|first| first.index == paragraph.index) {
                self.control(control);
            }
            return;
        }
        let mut all = Vec::new();
        leaves(paragraph, &mut all);
        let stops = paragraph.child("pPr").and_then(|it| it.child("tabs"));
        let stops = stops.iter().flat_map(|it| it.children());
        let set = stops.filter(|it| it.attribute("val").is_none_or(|it| it != "clear"));
        let is_ruled = |it: Element| it.attribute("leader").is_some_and(|it| it == "underscore");
        let start = self.text.len();
        self.sequence(&all, &Vec::from_iter(set.map(is_ruled)));
        let mut words = all.iter().filter(|it| it.name() == "t" && !is_space(it)).peekable();
        if words.peek().is_some() && words.all(|it| is_on(it.parent().child("rPr"), "i")) {
            let range = start..start + self.text[start..].trim_end().len();
            self.fields.push(Field { range, is_aside: true, ..Field::default() });
        }
    }

    /// `ruled` tells for each tab stop whether a line leads to it.
    fn sequence(&mut self, all: &[Element<'x>], ruled: &[bool]) {
        let (mut at, mut tabs) = (0, 0);
        while let Some(&leaf) = all.get(at) {
            if let Some(length) = mark(&leaf, "begin").then(|| self.field(&all[at..])).flatten() {
                at += length;
                continue;
            }
            let count = all[at..].iter().take_while(|it| is_space(it) && is_underlined(it)).count();
            let line = &all[at..at + count];
            let beside = [at.checked_sub(1).map(|it| &all[it]), all.get(at + count)];
            let is_word = |it: &&Element| it.name() == "t" && is_underlined(it);
            let is_line = !beside.iter().flatten().any(is_word)
                && (line.iter().any(|it| it.name() == "tab") || text_of(line).chars().count() > 2);
            let is_ruled = leaf.name() == "tab" && ruled.get(tabs) == Some(&true);
            let taken = if is_line { line } else { &all[at..=at] };
            if is_line || is_ruled {
                self.add(LINE, taken, leaf.parent(), Shown::Sign);
            } else {
                self.leaf(leaf);
            }
            tabs += taken.iter().filter(|it| it.name() == "tab").count();
            at += taken.len();
        }
    }

    fn leaf(&mut self, leaf: Element<'x>) {
        let (text, shown) = match leaf.name() {
            "t" => (leaf.text().replace(['\n', '\r'], " "), Shown::Text),
            "tab" | "ptab" => ("\t".into(), Shown::Sign),
            "br" | "cr" => (self.line_break.into(), Shown::Sign),
            "noBreakHyphen" => ("-".into(), Shown::Sign),
            "sdt" => return self.control(leaf),
            "fldSimple" => {
                let found = leaf.attribute("instr").and_then(|it| Merge::parse(&it));
                let format = leaf.all("r").next().unwrap_or(leaf);
                return found.into_iter().for_each(|it| self.merge(it, &[leaf], format));
            }
            "footnoteReference" | "endnoteReference" | "drawing" | "pict" | "object"
            | "AlternateContent" => {
                let (view, format) = (self.text.len()..self.text.len(), leaf.parent().index);
                self.atoms.push(Atom {
                    view,
                    elements: vec![leaf.index],
                    format,
                    shown: Shown::Object,
                });
                return self.drawings.push(leaf);
            }
            _ => return,
        };
        self.add(&text, &[leaf], leaf.parent(), shown);
    }

    /// Reads the field that `all` start with and returns its length, if it ends among them.
    fn field(&mut self, all: &[Element<'x>]) -> Option<usize> {
        let (mut depth, mut separator, mut instruction) = (0, None, String::new());
        let (mut inner, mut has_merge) = (String::new(), false);
        let end = all.iter().enumerate().position(|(at, leaf)| {
            depth += i32::from(mark(leaf, "begin")) - i32::from(mark(leaf, "end"));
            if depth == 1 && mark(leaf, "separate") {
                separator = Some(at);
            } else if depth == 1 && leaf.name() == "instrText" {
                instruction += &leaf.text();
            } else if depth == 2 && separator.is_none() && leaf.name() == "instrText" {
                inner += &leaf.text();
            } else if depth == 1
                && separator.is_none()
                && (leaf.name() == "fldSimple" || mark(leaf, "end"))
            {
                let own = leaf
                    .attribute("instr")
                    .map_or_else(|| std::mem::take(&mut inner), String::from);
                let name = Merge::parse(&own).map(|(name, _)| name);
                has_merge |= name.is_some() || own.contains("MERGEFIELD");
                instruction +=
                    &name.map_or(" ? ? ? ".to_owned(), |name| format!("{NESTED}{name}{NESTED}"));
            }
            depth == 0
        })?;
        let result = &all[separator.map_or(end, |at| at + 1)..end];
        let format = result.iter().find(|it| it.name() == "t").unwrap_or(&all[1]).parent();
        let (data, shown) = (all[0].child("ffData"), text_of(result));
        let names = ["statusText", "name"].into_iter().filter_map(|it| value(data?, it));
        let names = names.map(String::from);
        let (command, rest) =
            instruction.trim().split_once(' ').unwrap_or((instruction.trim(), ""));
        let default = data.and_then(|it| value(it.child("textInput")?, "default"));
        let is_prompt = PROMPT.is_match(&shown) && default.is_some_and(|it| it == shown);
        if let Some(found) = Merge::parse(&instruction) {
            self.merge(found, &all[..=end], format);
        } else if has_merge {
            self.add(
                &merge::expression(&instruction),
                &all[..=end],
                format,
                Shown::Merge(Merge::default()),
            );
        } else if command == "FORMTEXT" && (shown.trim().is_empty() || is_prompt) {
            let input = Shown::TextInput { end: all[end].index, has_result: separator.is_some() };
            self.blank([shown].into_iter().chain(names), Vec::new(), result, format, input);
        } else if let Some(list) = data.and_then(|it| it.child("ddList")) {
            let entries = list.all("listEntry").filter_map(|it| it.attribute("val"));
            let entries = Vec::from_iter(entries.map(String::from));
            match value(list, "result").and_then(|it| entries.get(it.parse::<usize>().ok()?)) {
                Some(chosen) => self.add(chosen, &[], format, Shown::Sign),
                None => self.blank(names, entries, &[], format, Shown::DropDown(list.index)),
            }
        } else if let Some(("NoMacro" | "nomacro", prompt)) = rest.trim().split_once(' ') {
            let whole = Shown::Merge(Merge::default());
            self.blank([prompt.to_owned()].into_iter(), Vec::new(), &all[..=end], format, whole);
        } else {
            self.sequence(result, &[]);
        }
        Some(end + 1)
    }

    fn merge(&mut self, (name, merge): (String, Merge), elements: &[Element], format: Element) {
        let start = self.text.len();
        let picture = merge.date.clone();
        self.add(&format!("«{name}»"), elements, format, Shown::Merge(merge));
        let range = start..self.text.len();
        self.fields.push(Field { range, names: vec![name], picture, ..Field::default() });
    }

    fn control(&mut self, control: Element) {
        let Some((properties, run)) = control.child("sdtPr").zip(control.all("r").next()) else {
            return;
        };
        let is_text =
            |it: &Element| it.parent().name() == "r" && ["t", "tab", "br"].contains(&it.name());
        let shown = Vec::from_iter(control.descendants().filter(is_text));
        let names = ["alias", "tag"].into_iter().filter_map(|it| value(properties, it));
        let names = names.map(String::from).chain([text_of(&shown)]);
        // A combo box takes any text, so its options matter only if nothing else says what it is for.
        let is_free =
            properties.child("comboBox").is_some() && value(properties, "alias").is_some();
        let options = options(control).into_iter().filter(|_| !is_free);
        let options = options.map(|(text, _)| text.into_owned()).collect();
        let format = if properties.child("rPr").is_some() { properties } else { run };
        self.blank(names, options, &shown, format, Shown::Control(control.index));
        if let Some(field) = self.fields.last_mut() {
            field.picture = picture_of(control).map(String::from);
        }
    }

    fn blank(
        &mut self,
        names: impl Iterator<Item = String>,
        mut options: Vec<String>,
        elements: &[Element],
        format: Element,
        shown: Shown,
    ) {
        let plain = |name: String| {
            let words = Vec::from_iter(name.split_whitespace()).join(" ");
            words.trim_matches(['<', '>', ':']).replace(['[', ']', '|'], "")
        };
        let names = Vec::from_iter(names.map(plain).filter(|it| !NAMELESS.is_match(it)));
        options.retain(|it| {
            it.contains(char::is_alphanumeric) && !NAMELESS.is_match(it)
                || it.parse::<u32>().is_ok()
        });
        let text = match names.first() {
            Some(name) => format!("[{name}]"),
            None if options.is_empty() => LINE.to_owned(),
            None => format!("[{}]", options.join(" / ")),
        };
        let start = self.text.len();
        self.add(&text, elements, format, shown);
        self.fields.push(Field {
            range: start..self.text.len(),
            names,
            options,
            ..Field::default()
        });
    }

    fn add(&mut self, text: &str, elements: &[Element], format: Element, shown: Shown) {
        let view = self.text.len()..self.text.len() + text.len();
        self.text.push_str(text);
        let elements = elements.iter().map(|it| it.index).collect();
        self.atoms.extend((!text.is_empty()).then_some(Atom {
            view,
            elements,
            format: format.index,
            shown,
        }));
    }
}
