mod calculate;

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::*;

/// The sentence with the value in its blank, or `!` and the unit that it does not agree with.
fn filled(sentence: &str, value: &str) -> String {
    let (before, after) = sentence.split_once("___").unwrap();
    match Frame::new(before, after).fit(value) {
        Ok(fitted) => format!("{before}{fitted}{after}"),
        Err(Mismatch(unit)) => format!("!{unit}"),
    }
}

/// What the span between two bars grows to.
fn widened(marked: &str) -> String {
    let (text, start) = (marked.replace('|', ""), marked.find('|').unwrap());
    text[widen(&text, start..marked.rfind('|').unwrap() - 1, &Frame::default())].to_owned()
}

#[test]
fn a_value_on_one_basis_does_not_fill_a_blank_on_another() {
    for (name, amount, excerpt, fits) in [
        ("Monthly salary", "£48,000", "salary: £48,000 per year", false),
        ("Monthly salary", "£48,000", "annual_salary: £48,000", false),
        ("Rate per day", "$40/hr", "we said $40/hr", false),
        ("Weekly rent", "€900", "It is €900 a month.", false),
        ("Monthly rent", "€900", "It is €900 a month, reviewed yearly.", true),
        ("Monthly rent", "€900", "Reviewed yearly; rent €900", true),
        ("Rent", "€900", "It is €900 a month.", true),
        ("Monthly meeting", "Room B", "Room B every week", true),
        ("Weight (lb)", "72 kg", "weight: 72 kg", false),
        ("Weight in pounds", "72", "weight (kg): 72", false),
        ("price_usd", "€300", "price: €300", false),
        ("Price (USD)", "$300", "price: $300", true),
        ("Day(s)", "3 days", "It takes 3 days", true),
        ("price_min", "$300", "lowest price: $300", true),
        ("stay_min", "2 days", "stay min: 2 days", true),
        ("Price excluding VAT", "£240", "It came to £240 including VAT.", false),
        ("Price (ex. VAT)", "£200", "It is £200 + VAT.", true),
        ("Phone (home)", "555-0101", "Phone (work): 555-0101", false),
        ("Phone (optional)", "555-0101", "Phone (work): 555-0101", true),
    ] {
        assert_eq!(check_basis(name, amount, excerpt).is_ok(), fits, "{name}: {excerpt}");
    }
}

#[test]
fn a_span_grows_to_a_whole_value() {
    let cases = [
        ("take .|5| mg daily", ".5 mg"),
        ("take 1/|2| mg", "1/2 mg"),
        ("add |1| 1/2 cups", "1 1/2"),
        ("it was −|5| outside", "−5"),
        ("fee |€1| 200 000.", "€1 200 000"),
        ("about |$2| Million in all", "$2 Million"),
        ("pay |Rs|. 5,000 now", "Rs. 5,000"),
        ("pay Rs. |5,000| now", "Rs. 5,000"),
        ("lost -$|250|.", "-$250"),
        ("in |2| hours 30 minutes, or so", "2 hours 30 minutes"),
        ("give |5| mg/kg", "5 mg/kg"),
        ("takes |5|-10 days", "5-10 days"),
        ("at £|55|/hr", "£55"),
        ("mail jü|rgen@firma|.de.", "jürgen@firma.de"),
        ("see |https://a.example|/b?c=1, then", "https://a.example/b?c=1"),
        ("ring +44 20 |7946 0958|.", "+44 20 7946 0958"),
        ("invoice INV-|3092|,", "INV-3092"),
        ("ask |Smith|-Jones", "Smith-Jones"),
        ("up |5%),| we hear", "5%"),
        ("from |Acme (UK|) today", "Acme (UK)"),
    ];
    for (marked, whole) in cases {
        assert_eq!(widened(marked), whole, "{marked}");
    }
    let whole = [
        "on |May 4| days later",
        "4-|6 June|",
        "|09:00|-17:00",
        "|Dov|'s kiln",
        "to |Acme Inc.| by",
    ];
    for marked in whole {
        assert_eq!(widened(marked), marked.split('|').nth(1).unwrap());
    }
}

#[test]
fn a_value_loses_only_what_the_document_has() {
    let cases = [
        ("Pay $___.", "$1,200", "Pay $1,200."),
        ("Pay $___.", "40 dollars", "Pay $40."),
        ("Pay $___.", "-$250", "Pay $-250."),
        ("Pay $___.", "$500 CAD", "Pay $500 CAD."),
        ("Pay USD ___.", "$500", "Pay USD 500."),
        ("Pay ___ euros.", "€2 million", "Pay 2 million euros."),
        ("Pay $___ million.", "$2m", "Pay $2 million."),
        ("Pay £___ per hour.", "£55/hr", "Pay £55 per hour."),
        ("In ___ days.", "30 business days", "In 30 business days."),
        ("In ___ working days.", "30 days", "In 30 working days."),
        ("A ___-day trial.", "30 days", "A 30-day trial."),
        ("For ___ months.", "Ten months", "For ten months."),
        ("At ___ °C.", "180C", "At 180 °C."),
        ("On the ___ day.", "last", "On the last day."),
        ("To ___, Inc. today.", "Acme, Inc.", "To Acme, Inc. today."),
        ("See Dr. ___.", "Dr. Vane", "See Dr. Vane."),
        ("Pay ___.", "$500 (without VAT)", "Pay $500 (without VAT)."),
    ];
    for (sentence, value, expected) in cases {
        assert_eq!(filled(sentence, value), expected);
    }
}

