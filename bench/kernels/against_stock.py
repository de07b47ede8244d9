"""Prints the library's predicted times beside those of the stock ops, and both errors against float64.

    tilewright --ttnn real bench/kernels/against_stock.py [part of a case's name or its family ...]

The stock ops need the real ttnn. With --silicon, their times on cards are shown too. An error is the root mean square
of the difference, as a share of the exact result's.
"""

from __future__ import annotations

import argparse
import csv
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
import ttnn
from harness import CYCLES_PER_MICROSECOND, table
from rich.console import Console
from stock_cases import CASES, CHECKED_ROWS, Case

import tilewright

HAS_STOCK_OPS = not ttnn.__name__.startswith("tilewright")
# Against the stock ops' times on cards, and against their errors.
LEAST_MEAN_RATIOS = {"linear": 1.1, "attention": 1.1, "norm": 1.8}
MOST_ERROR_RATIO = 1.1


class Timed(NamedTuple):
    microseconds: float
    error: float


class Row(NamedTuple):
    case: Case
    ours: Timed
    stock: Timed | None
    card_microseconds: float | None


def time_of(device: Any, op: Callable[..., Any], inputs: list[Any], exact: torch.Tensor) -> Timed:
    earlier = len(tilewright.runs(device))
    y = op(*inputs)
    launches = tilewright.runs(device)[earlier:]
    difference = ttnn.to_torch(y)[..., :CHECKED_ROWS, :].double() - exact
    ttnn.deallocate(y)
    return Timed(sum(run.cycles for run in launches) / CYCLES_PER_MICROSECOND, float(difference.norm() / exact.norm()))


def row_of(device: Any, case: Case, card_microseconds: float | None) -> Row:
    torch.manual_seed(0)
    inputs = [
        ttnn.from_torch(
            torch.randn(given.shape), given.dtype, layout=ttnn.TILE_LAYOUT, device=device, memory_config=given.memory
        )
        for given in case.inputs
    ]
    exact = case.exact(*(ttnn.to_torch(tensor).double() for tensor in inputs))
    ours = time_of(device, case.ours, inputs, exact)
    stock = time_of(device, case.stock, inputs, exact) if HAS_STOCK_OPS else None
    for tensor in inputs:
        ttnn.deallocate(tensor)
    return Row(case, ours, stock, card_microseconds)


def card_times(silicon: Path) -> dict[str, float]:
    with (silicon / "whole_ops.csv").open(newline="") as file:
        return {row["id"]: float(row["us"]) for row in csv.DictReader(file)}


def mean_ratios(rows: list[Row], rival: Callable[[Row], float]) -> dict[str, float]:
    ratios: dict[str, list[float]] = {}
    for row in rows:
        ratios.setdefault(row.case.family, []).append(rival(row) / row.ours.microseconds)
    return {family: statistics.geometric_mean(each) for family, each in ratios.items()}


def show(rows: list[Row]) -> None:
    rivals: dict[str, Callable[[Row], float]] = {}
    if HAS_STOCK_OPS:
        rivals["Stock"] = lambda row: row.stock.microseconds
    if rows[0].card_microseconds:
        rivals["Stock on a card"] = lambda row: row.card_microseconds
    headings = [heading for rival in rivals for heading in (f">{rival}, us", ">Ratio")]
    shown = table("Op", "Case", ">Ours, us", *headings, ">Our error", *[">Stock error"] * HAS_STOCK_OPS)
    for row in rows:
        ours = row.ours.microseconds
        times = [cell for time in rivals.values() for cell in (f"{time(row):.1f}", f"{time(row) / ours:.2f}")]
        errors = [f"{timed.error:.2%}" for timed in (row.ours, row.stock) if timed]
        shown.add_row(row.case.family, row.case.text, f"{ours:.1f}", *times, *errors)
    console = Console(width=170, highlight=False)
    console.print("Times are predicted, but for those on a card.", shown)
    for rival, time in rivals.items():
        means = ", ".join(f"{family} {mean:.2f}" for family, mean in mean_ratios(rows, time).items())
        console.print(f"{rival} over ours, geometric means: {means}")


def misses(rows: list[Row]) -> Iterator[str]:
    timed = [row for row in rows if row.card_microseconds]
    for family, mean in mean_ratios(timed, lambda row: row.card_microseconds).items():
        if mean < LEAST_MEAN_RATIOS[family]:
            yield f"{family} is not {LEAST_MEAN_RATIOS[family]} times as fast as on a card"
    for row in rows:
        if row.card_microseconds and row.ours.microseconds > row.card_microseconds:
            yield f"{row.case.text} is slower than on a card"
        if row.stock and not row.ours.error <= MOST_ERROR_RATIO * row.stock.error:
            yield f"{row.case.text} is less accurate"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="part")
    parser.add_argument("--silicon", type=Path, help="the folder of whole_ops.csv")
    args = parser.parse_args()
    names = [name for name, case in CASES.items() if any(part in name + case.family for part in args.parts or [""])]
    if not names:
        parser.error(f"no case matches; there are {', '.join(CASES)}")
    cards = card_times(args.silicon) if args.silicon else {}
    device = ttnn.open_device(device_id=0)
    rows = [row_of(device, CASES[name], cards.get(name)) for name in names]
    ttnn.close_device(device)
    show(rows)
    if missed := list(misses(rows)):
        raise SystemExit("\n".join(missed))


if __name__ == "__main__":
    main()
