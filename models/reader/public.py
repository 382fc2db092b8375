#!/usr/bin/env python3
"""Turns public data into cases for the reader: public.py NOTES PROSE OUTPUT

NOTES holds `sgd`, `squad2`, `fewrel` and `drafting`, and PROSE a paragraph on each line of its files.
`models/README.md` credits them. OUTPUT is other people's text, and is not committed.
"""

import gzip
import json
import lzma
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

COUNT = 1000
SECTIONS = {
    "CC": "the main complaint",
    "GENHX": "the history of the illness",
    "FAM/SOCHX": "the family and social history",
    "PASTMEDICALHX": "past illnesses",
    "PASTSURGICAL": "past operations",
    "ASSESSMENT": "the assessment",
    "PLAN": "the plan",
}
pick = random.Random(0)


def rows(path: Path) -> list[Any]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        found = [json.loads(line) for line in file]
    pick.shuffle(found)
    return found


def blank(typed: str, answers: list[str]) -> str:
    return "⟦" + "¦".join([typed, *(answers or ["?"])]) + "⟧"


def choice(slot: Any, said: list[str]) -> list[str]:
    """A line for a slot with a few named values. One that the dialogue spells is its own evidence."""
    names = {"True": "yes", "False": "no"}
    options = [names.get(it, it) for it in slot["possible_values"]]
    values = [names.get(it, it) for it in slot["values"]]
    is_named = 2 <= len(options) <= 6 and not any(it.isdigit() for it in options)
    if not is_named or values and values[0] not in options:
        return []
    answers = ["/", values[0], *said[:1]] if values else []
    return [f"- {slot['description']}: {blank('[' + '/'.join(options) + ']', answers)}"]


def conversations(folder: Path) -> Iterator[tuple[str, str]]:
    """A form for one service, from a conversation that may be about several."""
    for row in rows(folder / "sgd/train.jsonl.gz"):
        notes, lines, style = row["dialogue"], [], pick.random()
        for slot in row["slots"]:
            pattern = "|".join(re.escape(value) for value in slot["values"])
            said = re.findall(rf"(?<!\w)(?:{pattern})(?!\w)", notes, re.IGNORECASE)
            said = sorted(set(filter(None, said)))
            if slot["categorical"] and not slot["result_only"]:
                lines += choice(slot, said)
            if slot["categorical"] or slot["result_only"] or slot["values"] and not said:
                continue
            label = f"[{slot['name'].replace('_', ' ').title()}]"
            if style < 0.6:
                lines.append(f"- {slot['description']}: {blank(label, said)}")
            elif style < 0.8:
                lines.append(f"- {slot['description']}: {blank('___', said)}")
            else:
                lines.append(f"- {blank(label, said)}")
        pick.shuffle(lines)
        if len(lines) >= 3 and len(notes) < 1500:
            yield notes, f"# {row['service_description']}\n\n" + "\n".join(lines)


def questions(folder: Path) -> Iterator[tuple[str, str]]:
    """Questions with short answers, and a few with none."""
    paragraphs = rows(folder / "squad2/dev.jsonl.gz") + rows(folder / "squad2/train.jsonl.gz")
    pick.shuffle(paragraphs)
    for row in paragraphs:
        asked = [(q["question"].strip(), [a["text"] for a in q["answers"]]) for q in row["questions"]]
        pick.shuffle(asked)
        known = [it for it in asked if it[1] and len(it[1][0].split()) <= 6][:7]
        chosen = known + [it for it in asked if not it[1]][:1]
        pick.shuffle(chosen)
        if len(known) >= 4 and len(row["context"]) < 800:
            yield row["context"], "\n".join(f"- {q} {blank('___', a)}" for q, a in chosen)


