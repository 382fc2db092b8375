//! From notes to fields.

use super::file;
use crate::facts::{fields::Field, read};

/// Without the items of lists.
fn fields(name: &str, text: &str) -> Vec<String> {
    let all = read::notes(name, &file(name, text).into()).unwrap().fields.into_iter();
    let show = |it: Field| {
        format!("{} {}={}", it.source.line, [it.path, vec![it.key]].concat().join("."), it.text)
    };
    all.filter(|it| it.key.parse::<u8>().is_err()).map(show).collect()
}

#[test]
fn data_files_keep_their_scalars_as_typed() {
    let expected = ["1 price=1.50", "2 tags=a, b", "4 buyer.id=007"];
    assert_eq!(fields("a.yml", "price: 1.50\r\ntags: [a, b]\r\nbuyer:\r\n  id: 007"), expected);
    assert_eq!(fields("a.toml", "price = 1.50\rtags = ['a', 'b']\r[buyer]\rid = '007'"), expected);
    let json = "{\"price\":1.50,\n\t\"tags\":[\"a\",\"b\"],\n\"buyer\":{\n\"id\":\"007\"}}";
    assert_eq!(fields("a.JSON", json), expected);
    assert_eq!(fields("a.json", r#"{"a": "\ud83d\ude00\/", "b": null}"#), ["1 a=😀/", "1 b="]);
    assert_eq!(fields("a.yaml", "a:\u{A0}b\nc: d"), ["1 a=b", "2 c=d"]);
    let merged = fields("a.yaml", "a: &x {k: 1, j: 2}\nb: {<<: *x, k: 3}");
    assert_eq!(merged[2..], ["2 b.k=3", "1 b.j=2"]);
}

#[test]
fn broken_notes_are_an_error_that_names_the_place() {
    let error = |name, text: &str| {
        format!("{:#}", read::notes(name, &file(name, text).into()).err().unwrap())
    };
    assert!(error("a.yaml", "a: 1\nb: c: d").starts_with("a.yaml is not valid YAML: line 2"));
    assert!(error("a.toml", "a = 1\nb =").starts_with("a.toml is not valid TOML: line 2"));
    assert!(error("a.json", "{\n\"a\": }").contains("line 2"));
    assert!(error("a.json", "{\"a\": 1,\n}").contains("line 2: a comma stands before"));
    assert!(error("a.csv", "a,b").contains("--each"));
    assert!(error("a.yaml", &format!("{}{}", "[".repeat(99), "]".repeat(99))).contains("nested"));
    let level = |n: usize| format!("k{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","));
    let bomb = format!("k0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    assert!(error("a.yaml", &bomb).contains("aliases"));
}

#[test]
fn rough_notes_have_fields_whose_values_are_whole() {
    let text = "# Call\nDr. Vane rang at 9:30. She wants it\nby May. Fee: $5\n\
        Name: Ada; Site: https://example.com/a_b_\n\nAddress:\n  1 Mill Row\n  Ashby\n\n\
        | Key | Value |\n|-|-|\n| Room | 4B |";
    let expected = [
        "3 Fee=$5",
        "4 Name=Ada",
        "4 Site=https://example.com/a_b_",
        "7 Address=1 Mill Row, Ashby",
        "12 Room=4B",
    ];
    assert_eq!(fields("a.md", text), expected);
    for value in
        ["Sr. Engineer", "Rs. 5,000", "2 hours 30 minutes", "Porto (it was Faro)", "Acme, Inc."]
    {
        assert_eq!(fields("a.md", &format!("A: {value}")), [format!("1 A={value}")]);
    }
}
