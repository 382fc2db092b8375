#!/usr/bin/env python3
"""Times the default model through the real binary, on Linux: benches/fill.py target/release/lacuna"""

import json
import os
import statistics
import subprocess
import sys
import time

SENTENCES = [
    "Before you start, make ___ the server can reach the database.",
    "If either check fails, stop and ___ the person on call.",
    "Most upgrades take about ten minutes, ___ readers see an older copy of the site.",
    "When the new version is running, open ___ pages and compare them with the old ones.",
    "Keep the backup until you ___ that nothing was lost.",
]
FILLER = "The team meets every week to go through the open questions and plan the next release."
RUNS = 5


def run(command: list[str], text: str) -> tuple[float, float, str]:
    """The seconds, peak megabytes and output of one process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdin and process.stdout
    with process.stdin:
        process.stdin.write(text)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, output


def main(binary: str) -> None:
    fill = [binary, "fill", "-"]
    run(fill, SENTENCES[0])
    firsts = [run(fill, SENTENCES[0]) for _ in range(RUNS)]
    print("| Measure | Result |\n|---|--:|")
    print(f"| Process start to first fill | {statistics.median(first[0] for first in firsts):.2f} s |")

    peak = 0.0
    for fillers in (0, 2, 6, 50):
        around = " ".join([FILLER] * (fillers // 2))
        texts = [f"{around} {sentence} {around}".strip() for sentence in SENTENCES] * RUNS
        cases = "".join(json.dumps({"id": 0, "text": text}) + "\n" for text in texts)
        _, megabytes, output = run([binary, "fill", "--batch", "-", "--top", "5"], cases)
        peak = max(peak, megabytes)
        words = statistics.median(len(text.split()) for text in texts)
        ms = statistics.median(json.loads(line)["ms"] for line in output.splitlines())
        print(f"| Five fills in a passage of {words} words | {ms:.0f} ms |")

    for blanks in (10, 100):
        # No two paragraphs are the same, since an answer would be remembered.
        text = "\n\n".join(f"Step {it}: {SENTENCES[it % len(SENTENCES)]}" for it in range(blanks))
        for effort in ("normal", "low"):
            seconds, megabytes, _ = run([*fill, "--effort", effort], text)
            peak = max(peak, megabytes)
            print(f"| A document of {blanks} blanks, `--effort {effort}` | {seconds:.1f} s |")
    print(f"| Peak resident memory in all of these | {peak:.0f} MB |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
