#!/usr/bin/env python3
"""Measures how well, and how fast, a `lacuna` binary completes templates from notes.

    measure.py accuracy LACUNA [--set tuning] [--failures] [-- FLAGS FOR FILL]
    measure.py speed LACUNA [-- FLAGS FOR FILL]

In a case file, `=== NAME` starts a template and `--- NAME` one of its notes. A blank is written
`«BLANK|ANSWER»`, where the answer `?` means that it must stay and `~` that it wants wording.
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

CASES = Path(__file__).parent / "cases"
BLANK = re.compile(r"«([^»]*)\|([^»|]*)»")


class Case(NamedTuple):
    name: str
    template: str
    notes: dict[str, str]


def read(name: str) -> Iterator[Case]:
    text = (CASES / f"{name}.txt").read_text(encoding="utf-8")
    for block in re.split(r"^=== ", text, flags=re.MULTILINE)[1:]:
        template, *notes = (
            part.split("\n", 1)
            for part in re.split(r"^--- ", block, flags=re.MULTILINE)
        )
        yield Case(template[0], template[1], {file: body for file, body in notes})


def save(case: Case, root: Path) -> Path:
    """Gives a case a folder of its own, so that one process can fill them all."""
    folder = root / Path(case.name).stem
    folder.mkdir()
    files = case.notes | {
        case.name: BLANK.sub(r"\1", case.template),
        "lacuna.toml": f"notes = {json.dumps(list(case.notes))}\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder / case.name


def fill(lacuna: str, paths: list[Path], flags: list[str]) -> dict[str, Any]:
    command = [lacuna, "fill", "--json", *map(str, paths), *flags]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if run.returncode:
        sys.exit(run.stderr)
    results = map(json.loads, run.stdout.splitlines())
    return {Path(result["file"]).name: result["blanks"] for result in results}


def judge(case: Case, blanks: list[Any]) -> Iterator[tuple[str, str, str]]:
    """For each blank: what it wants, what became of it, and a line that tells of it."""
    found = {(blank["line"], blank["column"]): blank for blank in blanks}
    for match in BLANK.finditer(case.template):
        before = BLANK.sub(r"\1", case.template[: match.start()]).split("\n")
        blank = found.get((len(before), len(before[-1]) + 1))
        best = blank["fills"][0] if blank and blank["fills"] else None
        wants = {"?": "unavailable", "~": "wording"}.get(match[2], "available")
        if best is None:
            result = "left"
        elif wants == "available":
            is_copy = best["origin"] == "copied"
            exact = best["text"].casefold() == match[2].casefold()
            result = "correct" if is_copy and exact else "wrong"
        else:
            result = "wrong" if wants == "wording" and best["source"] else "filled"
        got = (best or blank["left"]) if blank else "not detected"
        yield wants, result, f"{case.name}: {before[-1][-30:]}{match[0]} -> {got}"


def accuracy(lacuna: str, name: str, failures: bool, flags: list[str]) -> None:
    cases = list(read(name))
    with tempfile.TemporaryDirectory() as root:
        results = fill(lacuna, [save(case, Path(root)) for case in cases], flags)
    goals = {"available": "correct", "unavailable": "left", "wording": "filled"}
    counts: dict[str, Counter[str]] = {wants: Counter() for wants in goals}
    for case in cases:
        for wants, result, line in judge(case, results[case.name]):
            counts[wants][result] += 1
            if failures and result != goals[wants]:
                print(line)
    for wants, count in counts.items():
        shares = (f"{k} {n} ({n / count.total():.1%})" for k, n in count.most_common())
        print(f"{wants}, {count.total()} blanks: {', '.join(shares)}")


def large_case() -> Case:
    """Fifty blanks of the tuning set, with their notes buried in 100 KB of a log."""
    template = ""
    notes: list[str] = []
    for case in read("tuning"):
        if list(case.notes) in (["notes.md"], ["notes.txt"]):
            template += case.template + "\n"
            notes += case.notes.values()
        if len(BLANK.findall(template)) >= 50:
            break
    template = template[: list(BLANK.finditer(template))[49].end()] + ".\n"
    pick = random.Random(0)
    people = ["Ansel Roke", "Brisa Tull", "Cyrus Vane", "Delphine Oakes", "Emeric Sand"]
    things = ["audit", "shipment", "contract", "survey", "repair", "invoice", "course"]
    while sum(map(len, notes)) < 100_000:
        entry = (
            f"{pick.choice(people)} reviewed the {pick.choice(things)} on "
            f"{pick.choice(['January', 'April', 'June'])} {pick.randint(1, 28)}. "
            f"The {pick.choice(things)} came to ${pick.randint(20, 900)} and took "
            f"{pick.randint(2, 60)} days.\n"
        )
        notes.insert(pick.randrange(len(notes)), entry)
    return Case("large.md", template, {"notes.md": "\n".join(notes)})


def speed(lacuna: str, runs: int, flags: list[str]) -> None:
    case, seconds = large_case(), []
    with tempfile.TemporaryDirectory() as root:
        path = save(case, Path(root))
        for _ in range(runs):
            start = time.perf_counter()
            blanks = fill(lacuna, [path], flags)[case.name]
            seconds.append(time.perf_counter() - start)
    results = Counter(f"{wants} {result}" for wants, result, _ in judge(case, blanks))
    print(f"{len(blanks)} blanks, {len(case.notes['notes.md']) // 1000} KB of notes")
    print(", ".join(f"{name}: {count}" for name, count in sorted(results.items())))
    print(f"median {statistics.median(seconds):.1f} s, slowest {max(seconds):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["accuracy", "speed"])
    parser.add_argument("lacuna")
    parser.add_argument("--set", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--failures", action="store_true")
    parser.add_argument("--runs", type=int, default=3)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, flags = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    if args.what == "accuracy":
        accuracy(args.lacuna, args.set, args.failures, flags)
    else:
        speed(args.lacuna, args.runs, flags)


if __name__ == "__main__":
    main()
