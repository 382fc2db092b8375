//! Word documents, written out by hand.

use std::{collections::BTreeMap, io::Read};

use crate::{relationships, zipped};

const NAMESPACES: &str = r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml" xmlns:new="urn:example:new""#;

pub fn run(properties: &str, text: &str) -> String {
    format!(r#"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>"#)
}

pub fn text(text: &str) -> String {
    run("", text)
}

pub fn paragraph(runs: &[String]) -> String {
    format!("<w:p>{}</w:p>", runs.concat())
}

pub fn line(words: &str) -> String {
    paragraph(&[text(words)])
}

pub fn item(words: &str) -> String {
    format!(r#"<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>{}</w:p>"#, text(words))
}

pub fn table(rows: &[&[&str]]) -> String {
    let cell = |words: &&str| {
        format!("<w:tc>{}</w:tc>", if words.is_empty() { "<w:p/>".into() } else { line(words) })
    };
    let rows = rows
        .iter()
        .map(|cells| format!("<w:tr>{}</w:tr>", cells.iter().map(cell).collect::<String>()));
    format!("<w:tbl>{}</w:tbl>", rows.collect::<String>())
}

pub fn field(data: &str, instruction: &str, result: &str) -> String {
    let mark = |kind, inside| {
        format!(r#"<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>"#)
    };
    let instruction =
        if instruction.contains('<') { instruction.into() } else { code(instruction) };
    [mark("begin", data), instruction, mark("separate", ""), text(result), mark("end", "")].concat()
}

pub fn code(instruction: &str) -> String {
    format!(r#"<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>"#)
}

pub fn control(properties: &str) -> String {
    let prompt = run(r#"<w:rStyle w:val="Platzhalter"/>"#, "Click or tap here to enter text.");
    format!(
        "<w:sdt><w:sdtPr><w:showingPlcHdr/>{properties}</w:sdtPr><w:sdtContent>{prompt}</w:sdtContent></w:sdt>"
    )
}

/// One for new programs, and its copy for old ones.
pub fn text_box(words: &str) -> String {
    let shape = format!(
        r#"<w:pict><v:shape style="width:200pt;height:30pt"><v:textbox><w:txbxContent>{}</w:txbxContent></v:textbox></v:shape></w:pict>"#,
        line(words)
    );
    format!(
        r#"<w:r><mc:AlternateContent><mc:Choice Requires="new">{shape}</mc:Choice><mc:Fallback>{shape}</mc:Fallback></mc:AlternateContent></w:r>"#
    )
}

/// `kind` is `document` or `template`. The header and the footnote have the same words.
pub fn file(kind: &str, body: &str, elsewhere: &str) -> Vec<u8> {
    let part = |root: &str, xml: &str| {
        format!("<?xml version=\"1.0\"?>\n<w:{root} {NAMESPACES}>{xml}</w:{root}>")
    };
    let of = |name: &str, kind: &str| {
        format!(
            r#"<Override PartName="/word/{name}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>"#
        )
    };
    let types = [
        ("document", &*format!("{kind}.main")),
        ("header1", "header"),
        ("footnotes", "footnotes"),
        ("styles", "styles"),
    ]
    .map(|(name, kind)| of(name, kind));
    let section = r#"<w:sectPr><w:headerReference w:type="default" r:id="rId0"/></w:sectPr>"#;
    zipped(&[
        (
            "[Content_Types].xml",
            &format!(
                r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>{}</Types>"#,
                types.concat()
            ),
        ),
        ("_rels/.rels", &relationships(&[("officeDocument", "word/document.xml")])),
        ("word/document.xml", &part("document", &format!("<w:body>{body}{section}</w:body>"))),
        (
            "word/_rels/document.xml.rels",
            &relationships(&[
                ("header", "header1.xml"),
                ("footnotes", "footnotes.xml"),
                ("styles", "styles.xml"),
                ("customXml", "../customXml/item1.xml"),
            ]),
        ),
        ("word/header1.xml", &part("hdr", &line(elsewhere))),
        (
            "word/footnotes.xml",
            &part(
                "footnotes",
                &format!(r#"<w:footnote w:id="2">{}</w:footnote>"#, line(elsewhere)),
            ),
        ),
        (
            "word/styles.xml",
            &part(
                "styles",
                r#"<w:style w:type="character" w:styleId="Platzhalter"><w:name w:val="Placeholder Text"/></w:style>"#,
            ),
        ),
        ("customXml/item1.xml", r#"<data xmlns="urn:example:data"><client/></data>"#),
    ])
}

pub fn parts(bytes: &[u8]) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    let read = |index| {
        let (mut entry, mut text) = (zip.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        (entry.name().unwrap().into_owned(), text)
    };
    (0..zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap().len()).map(read).collect()
}

/// The text in the elements of a name, with a line for each paragraph.
pub fn shown(xml: &str, name: &str) -> String {
    let piece = regex::Regex::new(&format!("<w:{name}(?: [^>]*)?>([^<]*)|</w:p>|<w:br/>")).unwrap();
    piece.captures_iter(xml).map(|it| it.get(1).map_or("\n", |it| it.as_str())).collect()
}
