"""Repeats the measurements on the model, and prints the error against the cards by group."""

import argparse
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from calibrate import p150_noc, processors, programs, stock_ops, tile_ops, vendor_noc
from calibrate.rig import Point, Trial

MOST_BYTES = 100_000_000
# The median and the 90th percentile beyond which a group of micro-benchmarks, or a total, fails the run.
LIMITS = (0.10, 0.25)
WHOLE = ("programs", "whole ops")
TOTALS = {"programs": (0.05, 0.12), "whole ops A": (0.08, 0.20), "whole ops B": (0.12, 0.30), "whole ops C": None}
# Every row of these must be within the limit, not just most.
EACH_WITHIN = {"tensixbench matmul_tiles": 0.15, "tile operations": 0.15}
# Groups that miss the limits, and the median and 90th percentile beyond which they have become worse.
KNOWN_MISSES = {"estimator all_from_all unicast l1": (0.12, 0.5)}


def choose(arguments: argparse.Namespace) -> list[Trial]:
    groups = defaultdict(list)
    for source in (vendor_noc, p150_noc, processors, tile_ops):
        for trial in source.trials(arguments.silicon):
            if trial.moved_bytes <= arguments.most_bytes and re.search(arguments.only, trial.group):
                groups[trial.group].append(trial)
    chance = random.Random(arguments.seed)
    size = arguments.sample or sys.maxsize
    return [
        trial for group in groups.values() for trial in (chance.sample(group, size) if len(group) > size else group)
    ]


def print_row(group: str, rows: list[Point], limits: tuple[float, float] | None) -> bool:
    """Returns whether the group is within its limits."""
    errors = np.abs([point.error for point in rows])
    median, ninetieth = np.percentile(errors, [50, 90])
    holds = not limits or (median <= limits[0] and ninetieth <= limits[1])
    holds &= errors.max() <= EACH_WITHIN.get(group, np.inf)
    bias = np.median([point.error for point in rows])
    verdict = "" if holds else " beyond its limits"
    print(f"| {group} | {len(rows)} | {median:.1%} | {ninetieth:.1%} | {bias:+.1%} |{verdict}")
    return holds


def report(points: dict[str, list[Point]]) -> bool:
    """Prints a Markdown table. Returns whether everything is within its limits."""
    print("| Group | Rows | Median error | 90th percentile | Bias |\n|---|--:|--:|--:|--:|")
    holds = True
    for group, rows in sorted(points.items()):
        holds &= print_row(group, rows, None if group.startswith(WHOLE) else KNOWN_MISSES.get(group, LIMITS))
    for total, limits in TOTALS.items():
        if rows := [row for group in points if group.startswith(total) for row in points[group]]:
            holds &= print_row(f"**{total}**", rows, limits)
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(prog="calibrate", description=__doc__)
    parser.add_argument("silicon", type=Path, help="the folder of measurements")
    parser.add_argument("--real-ttnn", type=Path, metavar="PYTHON", help="one that has it and Tilewright")
    parser.add_argument("--only", default="", help="a regular expression for the groups to run")
    parser.add_argument("--sample", type=int, help="at most this many launches of each group of micro-benchmarks")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--most-bytes", type=int, default=MOST_BYTES, help="skip rows that move more")
    parser.add_argument("--worse-than", type=float, help="list the rows whose relative error is larger")
    parser.add_argument("--plot", type=Path, help="write a picture of the errors, as SVG")
    arguments = parser.parse_args()

    points = defaultdict(list)
    for trial in track(choose(arguments), "Calibrating", console=Console(stderr=True), transient=True):
        points[trial.group] += [Point(trial.label, *pair) for pair in zip(trial.measured, trial.predict(), strict=True)]
    whole = list(programs.points(arguments.silicon, arguments.only))
    if arguments.real_ttnn:
        whole += stock_ops.points(arguments.real_ttnn, arguments.silicon, arguments.only)
    else:
        print("Whole ops are skipped: set REAL_TTNN to a Python that has the real ttnn and Tilewright.\n")
    for group, point in whole:
        points[group].append(point)
    if arguments.worse_than is not None:
        for group, rows in points.items():
            for row in rows:
                if abs(row.error) > arguments.worse_than:
                    print(f"{group}, {row.label}: {row.measured:.0f} on the card, {row.error:+.0%}")
    if arguments.plot:
        from calibrate.plot import plot  # matplotlib takes a second to import

        plot(points, arguments.plot)
    return 0 if report(points) else 1


if __name__ == "__main__":
    sys.exit(main())
