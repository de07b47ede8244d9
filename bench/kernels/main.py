"""Prints each op's predicted cycles beside its reference program and its roofline, and what each fusion saves.

    python -m tilewright bench/kernels/main.py [family ...]

A family is a module `bench_<family>.py` here, with a generator `rows(bench)` of Comparison and Fusion.
"""

from __future__ import annotations

import argparse
import importlib
import statistics
from pathlib import Path

import ttnn
from harness import CYCLES_PER_MICROSECOND, HAS_REFERENCES, LAUNCH_GAP_CYCLES, Bench, Comparison, Fusion, table
from rich.console import Console
from rich.markup import escape
from rich.table import Table

FAMILIES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
GOAL = 1.5


def comparison_table(rows: list[Comparison]) -> Table:
    shown = table(
        "Op", "Case", ">Cycles", ">us", ">Roofline", "Reference", ">Its cycles", ">Ratio", ">Error", ">Its error"
    )
    for row in rows:
        ours, theirs = row.ours, row.reference
        shown.add_row(
            row.op,
            escape(row.case),
            f"{ours.cycles:,}",
            f"{ours.cycles / CYCLES_PER_MICROSECOND:.1f}",
            f"{row.roofline_cycles:,.0f}",
            row.reference_name if theirs else "",
            f"{theirs.cycles:,}" if theirs else "",
            f"{theirs.cycles / ours.cycles:.2f}" if theirs else "",
            f"{ours.error:.2g}",
            f"{theirs.error:.2g}" if theirs else "",
        )
    return shown


def fusion_table(rows: list[Fusion]) -> Table:
    shown = table("Fusion", "Case", ">Fused", ">Unfused", ">Launches saved", ">Cycles saved")
    for row in rows:
        fused, unfused = (sum(each) + LAUNCH_GAP_CYCLES * len(each) for each in (row.fused, row.unfused))
        launches = len(row.unfused) - len(row.fused)
        shown.add_row(
            row.name, escape(row.case), f"{fused:,}", f"{unfused:,}", str(launches), f"{1 - fused / unfused:.0%}"
        )
    return shown


def verdict(rows: list[Comparison], console: Console) -> bool:
    pairs = [(row, row.reference) for row in rows if row.reference]
    if not pairs:
        return True
    mean = statistics.geometric_mean(theirs.cycles / row.ours.cycles for row, theirs in pairs)
    slower = [row for row, theirs in pairs if row.ours.cycles > theirs.cycles]
    worse = [row for row, theirs in pairs if not row.ours.error <= theirs.error]
    console.print(f"Geometric mean of {len(pairs)} cases: {mean:.2f} times fewer cycles (goal: {GOAL})")
    for fault, found in (("Slower", slower), ("Less accurate", worse)):
        console.print(escape(f"{fault}: {'; '.join(f'{row.op} {row.case}' for row in found) or 'none'}"))
    return mean >= GOAL and not slower and not worse


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("families", nargs="*", metavar="family", help=f"of {', '.join(FAMILIES)}; by default all")
    families = parser.parse_args().families or FAMILIES
    if unknown := set(families) - set(FAMILIES):
        parser.error(f"there is no family {', '.join(sorted(unknown))}")

    device = ttnn.open_device(device_id=0)
    rows = [row for name in families for row in importlib.import_module(f"bench_{name}").rows(Bench(device))]
    ttnn.close_device(device)

    console = Console(width=170, highlight=False)
    comparisons = [row for row in rows if isinstance(row, Comparison)]
    console.print("All cycles are predicted. A reference program is a reference kernel with plain partners.")
    if not HAS_REFERENCES:
        console.print("There is no ../shared/conformance, so the reference programs are left out.")
    console.print(comparison_table(comparisons))
    console.print(f"With a gap of {LAUNCH_GAP_CYCLES} cycles for each launch:")
    console.print(fusion_table([row for row in rows if isinstance(row, Fusion)]))
    return 0 if verdict(comparisons, console) else 1


if __name__ == "__main__":
    raise SystemExit(main())
