#!/usr/bin/env python3
"""Times single runs of an adapter's int8 graph, and the share of its large matrix products.

benches/graph.py "$(lacuna model pull)". It needs onnxruntime.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

PRODUCTS = ("DynamicQuantizeMatMul", "MatMulNBits")
RUNS = 30
# The tokens that run, the keys from an earlier run, and the blanks.
SHAPES = {
    "A context of 40 tokens": (40, 0, 1),
    "A step of 15 tokens": (15, 40, 3),
    "A step of 4 tokens": (4, 40, 1),
    "Four such contexts in one run": (160, 0, 4),
    "Four such steps of 4 tokens in one run": (16, 160, 4),
}


def run(session: onnxruntime.InferenceSession, tokens: int, past: int, blanks: int) -> float:
    """The median milliseconds of a run."""
    places = np.arange(tokens)
    integers = {
        "tokens": 1000 + places,
        "positions": places,
        "shifted": places,
        "adapted": np.ones(tokens),
        "views": np.ones((tokens, past + tokens)),
        "key_positions": np.arange(past + tokens),
        "readings": np.tile([0, 1, 2], (blanks, 1)),
    }
    feed = {
        it.name: integers[it.name].astype(np.int32)
        if it.name in integers
        else np.ones((1, it.shape[1], past, it.shape[3]), np.float32)
        for it in session.get_inputs()
    }
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        session.run(["sides", "words"], feed)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    graph, options = args.bundle / "int8.onnx", onnxruntime.SessionOptions()
    # The adapters are weights that may be overridden, and each would get a warning.
    options.log_severity_level = 3
    options.intra_op_num_threads, options.enable_mem_pattern = args.threads, False
    print("| Run | Whole graph | Large products alone |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        options.profile_file_prefix = f"{folder}/profile"
        for name, shape in SHAPES.items():
            # Profiling slows the many small operators, so the whole is timed without it.
            options.enable_profiling = False
            whole = run(onnxruntime.InferenceSession(graph, options), *shape)
            options.enable_profiling = True
            session = onnxruntime.InferenceSession(graph, options)
            run(session, *shape)
            events = json.loads(Path(session.end_profiling()).read_text(encoding="utf-8"))
            del session
            products = sum(it["dur"] for it in events if it["args"].get("op_name") in PRODUCTS)
            print(f"| {name} | {whole:.0f} ms | {products / RUNS / 1000:.0f} ms |")


if __name__ == "__main__":
    main()
