//! The marks of tracked changes, and the comments that give each fill's source.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::{
    edit::Edit,
    files::{
        package::{Changed, Package, Part, relationships},
        xml::{Element, escape},
    },
};

static ID: LazyLock<Regex> = pattern!(r#":id="(\d{1,9})""#);

const COMMENTS: &str = "comments.xml";
pub const COMMENTS_TYPE: &str =
    "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml";

/// Gives the comment for an edit, if it is a fill.
pub type Remark<'a> = &'a dyn Fn(&Edit) -> Option<String>;

pub struct Tracking<'a> {
    pub remark: Remark<'a>,
    last_id: u64,
    date: String,
    comments: String,
    /// The marks of comments on fills outside the body, where Word allows none.
    pub elsewhere: String,
}

impl<'a> Tracking<'a> {
    pub fn new<'p>(remark: Remark<'a>, parts: impl Iterator<Item = &'p Part>) -> Self {
        let ids = parts.flat_map(|part| ID.captures_iter(&part.xml.text));
        let last_id = ids.filter_map(|it| it[1].parse().ok()).max().unwrap_or(0);
        let date = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        Self { remark, last_id, date, comments: String::new(), elsewhere: String::new() }
    }

    fn attributes(&mut self) -> String {
        self.last_id += 1;
        format!(r#"w:id="{}" w:author="Lacuna" w:date="{}""#, self.last_id, self.date)
    }

    /// `kind` is `ins` or `del`.
    pub fn wrap(&mut self, kind: &str, runs: &str) -> String {
        format!("<w:{kind} {}>{runs}</w:{kind}>", self.attributes())
    }

    /// Marks a paragraph's end, or a row, as inserted or deleted.
    pub fn mark(&mut self, kind: &str, block: Element) -> Edit {
        let mark = format!("<w:{kind} {}/>", self.attributes());
        let after = |it: Element, text| Edit { range: it.range().end..it.range().end, text };
        if block.name() == "tr" {
            let whole = format!("<w:trPr>{mark}</w:trPr>");
            return match (block.child("trPr"), block.child("tblPrEx")) {
                (Some(properties), _) => properties.append(&mark),
                (None, Some(exceptions)) => after(exceptions, whole),
                (None, None) => block.prepend(&whole),
            };
        }
        let whole = format!("<w:rPr>{mark}</w:rPr>");
        let Some(properties) = block.child("pPr") else {
            return block.prepend(&format!("<w:pPr>{whole}</w:pPr>"));
        };
        let later = properties.children().find(|it| ["sectPr", "pPrChange"].contains(&it.name()));
        match (properties.child("rPr"), later.map(|it| it.range().start)) {
            (Some(run), _) => {
                run.child("ins").map_or_else(|| run.prepend(&mark), |it| after(it, mark.clone()))
            }
            (None, Some(at)) => Edit { range: at..at, text: whole },
            (None, None) => properties.append(&whole),
        }
    }

    /// Ends another author's insertion before some runs, and takes it up again after them.
    pub fn interrupt(&mut self, insertion: Element, runs: &str) -> String {
        self.last_id += 1;
        let start = ID.replace(insertion.start_tag(), format!(r#":id="{}""#, self.last_id));
        format!("</{}>{runs}{start}", insertion.full_name())
    }

    /// Once, though Word keeps two copies of a text box.
    pub fn comment_elsewhere(&mut self, text: &str) {
        if !self.comments.contains(&format!(">{}<", escape(text))) {
            let marks = self.comment("", text);
            self.elsewhere += &marks;
        }
    }

    /// The runs, with a comment on them.
    pub fn comment(&mut self, runs: &str, text: &str) -> String {
        let (attributes, text) = (self.attributes(), escape(text));
        self.comments += &format!(
            r#"<w:comment {attributes} w:initials="L"><w:p><w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:p></w:comment>"#
        );
        let id = format!(r#"w:id="{}""#, self.last_id);
        format!(
            "<w:commentRangeStart {id}/>{runs}<w:commentRangeEnd {id}/><w:r><w:commentReference {id}/></w:r>"
        )
    }

    /// Adds the comments to the document's own. Returns the name of their part, if it is new.
    pub fn save(
        &self,
        package: &Package,
        (main, namespace): (&Part, &str),
        existing: Option<&Part>,
        changed: &mut Changed,
    ) -> Result<Option<String>> {
        if self.comments.is_empty() {
            return Ok(None);
        } else if let Some(part) = existing {
            let edits = declaration(part, namespace)
                .into_iter()
                .chain([part.xml.root().append(&self.comments)]);
            changed.extend([part.encode_with(&Vec::from_iter(edits))?]);
            return Ok(None);
        }
        let name = format!("{}{COMMENTS}", main.name.trim_end_matches(|c| c != '/'));
        let comments =
            format!(r#"<w:comments xmlns:w="{namespace}">{}</w:comments>"#, self.comments);
        changed.insert(name.clone(), comments.into());
        let schemas = match namespace.contains("purl.oclc.org") {
            true => "http://purl.oclc.org/ooxml/officeDocument",
            false => "http://schemas.openxmlformats.org/officeDocument/2006",
        };
        let link = format!(
            r#"<Relationship Id="rIdLacunaComments" Target="{COMMENTS}" Type="{schemas}/relationships/comments"/>"#
        );
        let links = relationships(&main.name);
        if package.has(&links) {
            let part = package.part(&links)?;
            changed.extend([part.encode_with(&[part.xml.root().append(&link)])?]);
        } else {
            let namespace = "http://schemas.openxmlformats.org/package/2006/relationships";
            changed.insert(
                links,
                format!(r#"<Relationships xmlns="{namespace}">{link}</Relationships>"#).into(),
            );
        }
        Ok(Some(name))
    }
}

/// Declares the prefix that new elements have, where a part has another for that namespace.
pub fn declaration(part: &Part, namespace: &str) -> Option<Edit> {
    let root = part.xml.root();
    root.attribute("w").is_none().then(|| root.add_attribute(&format!(r#"xmlns:w="{namespace}""#)))
}
