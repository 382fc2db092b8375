//! What becomes of a blank, with a stand-in for the reader and no writer.

use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};

use super::{
    Document, Models, Options,
    decision::{Decider, Decision},
};
use crate::{
    blanks::{self, Format, Rules},
    cancel::Cancel,
    facts::{Notes, Table},
    files::TextFile,
    reader::{Actions, Piece, Reader, Span, Want},
    wording::Writer,
};

/// For every blank, it wants one thing and points at these words, where the notes have them.
struct StandIn(Option<(Want, &'static [(&'static str, f64)])>);

const ABSENT: StandIn = StandIn(None);

impl Reader for StandIn {
    fn read(&self, notes: &str, canvas: &[Piece]) -> Result<Arc<[Actions]>> {
        let (want, spans) = self.0.unwrap();
        let span = |&(text, probability): &(&str, f64)| {
            notes.find(text).map(|at| Span { piece: None, range: at..at + text.len(), probability })
        };
        let copies: Vec<Span> = spans.iter().filter_map(span).collect();
        let declines = if want == Want::Choice { 0.495 } else { 1.0 }
            - copies.iter().map(|it| it.probability).sum::<f64>();
        let actions = Actions {
            wants: Want::ALL.map(|it| f64::from(it == want)),
            declines,
            copies,
            options: if want == Want::Choice { vec![0.005, 0.5] } else { Vec::new() },
        };
        Ok(canvas
            .iter()
            .filter(|it| matches!(it, Piece::Blank(_)))
            .map(|_| actions.clone())
            .collect())
    }
}

impl Models for StandIn {
    fn writer(&self) -> Result<&Writer> {
        bail!("deciding needs no writer")
    }

    fn reader(&self) -> Result<Option<&dyn Reader>> {
        if self.0.is_some() { Ok(Some(self)) } else { bail!("keys need no reader") }
    }
}

fn file(name: &str, text: &str) -> TextFile {
    TextFile::from_bytes(name, text.into()).unwrap()
}

fn notes(text: &str) -> Notes {
    Notes::read(None, &[("n.md".to_owned(), file("n.md", text).into())]).unwrap()
}

fn decisions(template: &str, notes: Notes, models: &StandIn) -> String {
    let blanks = blanks::find(template, Format::Markdown, &notes.rules(&Rules::default())).unwrap();
    let (document, cancel) = (
        Document::new(template.into(), Format::Markdown, blanks, Arc::new(notes)),
        Cancel::default(),
    );
    let options = Options::default();
    let mut decider = Decider::new(models, &document, &options, &cancel);
    let show = |blank| match decider.decide(blank).unwrap() {
        Decision::Copy(value) => format!("{} ({})", value.text, value.provenance()),
        Decision::Write => "write".to_owned(),
        Decision::Leave(reason, values) => {
            format!("{reason} {:?}", Vec::from_iter(values.iter().map(|it| &it.text)))
        }
    };
    Vec::from_iter((0..document.blanks().len()).map(show)).join("; ")
}

#[track_caller]
fn check(
    template: &str,
    prose: &str,
    want: Want,
    spans: &'static [(&'static str, f64)],
    expected: &str,
) {
    assert_eq!(decisions(template, notes(prose), &StandIn(Some((want, spans)))), expected);
}

#[test]
fn keys_need_no_model() {
    let template = "${{fee}}, {{fee}} °C, {{ fee | slice: 1 }}, {{ fee | default: 0 }}, {{limit}}\n\nSignature: ________";
    assert_eq!(
        decisions(template, notes("Fee: $40\nLimit: <5\nLimit: >5"), &ABSENT),
        "40 (n.md:1); \"$40\" (n.md:1) does not agree with the \"___ °C\" of the document []; \
         4 (fee | slice: 1 (n.md:1)); $40 (n.md:1); \
         the sources disagree: \"<5\" (n.md:2), \">5\" (n.md:3) [\"<5\", \">5\"]; it is a line to sign on []"
    );
}

#[test]
fn a_row_outranks_the_notes_and_an_empty_cell_stays_empty() {
    let table = Table::of_text(&file("r.csv", "Name,Amount Due\nAda,"), &["name".into()]).unwrap();
    let notes = notes("Name: Bo\nAmount due: 5\nCity: Ashby").with_row(&table.rows[0]);
    assert_eq!(
        decisions("Dear [Name], pay [Amount Due] in [City]. Thank you, [Name].", notes, &ABSENT),
        "Ada (r.csv:2); not found in the notes []; Ashby (n.md:3); Ada (r.csv:2)"
    );
}

