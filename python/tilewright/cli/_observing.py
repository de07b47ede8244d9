"""The options that report on launches: --profile, --summary, --save-summary, --report and --ops-csv."""

from __future__ import annotations

import argparse
import atexit
import contextlib
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from tilewright import _calls
from tilewright._files import check_targets
from tilewright._launches import launch_observers, step_observers
from tilewright._report import Report
from tilewright.errors import TilewrightError, UsageError
from tilewright.run import Run
from tilewright.summary import Summary

FLAGS = {
    "--profile": "print where the predicted time of each launch goes",
    "--summary": "end with a table of all launches, and of the stock ops, which have no time",
}
_FILES = {
    "--save-summary": "as JSON, for `tilewright diff`",
    "--report": "write one HTML page: time by op and by kind, findings, and the costliest launches",
    "--ops-csv": "write the vendor profiler's table of ops, for tt-perf-report",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    for flag, meaning in FLAGS.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    for flag, meaning in _FILES.items():
        parser.add_argument(flag, metavar="FILE", type=_file_to_write, help=meaning)


def _file_to_write(name: str) -> Path:
    """Refused before the script runs, and fixed before that can change directory."""
    path = Path(name).absolute()
    if path.suffix == ".py":
        raise argparse.ArgumentTypeError(f"{name} would be overwritten; name the file to write before the script")
    try:
        check_targets([path])
    except UsageError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return path


def _savers(args: argparse.Namespace, summary: Summary, title: str) -> list[Callable[[], None]]:
    """One for each file that was asked for."""
    savers: list[Callable[[], None]] = [lambda: summary.save(args.save_summary)] if args.save_summary else []
    if args.report or args.ops_csv:
        report = Report(keeps_pages=bool(args.report))
        report.listen()
        savers += [lambda: report.save_page(args.report, title, bool(summary.failed))] if args.report else []
        savers += [lambda: report.save_ops_csv(args.ops_csv)] if args.ops_csv else []
    return savers


@contextlib.contextmanager
def observing(args: argparse.Namespace, title: str = "") -> Iterator[None]:
    try:
        check_targets([path for path in (args.save_summary, args.report, args.ops_csv) if path])
    except UsageError as error:
        sys.exit(f"tilewright: {error}")
    if args.profile:
        launch_observers.append(_print_profile)
    summary, process = Summary([]), os.getpid()
    savers = _savers(args, summary, title or shlex.join(["tilewright", *sys.argv[1:]]))
    if args.summary or savers:
        _calls.are_wanted = True
        step_observers.append(summary.steps.append)
    if args.summary:
        atexit.register(_print_summary, summary)
    try:
        yield
    except BaseException as ending:
        summary.failed = not isinstance(ending, SystemExit) or ending.code not in (None, 0)
        raise
    finally:
        # Now, while a failure can still set the exit status; and at exit, if a script's threads have launched more.
        if savers and os.getpid() == process:
            saved = len(summary.steps)
            _save(savers)
            atexit.register(lambda: _save(savers) if len(summary.steps) > saved else None)


def _print_summary(summary: Summary) -> None:
    sys.stdout.flush()
    print(summary, file=sys.stderr)


def _save(savers: list[Callable[[], None]]) -> None:
    """A file that cannot be written does not cost the others."""
    failures = []
    for save in savers:
        try:
            save()
        except TilewrightError as error:
            failures.append(f"tilewright: {error}")
    if failures:
        sys.exit("\n".join(failures))


def _print_profile(run: Run) -> None:
    if run.cycles:  # a refused launch has none
        print(f"{run.profile()}\n", file=sys.stderr)
