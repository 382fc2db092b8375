//! Word documents, as a text that can be edited. The edits go back into the XML in place, and all
//! else in the file stays as it is.

mod binding;
mod blocks;
mod layout;
mod merge;
mod paragraph;
mod picture;
mod read;
mod runs;
mod tracking;

use std::{ops::Range, sync::Arc};

use anyhow::{Context, Result, ensure};
pub use layout::Field;
pub use picture::date_form;
use serde::Serialize;
pub use tracking::Remark;

use self::{
    layout::{Block, Content},
    read::Reader,
    runs::Runs,
    tracking::Tracking,
};
use super::{
    package::{Changed, Package, Part},
    xml::Element,
};
use crate::edit::{Edit, Stretch};

const CONTENT_TYPES: &str = "[Content_Types].xml";
/// How many characters of a paragraph tell it from the others.
const EXCERPT: usize = 80;

pub struct Word {
    package: Package,
    pub text: String,
    pub fields: Vec<Field>,
    paragraphs: Vec<Range<usize>>,
    /// The body first.
    stories: Vec<Story>,
    comments: Option<Part>,
    placeholder_style: String,
}

/// A part that has text.
struct Story {
    part: Part,
    /// The whole, then the text boxes.
    blocks: Vec<Block>,
    /// The index of its first paragraph among all.
    first: usize,
}

/// Where something is in a Word document. Paragraphs count from 1 in each part.
#[derive(Clone, Debug, Serialize)]
pub struct Place {
    pub part: String,
    pub paragraph: usize,
    pub excerpt: String,
}

/// How to write a changed document.
#[derive(Clone, Copy, Default)]
pub struct Saving<'a> {
    /// To track the changes, with these comments.
    pub remark: Option<Remark<'a>>,
    /// Whether it is to be a template (.dotx) or a document, if not the same as before.
    pub as_template: Option<bool>,
}

