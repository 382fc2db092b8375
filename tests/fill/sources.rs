//! Notes and rows in files that are not plain text.

use super::{word::sample, *};

/// `value (source)` for each blank of a template.
fn sourced(folder: &Folder, template: &str, arguments: &[&str]) -> Vec<String> {
    fs::write(folder.path("t.md"), template).unwrap();
    let outcome = folder.by_keys(&[&["t.md", "--json"], arguments].concat());
    outcome.text();
    let blanks = outcome
        .json()
        .into_iter()
        .flat_map(|mut it| it["blanks"].as_array_mut().map(std::mem::take).unwrap());
    let show = |blank: Value| {
        ["text", "source"].map(|it| blank["fills"][0][it].as_str().unwrap_or("-").to_owned())
    };
    blanks.map(show).map(|[text, source]| format!("{text} ({source})")).collect()
}

fn pdf(pages: &[&str]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Count {}/Kids[{kids}]>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
    ];
    for text in pages {
        let stream = format!("BT /F 12 Tf 50 700 Td ({text}) Tj ET");
        objects.push(format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>/Contents {} 0 R>>", objects.len() + 2));
        objects.push(format!("<</Length {}>>\nstream\n{stream}\nendstream", stream.len()));
    }
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n").into()
}

#[test]
fn each_file_in_a_folder_names_its_places_in_its_own_terms() {
    let folder = Folder::new()
        .with("n/a.docx", sample::file("document", &[sample::line("Notes"), sample::table(&[&["Client", "Acme"]])].concat(), ""))
        .with("n/b.pdf", pdf(&["Contents", "Fee: 40"]))
        .with("n/c.vtt", "WEBVTT\n\n00:01:02.000 --> 00:01:03.000\nVenue: Old\n\n00:01:03.000 --> 00:01:04.000\n<i>Barn</i>\n")
        .with("n/d.srt", "1\r\n00:00:05,000 --> 00:00:06,000\r\nRoom: 12\r\n\r\n2\r\n00:09:00,000 --> 00:09:01,000\r\nbye\r\n")
        .with("n/scan.pdf", pdf(&[""]))
        .with("n/photo.png", b"\x89PNG");
    assert_eq!(
        sourced(&folder, "{{client}} {{fee}} {{venue}} {{room}}", &["--notes", "n"]),
        [
            "Acme (n/a.docx, paragraph 2)",
            "40 (n/b.pdf, page 2)",
            "Old Barn (n/c.vtt, 00:01:02)",
            "12 (n/d.srt, 00:00:05)"
        ]
    );
    assert!(
        folder
            .by_keys(&["t.md", "--notes", "n"])
            .stderr
            .contains("skipped: cannot read n/scan.pdf: it has no text layer")
    );
    folder.by_keys(&["t.md", "--notes", "n/scan.pdf"]).fails(&["no text layer"]);
    folder
        .with("x.pdf", &pdf(&["a"])[..40])
        .by_keys(&["t.md", "--notes", "x.pdf"])
        .fails(&["x.pdf", "damaged"]);
}

#[test]
fn a_mail_outranks_what_it_quotes() {
    let head = "From: =?UTF-8?Q?Zo=C3=AB?= <z@a.example>\r\nSubject: Re: fee\r\n";
    for rest in [
        "Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\nFee: =E2=82=AC350\r\n\r\n> Fee: 300\r\n",
        "Content-Type: text/html\r\n\r\n<div>Fee: &euro;350</div><div>Bye</div><blockquote><div>Fee: 300</div></blockquote>",
    ] {
        let folder = Folder::new().with("m.eml", format!("{head}{rest}"));
        assert_eq!(
            sourced(&folder, "{{fee}}", &["--notes", "m.eml"]),
            ["€350 (m.eml, line 1 of the text)"]
        );
    }
}

const ROW: &str = "{{zip}} {{day}} {{share}}";