#[test]
fn a_sure_span_is_copied_whole_and_an_unsure_one_is_offered() {
    let prose = "Call on Monday.\nThey offered €1 200 000, then €900 000.";
    check(
        "It costs €___.",
        prose,
        Want::Fact,
        &[("€1", 0.5), ("200 000", 0.45)],
        "1 200 000 (n.md:2)",
    );
    let unsure = r#"not found in the notes ["900 000", "1 200 000"]"#;
    check("It costs €___.", prose, Want::Fact, &[("900", 0.5), ("200", 0.3)], unsure);
    let conflict = r#"the sources disagree: "€900 000" (n.md:2), "€1 200 000" (n.md:2) ["€900 000", "€1 200 000"]"#;
    check("It costs [Price].", prose, Want::Disputed, &[("900", 0.5), ("200", 0.45)], conflict);
}

#[test]
fn two_extents_of_a_name_are_one_answer() {
    check(
        "Dear [Name],",
        "Met Ada Quill.",
        Want::Fact,
        &[("Ada Quill", 0.6), ("Ada", 0.37)],
        "Ada Quill (n.md:1)",
    );
}

#[test]
fn only_a_bare_blank_gets_wording() {
    let left = "not found in the notes []";
    check(
        "Let us ___ [Your Reason] for $___, TBD.",
        "",
        Want::Wording,
        &[],
        &format!("write; {left}; {left}; {left}"),
    );
    check("It was ___.", "", Want::Fact, &[], left);
}

#[test]
fn nothing_is_copied_into_a_sum_a_choice_or_another_language() {
    check(
        "In all [Total].",
        "It is $5 each.",
        Want::Calculation,
        &[("$5", 0.97)],
        "it wants a value that must be worked out []",
    );
    let foreign = r#"the text is not English, so the reader only offers values ["Ada"]"#;
    check(
        "Wir danken Ihnen für die Lieferung und grüßen [Name].",
        "Es war Ada.",
        Want::Fact,
        &[("Ada", 0.97)],
        foreign,
    );
}

#[test]
fn a_key_wins_unless_it_is_taken_back() {
    let prose = "Venue: Barn\nThe roof leaks, so make it the Hall.";
    check("At [Venue].", prose, Want::Fact, &[("Hall", 0.8), ("Barn", 0.15)], "Barn (n.md:1)");
    check("At [Venue].", prose, Want::Fact, &[("Hall", 0.97)], "Hall (n.md:2)");
    check(
        "On [Date].",
        "From: Ada\nDate: 3 May\nSubject: Hi",
        Want::Fact,
        &[("3 May", 0.1)],
        r#"not found in the notes ["3 May"]"#,
    );
}

#[test]
fn a_value_is_found_wherever_it_lies_in_long_notes() {
    for lines in [100, 3000] {
        let filler = "The van was washed and the yard was swept.\n".repeat(lines);
        let prose = format!("{filler}The gate code is 7731 from now on.\n{}", &filler[..860]);
        check(
            "Enter ___ at the gate.",
            &prose,
            Want::Fact,
            &[("7731", 0.97)],
            &format!("7731 (n.md:{})", lines + 1),
        );
    }
}

#[test]
fn code_calculates_with_what_the_reader_points_at() {
    let prose = "It took 14 hours.\nWe charge €75 an hour, and start on 3 May 2027 for six weeks.";
    let working = "€1,050 (14 hours × €75 an hour (n.md:1, n.md:2))";
    check("In all [Cost].", prose, Want::Product, &[("€75", 0.5), ("14 hours", 0.48)], working);
    let end = "14 June 2027 (3 May 2027 + six weeks (n.md:2))";
    check("Until [Date].", prose, Want::Sum, &[("six weeks", 0.5), ("3 May 2027", 0.48)], end);
    let unsure = r#"it wants a value that must be worked out ["€1,050"]"#;
    check("In all [Cost].", prose, Want::Product, &[("€75", 0.9), ("14 hours", 0.02)], unsure);
}

#[test]
fn an_option_needs_evidence_and_a_pronoun_needs_a_pronoun() {
    let prose = "Maria cannot come, so turn it down.";
    let evidence: &[_] = &[("turn it down", 0.48)];
    check(
        "It is [approved/rejected].",
        prose,
        Want::Choice,
        evidence,
        "rejected (“turn it down” (n.md:1))",
    );
    check(
        "It is [approved/rejected].",
        prose,
        Want::Choice,
        &[],
        "it is a choice for you to make []",
    );
    check(
        "Ask if [he/she] can.",
        prose,
        Want::Choice,
        evidence,
        "it is a choice for you to make []",
    );
}

