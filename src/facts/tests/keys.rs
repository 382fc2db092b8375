//! Which key a blank takes, and which blanks share a value.

use super::notes;
use crate::{
    blanks::{self, Format, Rules},
    facts::{Fields, Links, Names},
    values::Frame,
};

/// What the keys give each blank: `-` if none has its name, and `?` before a doubtful value.
#[track_caller]
fn check(template: &str, (name, text): (&str, &str), expected: &[&str]) {
    let notes = notes(name, text);
    let blanks = blanks::find(template, Format::Markdown, &notes.rules(&Rules::default())).unwrap();
    let (passages, links) =
        (blanks::passages(template, Format::Markdown, &blanks), Links::new(template, &blanks));
    let (front_matter, body) =
        (Fields::of_front_matter(template, &blanks), Fields::of_body(template, &passages));
    let mut found = Vec::new();
    for passage in &passages {
        for (gap, &blank) in passage.blanks.iter().enumerate() {
            let frame = Frame::new(&passage.parts[gap], &passage.parts[gap + 1]);
            let names = Names::new(&blanks[blank], passage, frame, links.is_ambiguous(blank));
            found.push(names.look_up(&notes, &front_matter, || &body).map_or(
                "-".to_owned(),
                |keyed| {
                    let values = Vec::from_iter(keyed.values.iter().map(|it| it.text.as_str()));
                    format!("{}{}", if keyed.is_doubtful { "?" } else { "" }, values.join(" / "))
                },
            ));
        }
    }
    assert_eq!(found, expected);
}

#[test]
fn a_label_or_a_field_matches_a_key_whatever_its_case_and_separators() {
    let template = "[Customer Name], {{order_no}}, [Insert date of birth], {{dueDate}}";
    let prose = "CUSTOMER: Ada\nOrder number = 007\nbirth-date: 1 May\n- **Due date:** 2 May";
    check(template, ("n.md", prose), &["Ada", "007", "1 May", "2 May"]);
    check("Due date: ___\nTotal: $___", ("n.md", "Total: $40\nDue date: 2 May"), &["2 May", "$40"]);
    check("| A | B |\n|-|-|\n| Owner | TBD |", ("n.md", "Owner: Ada"), &["Ada"]);
    check("Away [Start] to [End]", ("n.md", "To: Ada"), &["-", "-"]);
}

#[test]
fn any_placeholder_with_a_keys_name_takes_it() {
    let template = "{{Amount (USD)}}, {{Order #}}, {{ users[1].name }}, {{ .City }}, see [Venue], «Ref», `{{city}}`";
    let data = "Amount (USD): 5\n'Order #': 7\nusers: [{name: Ada}, {name: Bo}]\ncity: Ely\nvenue: Barn\nref: R";
    check(template, ("n.yaml", data), &["5", "7", "Bo", "Ely", "Barn", "R", "Ely"]);
}

#[test]
fn nested_keys_tell_parties_apart() {
    let prose = "## Buyer\nName: Ada\nAddress: 1 Mill Row\n## Seller\nName: Bo";
    check("[Seller Name], [Buyer Name], [Seller Address]", ("n.md", prose), &["Bo", "Ada", "-"]);
    check("The seller is [Name].", ("n.md", prose), &["Bo"]);
}

#[test]
fn conflicts_are_reported_and_repeats_and_placeholders_are_not() {
    check(
        "[Start Date]",
        ("n.md", "Start date: 3/4/2031\nstart_date: 4/3/2031"),
        &["3/4/2031 / 4/3/2031"],
    );
    check("[Start Date]", ("n.md", "Start date: May 4\nstart_date: 4 may"), &["May 4"]);
    check("---\nowner: Bo\n---\n[Owner]", ("n.md", "Owner: Ada"), &["Ada / Bo"]);
    check("[Owner]", ("n.yaml", "owner: REPLACEME"), &[""]);
}

#[test]
fn the_document_is_a_source_but_one_field_is_none_for_the_next() {
    check("Client: Acme\n\nWe bill [Client].", ("n.md", ""), &["Acme"]);
    check("Name: Ada\n\nName: ___", ("n.md", ""), &["-"]);
}

#[test]
fn a_header_a_speaker_or_a_label_with_two_roles_is_doubtful() {
    check("On [Date].", ("n.md", "From: Ada\nDate: 3 May\nSubject: Hello"), &["?3 May"]);
    check("[Customer]", ("n.md", "Customer: Is it in stock?\nCustomer: Yes"), &["?Yes"]);
    check("From [Date] to [Date].", ("n.md", "Date: 3 May"), &["?3 May", "?3 May"]);
}

#[test]
fn only_telling_labels_are_linked() {
    let linked = |text| {
        let blanks = blanks::find(text, Format::Markdown, &Rules::default()).unwrap();
        Links::new(text, &blanks).group(0).to_vec()
    };
    assert_eq!(linked("[Company], [Client], [COMPANY NAME] and {{company_name}}"), [0, 2, 3]);
    assert_eq!(linked("{{date}} or {{date}}"), [0, 1]);
    let loose = [
        "From [Date] to [Date]",
        "[___] and [___]",
        "TBD, TBD",
        "[Your Company] and [Company]",
        "[Party A] and [Party B]",
        "[Description], [Description]",
        "[Name (buyer)], [Name (seller)]",
        "| A |\n|-|\n| [Product Name] |\n| [Product Name] |",
    ];
    for text in loose {
        assert_eq!(linked(text), [0], "{text}");
    }
}
