"""Whole stock ops, whole_ops.csv, through the real ttnn. A process has one grid, so each grid has its own."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from calibrate.rig import CYCLES_PER_US, Point, Row, read_rows

# A row's grid and banks: the chip, and the variables that shrink its grid.
CARDS = {
    ("11x10", "8"): ("p150", {}),
    ("11x10", "7"): ("p100", {}),
    ("8x8", "8"): ("p150", {"TT_METAL_CORE_GRID_OVERRIDE_TODEPRECATE": "7,7"}),
}


def predict(python: Path, silicon: Path, card: tuple[str, str], rows: list[Row]) -> dict[str, int]:
    chip, variables = CARDS[card]
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "cycles.json")
        command = [python, "-m", "tilewright", "--ttnn", "real", "--chip", chip, "--checks", "off"]
        command += [Path(__file__).with_name("time_stock_ops.py"), silicon, result, *(row["id"] for row in rows)]
        done = subprocess.run(command, env=os.environ | {"TT_METAL_LOGS_PATH": folder} | variables, capture_output=True)
        if done.returncode:
            sys.exit(
                f"{python} could not run the whole ops on a {chip}:\n{done.stderr[-2000:].decode(errors='replace')}"
            )
        return json.loads(result.read_text())


def points(python: Path, silicon: Path, only: str) -> Iterator[tuple[str, Point]]:
    """The rows whose op ttnn 0.81.1 still plans as it did. The file's first row, third and so on were fitted to."""
    cards: dict[tuple[str, str], list[Row]] = {}
    for place, row in enumerate(read_rows(silicon / "whole_ops.csv")):
        row["group"] = f"whole ops {row['confidence']}, {'held out' if place % 2 else 'fitted'}"
        if row["same_plan"] == "yes" and re.search(only, f"{row['group']} {row['id']}"):
            cards.setdefault((row["grid"], row["banks"]), []).append(row)
    for card, rows in cards.items():
        cycles = predict(python, silicon, card, rows)
        for row in rows:
            yield row["group"], Point(row["id"], float(row["us"]) * CYCLES_PER_US, cycles[row["id"]])
