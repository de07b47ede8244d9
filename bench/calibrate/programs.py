"""Whole programs of custom kernels. The measurements' own programs.py has their launchers."""

import re
import runpy
from collections.abc import Iterator
from pathlib import Path

import tilewright
from calibrate.rig import CYCLES_PER_US, Point


def points(silicon: Path, only: str) -> Iterator[tuple[str, Point]]:
    for name, (_, chip, run, measured) in runpy.run_path(str(silicon / "programs.py"))["GROUPS"].items():
        if re.search(only, f"programs {name}"):
            with tilewright.open_device(chip=chip, checks="off", seed=0) as device:
                for arguments, ns in measured.items():
                    cycles = (time * CYCLES_PER_US / 1000 for time in (ns, run(device, *arguments)))
                    yield f"programs {name}", Point(str(arguments), *cycles)
