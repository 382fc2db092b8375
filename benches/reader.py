#!/usr/bin/env python3
"""Measures how well, and how fast, a `lacuna` binary completes templates from notes.

    reader.py accuracy LACUNA CASES... [--failures] [-- FLAGS FOR FILL]
    reader.py speed LACUNA... [--runs N]

CASES are files in the format of `models/reader`, or `tests/facts/cases/held-out.txt`. Several
binaries are timed in turn.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

VALIDATION = Path(__file__).parent.parent / "models/reader/validation"
BLANK = re.compile("⟦([^¦]*)¦(.*?)⟧")
WANTS = {"?": "absent", "!": "absent", "~": "wording", "*": "draft", "=": "derived", "/": "choice"}
BINS = 10


class Case(NamedTuple):
    name: str
    template: str
    notes: dict[str, str]


class Result(NamedTuple):
    want: str
    # `right`, `partly` (one holds the other), `wrong` or `left`.
    outcome: str
    offered: bool
    # The confidence of the reader's best value, and whether it is right or partly so.
    belief: tuple[float, bool] | None
    line: str


def read(path: Path) -> Iterator[Case]:
    text = path.read_text(encoding="utf-8")
    for block in re.split(r"^@@ notes ", text, flags=re.MULTILINE)[1:]:
        name, rest = block.split("\n", 1)
        notes, template = rest.split("@@ template\n")
        yield Case(f"{name}.md", template, {"notes.md": notes})
    # The held-out file has `=== TEMPLATE`, `--- NOTES` and `«BLANK|ANSWER»`.
    for block in re.split(r"^=== ", text, flags=re.MULTILINE)[1:] if text[0] == "=" else []:
        first, *files = (it.split("\n", 1) for it in re.split(r"^--- ", block, flags=re.MULTILINE))
        template = re.sub(r"«([^»]*)\|([^»|]*)»", r"⟦\1¦\2⟧", first[1])
        yield Case(first[0], template, {name: body for name, body in files})


def save(case: Case, folder: Path) -> Path:
    """Gives a case a project of its own, so that one process can fill many."""
    folder.mkdir()
    files = case.notes | {
        case.name: BLANK.sub(r"\1", case.template),
        "lacuna.toml": f"notes = {json.dumps(list(case.notes))}\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder / case.name


def fill(lacuna: str, paths: list[Path], flags: list[str]) -> list[Any]:
    command = [lacuna, "fill", "--json", *map(str, paths), *flags]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if run.returncode:
        sys.exit(run.stderr)
    return [json.loads(line)["blanks"] for line in run.stdout.split("\n") if line]


def compare(text: str, accepted: list[str]) -> str:
    """Case, punctuation and a leading article do not count."""
    got, *wanted = (
        re.sub("^(the|an?) ", "", " ".join(re.findall(r"\w+", it.casefold())))
        for it in [text, *accepted]
    )
    if got in wanted:
        return "right"
    overlaps = any(f" {got} " in f" {it} " or f" {it} " in f" {got} " for it in wanted)
    return "partly" if got and overlaps else "wrong"


def covers(draft: str, clauses: list[str]) -> str:
    """A draft is right if it has most of the words of at least half of the clauses."""
    words, *wanted = (re.findall(r"\w+", it.casefold()) for it in [draft, *clauses])
    held = sum(3 * sum(word in words for word in it) >= 2 * len(it) for it in wanted)
    return "right" if 2 * held >= len(clauses) else "wrong"


def judge(case: Case, blanks: list[Any]) -> Iterator[Result]:
    found = {(blank["line"], blank["column"]): blank for blank in blanks}
    for match in BLANK.finditer(case.template):
        before = BLANK.sub(r"\1", case.template[: match.start()]).split("\n")
        blank = found.get((len(before), len(before[-1]) + 1), {})
        answers = match[2].split("¦")
        want = WANTS.get(answers[0], "copy")
        accepted = {"copy": answers, "derived": answers[1:2], "choice": answers[1:2]}.get(want, [])
        fills, candidates = blank.get("fills", [])[:1], blank.get("candidates", [])
        outcomes = [compare(it["text"], accepted) for it in fills + candidates]
        if want == "draft":
            outcomes = [covers(it["text"], answers[1:]) for it in fills + candidates]
        elif want == "copy":
            # A blank for initials or for a date in some form is labelled with the whole value.
            outcomes = [
                "right" if it["origin"] == "derived" and answers[0] in it["source"] else outcome
                for it, outcome in zip(fills + candidates, outcomes, strict=True)
            ]
        elif want == "choice":
            outcomes = [it.replace("partly", "wrong") for it in outcomes]
        best = next((it for it in fills + candidates if it["source"]), None)
        is_read = best and want in ("copy", "absent") and best["confidence"] not in (0.99, 1.0)
        shown = [(it["text"], round(it["confidence"], 2), it["origin"]) for it in fills + candidates]
        yield Result(
            want,
            outcomes[0] if fills else "left",
            "right" in outcomes,
            (best["confidence"], outcomes[0] != "wrong") if best and is_read else None,
            f"{case.name}: {before[-1][-30:]}{match[0]} -> {shown} {blank.get('left', 'not found')}",
        )


def summary(results: list[Result]) -> dict[str, float]:
    count = Counter((it.want, it.outcome) for it in results)
    total = Counter(it.want for it in results)
    facts = Counter(it.outcome for it in results if it.want not in ("wording", "draft"))
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(BINS)]
    for belief in filter(None, (it.belief for it in results)):
        bins[min(int(belief[0] * BINS), BINS - 1)].append(belief)
    error = sum(abs(sum(sure - right for sure, right in each)) for each in bins)

    def percent(part: int, whole: int) -> float:
        return round(100 * part / max(whole, 1), 1)

    return {
        "facts": total["copy"],
        "right": percent(count["copy", "right"], total["copy"]),
        "precision": percent(facts["right"] + facts["partly"], facts.total() - facts["left"]),
        "offered": percent(sum(it.offered for it in results if it.want == "copy"), total["copy"]),
        **{
            f"{want}_{outcome}": percent(count[want, outcome], total[want])
            for want in ("derived", "choice", "draft")
            for outcome in ("right", "wrong")
        },
        "wording_filled": percent(count["wording", "wrong"], total["wording"]),
        "calibration_error": round(error / max(sum(map(len, bins)), 1), 3),
    }


def accuracy(lacuna: str, files: list[Path], failures: bool, flags: list[str]) -> None:
    cases = [case for path in files for case in read(path)]
    with tempfile.TemporaryDirectory() as root:
        paths = [save(case, Path(root, str(index))) for index, case in enumerate(cases)]
        documents = fill(lacuna, paths, flags)
    results = [it for pair in zip(cases, documents, strict=True) for it in judge(*pair)]
    goals = {"absent": "left", "wording": "wrong"}
    for result in results if failures else []:
        if result.outcome != goals.get(result.want, "right"):
            print(result.outcome, result.line)
    print(json.dumps(summary(results)))


def joined(blanks: int, size: int) -> Case:
    """So many blanks of the validation cases, with their notes buried in a log of `size` bytes."""
    template, notes = "", []
    for case in read(VALIDATION / "unseen-01.txt"):
        if len(BLANK.findall(template)) < blanks:
            template += case.template + "\n"
            notes.append(case.notes["notes.md"])
    template = template[: list(BLANK.finditer(template))[blanks - 1].end()] + ".\n"
    pick = random.Random(0)
    people = ["Ansel Roke", "Brisa Tull", "Cyrus Vane", "Delphine Oakes", "Emeric Sand"]
    things = ["audit", "shipment", "contract", "survey", "repair", "invoice", "course"]
    while sum(map(len, notes)) + len(notes) < size:
        entry = (
            f"{pick.choice(people)} reviewed the {pick.choice(things)} on "
            f"{pick.choice(['January', 'April', 'June'])} {pick.randint(1, 28)}. "
            f"The {pick.choice(things)} came to ${pick.randint(20, 900)} and took "
            f"{pick.randint(2, 60)} days.\n"
        )
        notes.insert(pick.randrange(len(notes)), entry)
    return Case("template.md", template, {"notes.md": "\n".join(notes)})


def speed(binaries: list[str], runs: int) -> None:
    for blanks, size in [(12, 2_000), (50, 100_000)]:
        case = joined(blanks, size)
        seconds: dict[str, list[float]] = {lacuna: [] for lacuna in binaries}
        right = {}
        with tempfile.TemporaryDirectory() as root:
            path = save(case, Path(root, "case"))
            for lacuna in binaries * runs:
                start = time.perf_counter()
                found = fill(lacuna, [path], [])[0]
                seconds[lacuna].append(time.perf_counter() - start)
                right[lacuna] = summary(list(judge(case, found)))["right"]
        for lacuna, times in seconds.items():
            median = statistics.median(times)
            print(f"{blanks} blanks, {size // 1000} KB: {median:.2f} s, {right[lacuna]}% right, {lacuna}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["accuracy", "speed"])
    parser.add_argument("names", nargs="+")
    parser.add_argument("--failures", action="store_true")
    parser.add_argument("--runs", type=int, default=5)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, flags = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    if args.what == "accuracy":
        accuracy(args.names[0], list(map(Path, args.names[1:])), args.failures, flags)
    else:
        speed(args.names, args.runs)


if __name__ == "__main__":
    main()
