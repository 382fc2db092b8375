#!/usr/bin/env python3
"""Plots perplexity, in a panel for each argument. It needs matplotlib.

A file is the output of `lacuna eval perplexity --json`, which is plotted against the number of orders.
A folder is a run of `lacuna-export`, whose validation bound is plotted against its training time.
Folders that follow each other are the stages of one training, and share a panel.
"""

import argparse
import importlib
import itertools
import json
import math
from pathlib import Path
from typing import Any


def by_orders(panel: Any, paths: list[Path]) -> None:
    rows = json.loads(paths[0].read_text(encoding="utf-8"))
    orders = [row["orders"] for row in rows]
    panel.semilogx(orders, [row["perplexity"] for row in rows], marker="o")
    panel.set_xticks(orders, labels=orders)
    panel.set(xlabel="Orders, m", ylabel="Perplexity")


def by_time(panel: Any, runs: list[Path]) -> None:
    minutes, points = 0.0, []
    lines = (line for run in runs for line in (run / "metrics.jsonl").read_text(encoding="utf-8").splitlines())
    for row in map(json.loads, lines):
        minutes += row.get("cpu_seconds", 0.0) / 60
        if "validation_loss" in row:
            points.append((minutes, math.exp(row["validation_loss"])))
    panel.plot(*zip(*points, strict=True), marker="o")
    panel.set(xlabel="Minutes of training", ylabel="Validation perplexity, upper bound")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--output", "-o", type=Path, required=True)
    args = parser.parse_args()
    pyplot = importlib.import_module("matplotlib.pyplot")
    pyplot.rcParams["svg.fonttype"] = "none"
    groups = [list(paths) for _, paths in itertools.groupby(args.results, lambda path: path.is_dir() or path)]
    count = len(groups)
    figure, panels = pyplot.subplots(1, count, figsize=(4 * count, 3), squeeze=False)
    for panel, paths in zip(panels[0], groups, strict=True):
        (by_time if paths[0].is_dir() else by_orders)(panel, paths)
        panel.set(title=paths[0].stem)
        panel.spines[["top", "right"]].set_visible(False)
    figure.tight_layout()
    figure.savefig(args.output, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
