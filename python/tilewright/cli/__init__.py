"""The `tilewright` command. Each public module here is a subcommand: a docstring, `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import importlib
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence

import tilewright
from tilewright.cli import _script
from tilewright.cli._settings import add_settings
from tilewright.errors import TilewrightError

_USAGE = """tilewright [settings] script.py [arguments]
       tilewright [settings] -m module [arguments]
       tilewright command [arguments]"""


def _command_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


def _parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tilewright", usage=_USAGE, description="Runs a script or module on a modelled card."
    )
    parser.add_argument("--version", action="version", version=f"tilewright {tilewright.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="command", prog="tilewright", required=True)
    for name in commands:
        module = importlib.import_module(f"{__name__}.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        subparser = subparsers.add_parser(name, help=summary, description=module.__doc__)
        module.add_arguments(subparser)
        subparser.set_defaults(run_command=module.run)
    return parser


def _run_command(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> int:
    args = parser.parse_args(arguments)
    try:
        return int(args.run_command(args))
    except (TilewrightError, OSError) as error:
        print(f"tilewright: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # After its import and each product, numpy's threads would spin for 2^28 cycles on CPUs that a launch needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    commands = _command_names()
    if arguments and arguments[0] in commands:
        return _run_command(_parser(arguments[:1]), arguments)
    if arguments and arguments[0] not in ("-h", "--help", "--version"):
        return _script.run(arguments, _USAGE, commands)
    parser = _parser(commands)
    add_settings(parser, for_script=True)
    return _run_command(parser, arguments or ["--help"])
