//! Each kind of blank, its look-alikes, and the settings and comments that turn it off.

use super::{blanks, check, check_with};
use crate::blanks::Format::{self, *};
use crate::blanks::{Kind, LimitError, MAX_BYTES, Rules, find, silence};
use crate::edit::{self, Edit};

#[test]
fn underscores() {
    for format in [Markdown, Text] {
        check(
            format,
            &[
                "A «___», «\\_\\_\\_», «＿＿», «[___]», «[ ____ ]», «[__]» and [$«___»].",
                "In 20«__», but not __in 2020__, file___.txt or a/path/___/x, at $«___»/hour.",
                "pre«___» in 20«___», Name«______»Date«______»",
                "__init__, a__b, snake___case, ___private_name and some_name___ are names.",
                "Café\u{a0}«___»\u{a0}: “«___»” это «___» 私は«___»です 🎉«___»",
            ],
        );
    }
    check(Markdown, &["A «\\[\\_\\_\\_\\]» b"]);
}

#[test]
fn drawings() {
    check(
        Text,
        &[
            " _____ ___\n|_   _/ _ \\\n  | || (_) |\n  |_| \\___/  v2",
            " ________\n|  box   |\n|________|",
            "root\n|___ child\n\\___ other",
            "_______ Part Two _______",
            "| Name | «___» |\n| «___» | «___» |",
            "«___/___/_____»",
        ],
    );
}

#[test]
fn placeholders() {
    check(
        Markdown,
        &[
            "Dear «[Name]», «[Company]»'s order #«[Order Number]» ships «[DD/MM/YYYY]» for $«[x,xxx]».",
            "«[Company]» pays «\\[ total_cost \\]» to «[Party 2]» under «[Governing\nLaw]» by «[●]».",
            "«[Describe the change.]»\n\n«[Why this matters to anyone]»\n\nHi «[Someone]»",
            "[The buyer pays «[Amount]» by «{{due date}}».]",
            "«{product}» is «{what it does, in {number} words}» and «{{{html}}}».",
            "«<insert the reason>»\n\n«<Address>», «<title of the book>», «<<First Name>>», a «<blank>».",
            "Pay $«[X]» within «[X]» working days. Paid: [X] yes, by card [X] or cash [ ].",
            "Estimado «[Nombre del cliente]»:",
        ],
    );
}

#[test]
fn brackets_of_ordinary_documents() {
    check(
        Markdown,
        &[
            "As shown [1], [2, 3], [Smith 2020], [RFC2119], [Lee et al.] and [see below] [sic] [...].",
            "## [Unreleased]\n## [1.2.0] - 2020-01-01\n- [Email] Fix the footer\n- [BREAKING] Drop it",
            "Use a[name], list[0][date], [a, b], [`Name`], [std::name] or press [Enter]. [T]he end.",
            "Read the [Code of Conduct]. A [link](a.md) and a lost [Style Guide].",
            "[Signature page follows]\n\n[Remainder of page intentionally left blank]",
            "It [the company] has an [Add User] button and a <name> element, if x <y and z> w.",
            "Vec<Name>, <T>, a < name and date > b, <a@example.com>, <br>, <details open>, <x-y>z</x-y>",
            "GET /users/{name}, {a, b}, {name,email}, {0}, {\"name\": 1}, { name: value }, {.class}",
            "* `path` {string}\n* `size` {number}\n* `time` {Date | null}",
        ],
    );
}

#[test]
fn doubtful_labels_count_only_in_a_template() {
    check(
        Markdown,
        &[
            "A [Delaware] firm.",
            "«[Project Name]» is a tool that «[does something]».",
            "On «[Date]», «[Company]», a «[Delaware]» firm [sic].",
        ],
    );
}

#[test]
fn markers() {
    check(
        Text,
        &[
            "Due «TBD». Call «XXX-XXX-XXXX», pay $«X,XXX.XX» to «XXXXX» by «[TBD]».",
            "Size XXXL, Chapter XXX, CVE-XXXX-XXXX, /tmp/a.XXXXXX, TBD_LIST, the word \"TBD\".",
            "XXX: check this",
        ],
    );
}

