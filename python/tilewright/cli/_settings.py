"""The device's settings as command-line options."""

from __future__ import annotations

import argparse
import atexit
import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import tilewright
from tilewright._files import check_targets
from tilewright.errors import TilewrightError, UsageError

if TYPE_CHECKING:
    from tilewright.run import Run
    from tilewright.ttnn import MeshDevice

_SETTINGS = {
    "chip": ("NAME", "p150 (the default), p150-12x10, p150-13x10 or p100"),
    "checks": ("MODE", "on (the default), off or strict"),
    "checks_off": ("RULES", "rules that stay silent, with commas between them"),
    "arithmetic": ("MODE", "card (the default), ideal (uncut operands, IEEE fp32) or compare (measures the errors)"),
    "seed": ("N", "perturbs the timing; 0, the default, gives the predicted timing"),
    "threads": ("N", "that do tile arithmetic; by default one for each CPU"),
    "cycle_limit": ("N", "at which a launch is given up"),
    "simd": ("FORM", "best (the default), portable, avx2 or avx512"),
    "cxx": ("PATH", "the RV32 compiler"),
    "worker_l1_size": ("BYTES", "of each core's L1 for CBs and tensors"),
}
FLAGS = {
    "--profile": "print where the predicted time of each launch goes",
    "--summary": "end with a table of all launches, and of the ops computed on the host",
}


def add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings", "Each is also a variable: --cycle-limit is TILEWRIGHT_CYCLE_LIMIT.")
    for name, (metavar, meaning) in _SETTINGS.items():
        group.add_argument("--" + name.replace("_", "-"), metavar=metavar, help=meaning)
    for flag, meaning in FLAGS.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    parser.add_argument("--save-summary", metavar="FILE", type=_file_to_write, help="as JSON, for `tilewright diff`")


def _file_to_write(name: str) -> Path:
    """Refused before the script runs, and fixed before that can change directory."""
    path = Path(name).absolute()
    try:
        check_targets([path])
    except UsageError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return path


@contextlib.contextmanager
def observing(args: argparse.Namespace) -> Iterator[None]:
    """Serves --profile, --summary and --save-summary."""
    if args.profile:
        from tilewright.ttnn._device import launch_observers

        launch_observers.append(_print_profile)
    summary = tilewright.Summary([])
    if args.summary or args.save_summary:
        from tilewright.ttnn._device import step_observers

        step_observers.append(summary.steps.append)
    if args.summary:
        atexit.register(_print_summary, summary)
    try:
        yield
    finally:
        if args.save_summary:
            _save_summary(summary, args.save_summary)


def _print_summary(summary: tilewright.Summary) -> None:
    sys.stdout.flush()
    print(summary, file=sys.stderr)


def _save_summary(summary: tilewright.Summary, path: Path) -> None:
    """Now, while a failure can still set the exit status; and at exit, if a script's threads have launched more."""
    saved = len(summary.steps)
    try:
        summary.save(path)
    except TilewrightError as error:
        sys.exit(f"tilewright: {error}")
    atexit.register(lambda: summary.save(path) if len(summary.steps) > saved else None)


def _print_profile(run: Run) -> None:
    if run.cycles:  # a refused launch has none
        print(f"{run.profile()}\n", file=sys.stderr)


def given_settings(args: argparse.Namespace) -> dict[str, str]:
    return {name: value for name in _SETTINGS if (value := getattr(args, name, None)) is not None}


def export_settings(args: argparse.Namespace) -> None:
    """For code that opens devices of its own."""
    os.environ.update({f"TILEWRIGHT_{name.upper()}": value for name, value in given_settings(args).items()})


@contextlib.contextmanager
def open_device(args: argparse.Namespace) -> Iterator[MeshDevice]:
    with observing(args), tilewright.open_device(**given_settings(args)) as device:
        yield device
