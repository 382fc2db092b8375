//! Values that follow from keys and from tables. None needs a model.

use super::*;

#[test]
fn a_value_follows_from_keys() {
    for (yaml, template, expected) in [
        ("name: Dr. Ada van Quill, PhD", "[First Name]/[Surname]/[Initials]", "Ada/van Quill/AQ"),
        ("client: Quill, Ada", "[Client First Name]", "Ada"),
        ("first name: Mary Ann", "[First Name]", "Mary Ann"),
        (
            "date: 4 March 2027",
            "[Date (DD/MM/YYYY)] or [Month D, YYYY]",
            "04/03/2027 or March 4, 2027",
        ),
        ("start date: 31 January 2028\nterm: one month", "[End Date]", "29 February 2028"),
        (
            "invoice date: 2027-03-04\npayment terms: Net 30",
            "Due date: ___",
            "Due date: 2027-04-03",
        ),
        ("start time: '22:50'\nend time: '01:05'", "[Duration]", "2 hours 15 minutes"),
        ("start time: 9am\nend time: 10:30 am", "[Duration] minutes", "90 minutes"),
        ("hours: 14\nhourly rate: €75", "[Amount]", "€1,050"),
        ("subtotal: $199.99\nvat: 7.5%", "$[VAT]", "$15.00"),
        ("fee: £1,050.01", "[Fee in words]", "one thousand and fifty pounds and one penny"),
        ("guests: [Ada, Bo, Cy]", "[Number of Guests]", "3"),
        (
            "pronouns: she/her\nstatus: APPROVED",
            "[He/She] is [Status: approved/rejected]",
            "She is approved",
        ),
    ] {
        assert_eq!(from_yaml("t.md", template, yaml).text(), expected, "{yaml}");
    }
}

#[test]
fn the_source_shows_the_working() {
    let folder =
        Folder::new().with("t.md", "[Amount]").with("n.yaml", "quantity: 14\nunit price: €75");
    let fill =
        folder.by_keys(&["t.md", "--notes", "n.yaml", "--json"]).json()[0]["blanks"][0]["fills"][0]
            .take();
    assert_eq!(
        (&fill["origin"], &fill["source"]),
        (&"derived".into(), &"14 × €75 (n.yaml:1, n.yaml:2)".into())
    );
}

#[test]
fn an_ambiguous_input_gives_candidates() {
    for (yaml, template, candidates) in [
        ("date: 04/05/2027", "[Date (YYYY-MM-DD)]", ["2027-05-04", "2027-04-05"]),
        ("start date: 20 February\nterm: 10 days", "[End Date]", ["2 March", "1 March"]),
        ("name: Wang Fang", "[Surname]", ["Wang", "Fang"]),
    ] {
        let outcome = from_yaml("t.md", template, yaml);
        assert_eq!(outcome.text(), template);
        assert!(
            candidates.iter().all(|it| outcome.stderr.contains(&format!("\"{it}\""))),
            "{}",
            outcome.stderr
        );
    }
    let outcome = from_yaml("t.md", "[Date (YYYY-MM-DD)]", "date: next Friday");
    assert!(outcome.text().starts_with('[') && outcome.stderr.contains("perhaps \"next Friday\""));
}

#[test]
fn a_table_adds_itself_up() {
    let table = "| Item | Qty | Unit price | Amount |\n|-|-|-|-|\n| Paid search | 3 | ${{price}} | $___ |\n| Total station | 1 | $40 | $40 |\n\
        | Subtotal | | | $___ |\n| Discount (10%) | | | $___ |\n| VAT (20%) | | | $___ |\n\n**Total:** $___\n";
    let outcome = from_yaml("t.md", table, "price: 20");
    let figures = Vec::from_iter(
        outcome
            .text()
            .lines()
            .skip(2)
            .filter_map(|it| Some(it.rsplit_once('$')?.1.trim_end_matches(" |"))),
    );
    assert_eq!(figures, ["60", "40", "100", "10", "18", "108"]);
}
