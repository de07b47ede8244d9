"""Stock ops through the real ttnn, on Tilewright and on the simulator that TT_METAL_SIMULATOR names. Prints Markdown.

Every run has a fresh process. All share one kernel cache, so both sides run the same binaries.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from bench_ops import (
    CHIP,
    HERE,
    SIMULATOR_VARIABLES,
    beside_peer,
    check_headings,
    medians_by_side,
    milliseconds,
    print_row,
    start_table,
)

# The first is our default, and part of a kernel's identity in the cache.
VARIABLES = SIMULATOR_VARIABLES | {
    "TT_METAL_RISCV_DEBUG_INFO": "1",
    "TT_LOGGER_LEVEL": "error",
    "PYTHONDONTWRITEBYTECODE": "1",
}
ROWS = 512, 5120


def run(args, checks, *script):
    """The last line of JSON that a script prints. With no `checks` it runs on the peer."""
    ours = "-m", "tilewright", "--ttnn", "real", "--chip", CHIP, "--checks", checks, "--threads", str(args.threads)
    folders = [HERE.parent / "python", args.conformance, *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    variables = VARIABLES | {"PYTHONPATH": os.pathsep.join(str(Path(it).resolve()) for it in folders if it)}
    command = [args.peer, *(ours if checks else ()), *map(str, script)]
    environment = {"TT_METAL_CACHE": args.folder} | os.environ | variables
    done = subprocess.run(command, env=environment, cwd=args.folder, capture_output=True, text=True, check=False)
    results = [line for line in done.stdout.splitlines() if line.startswith('{"')]
    if done.returncode or not results:
        raise SystemExit(f"{(done.stdout + done.stderr)[-4000:]}\n{' '.join(command)} failed")
    return json.loads(results[-1])


def stock_section(args):
    title = f"Warm milliseconds of the conformance suite's `stock_ops/benchmark.py`, as medians of {args.runs} runs."
    start_table(title, ["Op"], check_headings(args))
    script = (args.conformance / "stock_ops" / "benchmark.py").resolve()
    rounds = [[run(args, checks, script) for checks in ("off", "on", None)] for _ in range(args.runs)]
    sides = medians_by_side(rounds)
    rows = {f"`{op}`": [side[op] for side in sides] for op in sides[0]}
    rows["Geometric mean"] = [statistics.geometric_mean(column) for column in zip(*rows.values(), strict=True)]
    for name, (*times, peer) in rows.items():
        print_row(name, *beside_peer(times, peer))


def growth_section(args):
    title = (
        f"Stock ops on {ROWS[0]:,} and {ROWS[1]:,} rows of 1,024, as medians of {args.runs} runs."
        " Memory is the peak beyond an idle device's."
    )
    start_table(title, ["Of", "Checks"], ["At first", "At ten times", "Growth"])
    for checks in ("off", "on"):
        rounds = [run(args, checks, HERE / "time_growth.py", *ROWS) for _ in range(args.runs)]
        short, long = medians_by_side([figures["warm"] for figures in rounds])
        least, most = map(statistics.median, zip(*(figures["megabytes"] for figures in rounds), strict=True))
        for op in short:
            times = milliseconds(short[op]), milliseconds(long[op])
            print_row(f"`{op}`, ms", checks, *times, f"{long[op] / short[op]:.1f}")
        print_row("Memory, MB", checks, f"{least:.0f}", f"{most:.0f}", f"{most / least:.1f}" if least else "")


SECTIONS = {"stock": stock_section, "growth": growth_section}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", required=True, type=os.path.abspath, help="a Python with the real ttnn")
    parser.add_argument("--conformance", type=Path, metavar="FOLDER", help="the conformance suite, for `stock`")
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--runs", type=int, default=5, help="by default 5")
    parser.add_argument("--threads", type=int, default=2, help="of tile arithmetic; by default 2")
    args = parser.parse_args()
    sections = args.sections or [name for name in SECTIONS if name != "stock" or args.conformance]
    if "stock" in sections and not (args.conformance and os.environ.get("TT_METAL_SIMULATOR")):
        parser.error("`stock` needs --conformance, and the peer's library in TT_METAL_SIMULATOR")
    print(f"Wall times through the real ttnn on a modelled {CHIP}, with {args.threads} threads.")
    with tempfile.TemporaryDirectory() as args.folder:
        for name in sections:
            SECTIONS[name](args)


if __name__ == "__main__":
    main()
