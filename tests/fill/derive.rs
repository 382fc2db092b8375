//! Values that follow from keys and from tables. None needs a model.

use super::*;

#[test]
fn a_value_follows_from_keys() {
    for (yaml, template, expected) in [
        ("name: Dr. Ada van Quill, PhD", "[First Name]/[Surname]/[Initials]", "Ada/van Quill/AQ"),
        ("name: Ada Quill", "[First and Last Name]/[Surname, first name]", "Ada Quill/Quill, Ada"),
        ("name: Ada Quill", "[Initial and surname]/[Last name, initial]", "A. Quill/Quill, A."),
        ("first_name: Ada\nlast_name: Quill", "[First & last name]", "Ada Quill"),
        ("date of birth: 4 March 1990", "[Year of birth], {{birth_year}}", "1990, 1990"),
        ("year of study: second", "[Year of study]", "second"),
        ("middle name: Mary Jo", "[Middle name]", "Mary Jo"),
        ("date: 2 May 2027", "{{date_yyyy_mm_dd}}", "2027-05-02"),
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
        ("guests: Ada, Bo and Cy Roe", "[Number of Guests]", "3"),
        ("first_name: Jane\nlast_name: Doe", "[Full name] ([Initials])", "Jane Doe (JD)"),
        ("client_name: Lt. Jane Doe OBE", "Dear [First name], [Client surname]", "Dear Jane, Doe"),
        ("quote date: 2027-03-04\nvalid for: 30 days", "[Expiry date]", "2027-04-03"),
        (
            "date: 2027-03-04",
            "[Date (MMMM Do, YYYY)] [Date (YYYYMMDD)]",
            "March 4th, 2027 20270304",
        ),
        ("date: 2027-03-04", "[Date (dddd, D MMMM YYYY)]", "Thursday, 4 March 2027"),
        (
            "start time: '09:00'\nend time: '17:30'\nbreak: 30 minutes",
            "{{hours worked}}",
            "8 hours",
        ),
        (
            "subtotal: $100\ndiscount: 10%\nvat_rate: 20\ndeposit: $30",
            "[Discount amount]; [VAT]; [Total]; [Balance due]",
            "$10; $18; $108; $78",
        ),
        ("total: $120\nvat: $20\ndeposit: $30", "{{balance due}}", "$90"),
        (
            "expenses: [{what: Taxi, amount: $20}, {what: Inn, amount: $150}]",
            "{{total expenses}}",
            "$170",
        ),
        ("fee: $5,000\ndeposit: 30%", "[Deposit amount]; [Balance due]", "$1,500; $3,500"),
        (
            "monthly rent: $1,250.50\nterm: 6 months\nlate fee: 10% of the monthly rent",
            "[Annual rent]; [Total rent]; $[Late fee]",
            "$15,006.00; $7,503.00; $125.05",
        ),
        (
            "annual salary: €84,000",
            "[Monthly salary]; [Salary in words]",
            "€7,000; eighty-four thousand euros",
        ),
        (
            "fee: 96,000\nfee in words:",
            "$[Fee] ([Fee in words])",
            "$96,000 (ninety-six thousand dollars)",
        ),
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

#[test]
fn keys_that_leave_a_doubt_derive_nothing() {
    for (yaml, template) in [
        ("signing bonus: $2,000\ncommission: 5%", "Commission amount"),
        ("total including vat: $120\nvat rate: 20%", "VAT"),
        ("price: $120 incl. VAT\nvat rate: 20%", "VAT"),
        ("subtotal: $100\nshipping: $5\nvat rate: 20%", "VAT"),
        ("subtotal: $100\nvat rate: 20%\ninsurance: $9", "Total"),
        ("hours: 10\nrate: $400 per day", "Amount"),
        ("days: 3\nfee: $1,500", "Total"),
        ("nights: 3\nrate: $100\nrooms: 2", "Total"),
        ("total: $120\nvat: $20", "Grand total"),
        ("subtotal: $100\ndiscount: -$10", "Total"),
        ("subtotal: $100\nvat: 20%\nshipping: TBD", "Total"),
        ("price: $120\nvat: 20% included", "Total"),
        ("rent increase: $50", "Rent in words"),
        ("first name: Ada\nlast name: Quill", "Project name"),
        ("start date: 1 March 2027\nterm: 12 months", "Bill to"),
        ("guests: Ada Quill, CEO, Bo Smith, CFO", "Number of guests"),
        ("start time: '09:00'\nend time: '17:30'", "Number of nights"),
    ] {
        // Only the reader is left to ask, and there is none.
        from_yaml("t.md", &format!("{{{{{template}}}}}"), yaml).fails(&["absent"]);
    }
}

#[test]
fn a_bill_repeats_and_its_total_reaches_the_text() {
    let template = "| Description | Qty | Price | Amount |\n|-|-|-|-|\n| [Description] | [Qty] | [Price] | [Amount] |\n\
        | Total excl. VAT | | | [Net] |\n| VAT ([VAT rate]) | | | [VAT] |\n| Total | | | [Total] |\n\n\
        Please pay [Total] ([Total in words]), of which [Balance] is left.\n";
    let yaml = "vat_rate: 20%\ndeposit: $30\nitems:\n- {item: Desk, quantity: 2, unit_price: $50}\n- {item: Lamp, quantity: 1, unit_price: $20}";
    let expected = "| Description | Qty | Price | Amount |\n|-|-|-|-|\n| Desk | 2 | $50 | $100 |\n| Lamp | 1 | $20 | $20 |\n\
        | Total excl. VAT | | | $120 |\n| VAT (20%) | | | $24 |\n| Total | | | $144 |\n\n\
        Please pay $144 (one hundred forty-four dollars), of which $114 is left.\n";
    assert_eq!(from_yaml("t.md", template, yaml).text(), expected);
}

#[test]
fn a_timesheet_and_a_list_work_out_each_line() {
    let sheet =
        "| Start | End | Hours |\n|-|-|-|\n| [Start] | [End] | [Hours] |\n| Total | | [Total] |\n";
    let days = "days:\n- {start: '09:00', end: '17:30'}\n- {start: '10:00', end: '12:00'}";
    assert!(
        from_yaml("t.md", sheet, days).text().ends_with("| 2 hours |\n| Total | | 10.5 hours |\n")
    );
    let items = "items:\n- {item: Desk, qty: 2, rate: $50}";
    assert_eq!(
        from_yaml("t.md", "- [Item]: [Qty] x [Rate] = [Amount]", items).text(),
        "- Desk: 2 x $50 = $100"
    );
}

#[test]
fn a_key_on_another_basis_fills_nothing() {
    let template = "[Weight (lb)], [Phone (home)] and [Fee (monthly)]";
    let yaml = "weight (kg): 72\nphone (work): 555-0101\nfee: $600 a year";
    assert_eq!(from_yaml("t.md", template, yaml).text(), template);
}
