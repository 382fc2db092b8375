#!/usr/bin/env python3
"""Makes the training data of the considerate style: prepare.py PROSE OUTPUT

PROSE is the folder data/prose/train, whose sentences are mostly harmless.
"""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MARK = re.compile(r"\{\{(.*?)=>(.*?)\}\}")
ORDINARY = 1200
pick = random.Random(0)


def as_typed(line: str) -> str:
    return MARK.sub(r"\1", line)


def mended(line: str) -> str:
    return MARK.sub(lambda mark: mark[2].split("/")[0], line)


def marker_case(line: str) -> str:
    """The reader points at the words to drop with one blank, and at those to replace with another."""
    marks = [(old, not new.split("/")[0]) for old, new in MARK.findall(line)]

    def blank(label: str, drops: bool) -> str:
        words = [old for old, is_dropped in marks if is_dropped == drops]
        return f"⟦[{label}]¦{'¦'.join(['*', *words]) if words else '?'}⟧"

    return f"@@ notes sentence\n{as_typed(line)}\n@@ template\n{blank('drop', True)} {blank('replace', False)}\n"


def writer_lines(line: str) -> Iterator[str]:
    """The writer is told the old words, and fills their gap."""
    for mark in MARK.finditer(line):
        before, after = as_typed(line[: mark.start()]), as_typed(line[mark.end() :])
        fills = [it for it in mark[2].split("/") if it]
        for fill in fills[:1] + fills[:2]:
            yield f'Instead of "{mark[1]}": {before}⟦{fill}⟧{after}\n'


def ordinary(prose: Path, marked: list[str]) -> list[str]:
    """Sentences that people wrote, without any that may deserve a mark."""
    doubtful = {old.lower() for line in marked for old, _ in MARK.findall(line)}
    pattern = re.compile(rf"\b({'|'.join(map(re.escape, sorted(doubtful)))})\b", re.IGNORECASE)
    lines = [it for path in sorted(prose.glob("*.txt")) for it in path.read_text("utf-8").splitlines()]
    sentences = [pick.choice(re.split(r"(?<=[a-z][.?!]) (?=[A-Z])", it)) for it in pick.sample(lines, 4 * ORDINARY)]
    return [it for it in sentences if len(it) < 200 and not pattern.search(it)][:ORDINARY]


def main(prose: Path, output: Path) -> None:
    def read(*paths: Path) -> list[str]:
        return [it for path in paths for it in path.read_text("utf-8").splitlines() if it]

    here = Path(__file__).parent
    train, validation = read(*sorted(here.glob("train/*.txt"))), read(here / "validation.txt")
    marked = [it for it in train if MARK.search(it)]
    replaced = [mended(it) for it in marked if "=>}}" not in it and "=>/" not in it]
    harmless = pick.sample(replaced, len(replaced) // 3) + ordinary(prose, marked)
    output.mkdir(parents=True, exist_ok=True)
    for name, lines, more in (("train", train, harmless), ("validation", validation, [])):
        (output / f"marker-{name}.txt").write_text("".join(map(marker_case, lines + more)), "utf-8")
        (output / f"writer-{name}.txt").write_text("".join(it for line in lines for it in writer_lines(line)), "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
