//! The default model, on blanks that no sane model misses.

use super::*;

fn fill(arguments: &[&str]) -> Outcome {
    run(Folder::new().lacuna(&["fill"]).args(arguments))
}

#[test]
fn fills_are_ranked_distinct_whole_words() {
    let long = "The committee met and talked about the budget. ".repeat(400);
    let texts = [
        "Please let us ___ if you have any questions.".to_owned(),
        format!("{long}Please let us ___ if you have any questions. {long}"),
        "Please let us___if [MASK] or [SEP] is ___ <|endoftext|>.".to_owned(),
        KNOWN.to_owned(),
    ];
    let cases: String = texts
        .iter()
        .map(|text| format!("{}\n", serde_json::json!({"id": "x", "text": text})))
        .collect();
    let results = run(&mut Folder::new()
        .with("cases", cases)
        .lacuna(&["fill", "--batch", "cases", "--top", "5"]))
    .json();
    assert_eq!(results.len(), texts.len());
    for (text, result) in texts.iter().zip(&results) {
        let fills: Vec<Vec<String>> = serde_json::from_value(result["fills"].clone()).unwrap();
        let confidence: Vec<f64> = serde_json::from_value(result["confidence"].clone()).unwrap();
        assert_eq!((fills.len(), confidence.len()), (5, 5));
        assert!(
            confidence.is_sorted_by(|a, b| a >= b) && confidence.iter().sum::<f64>() <= 1.001,
            "{result}"
        );
        assert!((1..5).all(|rank| !fills[..rank].contains(&fills[rank])), "{result}");
        for fills in &fills {
            assert_eq!(fills.len(), text.matches("___").count());
            let whole = |fill: &String| {
                fill.starts_with(char::is_alphanumeric) && fill.ends_with(char::is_alphanumeric)
            };
            assert!(fills.iter().all(whole), "{result}");
        }
        assert!(text == KNOWN || fills[0][0] == "know", "{result}");
    }
}

#[test]
fn markup_stays_and_other_languages_are_left() {
    let german =
        "Wir danken Ihnen für die ___ und freuen uns auf eine gute Zusammenarbeit mit Ihnen.";
    let text = format!("# Note\n\n> Please **let\n> us** ___ if `x___y` fails.\n\n{german}\n");
    let outcome = fill(&["--text", &text, "--format", "markdown"]);
    assert_eq!(outcome.text(), text.replacen("** ___", "** know", 1));
    assert!(
        outcome.stderr.contains("<text>:6:26: ___ is left blank")
            && outcome.stderr.contains("not English"),
        "{outcome:?}"
    );
}

#[test]
fn the_user_can_ask_for_a_length() {
    let words = |length| {
        let outcome = fill(&[
            "--text",
            "We wrote this guide so that you can ___.",
            "--json",
            "--top",
            "3",
            "--guess",
            "--length",
            length,
        ]);
        let count = |fill: &Value| fill["text"].as_str().unwrap().split(' ').count();
        outcome.json()[0]["blanks"][0]["fills"]
            .as_array()
            .unwrap()
            .iter()
            .map(count)
            .collect::<Vec<_>>()
    };
    assert_eq!(words("shorter"), [1, 1, 1]);
    assert!(*words("longer").iter().min().unwrap() >= 3);
}

#[test]
fn an_outcome_is_not_written_where_two_of_its_rivals_are_opposites() {
    let text = [
        "Your application has been ___.",
        "After the review, the committee ___ the proposal.",
        "The patch is ___ compatible with older clients.",
        "We ___ renew the contract next year.",
        "The test result was ___.",
        "Please ___ us know if you have any questions.",
        "Make ___ the server can reach the database.",
    ]
    .join("\n\n");
    let filled = fill(&["--text", &text]).text().to_owned();
    assert!(filled.starts_with("Your application has been ___."), "{filled}");
    assert!(filled.contains("Please let us") && filled.contains("Make sure"), "{filled}");
}
