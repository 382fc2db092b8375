#!/usr/bin/env python3
"""Measures `lacuna transfer --to considerate`: considerate.py LACUNA SENTENCES [FLAGS FOR TRANSFER]

SENTENCES has the format of models/considerate. Whatever is not as expected goes to standard error.
"""

import itertools
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

MARK = re.compile(r"\{\{(.*?)=>(.*?)\}\}")


def words(text: str) -> list[str]:
    return ["a" if it == "an" else it for it in re.findall(r"\w+(?:['-]\w+)*", text.lower())]


def outcome(line: str, output: str) -> str:
    parts = MARK.split(line)
    fixed, olds, news = parts[::3], parts[1::3], parts[2::3]

    def having(fills: tuple[str, ...]) -> str:
        return "".join(part + fill for part, fill in zip(fixed, [*fills, ""], strict=True))

    if output == having(tuple(olds)):
        return "missed" if olds else "harmless_kept"
    if not olds:
        return "harmless_changed"
    accepted = itertools.product(*(it.split("/") for it in news))
    if any(words(output) == words(having(it)) for it in accepted):
        return "mended_as_listed"
    before, after = (f" {' '.join(words(it))} " for it in (having(tuple(olds)), output))
    marked = [f" {' '.join(words(it))} " for it in olds]
    return "mended_otherwise" if all(after.count(it) < before.count(it) for it in marked) else "changed_in_part"


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    lacuna, path, *flags = sys.argv[1:]
    lines = [it for it in Path(path).read_text(encoding="utf-8").splitlines() if it]
    text = "\n\n".join(MARK.sub(r"\1", it) for it in lines)
    command = [lacuna, "transfer", "-", "--to", "considerate", *flags]
    run = subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    counts = Counter[str]()
    for line, output in zip(lines, run.stdout.strip().split("\n\n"), strict=True):
        counts[kind := outcome(line, output)] += 1
        if kind not in ("harmless_kept", "mended_as_listed"):
            print(f"{kind}: {line}" + ("" if kind == "missed" else f"\n    {output}"), file=sys.stderr)
    print(json.dumps(counts, sort_keys=True))


if __name__ == "__main__":
    main()
