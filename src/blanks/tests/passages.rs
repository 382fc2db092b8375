//! What the model reads. A passage is shown as `lead > prose`, with `◻` for each blank.

use super::blanks;
use crate::blanks::Format::{self, *};
use crate::blanks::{Blank, Kind, Passage, looks_english, passages};

fn show(passage: &Passage) -> String {
    let lead = passage.lead.as_ref().map(|lead| format!("{lead} > "));
    lead.unwrap_or_default() + &passage.parts.join("◻")
}

#[track_caller]
fn check(format: Format, text: &str, expected: &[&str]) {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = text.replace('\n', line_end);
        let shown: Vec<String> =
            passages(&text, format, &blanks(&text, format)).iter().map(show).collect();
        assert_eq!(shown, expected, "with {line_end:?}");
    }
}

#[test]
fn markdown() {
    check(
        Markdown,
        "---\nowner: \"Mill Ltd\"\n---\n# The *plan*\n\n> We **will ___**\n> the [old](a.md) `tool`&nbsp;&amp; un___.\n\n\
         We need:\n\n- [ ] a ___\n- more\n\n```\ncode\n```\nDone<br>now ![x](y.png)",
        &[
            "owner: Mill Ltd",
            "The plan",
            "The plan > We will ◻ the old `tool` & un◻.",
            "The plan > We need:",
            "We need: > a ◻",
            "We need: > more",
            "We need: > Done now",
        ],
    );
}

#[test]
fn a_cell_is_led_by_its_row_and_column() {
    let expected = ["Task", "Task > Owner", "Task > Launch", "Launch, Owner > ◻"];
    check(Markdown, "| Task | Owner |\n|-|-|\n| Launch | ___ |", &expected);
    check(
        Html,
        "<table><tr><th>Task<th>Owner<tr><td>Launch</td><td><p>___</p></td></table>",
        &expected,
    );
    check(
        Rst,
        "======  =====\nTask    Owner\n======  =====\nLaunch  ___\n======  =====",
        &expected,
    );
    check(AsciiDoc, "|===\n|Task |Owner\n\n|Launch\n|___\n|===", &expected);
    check(
        Latex,
        "\\begin{tabular}{ll}\nTask & Owner \\\\ \\hline\nLaunch & \\blank\n\\end{tabular}",
        &expected,
    );
    check(
        Markdown,
        "| Key | Value |\n|-|-|\n| Owner | ___ |",
        &["Key", "Key > Value", "Key > Owner", "Owner > ◻"],
    );
}

#[test]
fn every_format_gives_the_same_prose() {
    let expected = [
        "Setup",
        "Setup > Run the ◻ with `care`, see this:",
        "Run the with `care`, see this: > One",
    ];
    check(Text, "Setup\n=====\nRun the ___\n  with `care`, see this:\n- One", &expected);
    check(Commit, "Setup\n\nRun the ___\nwith `care`, see this:\n# note\n- One", &expected);
    check(
        Rst,
        "Setup\n=====\n\nRun *the* ___\nwith ``care``, see `this <a>`_:\n\n#. One",
        &expected,
    );
    check(
        AsciiDoc,
        "== Setup\n\nRun _the_ ___\nwith `care`, see link:a[this]:\n\n** One",
        &expected,
    );
    check(
        Html,
        "<h1>Setup</h1><p>Run <i>the</i> ___\nwith <code>care</code>, see this:<ul><li>One",
        &expected,
    );
    check(
        Latex,
        "\\section{Setup}\\label{a}\nRun \\emph{the}~\\blank % c\nwith \\verb|care|, see this:\n\\begin{itemize}\\item One",
        &expected,
    );
}

#[test]
fn the_lines_of_a_form_are_not_joined() {
    check(
        Text,
        "Name: ___\nStart date: ___\nThanks for your\ntime: it helps.",
        &["Name: ◻", "Start date: ◻", "Thanks for your time: it helps."],
    );
}

#[test]
fn a_selection_can_be_a_blank() {
    let text = "One *two* three.\n\nFour five.\n\n```\nsix\n```";
    let shown = |range| {
        let blank = Blank { range, kind: Kind::Underscores, label: None, verbatim: false };
        passages(text, Markdown, &[blank]).iter().map(show).collect::<Vec<_>>()
    };
    assert_eq!(shown(5..8), ["One ◻ three.", "Four five."]);
    assert_eq!(shown(10..22), ["One two ◻ five."]);
    assert_eq!(shown(34..37), ["One two three.", "Four five.", "◻"]);
}

#[test]
fn other_languages_are_told_from_english() {
    let english = [
        "",
        "Total:",
        "Café menu",
        "We met José de la Cruz in São Paulo.",
        "The word 漢字 is Japanese.",
        "Run `de la le` now",
    ];
    for prose in english {
        assert!(looks_english(prose), "{prose}");
    }
    let foreign = [
        "Wir danken Ihnen für die schnelle Antwort.",
        "Nous vous remercions de votre commande.",
        "Gracias por su pedido.",
        "Grazie per il vostro ordine di ieri.",
        "Dziękuję za szybką odpowiedź.",
        "Спасибо за ваш заказ.",
        "私は です",
    ];
    for prose in foreign {
        assert!(!looks_english(prose), "{prose}");
    }
}