def relations(folder: Path) -> Iterator[tuple[str, str]]:
    """Fact boxes on four subjects. The notes lack one, and have another of its kind."""
    left = rows(folder / "fewrel/train.jsonl.gz")
    while len(left) >= 4:
        told, left = left[:4], left[4:]
        absent = pick.choice([it for it in left + told if it["relation"] == told[0]["relation"]])
        facts = [(it["head"], it["relation"], [it["tail"]]) for it in told]
        if absent not in told:
            facts.append((absent["head"], absent["relation"], []))
        pick.shuffle(facts)
        notes = "\n".join(it["sentence"] for it in told)
        lines = (f"- {head}: {blank(f'[{name}]', tail)}" for head, name, tail in facts)
        yield untokenised(notes), untokenised("\n".join(lines))


def drafts(folder: Path) -> Iterator[tuple[str, str]]:
    """A section of a clinical note, from the sentences of a short visit that share its words."""

    def stems(text: str) -> set[str]:
        return {it[:5] for it in re.findall(r"[a-z]{4,}|\d+", text.lower())}

    for row in rows(folder / "drafting/train.jsonl.gz"):
        turns = [it.partition(": ")[2] for it in row["dialogue"].splitlines()]
        said = [it.strip(" .") for turn in turns for it in re.split(r"(?<=[.?!]) ", turn)]
        wanted = stems(row["text"])
        clauses = [
            it
            for it in said
            if "?" not in it and len(it) < 120 and 2 * len(stems(it) & wanted) > len(stems(it))
        ]
        is_covered = 2 * len(stems(" ".join(clauses)) & wanted) >= len(wanted)
        if row["section"] in SECTIONS and len(row["dialogue"]) < 900 and is_covered and 0 < len(clauses) < 5:
            yield row["dialogue"], blank(f"[Describe {SECTIONS[row['section']]}]", ["*", *clauses])


def untokenised(text: str) -> str:
    return re.sub(r" (?=[,.;:)]|'s)|(?<=\() ", "", text).replace(" - ", "-")


def prose(folder: Path) -> Iterator[tuple[str, str]]:
    """Passages with no notes. A name or a figure is a fact, to be copied if it recurs."""
    corpora = []
    for path in sorted(folder.iterdir()):
        data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        lines = [it for it in data.decode().splitlines() if 30 < len(it) < 330]
        plain = [it for it in lines if not re.search(r"[^\w ,.'$%!?:-]|_", it)]
        corpora += [plain] * (1 if path.name.startswith("tech") else 3)
    while True:
        text = pick.choice(pick.choice(corpora))
        facts = list(re.finditer(r"(?<=[a-z,] )[A-Z]\w+( [A-Z]\w+)*|\d+([,.:]\d+)*", text))
        words = list(re.finditer(rf"(?<= )[a-z]+( [a-z]+){{0,{pick.randrange(3)}}}\b", text))
        spans = pick.sample(facts, min(len(facts), pick.randint(0, 2)))
        spans += pick.sample(words, min(len(words), pick.randint(1, 2 + len(text) // 90)))
        kept: list[re.Match[str]] = []
        for span in spans:
            if all(span.start() > it.end() + 8 or it.start() > span.end() + 8 for it in kept):
                kept.append(span)
        for span in sorted(kept, key=lambda it: -it.start()):
            answer = "~" if span in words else span[0] if len(span[0]) > 3 else "?"
            text = text[: span.start()] + blank("___", [answer]) + text[span.end() :]
        if kept:
            yield "", text


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    notes, corpus, output = map(Path, sys.argv[1:])
    output.mkdir(parents=True, exist_ok=True)
    sources = {
        "conversations": conversations(notes),
        "questions": questions(notes),
        "relations": relations(notes),
        "prose": prose(corpus),
        "drafts": drafts(notes),
    }
    for name, source in sources.items():
        cases = (
            f"@@ notes {name}-{index}\n{text}\n@@ template\n{template}\n"
            for index, (text, template) in zip(range(COUNT), source, strict=False)
        )
        (output / f"public-{name}.txt").write_text("".join(cases), encoding="utf-8")


if __name__ == "__main__":
    main()
