//! Word documents.

pub mod sample;

use self::sample::{
    code, control, field, item, line, paragraph, parts, shown, table, text, text_box,
};
use super::*;

const VALUES: &str = "client: Quill & <Sons>\naddress: \"1 Mill Lane\\nAshby\"\nfee: $40\ncity: Oslo\nplan: gold\n\
    size: L\nphone: '0123'\nref: R-7\nday: 2027-03-04\ngender: F\n";

/// One of each way to mark a blank.
fn form() -> String {
    let marked = r#"<w:b/><w:color w:val="808080"/><w:highlight w:val="yellow"/>"#;
    let bound = r#"<w:alias w:val="Who"/><w:tag w:val="client"/><w:dataBinding w:xpath="/n:data[1]/n:client[1]"/><w:text/>"#;
    let list = r#"<w:alias w:val="Plan"/><w:dropDownList><w:listItem w:displayText="Gold" w:value="1"/><w:listItem w:displayText="Silver" w:value="2"/></w:dropDownList>"#;
    let sizes = r#"<w:ffData><w:name w:val="Size"/><w:ddList><w:listEntry w:val="S"/><w:listEntry w:val="L"/></w:ddList></w:ffData>"#;
    let condition =
        [code("IF"), field("", "MERGEFIELD gender", ""), code(r#"= "F" "Ms" "Mr""#)].concat();
    [
        paragraph(&[text("Dear [Cli"), sample::run(marked, "ent"), text("], at {address}.")]),
        paragraph(&[sample::run(marked, "{fee}"), format!(r#"<w:del w:id="1" w:author="A">{}</w:del>"#, text("[Old Name]").replace("w:t", "w:delText"))]),
        paragraph(&[field("", r"MERGEFIELD city \* Upper", "«city»"), format!(r#"<w:fldSimple w:instr="MERGEFIELD day \@ &quot;d MMMM yyyy&quot; \b &quot;, &quot;">{}</w:fldSimple>"#, text("«day»"))]),
        paragraph(&[control(bound), text(" takes "), control(list)]),
        paragraph(&[field(r#"<w:ffData><w:name w:val="Ref"/><w:textInput/></w:ffData>"#, "FORMTEXT", "\u{2002}\u{2002}"), field(sizes, "FORMDROPDOWN", "")]),
        paragraph(&[text("Phone: "), r#"<w:r><w:rPr><w:u w:val="single"/></w:rPr><w:tab/></w:r>"#.into(), text_box("Box for {city}")]),
        table(&[&["City:", ""]]),
        paragraph(&[field("", &condition, "Mr"), r#"<w:r><w:footnoteReference w:id="2"/></w:r>"#.into()]),
    ]
    .concat()
}

fn filled(
    body: &str,
    yaml: &str,
    flags: &[&str],
) -> (Folder, std::collections::BTreeMap<String, String>) {
    let folder = Folder::new()
        .with("t.docx", sample::file("document", body, "Ref {ref}"))
        .with("n.yaml", format!("{VALUES}{yaml}"));
    folder
        .by_keys(
            &[&["t.docx", "--notes", "n.yaml", "--output", "out.docx", "--strict"], flags].concat(),
        )
        .text();
    let parts = parts(&fs::read(folder.path("out.docx")).unwrap());
    (folder, parts)
}

#[test]
fn every_kind_of_blank_is_filled_in_place() {
    let (folder, new) = filled(&form(), "", &[]);
    let (old, body) = (parts(&fs::read(folder.path("t.docx")).unwrap()), &new["word/document.xml"]);
    assert_eq!(
        shown(body, "t"),
        "Dear Quill &amp; &lt;Sons&gt;, at 1 Mill Lane\nAshby.\n$40\nOSLO, 4 March 2027\nQuill &amp; &lt;Sons&gt; takes Gold\n\
         R-7\nPhone: 0123Box for Oslo\nBox for Oslo\n\nCity:\nOslo\nMs\n"
    );
    assert!(body.contains(r#"<w:rPr><w:b/></w:rPr><w:t xml:space="preserve">$40"#), "{body}");
    assert!(
        body.contains(r#"<w:result w:val="1"/>"#)
            && body.contains("[Old Name]")
            && body.contains("FORMTEXT")
    );
    assert!(["showingPlcHdr", "Platzhalter", "MERGEFIELD"].iter().all(|it| !body.contains(it)));
    assert!(new["customXml/item1.xml"].contains("<client>Quill &amp; &lt;Sons&gt;</client>"));
    for part in ["word/header1.xml", "word/footnotes.xml"] {
        assert_eq!(shown(&new[part], "t"), "Ref R-7\n");
    }
    let changed = Vec::from_iter(new.keys().filter(|it| new[*it] != old[*it]));
    assert_eq!(
        changed,
        ["customXml/item1.xml", "word/document.xml", "word/footnotes.xml", "word/header1.xml"]
    );
}

#[test]
fn a_place_is_a_part_and_a_paragraph_and_a_diff_is_of_the_text() {
    let (folder, _) = filled(&[line("Hello."), line("Dear [Client],")].concat(), "", &[]);
    let found = run(&mut folder.lacuna(&["check", "--json", "t.docx"])).json().remove(0);
    let place =
        |it: &Value| format!("{} {} {} {}", it["part"], it["paragraph"], it["excerpt"], it["line"]);
    assert_eq!(
        [place(&found[0]), place(&found[1])],
        [r#""document" 2 "Dear [Client]," 2"#, r#""header1" 1 "Ref {ref}" 4"#]
    );
    let diff = folder.by_keys(&["t.docx", "--notes", "n.yaml", "--diff"]);
    assert!(diff.text().contains("-Dear [Client],\n+Dear Quill & <Sons>,\n"), "{diff:?}");
    folder.by_keys(&["t.docx", "--notes", "n.yaml", "--write"]).text();
    assert_eq!(
        fs::read(folder.path("t.docx")).unwrap(),
        fs::read(folder.path("out.docx")).unwrap()
    );
}

#[test]
fn tracked_changes_keep_the_old_text_and_cite_each_source() {
    let (_, new) = filled(&line("Pay {fee} now."), "", &["--track-changes"]);
    let (body, comments) = (&new["word/document.xml"], shown(&new["word/comments.xml"], "t"));
    assert_eq!([shown(body, "t"), shown(body, "delText")], ["Pay $40 now.\n", "{fee}\n"]);
    assert_eq!(
        (body.matches("<w:ins ").count(), body.matches("<w:commentReference").count()),
        (1, 3)
    );
    assert!(
        comments.contains("From n.yaml:3: fee: $40")
            && comments.contains("“R-7” in header1: From n.yaml:8"),
        "{comments}"
    );
    assert!(
        new["[Content_Types].xml"].contains("/word/comments.xml")
            && new["word/_rels/document.xml.rels"].contains("comments.xml")
    );
}

const LISTS: &str = "vip: false\nguests: [Ada, Bo]\nitems:\n- {item: Desk, qty: 2, rate: $5}\n- {item: Lamp, qty: 1, rate: $2.50}\n";

fn bill() -> String {
    let rows: [&[&str]; 3] = [
        &["Item", "Qty", "Rate", "Amount"],
        &["[Item]", "[Qty]", "[Rate]", "[Amount]"],
        &["Total", "", "", "[Total]"],
    ];
    let sections = [
        "{#vip}",
        "Free parking.",
        "{/vip}",
        "{% for it in items %}",
        "Sold: {{ it.item }}",
        "{% endfor %}",
        "End{#vip} soon{/vip}.",
    ];
    [table(&rows), item("[Guest]"), sections.map(line).concat()].concat()
}

#[test]
fn rows_items_and_sections_repeat_or_go() {
    let body = filled(&bill(), LISTS, &[]).1.remove("word/document.xml").unwrap();
    let words = shown(&body, "t").replace('\n', "|");
    assert_eq!(
        words,
        "Item|Qty|Rate|Amount|Desk|2|$5|$10|Lamp|1|$2.50|$2.50|Total|$12.50|Ada|Bo|Sold: Desk|Sold: Lamp|End.|"
    );
    assert_eq!((body.matches("<w:tr>").count(), body.matches("<w:numPr>").count()), (4, 2));
}

#[test]
fn a_template_gives_documents() {
    let folder = Folder::new()
        .with("t.dotx", sample::file("template", &line("Dear {name},"), ""))
        .with("r.csv", "name\nAda\n");
    folder.by_keys(&["t.dotx", "--each", "r.csv"]).text();
    let new = parts(&fs::read(folder.path("t-filled/t-ada.docx")).unwrap());
    assert!(
        new["[Content_Types].xml"].contains("document.main")
            && shown(&new["word/document.xml"], "t") == "Dear Ada,\n"
    );
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_left() {
    let good = sample::file("document", &line("{fee}"), "");
    let entity = zipped(&[
        ("_rels/.rels", &relationships(&[("officeDocument", "word/document.xml")])),
        ("word/document.xml", "<!DOCTYPE d [<!ENTITY e SYSTEM 'x'>]><d>&e;</d>"),
    ]);
    let mut huge = good.clone();
    let directory = huge.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    huge[directory + 24..directory + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    let old = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".to_vec();
    let encrypted =
        [old.clone(), "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect()]
            .concat();
    for (bytes, cause) in [
        (good[..good.len() / 2].to_vec(), "ZIP archive is damaged"),
        (entity, "document type"),
        (huge, "limit of 512 MiB"),
        (old, "save it as .docx"),
        (encrypted, "without the password"),
    ] {
        let folder = Folder::new().with("t.docx", &bytes);
        folder.by_keys(&["t.docx", "--write"]).fails(&["t.docx", cause]);
        assert_eq!(fs::read(folder.path("t.docx")).unwrap(), bytes);
    }
    let folder = Folder::new().with("t.docx", good).with("t.md", "Hi");
    folder.by_keys(&["t.docx", "--output", "t.pdf"]).fails(&["end its name in .docx"]);
    folder.by_keys(&["t.md", "--track-changes"]).fails(&["needs a Word document"]);
}

#[test]
#[ignore = "needs LibreOffice"]
fn libreoffice_reads_what_was_filled() {
    let hidden = regex::Regex::new(r"(?s)<text:tracked-changes.*?</text:tracked-changes>|<office:annotation .*?</office:annotation>|<[^>]*>").unwrap();
    for flags in [&[][..], &["--track-changes"]] {
        let (folder, _) = filled(&(form() + &bill()), LISTS, flags);
        let profile = format!("-env:UserInstallation=file://{}", folder.path("profile").display());
        let convert = [&profile, "--headless", "--convert-to", "fodt", "out.docx"];
        run(Command::new("soffice").args(convert).current_dir(&folder.0)).text();
        let xml = fs::read_to_string(folder.path("out.fodt")).unwrap();
        let words = hidden.replace_all(&xml, "");
        for expected in [
            "Quill &amp; &lt;Sons&gt;, at",
            "1 Mill LaneAshby.",
            "OSLO",
            ", 4 March 2027",
            "R-7",
            "$12.50",
            "Sold: Lamp",
        ] {
            assert!(
                words.contains(expected),
                "{flags:?} lacks {expected}: {}",
                Vec::from_iter(words.split_whitespace()).join(" ")
            );
        }
        assert_eq!(
            xml.contains("<text:insertion>") && xml.contains("From n.yaml:3"),
            !flags.is_empty()
        );
    }
}

#[test]
fn a_total_in_a_row_of_merged_cells_is_that_of_the_last_column() {
    let rows: [&[&str]; 3] = [
        &["Item", "Qty", "Rate", "Amount"],
        &["Desk", "2", "$50", "[Amount]"],
        &["Total", "[Total]"],
    ];
    let (_, new) = filled(&table(&rows), "", &[]);
    assert!(shown(&new["word/document.xml"], "t").ends_with("Total\n$100\n"));
}

#[test]
fn a_date_picker_shows_its_own_form_and_stores_the_day() {
    let picker =
        r#"<w:alias w:val="Day"/><w:date><w:dateFormat w:val="dddd d MMMM yyyy"/></w:date>"#;
    let body = &filled(&paragraph(&[control(picker)]), "", &[]).1["word/document.xml"];
    assert_eq!(shown(body, "t"), "Thursday 4 March 2027\n");
    assert!(body.contains(r#"w:fullDate="2027-03-04T00:00:00Z""#), "{body}");
}

#[test]
fn an_instruction_in_italics_is_a_blank_whose_fill_is_upright() {
    let body = paragraph(&[sample::run("<w:i/>", "Describe the impact.")]);
    let body = &filled(&body, "Describe the impact: None", &[]).1["word/document.xml"];
    assert!(shown(body, "t") == "None\n" && !body.contains("<w:i/>"), "{body}");
}

#[test]
fn a_tracked_fill_is_not_part_of_another_authors_insertion() {
    let inserted = format!(r#"<w:ins w:id="1" w:author="A">{}</w:ins>"#, text("In {city} today"));
    let body = &filled(&paragraph(&[inserted]), "", &["--track-changes"]).1["word/document.xml"];
    let marks = regex::Regex::new("</?w:ins\\b").unwrap();
    assert_eq!(
        String::from_iter(marks.find_iter(body).map(|it| it.as_str())),
        "<w:ins</w:ins".repeat(3)
    );
}