fn kinds(text: &str, format: Format) -> String {
    let describe = |blank: &crate::blanks::Blank| match &blank.label {
        Some(label) => format!("{}:{label}", blank.kind),
        None => blank.kind.to_string(),
    };
    blanks(text, format).iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_blank_keeps_its_kind_and_label() {
    assert_eq!(
        kinds(
            "[___] <blank> TBD \\[ *Your*\nName ] {{ a\\_b | c }} {the hint} <insert x>",
            Markdown
        ),
        "underscores token marker bracket:Your Name mustache:a_b brace:the hint angle:insert x"
    );
}

#[test]
fn signature_lines() {
    let signed = [
        "Signature: ___",
        "**Signed by:** ______",
        "By: ______",
        "Signature of tenant ____________",
        "Sign: ＿＿＿＿",
        "____________ (signature)",
        "Agreed.\n\n____________\nAuthorized Signature",
        "Sincerely,\n\n____________",
        "| Field | Value |\n|-|-|\n| Signature | ___ |",
    ];
    for text in signed {
        assert_eq!(kinds(text, Markdown), "signature", "{text}");
    }
    for text in ["Please sign ___ form.", "Written by ______.", "Signature date: ______"] {
        assert_eq!(kinds(text, Markdown), "underscores", "{text}");
    }
    assert_eq!(kinds("Signature: ______ Date: ______", Text), "signature underscores");
    assert_eq!(kinds("[Your Signature]", Text), "signature:Your Signature");
    assert_eq!(kinds("\\rule{5cm}{0.4pt}\\\\\nSignature", Latex), "signature");
}

#[test]
fn rules_choose_the_blanks() {
    let mut rules = Rules::default();
    rules.set(Kind::Mustache, false);
    rules.set(Kind::Underscores, false);
    rules.ignore("[TBD]");
    rules.add_pattern("%%(.+?)%%|__[A-Z]+__").unwrap();
    check_with(
        &rules,
        Markdown,
        &["{{name}} ___ [TBD] «TBD» «%%a b%%» «__CITY__» `%%c%%`\n\nBy: «______»"],
    );
    assert_eq!(find("%%a b%%", Text, &rules).unwrap()[0].label.as_deref(), Some("a b"));
    assert_eq!(rules.add_pattern("a*").unwrap_err().to_string(), "`a*` matches empty text");
}

#[test]
fn placeholders_in_code_and_urls_can_be_switched_on() {
    let case = "Run `git clone «<repo url>» ___`, see https://example.com/«<your-org>»/«{{repo}}» \
        or [this](https://example.com/«{{page}}»).\n\n```\n[name]\nkey = «<YOUR_KEY>»\na: Vec<Name> = {date}\n```";
    let mut rules = Rules::default();
    check_with(&rules, Markdown, &[&case.replace("«<", "<").replace(">»", ">")]);
    rules.verbatim = true;
    check_with(&rules, Markdown, &[case]);
    assert!(
        find(&super::unmarked(case), Markdown, &rules).unwrap().iter().all(|blank| blank.verbatim)
    );
}

#[test]
fn comments_silence_blanks() {
    check(
        Markdown,
        &[
            "A ___ <!-- lacuna-ignore -->\nB «___»\n\n<!-- lacuna-ignore -->\n\nC ___\nD «___»",
            "A ___\n\n<!-- lacuna-ignore-file -->",
            "A «___» <!-- lacuna-ignore-start --> ___\n\nB ___ <!-- lacuna-ignore-end --> «___»",
            "Write `<!-- lacuna-ignore-file -->` or lacuna-ignore by the «___».",
        ],
    );
    check(Text, &["A ___ (lacuna-ignore)\nB «___»\n# lacuna-ignore\nC ___"]);
}

#[test]
fn the_offered_comment_silences_its_blank_alone() {
    let cases = [
        (
            Markdown,
            "| a |\n|-|\n| ___ |\n| TBD |",
            "| a |\n|-|\n| ___<!-- lacuna-ignore --> |\n| TBD |",
        ),
        (Markdown, "- ___\n- TBD", "- ___<!-- lacuna-ignore -->\n- TBD"),
        (Markdown, "---\na: ___\n---\nTBD", "---\na: ___ # lacuna-ignore\n---\nTBD"),
        (Mdx, "A ___\nTBD", "A ___{/* lacuna-ignore */}\nTBD"),
        (Html, "<p>A ___\nTBD", "<p>A ___<!-- lacuna-ignore -->\nTBD"),
        (Latex, "A\r\nb \\blank\r\nTBD", "A\r\n% lacuna-ignore\r\nb \\blank\r\nTBD"),
        (AsciiDoc, "A\nb ___\nTBD", "A\n// lacuna-ignore\nb ___\nTBD"),
        (Commit, "A ___\n\nTBD", "# lacuna-ignore\nA ___\n\nTBD"),
        (Rst, "A\n\n  b\n  c ___\n\nTBD", "A\n\n  .. lacuna-ignore\n\n  b\n  c ___\n\nTBD"),
    ];
    for (format, text, expected) in cases {
        let (at, comment) = silence(text, format, &blanks(text, format)[0]).unwrap();
        assert_eq!(edit::apply(text, &[Edit { range: at..at, text: comment }]), expected);
        assert_eq!(kinds(expected, format), "marker", "{expected}");
    }
    assert_eq!(silence("A ___", Text, &blanks("A ___", Text)[0]), None);
}

#[test]
fn a_document_past_the_size_limit_is_refused() {
    assert_eq!(
        find(&" ".repeat(MAX_BYTES + 1), Markdown, &Rules::default()),
        Err(LimitError::Size)
    );
}

#[test]
fn choices_dotted_lines_and_dates_in_slots() {
    let cases = [
        "It was «[approved/rejected]», and «{is | is not}» final.",
        "Name: «........»\nBorn «......» in «…………».",
        "Contents ........ 5\n\nWell...... no.\n\n..........",
        "Born «__/__/____» at «__:__», signed «__ . __ . 20__».",
    ];
    check(Markdown, &cases);
    check(Text, &cases);
}

#[test]
fn a_merge_field_is_no_quotation() {
    let text = "Dear «First_Name», il a dit «oui» à «Paris».";
    let found = super::blanks(text, Text);
    assert_eq!(Vec::from_iter(found.iter().map(|it| &text[it.range.clone()])), ["«First_Name»"]);
}

#[test]
fn a_variable_counts_in_a_link_and_with_an_index() {
    check(
        Markdown,
        &[
            "[Pay](«{{link}}») «{{Amount (USD)}}» to «{{ users[0].name }}», not `{{x}}` or {{ f(x) }}.",
        ],
    );
    check(Html, &["<a href=\"/u/«{{id}}»\">Go</a>"]);
}

#[test]
fn nothing_in_html_hides_what_follows_it() {
    let cases = [
        "<script>a = '<p>[Your Name]'</script >\n<STYLE>a{}</style><p>«[Company Name]»</p>",
        "<p>It is $5 for «[Company Name]», or 6$ each.</p>",
    ];
    check(Html, &cases);
}

#[test]
fn finished_text_has_no_blank() {
    check(
        AsciiDoc,
        &[
            "Use {docs-url}[Widget Studio] or {url}a/b.html[Your Guide].",
            "== <login-provider>\n\nIt checks.",
        ],
    );
    check(
        Markdown,
        &[
            "\"After that, [Mayor Okoro] never wrote,\" she said.",
            "So \\( m = {unit price} - {total cost} \\).",
        ],
    );
}

#[test]
fn in_a_dense_template_any_label_counts() {
    check(Markdown, &["Patient «[Name]», born «[DOB]», saw «[Surgeon]» in «[Ward]» («[No.]»)."]);
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for mark in [">", "[", "> - "] {
        let error =
            crate::blanks::find(&format!("a\n{}", mark.repeat(600)), Markdown, &Default::default());
        assert_eq!(error, Err(crate::blanks::LimitError::Depth(2)));
    }
}
