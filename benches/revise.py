#!/usr/bin/env python3
"""Measures what `lacuna revise` harms and mends: revise.py LACUNA PROSE [FLAGS FOR REVISE]

PROSE has a paragraph of sound English on each line. Its sentences are revised as they are, and
again with one word replaced by a word of another sentence.
"""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

COUNT = 60
SENTENCE = re.compile(r"(?:^|(?<=\. ))[A-Z][a-z]*(?:,? [a-z]+){6,14}\.", re.MULTILINE)


def revise(lacuna: str, sentences: list[list[str]], flags: list[str]) -> list[list[str]]:
    text = "\n\n".join(" ".join(words) for words in sentences)
    command = [lacuna, "revise", "--text", text, *flags]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    return [sentence.split() for sentence in run.stdout.strip().split("\n\n")]


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    lacuna, prose, *flags = sys.argv[1:]
    pick = random.Random(0)
    found = SENTENCE.findall(Path(prose).read_text(encoding="utf-8"))
    sound = [sentence.split() for sentence in pick.sample(found, COUNT)]
    vocabulary = [word for words in sound for word in words[1:] if word.isalpha()]
    places = [pick.choice([at for at, it in enumerate(words) if at and it.isalpha()]) for words in sound]
    broken = [
        [*words[:at], pick.choice([it for it in vocabulary if it != words[at]]), *words[at + 1 :]]
        for words, at in zip(sound, places, strict=True)
    ]
    kept, mended = revise(lacuna, sound, flags), revise(lacuna, broken, flags)
    counts = {
        "sound_sentences_changed": sum(a != b for a, b in zip(sound, kept, strict=True)),
        "corrupted_words_replaced": sum(
            a[at] != b[at] for a, b, at in zip(broken, mended, places, strict=True)
        ),
        "corrupted_words_restored": sum(
            a[at] == b[at] for a, b, at in zip(sound, mended, places, strict=True)
        ),
    }
    print(json.dumps({"sentences": COUNT} | counts))


if __name__ == "__main__":
    main()