#[test]
fn a_workbook_gives_its_cells_as_it_shows_them() {
    let main = r#"xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships""#;
    let header: String = [("A", "Zip"), ("B", "Day"), ("C", "Share")]
        .map(|(at, it)| format!(r#"<c r="{at}2" t="inlineStr"><is><t>{it}</t></is></c>"#))
        .concat();
    let book = zipped(&[
        ("_rels/.rels", &relationships(&[("officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            &format!(
                r#"<workbook {main}><sheets><sheet name="Cover" sheetId="1" r:id="rId0"/><sheet name="Guests" sheetId="2" r:id="rId1"/></sheets></workbook>"#
            ),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &relationships(&[("worksheet", "worksheets/a.xml"), ("worksheet", "worksheets/b.xml")]),
        ),
        (
            "xl/styles.xml",
            &format!(
                r#"<styleSheet {main}><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="d mmmm yyyy"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="9"/></cellXfs></styleSheet>"#
            ),
        ),
        ("xl/worksheets/a.xml", &format!("<worksheet {main}><sheetData/></worksheet>")),
        (
            "xl/worksheets/b.xml",
            &format!(
                r#"<worksheet {main}><sheetData><row r="2">{header}</row><row r="3"><c r="A3" s="1"><v>501</v></c><c r="B3" s="2"><v>46450</v></c><c r="C3" s="3"><v>0.15</v></c></row></sheetData></worksheet>"#
            ),
        ),
    ]);
    let folder = Folder::new().with("r.xlsx", book);
    assert_eq!(
        sourced(&folder, ROW, &["--each", "r.xlsx", "--sheet", "guests"]),
        [
            "00501 (r.xlsx, Guests!A3)",
            "4 March 2027 (r.xlsx, Guests!B3)",
            "15% (r.xlsx, Guests!C3)"
        ]
    );
    folder.by_keys(&["t.md", "--each", "r.xlsx"]).fails(&["\"Cover\" is empty"]);
    folder
        .by_keys(&["t.md", "--each", "r.xlsx", "--sheet", "x"])
        .fails(&["there are Cover, Guests"]);
}

#[test]
fn opendocument_sheets_and_json_arrays_are_rows_too() {
    let row = |cells: [&str; 3]| {
        format!(
            "<t:table-row>{}</t:table-row>",
            cells.map(|it| format!("<t:table-cell><x:p>{it}</x:p></t:table-cell>")).concat()
        )
    };
    let empty = r#"<t:table-row t:number-rows-repeated="1000000"><t:table-cell t:number-columns-repeated="16000"/></t:table-row>"#;
    let content = format!(
        r#"<o:d><o:spreadsheet><t:table t:name="S">{}{}{empty}</t:table></o:spreadsheet></o:d>"#,
        row(["Zip", "Day", "Share"]),
        row(["007", "4<x:s/><x:span>May</x:span>", "5%"])
    );
    let folder = Folder::new()
        .with("r.ods", zipped(&[("content.xml", &content)]))
        .with("r.json", "[{\"zip\": \"007\", \"day\": 1.50, \"share\": \"5%\"},\n{\"share\": 1, \"zip\": 2, \"day\": 3}]");
    assert_eq!(
        sourced(&folder, ROW, &["--each", "r.ods"]),
        ["007 (r.ods, S!A2)", "4 May (r.ods, S!B2)", "5% (r.ods, S!C2)"]
    );
    let values = sourced(&folder, ROW, &["--each", "r.json", "--force"]);
    assert_eq!(values[1..4], ["1.50 (r.json:1)", "5% (r.json:1)", "2 (r.json:2)"]);
    folder
        .with("o.json", "{\"a\": 1}")
        .by_keys(&["t.md", "--each", "o.json"])
        .fails(&["an array of objects"]);
}

#[test]
fn a_column_can_be_given_to_a_label() {
    let folder = Folder::new().with("r.csv", "Honorarium\n$300\n");
    assert_eq!(
        sourced(&folder, "We pay [Fee].", &["--each", "r.csv", "--map", "Fee=honorarium"]),
        ["$300 (r.csv:2)"]
    );
    folder
        .by_keys(&["t.md", "--each", "r.csv", "--force", "--map", "Fee=Pay"])
        .fails(&["no column is called \"Pay\""]);
    folder
        .by_keys(&["t.md", "--each", "r.csv", "--force", "--map", "Cost=Honorarium"])
        .fails(&["no blank is called \"Cost\""]);
}

#[test]
fn the_reader_matches_other_columns_once_and_says_how() {
    let folder = Folder::new()
        .with(
            "t.md",
            "Dear [Speaker Name],\n\nYour talk is on [Date], and we will pay you [Fee].\n",
        )
        .with(
            "r.csv",
            "Who,When,Honorarium\nAda Quill,3 May 2027,$300\nBo Marsh,4 May 2027,$250\n",
        );
    let outcome = run(&mut folder.lacuna(&["fill", "t.md", "--each", "r.csv"]));
    assert!(outcome.stderr.contains("matched: Fee = Honorarium"), "{}", outcome.stderr);
    let letter = fs::read_to_string(folder.path("t-filled/t-bo-marsh.md")).unwrap();
    assert_eq!(letter, "Dear Bo Marsh,\n\nYour talk is on 4 May 2027, and we will pay you $250.\n");
}

#[test]
fn a_value_stays_whole_and_with_its_label_however_the_file_lays_it_out() {
    let labels_first = r"Client:) Tj 0 -20 Td (Venue:) Tj 150 20 Td (Acme) Tj 0 -20 Td (Hall B) Tj 200 0 Td (Page 1";
    let flowed =
        "Subject: x\nContent-Type: text/plain; format=flowed\n\nClient: Acme\nVenue: Hall \nB\n";
    let folder = Folder::new()
        .with("t.md", "{{client}}, {{venue}}")
        .with("n.pdf", pdf(&[labels_first]))
        .with("n.eml", flowed);
    for notes in ["n.pdf", "n.eml"] {
        assert_eq!(folder.by_keys(&["t.md", "--notes", notes]).text(), "Acme, Hall B", "{notes}");
    }
}
