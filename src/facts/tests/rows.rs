//! Tables as spreadsheets save them.

use anyhow::Result;
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::file;
use crate::facts::Table;

fn read(text: &str) -> Result<Table> {
    Table::of_text(&file("rows.csv", text), &["name".into(), "amount due".into()])
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let saved = [
        "Name,Amount Due\nAda,\"1,50\"\nBo,007\n",
        "\u{FEFF}Name;Amount Due\r\nAda;1,50\r\n;\r\n\r\nBo;007",
        "sep=;\nPayments, May;\n;\nName;Amount Due;\nAda;1,50;\nName;Amount Due;\nBo;007;\n",
        "```csv\nName;Amount Due\n;(EUR)\n\x1B[32mAda\x1B[0m;1,50\nBo;007\nTotal;8,50\n```\n",
        "Name, Amount Due\nAda, \"1,50\"\nBo, 007\n",
        "Name\n\nName\tAmount Due\r Ada \t1,50\rBo\t007\r",
    ];
    for text in saved {
        let table = read(text).unwrap();
        let cells: Vec<_> = table.rows.iter().map(|row| [row.cell(0), row.cell(1)]).collect();
        assert_eq!(cells, [["Ada", "1,50"], ["Bo", "007"]], "{text:?}");
        assert_eq!(table.column("amount_due"), Some(1));
    }
}

#[test]
fn a_broken_table_names_its_line() {
    let error = |text| format!("{:#}", read(text).unwrap_err());
    assert!(error("Name,Amount Due\n\nAda,1,50").starts_with("rows.csv: line 3 has 3 values"));
    assert!(error("Name,Amount Due\n\"Ada,1\nBo,2").contains("opens on line 2"));
    assert!(error("Name,Amount Due\n").contains("no rows"));
    assert!(error("\n\n").contains("empty"));
}

#[test]
fn nobody_is_skipped_for_their_name() {
    let table = read("Name,Amount Due\nMin,S\nWatts,2\nAda,3\nSum,12").unwrap();
    assert_eq!((table.rows.len(), table.skipped.len()), (4, 0));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_quoted_cell_comes_back_as_it_was(value in "[aé日 \t,;|\"\r\n]{0,12}", separator in select(vec![',', ';', '\t'])) {
        let text = format!("Name{separator}Amount Due\nAda{separator}\"{}\"\n", value.replace('"', "\"\""));
        let expected = value.replace("\r\n", "\n").replace('\r', "\n");
        let table = read(&text).unwrap();
        prop_assert_eq!(table.rows[0].cell(1), expected.trim());
    }
}
