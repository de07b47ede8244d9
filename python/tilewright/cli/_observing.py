"""The options that report on launches: --profile, --summary and --save-summary."""

from __future__ import annotations

import argparse
import atexit
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

import tilewright
from tilewright._files import check_targets
from tilewright._launches import launch_observers, step_observers
from tilewright.errors import TilewrightError, UsageError
from tilewright.run import Run

FLAGS = {
    "--profile": "print where the predicted time of each launch goes",
    "--summary": "end with a table of all launches, and of the stock ops, which have no time",
}


def add_options(parser: argparse.ArgumentParser) -> None:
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
    if args.profile:
        launch_observers.append(_print_profile)
    summary = tilewright.Summary([])
    if args.summary or args.save_summary:
        step_observers.append(summary.steps.append)
    if args.summary:
        atexit.register(_print_summary, summary)
    try:
        yield
    except BaseException as ending:
        summary.failed = not isinstance(ending, SystemExit) or ending.code not in (None, 0)
        raise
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
