"""Print a value for TT_METAL_SIMULATOR, with which any tt-metal program runs on the model."""

from __future__ import annotations

import argparse
import os

from tilewright._choices import variable
from tilewright.cli._settings import add_setting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setting(parser, "chip")


def run(args: argparse.Namespace) -> int:
    from tilewright._real.simulator import library_for

    print(library_for(args.chip or os.environ.get(variable("chip"), "")))
    return 0
