"""The device's settings as command-line options."""

from __future__ import annotations

import argparse
import contextlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import tilewright
from tilewright._choices import CHOICES, variable
from tilewright.cli._observing import add_options, observing

if TYPE_CHECKING:
    from tilewright.ttnn import MeshDevice

_SETTINGS = {
    "chip": ("NAME", "p150 (the default), p150-12x10, p150-13x10 or p100"),
    "checks": ("MODE", "on (the default), off or strict"),
    "checks_off": ("RULES", "rules that stay silent, with commas between them"),
    "suppressions": ("FILE", "of findings that are known and accepted"),
    "arithmetic": ("MODE", "card (the default), ideal (uncut operands, IEEE fp32) or compare (measures the errors)"),
    "stock_ops": ("MODE", "refuse (the default), or reference: the stand-in computes stock arithmetic, untimed"),
    "seed": ("N", "perturbs the timing; 0, the default, gives the predicted timing"),
    "threads": ("N", "that do tile arithmetic; by default one for each CPU"),
    "cycle_limit": ("N", "at which a launch is given up"),
    "simd": ("FORM", "best (the default), portable, avx2 or avx512"),
    "cxx": ("PATH", "the RV32 compiler"),
    "worker_l1_size": ("BYTES", "of each core's L1 for CBs and tensors"),
}
# The commands that compute for themselves always use the stand-in.
_SCRIPT_SETTINGS = {
    "ttnn": ("WHICH", "stand-in (the default), or real: the installed ttnn, with its own binaries on the model"),
    "dispatch": ("MODE", "of the real ttnn: auto (the default), slow or fast"),
}


def add_setting(options: argparse._ActionsContainer, name: str) -> None:
    metavar, meaning = (_SETTINGS | _SCRIPT_SETTINGS)[name]
    options.add_argument("--" + name.replace("_", "-"), metavar=metavar, help=meaning, choices=CHOICES.get(name))


def add_settings(parser: argparse.ArgumentParser, for_script: bool = False) -> None:
    group = parser.add_argument_group("settings", "Each is also a variable: --cycle-limit is TILEWRIGHT_CYCLE_LIMIT.")
    for name in _SCRIPT_SETTINGS | _SETTINGS if for_script else _SETTINGS:
        add_setting(group, name)
    add_options(parser)


def given_settings(args: argparse.Namespace) -> dict[str, str]:
    return {name: value for name in _SETTINGS if (value := getattr(args, name, None)) is not None}


def export_settings(args: argparse.Namespace) -> None:
    """For code that opens devices of its own."""
    given = {name: getattr(args, name) for name in _SCRIPT_SETTINGS | _SETTINGS}
    os.environ.update({variable(name): value for name, value in given.items() if value is not None})


@contextlib.contextmanager
def open_device(args: argparse.Namespace) -> Iterator[MeshDevice]:
    with observing(args), tilewright.open_device(**given_settings(args)) as device:
        yield device
