"""The wall time of the library's ops, beside that of the real ttnn if there is one. Prints Markdown.

Every measurement has a fresh process and an empty kernel cache, except that the runs of the conformance suite's
benchmark, which times only warm launches, share one.
"""

import argparse
import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHIP = "p150-13x10"  # the grid of the vendor's simulator, so that both sides run the same plans
# The vendor's simulator is quickest under slow dispatch, and has no SFPLOADMACRO.
SIMULATOR_VARIABLES = {"TT_METAL_SLOW_DISPATCH_MODE": "1", "TT_METAL_DISABLE_SFPLOADMACRO": "1"}

# The sizes are the arguments of the op's method in op_cases.py. The first of them is the one that grows.
CASES = {
    "layer_norm": ("321 x 256 fp32, residual", (321, 256)),
    "rms_norm": ("192 x 1280", (192, 1280)),
    "split_kcat": ("321 x 256 fp32", (321, 256)),
    "linear": ("192 x 1280 x 1280, HiFi4", (192, 1280)),
    "linear_layer_norm": ("321 x 256 x 256", (321, 256)),
    "split_heads": ("192 rows, 16 heads of 96", (192, 16, 96)),
    "merge_heads": ("192 rows, 16 heads of 96", (192, 16, 96)),
    "attention": ("321 rows, 8 heads of 32", (8, 321, 32)),
    "self_attention": ("321 rows, 8 heads of 32", (1, 321, 8, 32)),
    "all_gather": ("192 x 1280 from 6 cores", (192, 1280)),
}


def run_fresh(command, cache=None, **variables):
    """The last line of JSON that a command prints, and when it was started."""
    with tempfile.TemporaryDirectory() as empty:
        cache = cache or empty
        # PYTHONPATH is replaced, since it may hold the alias that turns `import ttnn` into the stand-in.
        folders = ["python"] if command[0] == sys.executable else ["python", "build/peer-packages"]
        variables["PYTHONPATH"] = os.pathsep.join(str(HERE.parent / folder) for folder in folders)
        variables |= {"TILEWRIGHT_CACHE": cache, "TT_METAL_CACHE": cache}
        if "TT_METAL_SIMULATOR" in os.environ:
            variables |= SIMULATOR_VARIABLES
        variables.setdefault("PYTHONDONTWRITEBYTECODE", "")  # so that both sides start as installed packages do
        started_at = time.monotonic()
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    results = [line for line in done.stdout.splitlines() if line.startswith('{"')]
    if done.returncode or not results:
        output = (done.stdout + done.stderr)[-4000:]
        raise SystemExit(f"{output}\n{' '.join(map(str, command))} failed with exit status {done.returncode}")
    return json.loads(results[-1]), started_at


def stand_in(checks, threads):
    return sys.executable, "-m", "tilewright", "--chip", CHIP, "--checks", checks, "--threads", str(threads)


@functools.cache
def time_op(python, op, scale=1, through_torch=False, run=0):
    """`run` only tells repeated measurements apart."""
    first, *others = CASES[op][1]
    job = {"op": op, "sizes": [first * scale, *others], "through_torch": through_torch, "download": op == "layer_norm"}
    figures, started_at = run_fresh([*python, HERE / "time_op.py", json.dumps(job)])
    return figures | {"from_start": figures["first_result_at"] - started_at}


def ours(op, checks, threads, **options):
    return time_op(stand_in(checks, threads), op, **options)


def peers(args, op, figure):
    return time_op((args.peer,), op, through_torch=True)[figure] if args.peer else None


def medians_by_side(rounds):
    """Each round has a dict of figures for each side."""
    sides = zip(*rounds, strict=True)
    return [{name: statistics.median(run[name] for run in side) for name in side[0]} for side in sides]


def milliseconds(seconds):
    return f"{1e3 * seconds:,.{1 if seconds < 0.1 else 0}f}"


def beside_peer(times, peer):
    """Cells for our times and, if there is a peer, for its time and how many times faster ours are."""
    cells = [milliseconds(seconds) for seconds in times]
    return cells if peer is None else [*cells, milliseconds(peer), *(f"{peer / seconds:.1f}" for seconds in times)]


def check_headings(args):
    return ["Checks off", "Checks on", *(["Peer", "Ratio, off", "Ratio, on"] if args.peer else [])]


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def start_table(title, labels, figures):
    print(f"\n{title}\n")
    print_row(*labels, *figures)
    print("|" + "---|" * len(labels) + "--:|" * len(figures))


def ops_section(args):
    """Each op, warm and cold."""
    titles = {
        "warm": "Warm: the least milliseconds of repeated calls. Tensors are bf16 unless stated.",
        "cold": "Cold: the milliseconds of the first call on an open device, which compiles the kernels.",
    }
    for figure, title in titles.items():
        start_table(title, ["Op", "Case"], check_headings(args))
        for op in args.ops:
            times = [ours(op, checks, args.threads)[figure] for checks in ("off", "on")]
            print_row(f"`{op}`", CASES[op][0], *beside_peer(times, peers(args, op, figure)))