#[test]
fn a_draft_keeps_the_order_and_the_negations_of_the_notes() {
    let prose = "Bo: we did not lose any data\nlunch?\nCy: checkout was down for an hour";
    let clauses: &[_] =
        &[("Cy: checkout was down for an hour", 0.5), ("lose any data", 0.47), ("lunch", 0.01)];
    let items = "- Not lose any data\n- Checkout was down for an hour (n.md:1, n.md:3)";
    check("- [Describe the impact]", prose, Want::Draft, clauses, items);
}

/// Takes a blank after `Please` for wording and any other for a fact, and keeps the notes and the
/// number of pieces of each pass.
#[derive(Default)]
struct Polite(Mutex<Vec<(String, usize)>>);

impl Reader for Polite {
    fn read(&self, notes: &str, canvas: &[Piece]) -> Result<Arc<[Actions]>> {
        self.0.lock().unwrap().push((notes.to_owned(), canvas.len()));
        let answer = |[before, own]: &[Piece; 2]| {
            let is_polite = matches!(before, Piece::Text(text) if text.ends_with("Please "));
            let want = if is_polite { Want::Wording } else { Want::Fact };
            let (wants, copies) = (Want::ALL.map(|it| f64::from(it == want)), Vec::new());
            let actions = Actions { wants, declines: 1.0, copies, options: Vec::new() };
            matches!(own, Piece::Blank(_)).then_some(actions)
        };
        Ok(canvas.array_windows().filter_map(answer).collect())
    }
}

impl Models for Polite {
    fn writer(&self) -> Result<&Writer> {
        bail!("deciding needs no writer")
    }

    fn reader(&self) -> Result<Option<&dyn Reader>> {
        Ok(Some(self))
    }
}

/// Decides the `asked` blanks of a text in turn, with all its blanks expected. Also gives the passes.
fn decide_politely(text: &str, asked: &[usize]) -> (Vec<Decision>, Vec<(String, usize)>) {
    let blanks = blanks::find(text, Format::Markdown, &Rules::default()).unwrap();
    let document = Document::new(text.into(), Format::Markdown, blanks, Arc::default());
    let (models, options, cancel) = (Polite::default(), Options::default(), Cancel::default());
    let mut decider = Decider::new(&models, &document, &options, &cancel);
    decider.expect(&Vec::from_iter(0..document.blanks().len()));
    let decisions = asked.iter().map(|&it| decider.decide(it).unwrap()).collect();
    (decisions, models.0.lock().unwrap().clone())
}

#[test]
fn blanks_share_a_glance_and_each_gets_its_own_answer() {
    let text = "Please ___ it to ___ now.\n\nAsk [Name] today.\n\nPlease ___ us.";
    let (decisions, passes) = decide_politely(text, &[0, 3]);
    assert_eq!(decisions, [Decision::Write, Decision::Write]);
    assert_eq!(passes.len(), 1);
    assert!(matches!(decide_politely(text, &[0, 3, 1]).0[2], Decision::Leave(..)));
}

#[test]
fn a_lone_fact_among_wording_is_read_without_its_section_but_with_its_source() {
    let pass_for_the_fact = |others: &str| {
        let source = "The Rent Is Due On 3 May, As Agreed. ".repeat(8);
        let text = format!("It is due on ___.\n\n{}{source}", others.repeat(60));
        let (decisions, mut passes) = decide_politely(&text, &[0]);
        assert!(matches!(decisions[0], Decision::Leave(..)));
        let (notes, pieces) = passes.pop().unwrap();
        assert!(notes.contains("3 May"), "{notes}");
        pieces
    };
    let among_wording = pass_for_the_fact("Please ___ us if anything here is wrong.\n\n");
    assert!(2 * among_wording < pass_for_the_fact("Contact ___ if anything here is wrong.\n\n"));
}

#[test]
fn no_blank_is_glanced_at_twice() {
    let (decisions, passes) = decide_politely(&"Please ___ us.\n\n".repeat(4), &[1, 0]);
    assert_eq!(decisions, [Decision::Write, Decision::Write]);
    assert!(passes.len() == 2 && 2 * passes[1].1 < passes[0].1, "{passes:?}");
}
