"""The example table of cases, which has no lines of its own."""

import csv
from pathlib import Path

from empathometer.dialogue.cases import read_cases

EXAMPLE = Path(__file__).parents[1] / "examples/own-cases.csv"
CASES = {case.name: case for case in read_cases(EXAMPLE)}
NOOR, EDWIN = CASES["Noor"], CASES["Edwin"]


def rewritten(tmp_path, *changes):
    """The example file, with a change to each of its first rows."""
    rows = list(csv.DictReader(EXAMPLE.read_text("utf-8").splitlines()))
    rows[: len(changes)] = [row | change for row, change in zip(rows, changes, strict=False)]
    with (tmp_path / "cases.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row))
        writer.writeheader()
        writer.writerows(rows)
    return tmp_path / "cases.csv"
