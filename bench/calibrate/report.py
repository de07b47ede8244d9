"""Prints the errors by group, and judges them."""

from pathlib import Path

import numpy as np

from calibrate.rig import Point, read_rows

# The median and the 90th percentile, in percent.
Limits = tuple[float, float]

GROUPS = {row["group"]: row for row in read_rows(Path(__file__).with_name("limits.csv"))}
SLACK_OF_A_SAMPLE = (3, 10)
TOTALS = {"programs": (5, 12), "whole ops A": (8, 20), "whole ops B": (12, 30), "whole ops C": None}
# Every row of these must be within the limit, not just most.
EACH_WITHIN = {"tensixbench matmul_tiles": 15, "tile operations": 15}
# Seven cores that load the same rows, a piece of so many bytes at a time.
READ_SIZES = {"(7, 1024)": "1,024 B", "(7, 2048)": "2,048 B"}


def limits_of(group: str, rows: int) -> Limits | None:
    if group.startswith(tuple(TOTALS)):
        return None
    own = GROUPS[group]
    slack = (0, 0) if rows == int(own["rows"]) else SLACK_OF_A_SAMPLE
    return float(own["median"]) + slack[0], float(own["ninetieth"]) + slack[1]


def print_row(group: str, rows: list[Point], limits: Limits | None) -> bool:
    """Returns whether the group, as printed, is within its limits."""
    errors = 100 * np.array([point.error for point in rows])
    median, ninetieth = (round(float(figure), 1) for figure in np.percentile(np.abs(errors), [50, 90]))
    faults = []
    if limits and (median > limits[0] or ninetieth > limits[1]):
        faults.append(f" beyond its limits of {limits[0]:g}% and {limits[1]:g}%")
    if np.abs(errors).max() > EACH_WITHIN.get(group, np.inf):
        faults.append(f" a row is beyond {EACH_WITHIN[group]}%")
    print(f"| {group} | {len(rows)} | {median}% | {ninetieth}% | {np.median(errors):+.1f}% |{';'.join(faults)}")
    return not faults


def print_read_sizes(loads: list[Point]) -> bool:
    """Returns whether the model ranks them as the card does."""
    small, large = (next(point for point in loads if point.label == label) for label in READ_SIZES)
    holds = (small.predicted > large.predicted) == (small.measured > large.measured)
    print(
        f"\nSeven cores that read {' and '.join(READ_SIZES.values())} at a time take {small.measured:,.0f} and"
        f" {large.measured:,.0f} cycles on the card, and {small.predicted:,.0f} and {large.predicted:,.0f} here:"
        f" {'the same' if holds else 'the wrong'} order."
    )
    return holds


def report(points: dict[str, list[Point]]) -> bool:
    """Prints a Markdown table. Returns whether everything is within its limits."""
    print("| Group | Rows | Median error | 90th percentile | Bias |\n|---|--:|--:|--:|--:|")
    verdicts = [print_row(group, rows, limits_of(group, len(rows))) for group, rows in sorted(points.items())]
    for total, limits in TOTALS.items():
        if rows := [row for group in points if group.startswith(total) for row in points[group]]:
            verdicts.append(print_row(f"**{total}**", rows, limits))
    if "programs load" in points:
        verdicts.append(print_read_sizes(points["programs load"]))
    return all(verdicts)
