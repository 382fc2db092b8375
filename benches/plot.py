#!/usr/bin/env python3
"""Plots perplexity, in a panel for each argument. It needs matplotlib.

A file is the output of `lacuna eval perplexity --json`, which is plotted against the number of orders.
A folder is a run of `lacuna-export`, whose validation bound is plotted against its training time.
"""

import argparse
import importlib
import json
import math
from pathlib import Path
from typing import Any


def by_orders(panel: Any, path: Path) -> None:
    rows = json.loads(path.read_text(encoding="utf-8"))
    orders = [row["orders"] for row in rows]
    panel.semilogx(orders, [row["perplexity"] for row in rows], marker="o")
    panel.set_xticks(orders, labels=orders)
    panel.set(xlabel="Orders, m", ylabel="Perplexity")


def by_time(panel: Any, run: Path) -> None:
    minutes, points = 0.0, []
    for row in map(json.loads, (run / "metrics.jsonl").read_text(encoding="utf-8").splitlines()):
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
    count = len(args.results)
    figure, panels = pyplot.subplots(1, count, figsize=(4 * count, 3), squeeze=False)
    for panel, path in zip(panels[0], args.results, strict=True):
        (by_time if path.is_dir() else by_orders)(panel, path)
        panel.set(title=path.stem)
        panel.spines[["top", "right"]].set_visible(False)
    figure.tight_layout()
    figure.savefig(args.output, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
