#!/usr/bin/env python3
"""Cuts the training cases down to a sentence and a few lines of notes: shorten.py OUTPUT

A reader that has seen only whole documents is unsure of the small ones that people try first.
"""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

COUNT = 2500
BLANK = re.compile("⟦[^¦]*¦(.*?)⟧")
NO_COPY = {"?", "~", "*", "=", "/", "!"}
# Fewer words than this do not say what a blank wants.
LEAST_WORDS = 5
pick = random.Random(0)


def sentences(text: str) -> list[str]:
    ends = r"\n|(?<=[a-z]{3}[.?])\s(?=[A-Z])(?![^⟦]*⟧)|(?<=⟧\.)\s"
    return [it for it in re.split(ends, text) if it.strip()]


def shortened(notes: str, template: str) -> Iterator[tuple[str, str]]:
    """Each sentence with blanks, and the stretch of the notes that holds its answers."""
    lines = sentences(notes)
    for sentence in sentences(template):
        answers = [it.split("¦") for it in BLANK.findall(sentence)]
        copied = [forms for forms in answers if forms[0] not in NO_COPY]
        places = [
            [at for at, line in enumerate(lines) if any(form in line for form in forms)]
            for forms in copied
        ]
        words = re.findall("[A-Za-z]{2,}", BLANK.sub("", sentence))
        is_clear = len(words) >= LEAST_WORDS and "|" not in sentence
        if is_clear and copied and len(answers) <= 3 and all(places):
            first = max(min(it[0] for it in places) - pick.randint(0, 2), 0)
            last = max(it[0] for it in places) + pick.randint(0, 2)
            yield pick.choice(["\n", " "]).join(lines[first : last + 1]), sentence


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    cases: list[tuple[str, str]] = []
    for path in sorted((Path(__file__).parent / "train").glob("*.txt")):
        for case in re.split("^@@ notes .*\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            notes, template = case.split("@@ template\n")
            cases += shortened(notes, template)
    text = "".join(
        f"@@ notes shortened-{index}\n{notes}\n@@ template\n{template}\n"
        for index, (notes, template) in enumerate(pick.sample(cases, min(COUNT, len(cases))))
    )
    Path(sys.argv[1], "shortened.txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
