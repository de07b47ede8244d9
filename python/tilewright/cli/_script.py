"""Runs a script or a module as Python would, with `import ttnn` giving the stand-in or the real one."""

from __future__ import annotations

import argparse
import gc
import runpy
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from tilewright._way_in.selection import select_ttnn
from tilewright.cli._observing import FLAGS, observing
from tilewright.cli._progress import showing_progress
from tilewright.cli._settings import add_settings, export_settings
from tilewright.errors import TilewrightError


def run_target(target: Sequence[str]) -> None:
    """`target` is a script, or "-m" and a module, and then its arguments."""
    if target[0] == "-m":
        sys.argv = list(target[1:])
        sys.path[0] = str(Path.cwd())
        runpy.run_module(target[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = list(target)
        sys.path[0] = str(Path(target[0]).resolve().parent)
        runpy.run_path(str(Path(target[0]).absolute()), run_name="__main__")


def _count_settings(arguments: Sequence[str]) -> int:
    """How many words come before the target, whose own options must not be parsed."""
    count = 0
    while count < len(arguments) and arguments[count].startswith("--"):
        count += 1 if "=" in arguments[count] or arguments[count] in FLAGS else 2
    return count


def run(arguments: Sequence[str], usage: str, commands: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="tilewright", usage=usage)
    add_settings(parser, for_script=True)
    count = _count_settings(arguments)
    settings = parser.parse_args(arguments[:count])
    target = list(arguments[count:])
    if target in ([], ["-m"]):
        parser.error("a script or a module is missing")
    if target[0] in commands:
        parser.error(f"settings go after the command '{target[0]}'")
    if target[0] != "-m" and not Path(target[0]).exists():
        parser.error(f"'{target[0]}' is neither a file nor one of the commands: {', '.join(commands)}")
    export_settings(settings)
    gc.disable()  # modules leave no garbage, and looking for some takes a tenth of their import
    try:
        select_ttnn()
    except (TilewrightError, OSError) as error:
        sys.exit(f"tilewright: {error}")
    finally:
        gc.freeze()  # with the next line, this makes them old without a look
        gc.unfreeze()
        gc.enable()
    with observing(settings, shlex.join(target)), showing_progress():
        run_target(target)
    return 0
