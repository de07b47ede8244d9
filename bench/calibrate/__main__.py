"""Repeats the measurements on the model, and prints the error against the cards by group."""

import argparse
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

from rich.console import Console
from rich.progress import track

from calibrate import p150_noc, processors, programs, stock_ops, tile_ops, vendor_noc
from calibrate.report import report
from calibrate.rig import Point, Trial

MOST_BYTES = 100_000_000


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
