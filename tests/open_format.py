#!/usr/bin/env python3
"""Reads bundles with the ONNX project's own tools: tests/open_format.py target/debug/lacuna

It needs the packages onnx, onnxruntime and tokenizers.
"""

import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

import onnx

ROOT = Path(__file__).resolve().parent.parent
LACUNA = sys.argv.pop(1)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout.strip()


class OpenFormat(unittest.TestCase):
    default: Path
    graphs: list[Path]

    @classmethod
    def setUpClass(cls) -> None:
        cls.default = Path(output(LACUNA, "model", "pull"))
        cls.graphs = [*cls.default.glob("*.onnx"), *ROOT.glob("tests/fixtures/v*/bundle/*.onnx")]

    def test_graphs_pass_the_checker(self) -> None:
        self.assertGreaterEqual(len(self.graphs), 5)
        for graph in self.graphs:
            with self.subTest(graph=graph):
                onnx.checker.check_model(graph, full_check=True)

    def test_every_input_and_output_is_documented(self) -> None:
        manual = (ROOT / "docs/bundles.md").read_text(encoding="utf-8")
        for path in self.graphs:
            graph = onnx.load(path, load_external_data=False).graph
            for value in [*graph.input, *graph.output]:
                name = re.sub(r"\d+", "N", value.name)
                self.assertTrue(f"`{name}`" in manual, f"{name} of {path}")

    def test_the_example_writes_what_lacuna_would(self) -> None:
        lengths = []
        for text in [
            "Please let us ___ you have any questions.",
            "Thank you very ___ for your help.",
            "We look ___ hearing from you soon.",
        ]:
            filled = output(sys.executable, ROOT / "examples/fill_blank.py", self.default, text)
            versions = json.loads(output(LACUNA, "fill", "--text", text, "--json"))
            self.assertEqual(filled, versions["text"])
            lengths.append(len(filled.split()) - len(text.split()) + 1)
        self.assertGreater(max(lengths), 1, "no fill took a second step")


if __name__ == "__main__":
    unittest.main()
