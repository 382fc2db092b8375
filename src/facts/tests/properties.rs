//! What holds for any notes at all.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::{Answer, Template, file, notes};
use crate::facts::Table;

fn scraps() -> impl Strategy<Value = String> {
    let pieces = vec![
        "Fee", "fee ", "Name", "Émile ", "İ", "日本", "Dr. ", "May ", "4", "$", "€", "%", " days",
        " is ", ": ", "：", " - ", "=", ". ", ", ", ";", "\n", "\r", "\t", " ", "\"", "'", "|",
        "# ", "- ", "[", "]", "___", "[Name]", "---\n", "(", "a@b.co", "\u{A0}", "\u{FFFC}", "’s",
        "e.g.",
    ];
    prop::collection::vec(select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 300, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn no_word_of_a_value_is_made_up(document in scraps(), prose in scraps()) {
        let template = Template::new(&format!("{document}\n\nThe fee is $___ for [Name] on ___."));
        let (notes, sources) = (notes("notes.md", &prose), format!("{document} {prose}"));
        for blank in 0..template.blanks.len() {
            template.question(blank).prompts();
            if let Answer::Found(value) = template.answer(blank, &notes) {
                let text = template.question(blank).frame.fit(&value.text).unwrap_or_default();
                let mut words = text.split(|c: char| !c.is_alphanumeric());
                prop_assert!(words.all(|word| sources.contains(word)), "{text:?}");
            }
        }
    }

    #[test]
    fn a_quoted_cell_comes_back_as_it_was(value in scraps(), separator in select(vec![',', ';', '\t'])) {
        let text = format!("Name{separator}Fee\nAda{separator}\"{}\"\n", value.replace('"', "\"\""));
        let table = Table::read(&file("rows.csv", &text), &["name".into(), "fee".into()]).unwrap();
        let expected = value.replace("\r\n", "\n").replace('\r', "\n");
        prop_assert_eq!(table.rows[0].cell(1), expected.trim());
    }
}
