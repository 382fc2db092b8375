//! A fill goes back as text.

use super::blanks;
use crate::blanks::Format::{self, *};
use crate::blanks::{Rules, escape, find, fits};

/// A case is a document, a fill for its first blank, and how that must be typed.
#[track_caller]
fn check(format: Format, cases: &[(&str, &str, &str)]) {
    let mut rules = Rules::default();
    rules.verbatim = true;
    for (text, fill, expected) in cases {
        let blank = &find(text, format, &rules).unwrap()[0];
        assert_eq!(escape(text, format, blank, fill), *expected, "in {text:?}");
    }
}

#[test]
fn ordinary_values_are_left_as_they_are() {
    for fill in
        ["AT&T", "$1,200.50 (net)", "a_b@example.com", "O'Neil - 5%", "https://example.com/a_b?c=1"]
    {
        for format in [Markdown, Text, Rst, AsciiDoc, Commit, Org] {
            check(format, &[("See ___ now.", fill, fill)]);
        }
    }
}

#[test]
fn markdown() {
    check(
        Markdown,
        &[
            (
                "A ___.",
                "*b* `c` [d](e) <f> _g_ &amp;",
                "\\*b\\* \\`c\\` \\[d\\](e) \\<f> \\_g\\_ \\&amp;",
            ),
            ("| a |\n|-|\n| ___ |", "b|c\nd", "b\\|c<br/>d"),
            ("___ is first.", "1.", "1\\."),
            ("- ___", "# one", "\\# one"),
            ("<div>\n___ a\n</div>", "<b> *", "&lt;b> &#42;"),
            ("`run {{name}}`", "a_b *", "a_b *"),
            ("[a](https://example.com/{{page}})", "b (c)", "b%20%28c%29"),
        ],
    );
    check(Mdx, &[("A ___.", "{b} < c", "\\{b\\} \\< c")]);
}

#[test]
fn front_matter() {
    check(
        Markdown,
        &[
            ("---\na: ___\n---", "b_c *", "b_c *"),
            ("---\na: ___\n---", "b: \"c\"", "\"b: \\\"c\\\"\""),
            ("---\na: 'x ___'\n---", "it's", "it''s"),
            ("---\na: [{{b}}, c]\n---", "Quill, Ada", "\"Quill, Ada\""),
            ("---\na: {{b}}\n---", "01234", "\"01234\""),
            ("---\na: {{b}}\n---", "1.10", "\"1.10\""),
            ("---\na: {{b}}\n---", "12", "12"),
            ("---\na: |\n  Note: {{b}} {{c}}\n---", "#1\n'x'", "#1\n  'x'"),
            ("+++\na = {{b}}\n+++", "5", "\"5\""),
            ("+++\na =  \"___\"\n+++", "b\\c", "b\\\\c"),
        ],
    );
}

#[test]
fn other_formats() {
    check(
        Latex,
        &[
            ("A \\blank.", "5% & $6_{a}", "5\\% \\& \\$6\\_\\{a\\}"),
            ("\\noindent\\blank a", "\\b [c]", "{}\\textbackslash{}b {[}c{]}"),
        ],
    );
    check(Html, &[("<p>___</p>", "<b> & \"", "&lt;b&gt; &amp; &quot;")]);
    check(
        Rst,
        &[
            ("A ___.", "*b* c_ |d|", "\\*b\\* c\\_ \\|d\\|"),
            ("___ a", "- b", "\\- b"),
            ("- ___", "*", "\\*"),
            ("___ wrote", "A. Smith", "\\A. Smith"),
        ],
    );
    check(
        AsciiDoc,
        &[
            ("A ___.", "*b* {c} [d]", "pass:c[*b* {c} [d\\]]"),
            ("|===\n|___\n|===", "a|b", "a\\|b"),
            ("___ a", "= b", "{empty}= b"),
            ("A ___.", "*b\\", "pass:c[*b]{backslash}"),
        ],
    );
    check(
        Org,
        &[
            ("A ___.", "*b* [[c]] d/e", "\u{200B}*b* [\u{200B}[c]] d/e"),
            ("___ a", "* b", "\u{200B}* b"),
            ("| ___ |", "a|b\nc", "a\\vert{}b, c"),
            ("- To ___", "a\nb", "a\\\\\n  b"),
        ],
    );
    check(Commit, &[("Fix\n\n___ is done", "#12", " #12")]);
    check(Text, &[("To ___\r\n", "a\nb\u{1b}", "a\r\nb")]);
}

#[test]
fn a_url_keeps_its_characters_and_a_value_cannot_leave_its_part_of_one() {
    let urls = [
        ("At ___.", "www.example.com/~a_", "www.example.com/~a_"),
        ("At ___.", "https://example.com/*a*", "<https://example.com/*a*>"),
        ("[a]({{ link }})", "https://example.com/a_(b)", "https://example.com/a_%28b%29"),
    ];
    check(Markdown, &urls);
    check(
        Html,
        &[
            ("<a href='/u?id={{id}}'>", "a&b 'c", "a%26b%20&#39;c"),
            ("<img alt=\"{{a}}\">", "b \"c", "b &quot;c"),
        ],
    );
}

#[test]
fn the_lines_of_an_address_stay_apart() {
    let breaks = [
        (Markdown, "1\\\n\\# 2"),
        (Html, "1<br># 2"),
        (AsciiDoc, "1 +\npass:c[# 2]"),
        (Rst, "1, # 2"),
        (Latex, "1, \\# 2"),
    ];
    for (format, expected) in breaks {
        check(format, &[("To {{address}}", "1\n# 2", expected)]);
    }
}

#[test]
fn a_cell_of_comma_separated_values_comes_back_whole() {
    let tables = [
        (Rst, ".. csv-table::\n\n   a, ___, c"),
        (Rst, ".. csv-table::\n\n   a, \"___\", c"),
        (AsciiDoc, ",===\na, ___, c"),
    ];
    for (format, text) in tables {
        let fill = "Acme, \"the\" Inc.";
        let row = text
            .lines()
            .last()
            .unwrap()
            .replace("___", &escape(text, format, &blanks(text, format)[0], fill));
        let row = row.trim().replacen(", ", ",", 1);
        let cells = csv::ReaderBuilder::new()
            .has_headers(false)
            .from_reader(row.as_bytes())
            .into_records()
            .next();
        assert_eq!(cells.unwrap().unwrap(), vec!["a", fill, " c"]);
    }
}

#[test]
fn some_places_have_no_room() {
    let table = "+-------+---+\n| _____ | a |\n+-------+---+";
    check(Rst, &[(table, "bc", "bc   ")]);
    let cases = [
        (Rst, table, "five!", "longer"),
        (Rst, "A ___\n=======", "title", "longer"),
        (Markdown, "---\na: b ___\n---", "c", "c: d"),
        (Markdown, "---\na: b ___\n---", "c#", "#c"),
        (Markdown, "---\na: 1.{{b}}\n---", "1", "10"),
        (Markdown, "+++\na = '___'\n+++", "its", "it's"),
        (Rst, ".. csv-table::\n\n   to ___, 5", "Acme", "Acme, Inc."),
        (Html, "<a href=\"{{link}}\">", "/a", "javascript:a()"),
    ];
    for (format, text, fitting, other) in cases {
        let blank = &blanks(text, format)[0];
        assert!(fits(text, format, blank, fitting) && !fits(text, format, blank, other), "{text}");
    }
}