impl Word {
    pub fn open(bytes: Arc<[u8]>) -> Result<Self> {
        let package = Package::open(bytes)?;
        let main = package.related("")?.into_iter().find(|(kind, _)| kind == "officeDocument");
        let main = package.part(&main.context("it is a ZIP archive, but no Word document")?.1)?;
        ensure!(main.xml.root().name() == "document", "it is an office file, but no Word document");
        let mut related = package.related(&main.name)?;
        related.sort();
        related.dedup();
        let of_kind = |kind: &'static str| {
            related.iter().filter(move |it| it.0 == kind).map(|(_, name)| package.part(name))
        };
        let mut reader = Reader::default();
        for styles in of_kind("styles") {
            let named = |style: Element| {
                Some((
                    style.attribute("styleId")?.into(),
                    layout::value(style, "name")?.to_lowercase(),
                ))
            };
            reader.styles.extend(styles?.xml.root().children().filter_map(named));
        }
        let others = ["header", "footer", "footnotes", "endnotes"].into_iter().flat_map(of_kind);
        let mut stories = Vec::new();
        for part in [Ok(main)].into_iter().chain(others) {
            let (part, first) = (part?, reader.paragraphs.len());
            stories.push(Story { blocks: reader.part(part.xml.root()), part, first });
        }
        let comments = of_kind("comments").next().transpose()?;
        let Reader { text, fields, paragraphs, styles } = reader;
        let grey = styles.into_iter().find(|(_, name)| name == "placeholder text");
        let placeholder_style = grey.map_or("PlaceholderText".into(), |(id, _)| id);
        Ok(Self { package, text, fields, paragraphs, stories, comments, placeholder_style })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.package.bytes
    }

    pub fn place(&self, at: usize) -> Option<Place> {
        let last = self.paragraphs.len().checked_sub(1)?;
        let index = self.paragraphs.partition_point(|paragraph| paragraph.end < at).min(last);
        let story = self.stories.iter().rfind(|story| story.first <= index)?;
        let own = &self.paragraphs[index];
        let start =
            self.text.floor_char_boundary(at.saturating_sub(EXCERPT / 2)).clamp(own.start, own.end);
        let excerpt = self.text[start..own.end].chars().take(EXCERPT).collect();
        Some(Place { part: story.name().into(), paragraph: index - story.first + 1, excerpt })
    }

    /// The whole file, with its text changed to the stretches.
    pub fn encode_with(&self, stretches: &[Stretch], saving: Saving) -> Result<Vec<u8>> {
        let (main, mut changed, mut bound) = (&self.stories[0].part, Changed::new(), Vec::new());
        let root = main.xml.root();
        let prefix = root.full_name().split_once(':').map_or("xmlns", |(prefix, _)| prefix);
        let namespace = root.attribute(prefix).unwrap_or_default();
        let parts = self.stories.iter().map(|story| &story.part).chain(&self.comments);
        let mut tracking = saving.remark.map(|remark| Tracking::new(remark, parts));
        let stretches = &itemised(&self.text, stretches);
        // The body comes last, since it takes the comments on the other parts.
        for (index, story) in self.stories.iter().enumerate().rev() {
            let (xml, mut edits) = (&story.part.xml, Vec::new());
            for (number, block) in story.blocks.iter().enumerate().rev() {
                let own = Vec::from_iter(stretches.iter().filter_map(|it| it.clip(&block.view)));
                let outside =
                    if number > 0 { Some("a text box") } else { (index > 0).then(|| story.name()) };
                let (text, placeholder_style) = (&*self.text, &*self.placeholder_style);
                let tracking = tracking.as_mut();
                let mut runs =
                    Runs { xml, text, placeholder_style, tracking, outside, is_new: false };
                blocks::write(&mut runs, block, &own, &mut edits)?;
                if xml.text.contains("dataBinding") {
                    self.bound(story, block, &own, &mut bound);
                }
            }
            let marks = tracking.as_ref().filter(|it| index == 0 && !it.elsewhere.is_empty());
            let first =
                root.all("p").find(|it| it.parent().name() == "body").or(root.all("p").next());
            edits.extend(marks.zip(first).map(|(it, first)| first.append(&it.elsewhere)));
            if !edits.is_empty() {
                edits.extend(tracking::declaration(&story.part, &namespace));
                changed.extend([story.part.encode_with(&blocks::outermost(edits))?]);
            }
        }
        binding::store(&self.package, &main.name, &bound, &mut changed)?;
        let save = |it: Tracking| {
            it.save(&self.package, (main, &namespace), self.comments.as_ref(), &mut changed)
        };
        let comments = tracking.map(save).transpose()?.flatten();
        if comments.is_some() || saving.as_template.is_some() {
            changed.extend(self.content_types(comments, saving.as_template)?);
        }
        self.package.with(changed)
    }

    /// Collects the data-bound controls whose text changes, with that text.
    fn bound<'a>(
        &self,
        story: &'a Story,
        block: &Block,
        stretches: &[Stretch],
        found: &mut Vec<(Element<'a>, String)>,
    ) {
        let control = |element: usize| {
            story
                .part
                .xml
                .at(element)
                .ancestors()
                .find(|it| it.name() == "sdt")
                .filter(|it| binding::of(*it).is_some())
        };
        match &block.content {
            Content::Blocks(blocks) => {
                blocks.iter().for_each(|it| self.bound(story, it, stretches, found))
            }
            Content::Paragraph(atoms) => {
                let owner = |atom: &layout::Atom| control(atom.format);
                for own in atoms
                    .chunk_by(|a, b| owner(a).map(|it| it.index) == owner(b).map(|it| it.index))
                {
                    let view = own[0].view.start..own[own.len() - 1].view.end;
                    let first = stretches.iter().find_map(|it| it.clip(&view));
                    let inside = |it: &Stretch| {
                        it.edits.last().is_some_and(|last| last.range.end <= view.end)
                    };
                    found.extend(
                        owner(&own[0]).zip(first.filter(inside).map(|it| it.text(&self.text))),
                    );
                }
            }
        }
    }

    fn content_types(
        &self,
        comments: Option<String>,
        as_template: Option<bool>,
    ) -> Result<Option<(String, Vec<u8>)>> {
        let types = self.package.part(CONTENT_TYPES)?;
        let declare = |name| {
            format!(r#"<Override PartName="/{name}" ContentType="{}"/>"#, tracking::COMMENTS_TYPE)
        };
        let mut edits =
            Vec::from_iter(comments.map(|name| types.xml.root().append(&declare(name))));
        let kinds = ["wordprocessingml.document.main", "wordprocessingml.template.main"];
        if let Some(wanted) = as_template.map(usize::from)
            && let Some(at) = types.xml.text.find(kinds[1 - wanted])
        {
            edits
                .push(Edit { range: at..at + kinds[1 - wanted].len(), text: kinds[wanted].into() });
        }
        (!edits.is_empty()).then(|| types.encode_with(&edits)).transpose()
    }
}

impl Story {
    /// Such as `document` or `header2`.
    fn name(&self) -> &str {
        self.part.name.rsplit('/').next().unwrap_or_default().trim_end_matches(".xml")
    }
}

/// A fill that starts more list items becomes one copy of its own item for each.
fn itemised(text: &str, stretches: &[Stretch]) -> Vec<Stretch> {
    let mut result = Vec::new();
    for stretch in stretches {
        let mut done = stretch.range.start;
        for edit in stretch.edits.iter().filter(|edit| edit.text.contains("\n- ")) {
            let start = text[..edit.range.start].rfind('\n').map_or(0, |at| at + 1);
            let end =
                text[edit.range.end..].find('\n').map_or(text.len(), |at| edit.range.end + at + 1);
            let Some(line) = stretch.clip(&(start..end)).filter(|_| {
                done <= start
                    && text[start..edit.range.start] == *"- "
                    && text[edit.range.end..end].trim().is_empty()
            }) else {
                continue;
            };
            result.extend(stretch.clip(&(done..start)));
            for item in edit.text.split("\n- ") {
                let mut copy = line.clone();
                copy.edits.iter_mut().filter(|it| *it == edit).for_each(|it| it.text = item.into());
                result.push(copy);
            }
            done = end;
        }
        result.extend(stretch.clip(&(done..stretch.range.end)));
    }
    result
}
