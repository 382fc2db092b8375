//! Template logic, and rows that repeat.

use super::*;

const DATA: &str = "name: ada *q*\nvip: no\ncountry: \"NO\"\nprice: 1.50\ncard: '4000123456789010'\nday: 2027-03-04\nnone: []\n\
    team:\n- {name: Bo, role: Lead, age: 30, note: away}\n- {name: Cy, role: R&D, age: 12}\ntags: [a, b]\n";

#[test]
fn each_dialect_is_evaluated_with_our_escaping() {
    for (template, expected) in [
        ("{{ name | upper }} {{ country | downcase }}", "ADA \\*Q\\* no"),
        (
            "{{ card | slice: -4, 4 }} {{ tags | join('/') }} {{ day | date: '%-d %B' }}",
            "9010 a/b 4 March",
        ),
        (
            "{{ price * 3 }} {{ price }} {{ 2.675 | round(2) }} {{ nick | default('friend') }}",
            "4.5 1.50 2.68 friend",
        ),
        ("{% if vip %}A{% elif price > 1 %}B{% else %}C{% endif %}", "B"),
        (
            "a\r\n{% for p in team %}\r\n{{ loop.index }}. {{ p.name }}\r\n{% endfor %}\r\nz",
            "a\r\n1. Bo\r\n2. Cy\r\nz",
        ),
        (
            "{% assign n = 0 %}{% for p in team %}{% assign n = n | plus: p.age %}{% endfor %}{{ n }}",
            "42",
        ),
        ("{% unless vip %}x{% endunless %}{% for it in none %}y{% else %}z{% endfor %}", "xz"),
        ("{{#each team}}{{name}}{{#unless @last}}, {{/unless}}{{/each}}", "Bo, Cy"),
        ("{{#tags}}({{.}}){{/tags}}{{^vip}}plain{{/vip}}", "(a)(b)plain"),
        ("{% if vip %}[Gift]{% else %}[Country]{% endif %}", "NO"),
        ("{{ tags[-1] }} {{ tags.size }} {{ tags.first }} {{ team[-1].name }}", "b 2 a Cy"),
        ("{{ price - 1 }} {{ price / 3 }} {{ nick or country }}", "0.5 0.5 NO"),
        ("{# c #}{{ '{:,.2f}'.format(price * 1000) }} {{ day.split('-')[0] }}", "1,500.00 2027"),
        (
            "{% for p in team %}{{ p.name }}{% if p.note %}!{% endif %}{{ '/' if not loop.last }}{% endfor %}",
            "Bo!/Cy",
        ),
        ("{{#team}}{{name}}{{#note}} ({{note}}){{/note}};{{/team}}", "Bo (away);Cy;"),
        ("{% for p in team limit: 1 %}{{ p.name }}{% endfor %}{% if country %}!{% endif %}", "Bo!"),
        ("{{ 'Y' if vip else 'N' }}", "N"),
        ("{{#each team as |it|}}{{it.name}}{{/each}}", "BoCy"),
        ("{% raw %}{{ price }}{% endraw %}", "{% raw %}{{ price }}{% endraw %}"),
    ] {
        assert_eq!(from_yaml("t.md", template, DATA).text(), expected, "{template}");
    }
    let roles = "{% for p in team %}{{ p.role }};{% endfor %}";
    assert_eq!(from_yaml("t.html", roles, DATA).text(), "Lead;R&amp;D;");
    assert_eq!(from_yaml("t.tex", roles, DATA).text(), "Lead;R\\&D;");
}

#[test]
fn what_cannot_be_evaluated_stays_and_is_reported() {
    let endless = format!("{}x{}", "{% for a in team %}".repeat(24), "{% endfor %}".repeat(24));
    for (template, reason) in [
        ("{% if gold %}x{% endif %}", "no source has a value for `gold`"),
        ("{% for p in team %}{{ p.email }}{% endfor %}", "no source has a value for `p.email`"),
        ("{{#team}}{{note}}{{/team}}", "no source has a value for `note`"),
        ("{{ '{:99999999}'.format(price) }}", "any size"),
        ("{% include 'n.yaml' %}", "does not evaluate"),
        ("{% if vip %}x", "never closed"),
        ("{{ price | shout }}", "its filter cannot be applied"),
        ("{{ 'a' * 99999999 }}", "any size"),
        (&endless, "too many steps"),
    ] {
        let outcome = from_yaml("t.md", template, DATA);
        assert_eq!(outcome.text(), template);
        assert!(outcome.stderr.contains(reason), "{template}: {}", outcome.stderr);
    }
}

#[test]
fn a_pattern_repeats_for_each_record() {
    for (template, expected) in [
        (
            "| A | B |\n|-|-|\n| [Name] | [Role] |\n| [Name] | [Role] |\n",
            "| A | B |\n|-|-|\n| Bo | Lead |\n| Cy | R&D |\n",
        ),
        ("| Role | Age |\n|-|-|\n| | |\n", "| Role | Age |\n|-|-|\n| Lead | 30 |\n| R&D | 12 |\n"),
        (
            "1. {{name}} ({{role}})\n   - aged {{age}}",
            "1. Bo (Lead)\n   - aged 30\n2. Cy (R&D)\n   - aged 12",
        ),
        ("Tags:\n\n* {{tag}}\n", "Tags:\n\n* a\n* b\n"),
    ] {
        assert_eq!(from_yaml("t.md", template, DATA).text(), expected);
    }
    let notes = "# Staff\n\n| Name | Role |\n|--|--|\n| Di | Cook |\n| Ed | Host |\n";
    let folder = Folder::new().with("t.md", "- [Name], [Role]\n").with("n.md", notes);
    let json = folder.by_keys(&["t.md", "--notes", "n.md", "--json"]).json().remove(0);
    assert_eq!(
        (&json["text"], &json["logic"][0]["fills"][3]["source"]),
        (&"- Di, Cook\n- Ed, Host\n".into(), &"n.md:6".into())
    );
}
