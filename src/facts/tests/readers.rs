//! From notes to statements, and from statements to spans.

use super::file;
use crate::facts::{lexicon::Shape, read, spans};

fn statements(name: &str, text: &str) -> Vec<String> {
    let show = |it: crate::facts::store::Statement| match &it.key {
        Some(key) => format!(
            "{} {}={}",
            it.line,
            [&it.path[..], std::slice::from_ref(key)].concat().join("."),
            it.text
        ),
        None => format!("{} {}", it.line, it.text),
    };
    read::notes(name, &file(name, text)).unwrap().into_iter().map(show).collect()
}

#[test]
fn data_files_keep_their_scalars_as_typed() {
    let expected = ["1 price=1.50", "2 tags=a, b", "4 buyer.id=007"];
    assert_eq!(statements("a.yml", "price: 1.50\r\ntags: [a, b]\r\nbuyer:\r\n  id: 007"), expected);
    assert_eq!(
        statements("a.toml", "price = 1.50\rtags = ['a', 'b']\r[buyer]\rid = '007'"),
        expected
    );
    let json = "{\"price\":1.50,\n\t\"tags\":[\"a\",\"b\"],\n\"buyer\":{\n\"id\":\"007\"}}";
    assert_eq!(statements("a.JSON", json), expected);
    assert_eq!(statements("a.json", r#"{"a": "\ud83d\ude00\/", "b": null}"#), ["1 a=😀/", "1 b="]);
    let merged = statements("a.yaml", "a: &x {k: 1, j: 2}\nb: {<<: *x, k: 3}");
    assert_eq!(merged[2..], ["2 b.k=3", "1 b.j=2"]);
}

#[test]
fn broken_notes_are_an_error_that_names_the_place() {
    let error =
        |name, text: &str| format!("{:#}", read::notes(name, &file(name, text)).unwrap_err());
    assert!(error("a.yaml", "a: 1\nb: c: d").starts_with("a.yaml is not valid YAML: line 2"));
    assert!(error("a.toml", "a = 1\nb =").starts_with("a.toml is not valid TOML: line 2"));
    assert!(error("a.json", "{\n\"a\": }").contains("line 2"));
    assert!(error("a.csv", "a,b").contains("--each"));
    assert!(error("a.yaml", &format!("{}{}", "[".repeat(99), "]".repeat(99))).contains("nested"));
    let level = |n: usize| format!("k{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","));
    let bomb = format!("k0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    assert!(error("a.yaml", &bomb).contains("aliases"));
}

#[test]
fn rough_notes_have_fields_and_sentences() {
    let text = "# Call\nDr. Vane rang at 9:30. She wants it\nby May. Fee: $5\n\
        Name: Ada; Site: https://example.com/a_b_\n\nAddress:\n  1 Mill Row\n  Ashby\n\n\
        | Key | Value |\n|-|-|\n| Room | 4B |";
    let expected = [
        "1 Call",
        "2 Dr. Vane rang at 9:30.",
        "2 She wants it by May.",
        "2 Fee=$5",
        "4 Name=Ada",
        "4 Site=https://example.com/a_b_",
        "7 Address=1 Mill Row, Ashby",
        "7 1 Mill Row",
        "8 Ashby",
        "12 Room=4B",
    ];
    assert_eq!(statements("a.md", text), expected);
    assert_eq!(statements("a.md", "Role: Sr. Engineer")[0], "1 Role=Sr. Engineer");
    assert_eq!(statements("a.md", "Port: 80. Logs rotate.")[0], "1 Port=80");
}

#[test]
fn spans_have_whole_edges() {
    let cases = [
        (
            Shape::Date,
            &["Friday, May 16", "3rd of March 2031", "2031-04-02", "14-16 September"][..],
        ),
        (Shape::Time, &["6:30 pm", "09:42 UTC"]),
        (Shape::Money, &["$4.2 million", "EUR 1,200.50", "40 dollars", "$2m", "£5k"]),
        (Shape::Measure, &["5 business days", "25MB", "three weeks"]),
        (Shape::Code, &["INV-204", "4.2.0", "10.0.0.1", "db-02.example.net", "/var/log"]),
        (Shape::Phone, &["+1 555 010 7788", "(555) 010-7788", "555-0142"]),
        (Shape::Address, &["88 Foundry Way, Kelso", "1 Elm St, Ashby, OR 97000"]),
        (Shape::Name, &["Dr. Ysolde van Brack", "Brindle & Moss, Inc.", "Zoë O'Dell"]),
    ];
    for (shape, value) in
        cases.iter().flat_map(|(shape, all)| all.iter().map(move |it| (*shape, *it)))
    {
        let text = format!("It is {value} for now.");
        let found = spans::all(&text, &|_| true);
        let found: Vec<_> = found.iter().map(|it| (it.shape, &text[it.range.clone()])).collect();
        assert_eq!(found[0], (shape, value));
    }
}
