"""Runs the calibration kernels on the model, and prints the error against the cards by group."""

import argparse
import random
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import track

from calibrate import p150_noc, processors, tile_ops, vendor_noc
from calibrate.rig import Trial

MOST_BYTES = 100_000_000
MEDIAN_LIMIT, NINETIETH_LIMIT = 0.10, 0.25
# Every row of these must be within the limit, not just most.
EACH_WITHIN = {"tensixbench matmul_tiles": 0.15, "tile operations": 0.15}
# Groups that miss the limits, and the median and 90th percentile beyond which they have become worse.
KNOWN_MISSES = {"estimator all_from_all unicast l1": (0.12, 0.5)}


class Point(NamedTuple):
    label: str
    measured: float
    predicted: float

    @property
    def error(self) -> float:
        return self.predicted / self.measured - 1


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


def report(points: dict[str, list[Point]]) -> list[str]:
    """Prints a Markdown table. Returns the groups that miss their limits and are not known to, or have got worse."""
    missed = []
    print("| Group | Rows | Median error | 90th percentile | Within the limits |\n|---|--:|--:|--:|---|")
    for group, rows in sorted(points.items()):
        errors = np.abs([point.error for point in rows])
        median, ninetieth = np.percentile(errors, [50, 90])
        holds = (
            median <= MEDIAN_LIMIT and ninetieth <= NINETIETH_LIMIT and errors.max() <= EACH_WITHIN.get(group, np.inf)
        )
        print(f"| {group} | {len(rows)} | {median:.1%} | {ninetieth:.1%} | {'yes' if holds else '**no**'} |")
        known = KNOWN_MISSES.get(group, (0, 0))
        missed += [] if holds or (median <= known[0] and ninetieth <= known[1]) else [group]
    return missed


def plot(points: dict[str, list[Point]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 6), layout="constrained")
    axes = figure.subplots()
    suites = defaultdict(list)
    for group, rows in points.items():
        suites[group.split()[0].split("_")[0]] += rows
    for suite, rows in suites.items():
        axes.loglog([row.measured for row in rows], [row.predicted for row in rows], ".", markersize=3, label=suite)
    axes.axline((100, 100), (1000, 1000), color="black", linewidth=0.5)
    axes.set(xlabel="Measured on a card (cycles)", ylabel="Predicted (cycles)", aspect="equal")
    axes.legend(markerscale=4)
    figure.savefig(path, dpi=110)


def main() -> int:
    parser = argparse.ArgumentParser(prog="calibrate", description=__doc__)
    parser.add_argument("silicon", type=Path, help="the folder of measurements")
    parser.add_argument("--only", default="", help="a regular expression for the groups to run")
    parser.add_argument("--sample", type=int, help="at most this many launches of each group")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--most-bytes", type=int, default=MOST_BYTES, help="skip rows that move more")
    parser.add_argument("--worse-than", type=float, help="list the rows whose relative error is larger")
    parser.add_argument("--plot", type=Path, help="write a picture of predicted against measured")
    arguments = parser.parse_args()

    points = defaultdict(list)
    for trial in track(choose(arguments), "Calibrating", console=Console(stderr=True), transient=True):
        points[trial.group] += [Point(trial.label, *pair) for pair in zip(trial.measured, trial.predict(), strict=True)]
    if arguments.worse_than is not None:
        for group, rows in points.items():
            for row in rows:
                if abs(row.error) > arguments.worse_than:
                    print(f"{group}, {row.label}: {row.measured:.0f} on the card, {row.error:+.0%}")
    if arguments.plot:
        plot(points, arguments.plot)
    return 1 if report(points) else 0


if __name__ == "__main__":
    sys.exit(main())
