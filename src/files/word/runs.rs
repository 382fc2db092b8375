//! Makes the edits of one paragraph, by cutting its runs and putting new ones between them.

use std::{collections::BTreeMap, ops::Range};

use super::{
    layout::{Atom, Shown, picture_of},
    picture::stored_date,
    tracking::Tracking,
};
use crate::{
    edit::Edit,
    files::xml::{Element, Xml, escape},
};

/// Takes some of a `t`, or all (`0..1`) or none of another element, and puts runs after that.
type Cut = (Range<usize>, String);

pub struct Runs<'a, 't> {
    pub xml: &'a Xml,
    pub text: &'a str,
    /// The id of the style that greys a placeholder.
    pub placeholder_style: &'a str,
    pub tracking: Option<&'a mut Tracking<'t>>,
    /// What to call this place in a comment, if the comment cannot stand here.
    pub outside: Option<&'a str>,
    /// Whether the paragraph is itself an insertion, so that nothing in it is marked as deleted.
    pub is_new: bool,
}

fn overlaps(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

fn properties(holder: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    holder.child("rPr").into_iter().flat_map(Element::children)
}

fn text_element(name: &str, text: &str) -> String {
    format!(r#"<w:{name} xml:space="preserve">{}</w:{name}>"#, escape(text))
}

impl Runs<'_, '_> {
    /// The edits of the XML for `edits` of the text, which are in order.
    pub fn edit(&mut self, paragraph: Element, atoms: &[Atom], edits: &[Edit]) -> Vec<Edit> {
        let (mut cuts, mut result) = (BTreeMap::<usize, Vec<Cut>>::new(), Vec::new());
        let is_kept = |atom: &&Atom| {
            let next = edits.get(edits.partition_point(|edit| edit.range.end < atom.view.end));
            !self.text[atom.view.clone()].trim().is_empty()
                && next.is_none_or(|edit| atom.view.start < edit.range.start)
        };
        let mut usual = Vec::from_iter(
            atoms
                .iter()
                .filter(is_kept)
                .flat_map(|it| properties(self.xml.at(it.format)))
                .map(Element::source),
        );
        usual.dedup();
        for edit in edits {
            let first = atoms.partition_point(|atom| atom.view.end <= edit.range.start);
            let count =
                atoms[first..].iter().take_while(|it| overlaps(&it.view, &edit.range)).count();
            let touched = &atoms[first..first + count];
            let inside = |atom: &Atom| {
                edit.range.start.max(atom.view.start)..edit.range.end.min(atom.view.end)
            };
            let has_letter = |it: &&Atom| self.text[inside(it)].contains(char::is_alphanumeric);
            let beside = atoms[..first].last().or(atoms.get(first));
            let model = touched.iter().find(has_letter).or(touched.first()).or(beside);
            let format = model.map(|it| self.xml.at(it.format)).or(paragraph.child("pPr"));
            let mut new =
                self.fill(edit, touched.first().map(|it| &it.shown), format, &usual, &mut result);
            for (index, atom) in touched.iter().enumerate() {
                self.prepare(atom, &edit.text, &mut result);
                let Range { start, end } = inside(atom);
                let stays = matches!(atom.shown, Shown::Object) && !edit.text.is_empty();
                for &element in atom.elements.iter().filter(|_| !stays) {
                    let range = match atom.shown {
                        Shown::Text => start - atom.view.start..end - atom.view.start,
                        _ => 0..self.length(element),
                    };
                    // A control's other paragraphs stay empty, so its fill goes first.
                    let takes_fill = match atom.shown {
                        Shown::Control(_) => true,
                        _ => index + 1 == count && atom.elements.last() == Some(&element),
                    };
                    let new = if takes_fill { std::mem::take(&mut new) } else { String::new() };
                    cuts.entry(element).or_default().push((range, new));
                }
            }
            match (touched.last().map(|it| &it.shown), atoms[..first].last()) {
                _ if new.is_empty() => {}
                (Some(Shown::DropDown(_)), _) => {}
                (Some(&Shown::TextInput { end, has_result }), _) => {
                    let separator = r#"<w:r><w:fldChar w:fldCharType="separate"/></w:r>"#;
                    new.insert_str(0, if has_result { "" } else { separator });
                    cuts.entry(end).or_default().push((0..0, new));
                }
                (_, Some(Atom { elements, shown: Shown::Text | Shown::Sign, .. }))
                    if let Some(&last) = elements.last() =>
                {
                    let end = self.length(last);
                    cuts.entry(last).or_default().push((end..end, new));
                }
                _ => result.push(paragraph.append(&new)),
            }
        }
        result
            .extend(cuts.into_iter().map(|(element, cuts)| self.cut(self.xml.at(element), &cuts)));
        result
    }

    fn length(&self, element: usize) -> usize {
        let element = self.xml.at(element);
        if element.name() == "t" { element.text().len() } else { 1 }
    }

    /// Tells a control or a drop-down that it has a value.
    fn prepare(&self, atom: &Atom, value: &str, edits: &mut Vec<Edit>) {
        match atom.shown {
            Shown::Control(control) => {
                let Some(properties) = self.xml.at(control).child("sdtPr") else { return };
                edits.extend(properties.child("showingPlcHdr").map(|it| it.replace("")));
                let day = picture_of(self.xml.at(control)).and_then(|it| stored_date(value, &it));
                let date = properties.child("date").filter(|it| it.attribute("fullDate").is_none());
                edits.extend(
                    date.zip(day)
                        .map(|(it, day)| it.add_attribute(&format!(r#"w:fullDate="{day}""#))),
                );
                let plain = properties.child("text").filter(|_| value.contains('\n'));
                edits.extend(plain.map(|it| it.replace(r#"<w:text w:multiLine="1"/>"#)));
            }
            Shown::DropDown(list) => {
                let is_chosen = |it: Element| it.attribute("val").is_some_and(|it| it == value);
                let chosen = self.xml.at(list).all("listEntry").position(is_chosen);
                edits.extend(
                    chosen.map(|it| {
                        self.xml.at(list).prepend(&format!(r#"<w:result w:val="{it}"/>"#))
                    }),
                );
            }
            _ => {}
        }
    }

    /// The run of a fill. It keeps a highlight or a grey only if the rest of the paragraph has it.
    fn fill(
        &mut self,
        edit: &Edit,
        shown: Option<&Shown>,
        format: Option<Element>,
        usual: &[&str],
        edits: &mut Vec<Edit>,
    ) -> String {
        let text = match shown {
            _ if edit.text.is_empty() => return String::new(),
            Some(Shown::Merge(merge)) => merge.apply(&edit.text),
            _ => edit.text.clone(),
        };
        let old = &self.text[edit.range.clone()];
        let was_instruction =
            usual.is_empty() && old.starts_with(char::is_alphabetic) && old.contains(' ');
        let is_dark = |rgb: u32| 3 * (rgb >> 16) + 6 * (rgb >> 8 & 0xFF) + (rgb & 0xFF) < 1280;
        let is_mark = |property: &Element| {
            let value = property.attribute("val").unwrap_or_default();
            let is_grey =
                |rgb: u32| rgb.is_multiple_of(0x010101) && (0x50..0xE0).contains(&(rgb & 0xFF));
            match property.name() {
                "rPrChange" | "ins" | "del" | "moveFrom" | "moveTo" => true,
                "rStyle" => value == self.placeholder_style,
                _ if usual.contains(&property.source()) => false,
                "i" | "iCs" => was_instruction,
                "highlight" => true,
                // Text on a dark ground is light, and would vanish without it.
                "shd" => !property
                    .attribute("fill")
                    .and_then(|it| u32::from_str_radix(&it, 16).ok())
                    .is_some_and(is_dark),
                "color" => u32::from_str_radix(&value, 16).is_ok_and(is_grey),
                _ => false,
            }
        };
        let kept: String = format
            .into_iter()
            .flat_map(properties)
            .filter(|it| !is_mark(it))
            .map(Element::source)
            .collect();
        let kept = if kept.is_empty() { kept } else { format!("<w:rPr>{kept}</w:rPr>") };
        let lines = Vec::from_iter(text.split(['\n', '\u{B}']).map(|line| {
            Vec::from_iter(line.split('\t').map(|it| text_element("t", it))).join("<w:tab/>")
        }));
        let run = format!("<w:r>{kept}{}</w:r>", lines.join("<w:br/>"));
        let Some(tracking) = &mut self.tracking else { return run };
        let run = if self.is_new { run } else { tracking.wrap("ins", &run) };
        let Some(remark) = (tracking.remark)(edit) else { return run };
        // A legacy drop-down has no run of its own, and a control for plain text has room for no comment.
        let control = if let Some(&Shown::Control(control)) = shown {
            Some(self.xml.at(control))
        } else {
            None
        };
        let plain = control.filter(|it| {
            it.child("sdtPr").is_some_and(|it| {
                it.children()
                    .any(|it| ["text", "date", "dropDownList", "comboBox"].contains(&it.name()))
            })
        });
        let is_enclosed = matches!(shown, Some(Shown::DropDown(_)))
            || plain.is_some_and(|it| it.all("p").next().is_some());
        match self.outside.or(is_enclosed.then_some("a form field")) {
            None if let Some(end) = plain.map(|it| it.range().end) => {
                edits.push(Edit { range: end..end, text: tracking.comment("", &remark) });
                run
            }
            None => tracking.comment(&run, &remark),
            Some(place) => {
                tracking.comment_elsewhere(&format!("“{}” in {place}: {remark}", edit.text));
                run
            }
        }
    }

    /// Splits a run around one of its children.
    fn cut(&mut self, element: Element, cuts: &[Cut]) -> Edit {
        if element.name() == "fldSimple" {
            return element.replace(self.deleted_field(element) + &cuts[0].1);
        }
        let (run, text) = (element.parent(), element.text());
        let open = format!("{}{}", run.start_tag(), run.child("rPr").map_or("", Element::source));
        let close = format!("</{}>", run.full_name());
        let piece = |range: Range<usize>, is_deleted: bool| {
            let child = match (element.name(), is_deleted) {
                _ if range.is_empty() => return None,
                ("t", false) => text_element("t", &text[range]),
                ("t", true) => text_element("delText", &text[range]),
                ("instrText", true) => text_element("delInstrText", &text),
                _ => element.source().to_owned(),
            };
            Some(format!("{open}{child}{close}"))
        };
        let (mut runs, mut done) = (String::new(), 0);
        for (range, new) in cuts {
            runs.extend(piece(done..range.start, false));
            runs.extend(piece(range.clone(), true).map(|it| self.deleted(&it)));
            match self.tracking.as_mut().filter(|_| run.parent().name() == "ins" && !new.is_empty())
            {
                Some(tracking) => runs += &tracking.interrupt(run.parent(), new),
                None => runs += new,
            }
            done = range.end;
        }
        runs.extend(piece(done..self.length(element.index), false));
        if run.children().all(|it| it.index == element.index || it.name() == "rPr") {
            run.replace(runs)
        } else {
            element.replace(format!("{close}{runs}{open}"))
        }
    }

    fn deleted(&mut self, runs: &str) -> String {
        let tracking = self.tracking.as_mut().filter(|_| !self.is_new);
        tracking.map(|it| it.wrap("del", runs)).unwrap_or_default()
    }

    /// A simple field cannot be marked as deleted, so it is spelled out as a complex one.
    fn deleted_field(&mut self, field: Element) -> String {
        let mark = |kind: &str| format!(r#"<w:fldChar w:fldCharType="{kind}"/>"#);
        let shown: String = field.all("t").map(Element::text).collect();
        let instruction =
            text_element("delInstrText", &field.attribute("instr").unwrap_or_default());
        let format = field.all("rPr").next().map_or("", Element::source);
        let children = [
            mark("begin"),
            instruction,
            mark("separate"),
            text_element("delText", &shown),
            mark("end"),
        ];
        self.deleted(&children.map(|child| format!("<w:r>{format}{child}</w:r>")).concat())
    }
}
