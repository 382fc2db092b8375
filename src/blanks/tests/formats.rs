//! What each format hides, and what it does not.

use super::check;
use crate::blanks::Format::*;

#[test]
fn org() {
    check(
        Org,
        &[
            "#+TITLE: «[Project Name]»\n#+OPTIONS: ___\n\n* TODO Call «___» [1/3] :work:\n:PROPERTIES:\n:Owner: «TBD»\n:END:",
            "#+begin_src sh\necho ___\n#+END_SRC\n: ___\n# ___\n\n#+begin_quote\nA «___».\n#+end_quote",
            "Run ~a ___~ or =[Your Name]= on *«___»*, see [[https://a.example/«{{id}}»][Your Guide]].[fn:1]",
            "- [ ] Due <2031-04-02 Wed> or [2031-04-03], says «[Client Name]»\n- [-] {{{title}}} <<Your Target>>",
            "| Item | Price |\n|------+-------|\n| Desk | «___» |",
            "# lacuna-ignore\nA ___.\nA «___».",
        ],
    );
}

#[test]
fn markdown_code_math_and_links() {
    check(
        Markdown,
        &[
            "Type `___` for a «___».\n\n```\nx = ___\n```\n\n    y = ___\n\n~~~\n[Your Name]\n~~~",
            "- item\n\n  ```\n  ___ [Date]\n  ```\n- «___»",
            "Let $a_{name} = ___$ be «___».\n\n$$\nx = ___\n$$",
            "It costs $«___» or $«___», and US$«[Amount]»/$«[Amount]».",
            "See https://example.com/a/___/b, www.example.com/___ and <https://example.com/___>.",
            "[a «___» link](x/___) and ![a ___ picture](___.png)",
            "[Company Name](a.md), [Date][d] and [Your Name].\n\n[d]: b.md\n[your name]: c.md",
            "A <code>___</code> or <kbd>TBD</kbd>, then <b>«___»</b>. <!-- a ___\nb -->",
            "<div align=\"center\" title=\"___\">\n  By «[Author]», `___`\n</div>\n\n<pre>\n___\n\n___ a\n</pre>",
            "- [ ] one\n- [x] two[^date]\n\n> [!NOTE]\n> See [[Date]].\n\n## Title {#name}",
        ],
    );
}

#[test]
fn markdown_emphasis_and_rules() {
    check(
        Markdown,
        &[
            "___Very___ ___\"much so\"___, ___Note:___ __bold _both___ and ___both_ bold__.",
            "Say \"«___»\" or \"«___»\", («___») and («___»).",
            "First «___», then $«___».",
            "Two «___»s cost $«___».",
            "**«___»** and **«___»**, _a «___» b_, __Name:__ «___»",
            "Born «___/___/______». Call («___») «___»-«____».",
            "One.\n\n___\n\nTwo.\n\n_____________\n\n## Date\n\n> ___",
            "- «___»\n- «_____»\n\n1. «___»",
            "«\\_\\_\\_\\_\\_»",
            "|a|b|\n|-|-|\n|«___»|«___»|",
        ],
    );
}

#[test]
fn front_matter() {
    check(
        Markdown,
        &[
            "---\ntitle: «[Project Name]»\ndate: \"«___»\" # a ___\nowner: «{who decides}»\n---\nA «___».",
            "---\ntags: [date]\nmenu: [main, name]\nsize: {width: 3}\nlayout: [wide]\n---\n",
            "+++\ntitle = \"«TBD»\"\n[author]\nname = '«___»'\n+++\n",
            "---\n\nOnly a «___» between rules.\n\n---\n",
        ],
    );
}

#[test]
fn template_logic() {
    check(
        Markdown,
        &[
            "{% if name %}Hi «{{ name | upcase }}»{% endif %}{# the ___ #}",
            "{{#if paid}}Thanks{{else}}Pay «{{amount as \"0.00\"}}»{{/if}} {{> footer}} {{! a ___ }}",
            "{% for row in rows %}{{ row.name }}{% endfor %} {{ site.title }} {{ .Site.Title }} {{ f(x) }}",
            "Use ${{ secrets.TOKEN }} or ${HOME}. It costs $«{{price}}». {{< note title >}} <%= name %>",
            "{% highlight c %}\nint ___;\n{% endhighlight %}",
        ],
    );
}

#[test]
fn mdx() {
    check(
        Mdx,
        &[
            "import {Company} from './a___'\nexport const date = [Date]\n\n# «[Title]»",
            "Hello {name}, {props.date} {/* a ___ */} and «{a short hint}» «{{name}}».",
            "<Card title={<b>name</b>} style={{color}}>\n  A «___».\n</Card>\n\n<Date />",
            "<Tabs>\n\n    <Tab>Ask «[Team Name]» about `___`.</Tab>\n\n</Tabs>",
        ],
    );
}