#[test]
fn a_value_in_another_unit_is_refused() {
    let cases = [
        ("At ___ °C.", "350 °F", "___ °C"),
        ("Pay USD ___.", "CAD 500", "USD ___"),
        ("Pay USD ___.", "$500 CAD", "USD ___"),
        ("Pay $___.", "€5", "$___"),
        ("Pay $___.", "<$5", "$___"),
        ("Pay $___.", "waived", "$___"),
        ("Pay $___.", "5%", "$___"),
        ("Pay $___ million.", "$2,000,000", "$___ million"),
        ("Pay $___ a month.", "$30/year", "$___ a month"),
        ("Up to ___ kB.", "4 KiB", "___ kB"),
        ("Up to ___ MB.", "4 Mb", "___ MB"),
        ("Give ___ mg.", "5 mg/kg", "___ mg"),
        ("Give ___ mg/kg.", "5 mg", "___ mg/kg"),
        ("Give ___ mg.", "2 tablets", "___ mg"),
        ("For ___ hours.", "2 hours 30 minutes", "___ hours"),
        ("For ___ minutes.", "2 hours, 30 minutes", "___ minutes"),
        ("In ___ calendar days.", "5 business days", "___ calendar days"),
    ];
    for (sentence, value, unit) in cases {
        assert_eq!(filled(sentence, value), format!("!{unit}"), "{value}");
    }
}

#[test]
fn values_are_the_same_only_if_they_mean_the_same() {
    for (a, b) in [
        ("May 4", "4th may"),
        ("$1,000.00", "1000 dollars"),
        ("ACME Ltd.", "Acme Ltd"),
        ("−5", "-5"),
    ] {
        assert!(is_same(a, b), "{a} and {b}");
    }
    let different = [
        ("$1,000", "$1,000,000"),
        ("<5", ">5"),
        ("-5", "5"),
        ("1.5", "15"),
        ("1.10", "1.1"),
        ("1,000", "1.000"),
        ("3/4/2031", "4/3/2031"),
        ("5 MB", "5 Mb"),
        ("5 mg", "5 mg/kg"),
        ("C++", "C#"),
        ("A+", "A-"),
        ("2 h 30 min", "2 h 40 min"),
    ];
    for (a, b) in different {
        assert!(!is_same(a, b), "{a} and {b}");
    }
}

#[test]
fn a_placeholder_is_no_value() {
    for text in [
        "REPLACEME",
        "change_me",
        "TBD, ask Bo",
        "XXX",
        "$X,XXX",
        "YOUR_API_KEY",
        "your name here",
        "?",
    ] {
        assert!(is_placeholder(text), "{text}");
    }
    for text in ["X", "Todor", "Change of address", "Your Home Ltd"] {
        assert!(!is_placeholder(text), "{text}");
    }
}

fn quantity() -> impl Strategy<Value = String> {
    let figures =
        vec!["5", ".5", "1/2", "1,200.50", "1 200 000", "1.200,5", "3-4", "١٢٣", "१२", "2½"];
    let units = vec![
        ("", ""),
        ("$", ""),
        ("CAD ", ""),
        ("€", " Million"),
        ("Rs. ", ""),
        ("", " °F"),
        ("", " °C"),
        ("", " mg"),
        ("", " mg/kg"),
        ("", " KiB"),
        ("", " kB"),
        ("", "%"),
        ("", " hours 30 minutes"),
    ];
    (select(vec!["", "-", "−", "<", "≥"]), select(figures), select(units))
        .prop_map(|(sign, figure, (before, after))| format!("{sign}{before}{figure}{after}"))
}

proptest! {
    #![proptest_config(Config {
        cases: 600, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default()
    })]

    /// However little of a figure is pointed at, what is written is the source's quantity.
    #[test]
    fn what_is_written_is_never_another_quantity(
        value in quantity(),
        digit in any::<prop::sample::Index>(),
        (before, after) in select(vec![
            ("", ""), ("$", ""), ("€", ""), ("", " °C"), ("", " mg"), ("", " kB"), ("", "%"), ("", " hours"),
        ]),
    ) {
        let notes = format!("We said {value} at the time.");
        let digits: Vec<_> = notes.match_indices(char::is_numeric).collect();
        let (at, digit) = digit.get(&digits);
        let frame = Frame::new(before, after);
        let whole = &notes[widen(&notes, *at..at + digit.len(), &frame)];
        prop_assert_eq!(whole, &value);
        if let Ok(fitted) = frame.fit(whole) {
            let written = format!("{before}{fitted}{after}");
            let is_bare = !quantities(&value)[0].has_unit();
            prop_assert!(if is_bare { fitted == value } else { is_same(&written, &value) }, "{written}");
        }
    }

    #[test]
    fn a_name_or_an_address_is_never_cut_inside_a_word(
        value in select(vec![
            "jürgen@firma.de", "иван@почта.рф", "o'dell+a@mail.example", "https://例え.example/道?q=1",
            "Montréal", "Zoë-Amélie", "O’Dell", "Ἀλέξανδρος", "प्रिया", "Nguyễn", "Дарья",
        ]),
        cut in any::<prop::sample::Index>(),
    ) {
        let notes = format!("Ask {value}, soon.");
        let least = value.find(['@', '/']).map_or(1, |at| at + 2);
        let end = value.ceil_char_boundary(least + cut.index(value.len() - least + 1));
        prop_assume!(!value[..end].ends_with(['?', '.']));
        prop_assert_eq!(&notes[widen(&notes, 4..4 + end, &Frame::default())], value);
    }
}
