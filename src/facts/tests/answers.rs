//! Which value a blank gets.

use super::{Answer, Template, notes};
use crate::facts::invents;

#[track_caller]
fn check(template: &str, prose: &str, expected: &[&str]) {
    assert_eq!(Template::new(template).fills(&notes("notes.md", prose)), expected);
}

#[test]
fn a_label_matches_a_key_whatever_its_case_and_separators() {
    let template = "[Customer Name], {{order_no}}, [Insert date of birth], {{dueDate}}";
    let prose = "CUSTOMER: Ada\nOrder number = 007\nbirth-date: 1 May\n- **Due date:** 2 May";
    check(template, prose, &["Ada", "007", "1 May", "2 May"]);
}

#[test]
fn the_name_of_a_field_is_a_label() {
    check("Due date: ___\nTotal: $___", "Total: $40\nDue date: 2 May", &["2 May", "40"]);
    check("| A | B |\n|-|-|\n| Owner | TBD |", "Owner: Ada", &["Ada"]);
}

#[test]
fn nested_keys_tell_parties_apart() {
    let prose = "## Buyer\nName: Ada\nAddress: 1 Mill Row\n## Seller\nName: Bo";
    check("[Seller Name], [Buyer Name], [Seller Address]", prose, &["Bo", "Ada", "-"]);
}

#[test]
fn a_value_is_not_said_twice() {
    let prose = "price: $1,200\nterm: 30 days\ncompany: Acme, Inc.\ndoctor: Dr. Vane\nfee: €5";
    let template = "${{price}} in {{term}} days to {{company}}, Inc. and Dr. {{doctor}}; ${{fee}}";
    check(template, prose, &["1,200", "30", "Acme", "Vane", "unfit"]);
    check("Pay {{company}}.", prose, &["Acme, Inc"]);
}

#[test]
fn a_start_is_told_from_an_end() {
    let template = "The trial starts on [Date] and ends on [Date].";
    check(
        template,
        "Trial ends on June 30. Kick-off for the trial is on May 4.",
        &["May 4", "June 30"],
    );
    check(template, "The trial runs from May 4 to June 30.", &["May 4", "June 30"]);
    check(template, "The trial expires on June 30.", &["-", "June 30"]);
    check(template, "Date: May 4", &["-", "-"]);
}

#[test]
fn a_value_of_another_role_or_unit_is_not_taken() {
    check("The deposit is $___.", "Rent is $900.", &["-"]);
    check("Date: ___", "The invoice was sent on 3 May.", &["-"]);
    check("The price is $___.", "The deposit is $500.", &["-"]);
    check("Write to [Email].", "The tenant has t@example.com.", &["-"]);
    check("The late fee is $___.", "The monthly fee is $15.", &["-"]);
    check("Delivery takes ___ days.", "Delivery takes two weeks.", &["-"]);
    check("Call [Phone Number].", "Phone number: TBD\nThe fax is 555-0100.", &["-"]);
}

#[test]
fn a_value_that_was_taken_back_is_passed_over() {
    check("The port is ___.", "The port is 9090, not 8080.", &["9090"]);
    check("The review date is ___.", "The review moved from May 3 to May 10.", &["May 10"]);
}

#[test]
fn conflicts_are_reported_and_repeats_are_not() {
    check("[Start Date]", "Start date: 3/4/2031\nstart_date: 4/3/2031", &["3/4/2031 / 4/3/2031"]);
    check("[Start Date]", "Start date: May 4\nstart_date: 4 may", &["May 4"]);
    check("{{rent}}", "Rent: $900\n\nThe rent is $950.", &["$900 / $950"]);
    check("{{rent}}", "Rent: $900\n\nThe rent is $900. The garage rent is $50.", &["$900"]);
    check("The fee is $___.", "The fee is $60. The fee is $75.", &["$60 / $75"]);
    check("---\nowner: Bo\n---\n[Owner]", "Owner: Ada", &["Ada / Bo"]);
}

#[test]
fn the_document_is_a_source_but_one_field_is_none_for_the_next() {
    let template = Template::new("+++\ntitle = 'x'\nowner = 'Bo'\n+++\nAsk [Owner].");
    let Answer::Found(value) = template.answer(0, &notes("notes.md", "")) else {
        panic!("no value")
    };
    assert_eq!((&*value.text, &*value.source), ("Bo", "line 3 of this document"));
    check("Client: Acme\n\nWe bill [Client].", "", &["Acme"]);
    check("Acme Corp (the \"Supplier\") sells.\n\nPay [Supplier].", "", &["Acme Corp"]);
    check("Each copyright owner grants this License.\n\nBy [name of copyright owner].", "", &["-"]);
    check("Name: Ada\n\nName: ___", "", &["-"]);
}

#[test]
fn wording_may_hold_a_known_name_but_no_figure() {
    let notes = notes("notes.md", "Ada Quill pays 30 dollars.");
    let invented = |fill, opens| invents(fill, opens, &|word| word == "Thank", || notes.stores());
    assert!(!invented("ask Ada", false) && !invented("Thank", true) && !invented("I may", false));
    for fill in ["ask Bo", "30", "in two weeks", "on Monday", "tomorrow", "one hour", "example.com"]
    {
        assert!(invented(fill, false), "{fill}");
    }
}
