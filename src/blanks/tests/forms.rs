//! Blanks without brackets, and Typst.

use super::*;

#[test]
fn the_empty_room_of_a_form_is_a_blank() {
    check(
        Format::Markdown,
        &[
            "Name:«»\n**Date:** «»\n",
            "| Field | Value |\n|-|-|\n| Owner | «»|\n| Budget | «» |\n",
            "| Name | Email |\n|-|-|\n| «»| «»|\n| | |\n",
            "| Feature | Free | Paid |\n|-|-|-|\n| Sync | | yes |\n| Export | yes | yes |\n",
            "Example:\n\n    run it\n\nSteps:\n\n- one\n",
        ],
    );
}

#[test]
fn an_instruction_that_stands_for_content_is_a_blank() {
    check(
        Format::Markdown,
        &[
            "**Owner:** «_Your name goes here._»\n\n## Impact\n\n«*Describe who was affected.*»\n\n- «_Who was on call?_»\n",
            "## Summary\n\n«<!-- Describe the change -->»\n\n## Notes\n\n<!-- Add more later -->\nSome text.\n",
            "# Guide\n\n*Last updated in May.*\n\nIt is *never add more* than that.\n",
        ],
    );
}

#[test]
fn markers_and_variables_of_other_tools_are_blanks() {
    check(
        Format::Markdown,
        &[
            "Affected: «??» users, or «??»%. Really?? Use the ?? operator.",
            "See [the runbook](«TODO»).",
            "Hi «*|FNAME|*», in «{{ .City }}». *|END:IF|*",
            "Dear «${name}», of «%CITY%».",
            "Add it to %PATH% or ${HOME}, at 5% or 10%.",
            "{{ range .Items }}{{ .Name }}{{ end }}",
        ],
    );
}

#[test]
fn a_bare_name_is_a_blank_if_a_key_has_it() {
    let mut rules = Rules::default();
    rules.expect(["api_key", "repo_name", "user_id"]);
    check_with(
        &rules,
        Format::Markdown,
        &[
            "Clone «repo_name».\n\n```\ncd «repo_name»\napi_key = «YOUR_API_KEY»\nSELECT user_id FROM t\n```\n",
        ],
    );
}

#[test]
fn a_manual_has_no_blanks_in_its_syntax_unless_it_is_called_a_template() {
    check(
        Format::Text,
        &["tool [<options>] --out=<file>\n\nIt reads <name> and <number>. Ask «[Company Name]»."],
    );
    let mut rules = Rules::default();
    check_with(&rules, Format::Markdown, &["See [a](b). It is [Delaware] law."]);
    rules.is_template = true;
    check_with(&rules, Format::Markdown, &["See [a](b). It is «[Delaware]» law."]);
}

#[test]
fn labels_need_no_word_list() {
    check(
        Format::Text,
        &[
            "«[Vorname]» «[Nachname]»\n«[Straße]»\n\nBitte überweisen Sie «[Betrag]» auf «[IBAN]».",
            "«[您的姓名]»\n«[电话]»\n«[电子邮件地址]»\n",
        ],
    );
}

#[test]
fn typst_has_blanks_in_its_markup_and_fills_stay_text() {
    check(
        Format::Typst,
        &[
            "= For «[Client Name]»\n\nPay \\$«___» to *«{{payee}}»* by «\\_\\_\\_», or «<insert a date>».",
            "#strong[Company Name] `___` $x_[Start Date]$ // [Your Name]\n#let a = \"___\"",
            "Name: «#box(width: 3cm, repeat[.])»",
        ],
    );
    let text = "For [Client Name].";
    let blank = &blanks(text, Format::Typst)[0];
    let fill = crate::blanks::escape(
        text,
        Format::Typst,
        blank,
        "#a $5 *b* c@d.example <e> // f_g -- [h]",
    );
    let parsed = typst_syntax::parse(&fill);
    let is_text = |it: &typst_syntax::SyntaxNode| {
        ["text", "space", "escape sequence"].contains(&it.kind().name())
    };
    assert!(parsed.children().all(is_text), "{fill}");
}

#[test]
fn other_languages_and_formats_have_their_own_marks() {
    check(
        Format::Text,
        &[
            "尊敬的«【客户姓名】»：感谢您于«【日期】»购买«【产品名称】»。",
            "[Unit]\nA=b\n\n[Service]\nC=d\n",
        ],
    );
    check(Format::Rst, &["Summary\n-------\n\n«*Describe what happened.*»\n"]);
    check(Format::Markdown, &["# Cake\n\nMix flour and eggs.\n\n*Add a pinch of salt.*\n"]);
}
