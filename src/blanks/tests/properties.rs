//! What holds for any text in any format. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make this a fuzzer.

use clap::ValueEnum;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, Options, Parser};

use crate::blanks::{Blank, Format, Kind, Rules, escape, find, fits, passages, silence};
use crate::edit::{self, Edit};

/// Scraps of every format's syntax, with `·` between them.
const SCRAPS: &str = "___·____·_·__·\\_·\\_\\_\\_·＿＿·[·]·{·}·{{·}}·<·>·(·)·[Date]·{a hint}·{{name}}·<blank>·\
    TBD·XXX·X·name·Signature·a·é·漢·🎉·\u{a0}·\u{2003}· · ·  ·    ·\t·\n·\n·\n\n·\r\n·\r·\0·`·``·```·*·**·~~·$·$$·\\·|·-·- ·1. ·\
    ---\n·a: ·+++\n·# ·=·===·====·== ·\"·'·:·::·.·.. ·!·&·&lt;·&gt;·&amp;·&#10;·;·/·%·#·+·^·@·,·](·]: ·[^·|-|-|\n·\
    <!--·-->·<a b=·</a>·<code>·</code>·<pre>·<td>·<br>·<script>·<div>·https://·{%·%}·{/*·*/}·import ·\
    lacuna-ignore·-start·.. note::·+--+·>>>·:math:·|===\n·----\n·////\n·//·link:·<<·>>·[source]\n·\
    \\begin{·\\end{·document}·tabular}·verbatim}·\\rule{1cm}{1pt}·\\rule·\\underline{·\\blank·\\verb·\\url{·\
    \\section{·\\item·\\def·\\\\·\\[·\\]·\\textunderscore";

fn documents() -> impl Strategy<Value = String> {
    let scrap = prop_oneof![30 => select(Vec::from_iter(SCRAPS.split('·'))).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(scrap, 0..40).prop_map(|scraps| scraps.concat())
}

fn config() -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed =
        if default.rng_seed == RngSeed::Random { RngSeed::Fixed(7) } else { default.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..default }
}

fn check_document(text: &str, fill: &str) {
    let mut rules = Rules::default();
    rules.verbatim = text.len().is_multiple_of(2);
    for &format in Format::value_variants() {
        let blanks = find(text, format, &rules).unwrap();
        assert!(
            blanks
                .iter()
                .all(|blank| text.get(blank.range.clone()).is_some_and(|typed| !typed.is_empty()))
        );
        assert!(blanks.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        check_passages(text, format, &blanks);

        let edit = |blank: &Blank| Edit {
            range: blank.range.clone(),
            text: escape(text, format, blank, fill),
        };
        let edits: Vec<Edit> = blanks.iter().map(edit).collect();
        let filled = edit::apply(text, &edits);
        let (mut rest, mut done) = (filled.as_str(), 0);
        for edit in &edits {
            rest = &rest.strip_prefix(&text[done..edit.range.start]).unwrap()[edit.text.len()..];
            done = edit.range.end;
        }
        assert_eq!(rest, &text[done..]);

        for blank in &blanks {
            assert!(silence(text, format, blank).is_none_or(|(at, _)| text.is_char_boundary(at)));
            assert!(fits(text, format, blank, "") || format == Format::Rst);
        }
    }
}

fn check_passages(text: &str, format: Format, blanks: &[Blank]) {
    let passages = passages(text, format, blanks);
    assert!(passages.iter().flat_map(|passage| passage.blanks.clone()).eq(0..blanks.len()));
    assert!(passages.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
    for passage in passages {
        assert!(text.get(passage.range.clone()).is_some());
        assert_eq!(passage.parts.len(), passage.blanks.len() + 1);
    }
}

/// The elements of a Markdown document, and its text.
fn rendered(markdown: &str) -> (usize, String) {
    let (mut elements, mut text) = (0, String::new());
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(part) => text.push_str(&part),
            _ => elements += 1,
        }
    }
    (elements, text)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn edits_touch_nothing_outside_the_blanks(text in documents(), fill in documents()) {
        check_document(&text, &fill);
    }

    #[test]
    fn any_selection_is_in_one_passage(text in documents(), ends: [Index; 2], format in select(Format::value_variants())) {
        let [a, b] = ends.map(|end| text.floor_char_boundary(end.index(text.len() + 1)));
        let blank = Blank { range: a.min(b)..a.max(b), kind: Kind::Underscores, label: None, verbatim: false };
        escape(&text, format, &blank, "a");
        silence(&text, format, &blank);
        check_passages(&text, format, &[blank]);
    }

    #[test]
    fn a_fill_in_yaml_comes_back_as_it_went_in(
        fill in "[!-~]([ -~]{0,5}[!-~])?|[0-9][0-9.:_ex]{0,4}",
        entry in select(&["a: ___", "a: [___, b]", "a: {b: ___}", "a: \"b ___\"", "a: '___'", "a:\n  - ___", "a: |\n  b ___\n  c"][..]),
    ) {
        let text = format!("---\n{entry}\nz: y\n---\n");
        let blank = Blank { range: text.find("___").map(|at| at..at + 3).unwrap(), kind: Kind::Underscores, label: None, verbatim: false };
        prop_assert!(fits(&text, Format::Markdown, &blank, &fill));
        let load = |typed: &str| yaml_rust2::YamlLoader::load_from_str(&entry.replace("___", typed)).unwrap().remove(0);
        let shown = |typed: &str| {
            let value = load(typed)["a"].clone();
            let inner = [&value[0], &value["b"], &value].into_iter().find(|it| !it.is_badvalue()).unwrap().clone();
            (value.as_vec().map(Vec::len), inner.as_i64().map(|it| it.to_string()).or(inner.as_f64().map(|it| it.to_string())).or(inner.into_string()).unwrap())
        };
        let (length, word) = shown("WORD");
        prop_assert_eq!(shown(&escape(&text, Format::Markdown, &blank, &fill)), (length, word.replace("WORD", &fill)));
    }

    #[test]
    fn a_fill_in_markdown_renders_as_itself(
        fill in "[!-~]([ -~]{0,6}[!-~])?",
        text in select(&["A ___ b.", "___ b", "- ___", "# A ___", "> a\n> ___.", "|a|b|\n|-|-|\n|___|c|", "a ___[b](c)"][..]),
    ) {
        let blank = &super::blanks(text, Format::Markdown)[0];
        let filled = text.replace("___", &escape(text, Format::Markdown, blank, &fill));
        let (elements, plain) = rendered(&text.replace("___", "WORD"));
        prop_assert_eq!(rendered(&filled), (elements, plain.replace("WORD", &fill)), "{}", filled);
    }
}