def threads_section(args):
    """linear with one thread and with two."""
    start_table(f"Warm milliseconds of `linear`, {CASES['linear'][0]}, bf16.", ["Threads"], check_headings(args))
    times = [[ours("linear", checks, threads)["warm"] for checks in ("off", "on")] for threads in (1, 2)]
    for threads, row in enumerate(times, 1):
        print_row(str(threads), *beside_peer(row, peers(args, "linear", "warm")))
    off, on = (one / two for one, two in zip(*times, strict=True))
    print(f"\nTwo threads are {off:.2f} times as fast as one with checks off, and {on:.2f} times with checks on.")


def first_section(args):
    """From the start of a process to its first LayerNorm result."""
    title = (
        "Milliseconds from the start of Python, with an empty kernel cache, to a LayerNorm's result on the host:"
        f" medians of {args.runs} runs."
    )
    start_table(title + (" The peer uses torch." if args.peer else ""), ["Arrays"], check_headings(args))
    arrays = ("numpy", "torch") if args.peer else ("numpy",)
    ours_by_name = {
        name: [(stand_in(checks, args.threads), name == "torch") for checks in ("off", "on")] for name in arrays
    }
    peer_side = ((args.peer,), True)
    sides = [side for pair in ours_by_name.values() for side in pair] + ([peer_side] if args.peer else [])
    # The sides take turns, so that all meet the same load. The first round only leaves Python's bytecode.
    rounds = [
        {(python, torch): time_op(python, "layer_norm", 1, torch, run)["from_start"] for python, torch in sides}
        for run in range(1 + args.runs)
    ]
    medians = {side: statistics.median(times[side] for times in rounds[1:]) for side in sides}
    for name, pair in ours_by_name.items():
        print_row(name, *beside_peer([medians[side] for side in pair], medians.get(peer_side)))


def growth_section(args):
    """Time and memory at one and at ten times the rows."""
    title = (
        f"One and ten times the rows (for attention, the sequences): medians of {args.runs} runs. Memory is the peak"
        " beyond an idle device's, the host's arrays included."
    )
    start_table(title, ["Op", "Checks"], ["Warm ms", "At ten times", "Growth", "MB", "At ten times", "Growth"])
    for op in (op for op in args.ops if op != "all_gather"):  # ten times its result does not fit a core's L1
        for checks in ("off", "on"):
            rounds = [
                [ours(op, checks, args.threads, scale=scale, run=run) for scale in (1, 10)] for run in range(args.runs)
            ]
            small, large = medians_by_side(rounds)
            times = milliseconds(small["warm"]), milliseconds(large["warm"]), f"{large['warm'] / small['warm']:.1f}"
            least, most = small["megabytes"], large["megabytes"]
            print_row(f"`{op}`", checks, *times, f"{least:.0f}", f"{most:.0f}", f"{most / least:.1f}" if least else "")


def conformance_section(args):
    """The conformance suite's benchmark.py."""
    title = f"Warm milliseconds of the conformance suite's `benchmark.py`: medians of {args.runs} runs."
    start_table(title, ["Program"], check_headings(args))
    pythons = [stand_in(checks, args.threads) for checks in ("off", "on")] + ([(args.peer,)] if args.peer else [])
    with tempfile.TemporaryDirectory() as cache:
        # The sides take turns, so that all meet the same load.
        rounds = [
            [run_fresh([*python, args.conformance], cache, PYTHONDONTWRITEBYTECODE="1")[0] for python in pythons]
            for _ in range(args.runs)
        ]
    runs = medians_by_side(rounds)
    rows = {f"`{name}`": [run[name] for run in runs] for name in runs[0]}
    rows["Geometric mean"] = [statistics.geometric_mean(run.values()) for run in runs]
    for name, times in rows.items():
        print_row(name, *beside_peer(times[:2], times[2] if args.peer else None))


SECTIONS = {
    "ops": ops_section,
    "threads": threads_section,
    "first": first_section,
    "growth": growth_section,
    "conformance": conformance_section,
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(["sections:", *(f"  {name:13}{section.__doc__}" for name, section in SECTIONS.items())]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, metavar="SECTION", help="by default all")
    parser.add_argument("--ops", nargs="+", choices=CASES, default=list(CASES), metavar="OP", help=", ".join(CASES))
    parser.add_argument("--peer", default=os.environ.get("PEER"), help="a Python with the real ttnn; by default $PEER")
    parser.add_argument("--conformance", type=Path, metavar="FILE", help="the conformance suite's benchmark.py")
    parser.add_argument("--threads", type=int, default=2, help="of tile arithmetic; by default 2")
    parser.add_argument("--runs", type=int, default=5, help="of the sections that give medians; by default 5")
    args = parser.parse_args()
    sections = args.sections or [name for name in SECTIONS if name != "conformance" or args.conformance]
    if "conformance" in sections and not (args.conformance and args.conformance.is_file()):
        parser.error("--conformance must be the path of the conformance suite's benchmark.py")
    print(f"Wall times on a modelled {CHIP}, with {args.threads} threads unless stated.")
    for name in sections:
        SECTIONS[name](args)


if __name__ == "__main__":
    main()
