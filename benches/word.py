#!/usr/bin/env python3
"""Times 1,000 Word letters from a CSV file, in turn with `docxtpl` and `docx-mailmerge`.

    word.py LACUNA [--runs N]

It needs `pip install docxtpl docx-mailmerge`. Each program gets the same letter, with its own kind of tag.
"""

import argparse
import csv
import importlib
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

LETTERS = 1000
KEYS = ["name", "street", "city", "course", "date", "fee"]
LINES = [
    "{name}",
    "{street}",
    "{city}",
    "Dear {name},",
    "Your place on {course} is confirmed. It starts on {date}, and the fee is {fee}.",
    *["Please bring a notebook, and tell us a week ahead if you cannot come."] * 12,
]


def template(path: Path, merges: bool) -> None:
    docx = importlib.import_module("docx")
    document = docx.Document()
    for line in LINES:
        paragraph = document.add_paragraph()
        for index, piece in enumerate(line.replace("}", "{").split("{")):
            run = paragraph.add_run(f"{{{{ {piece} }}}}" if index % 2 else piece)
            if index % 2 and merges:
                instruction = {docx.oxml.ns.qn("w:instr"): f" MERGEFIELD {piece} "}
                field = docx.oxml.OxmlElement("w:fldSimple", instruction)
                run.element.addprevious(field)
                field.append(run.element)
    document.save(path)


def with_docxtpl(folder: Path) -> None:
    letter = importlib.import_module("docxtpl").DocxTemplate(folder / "tags.docx")
    for index, row in enumerate(csv.DictReader((folder / "rows.csv").read_text().splitlines())):
        letter.render(row)
        letter.save(folder / f"out/{index}.docx")


def with_mailmerge(folder: Path) -> None:
    for index, row in enumerate(csv.DictReader((folder / "rows.csv").read_text().splitlines())):
        with importlib.import_module("mailmerge").MailMerge(folder / "fields.docx") as letter:
            letter.merge(**row)
            letter.write(folder / f"out/{index}.docx")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("lacuna", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    def with_lacuna(folder: Path) -> None:
        # The model does not exist, so the run would fail if one were loaded.
        flags = ["--each", "rows.csv", "--out", "out", "--model", "absent", "--strict"]
        command = [str(args.lacuna.resolve()), "fill", "fields.docx", *flags]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    programs: dict[str, Callable[[Path], None]] = {
        "lacuna": with_lacuna,
        "docxtpl": with_docxtpl,
        "docx-mailmerge": with_mailmerge,
    }
    seconds: dict[str, list[float]] = {name: [] for name in programs}
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root)
        template(folder / "tags.docx", merges=False)
        template(folder / "fields.docx", merges=True)
        rows = [KEYS, *([f"{key.title()} {number}" for key in KEYS] for number in range(LETTERS))]
        (folder / "rows.csv").write_text("".join(",".join(row) + "\n" for row in rows))
        for name, program in list(programs.items()) * args.runs:
            (folder / "out").mkdir()
            start = time.perf_counter()
            program(folder)
            seconds[name].append(time.perf_counter() - start)
            assert len(list((folder / "out").iterdir())) == LETTERS
            shutil.rmtree(folder / "out")
    for name, times in seconds.items():
        print(f"{name}: {statistics.median(times):.2f} s")


if __name__ == "__main__":
    main()