#[test]
fn plain_text() {
    check(
        Text,
        &[
            "«___»",
            "Title\n_____\n\nOne.\n\n________________________\n\nTwo «___».",
            "Your comments:\n«____________________________»\n«____________________________»",
            "Type `___` or\n```\nx = ___\n```\nand `quote' a «___» or `two'.",
            "It is ___very important___, as is ___init___.",
            "________________________________\nFrom: a\nDate: 3 May 2020",
            "Usage: tool <name> [date]\nRun it with --user <name> or set remote.<name>.url.",
        ],
    );
}

#[test]
fn restructured_text() {
    check(
        Rst,
        &[
            "_____\nTitle\n_____\n\nThe «___».\n\n________\n\nMore.",
            "A ``___``, :math:`x = ___`, `a «___» <https://example.com/___>`__ and [Date]_ |name|.",
            "Like so::\n\n    x = ___\n\n    y = ___\n\nThen «___».\n\n>>> ___\n[Date]",
            "- Like so::\n\n    x = ___\n\n  Then «___».",
            ".. code-block:: c\n   :name: ___\n\n   x = ___\n\n.. note:: Ask «[Team Name]»\n\n   or «___».",
            ".. a ___\n   b ___\n\n.. _name: https://example.com/___\n\n.. [1] By «[Author]».",
            ":Author: «<your name>»\n\n.. |date| replace:: «TBD»\n\nSee :ref:`this <name>`.",
            "+------+-----+\n| Name | «___» |\n+------+-----+",
        ],
    );
}

#[test]
fn asciidoc() {
    check(
        AsciiDoc,
        &[
            "[quote, Author]\n____\nA «___».\n____\n\n// a ___\n////\nb ___\n////",
            "[source,c]\n----\nx = ___\n----\n\n[source]\ny = ___\n\n  z = ___\n\nThen `___` +___+ «___».",
            ":product: Mill\n:author: «[Your Name]»\n\n{product} by {author}{nbsp}for «{customer}».",
            "include::names.adoc[]\n\nFor {customer} and {product-name}.",
            "link:a___.html[Company Name], kbd:[Date], <<name>>, <<a,the date>> [[name]] [.name]#x#",
            "link:\\_link:\\_ and https://example.com/{name}] end at «___».",
            "«[Company Name]»\n\n== _«<Name of the part>»_\n\n[NOTE]\nimage::a.png[Company Name]",
            "|===\n|Name|Date\n\n|«___»|«TBD»\n|===",
        ],
    );
}

#[test]
fn latex() {
    check(
        Latex,
        &[
            "A «\\rule[-1pt]{3cm}{.4pt}», «\\underline{\\hspace{2cm}}», «\\underline{\\phantom{word}}».",
            "A «\\makebox[3cm]{\\hrulefill}», «\\blank{}», «\\fillin[cat]» and «\\underline{\\qquad}».",
            "Name: «\\hrulefill»\n\nCity: «\\dotfill»\\\\\nSoup \\dotfill 4",
            "\\noindent\\rule{\\textwidth}{0.4pt}\n\n\\hrulefill\n\nA \\rule{0pt}{2ex} \\rule{1em}{1em} \\underline{word}",
            "«\\textunderscore\\textunderscore{}\\textunderscore» 5\\% «\\_\\_\\_» % \\_\\_\\_",
            "$\\_\\_\\_$ \\[ \\rule{2cm}{1pt} \\] \\begin{align*} [Date] \\end{align*} \\$«\\_\\_\\_»",
            "\\verb|___| \\texttt{[Date]} \\url{a/___} \\begin{verbatim}\n___\n\\end{verbatim}",
            "\\textbf{Company Name} {a short hint} \\cite[Date]{name} \\item[Name] \\textbf{«[Date]»} «{{name}}»",
            "\\newcommand{\\gap}{\\rule{1cm}{1pt}}\n\\title{«[Title]»}\n\\begin{document}\nA «\\gap».\n\\end{document} TBD",
            "\\caption[Short Title]{A «\\blank»} \\noindent«[Your Name]»",
            "\\opening{Dear «[Name]»,}\nMill Ltd\\\\«[Street Address]»\\\\[2mm]",
        ],
    );
}

#[test]
fn html() {
    check(
        Html,
        &[
            "<title>«[Page Title]»</title><p title=\"a > ___\">A «___»&nbsp;and <b>«TBD»</b>.</p>",
            "<script>if (a <name) b = [Date]</script><style>a {name}</style><!-- ___ --><pre>___</pre>",
            "<p>Ask «&lt;insert name&gt;» or «<your manager>» about &lt;title&gt; and <code>___</code>.",
            "<p>[Company</p><p>Name]</p><my-date>x</my-date><input disabled><p>«________»</p>",
        ],
    );
}

#[test]
fn commit_message() {
    check(
        Commit,
        &[
            "Fix the «___» [skip ci]\n\nIt «___» when `___`.\n\n    x = ___\n\n# a ___\nSigned-off-by: A <a@example.com>",
            "[client] fix «___»\n# ------------------------ >8 ------------------------\n+ a ___",
        ],
    );
}
